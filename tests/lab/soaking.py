# SPDX-License-Identifier: GPL-2.0
"""Runs kworkbpf in a guest under interrupts, NMIs and row churn, and checks the kernel's health."""

import contextlib
import os
import re
import shlex
from pathlib import Path

from guests.debian import BASE_SUITE, Archive
from guests.guest import boot
from guests.rootfs import debian_program, standard_files

EVERY_SPLIT = "cpu,task,cgroup,source,source-cgroup,source-stack"

# Each mode's arguments, and some text that its output must have.
MODES = {
    "timehist": ("timehist --slower 0", "NET_RX"),
    "timehist-stacks": ("timehist --slower 0 -g", "NET_RX"),
    "timehist-all": ("timehist --slower 0 -k all --max-rows 64", "NET_RX"),
    "timehist-all-stacks": ("timehist --slower 0 -k all -g", "NET_RX"),
    "recorder": ("timehist --profile --slower 200us -k all", "waited"),
    "recorder-storm": ("timehist --profile --slower 0 -k all --max-rows 64 --rate 997", "NET_RX"),
    "report": ("report", "NET_RX"),
    "report-no-delay": ("report --softirq --no-delay", "NET_RX"),
    "report-all": ("report -k all -I 1s", "timerfd_tmrproc"),
    "latency": ("latency -k all", "NET_RX"),
    "splits": (f"report -k all --by {EVERY_SPLIT} -I 1s", "workload"),
    "few-rows": ("report -k all --by task,source --max-rows 64 -I 100ms", "(other)"),
    "nmi-rows": ("report -k nmi --by task --max-rows 16 -I 10ms", "storm_nmi"),
    "cpu-and-name": ("report -k all -C 1 -n 'NET_*' -I 1s", "NET_RX"),
    "pid": ("report -k all -p $(pidof workload | tr ' ' ,) -I 1s", "timerfd_tmrproc"),
    "cgroup": ("report -k all --cgroup /loads -I 1s", "timerfd_tmrproc"),
    "counters": ("report -k all --counters=cpu-clock -I 1s", "NET_RX"),
    "profile": ("profile -k all -I 1s", "NET_RX"),
    "profile-slower": ("profile -k all --slower 100us --max-rows 64 --by task -I 1s", "samples"),
    "profile-tick": ("profile -k all -e tick", "NET_RX"),
    "why": ("why", "CPU"),
    "top": ("top -k all -I 200ms", "NET_RX"),
    "serve": ("serve -k all --by cgroup", "NET_RX"),
    "check": ("check", "softirq"),
}

# Loading the programs, and printing what is left at the end, take long on a busy emulated CPU.
START_AND_STOP_S = 300

# The guest already panics on a warning or an oops. These make it panic on a hang too.
SETUP = """
cd /proc/sys/kernel
for name in softlockup_panic hung_task_panic panic_on_rcu_stall; do echo 1 >$name; done
mkdir /dev/pts /sys/fs/cgroup/loads
mount -t devpts devpts /dev/pts
insmod /lib/lab.ko
[ ! -e /lib/nmi_storm.ko ] || insmod /lib/nmi_storm.ko
"""

# Each new process, and each of the 5,000 functions of the scenario "many", needs a new row.
LOADS = """
echo $$ >/sys/fs/cgroup/loads/cgroup.procs
for cpu in 0 1; do
    for load in timerfd "-R 2000 datagrams" "-R 500 fsyncs" "-R 10 forks"; do
        workload -q -C $cpu $load 10000000 &
        echo $!
    done
done
while sleep 5; do echo many >/proc/lab; echo shared >/proc/lab; done &
echo $!
"""

KERNEL_COMPLAINT = re.compile(r"BUG|WARNING|Oops|Call [Tt]race|lockup|detected stall|blocked for")


def soak_files(kernel):
    """$LAB_BINARY, if set, is a static kworkbpf to use in place of this tree's."""
    terminfo = Archive(BASE_SUITE, kernel.arch).tree("ncurses-base", "ncurses-base")
    files = {**standard_files(kernel), **debian_program(kernel.arch, "bsdutils", "usr/bin/script"),
             "/lib/terminfo/x/xterm": terminfo / "lib/terminfo/x/xterm"}
    if kernel.arch == "amd64":
        files["/lib/nmi_storm.ko"] = kernel.module("nmi_storm") / "nmi_storm.ko"
    if binary := os.environ.get("LAB_BINARY"):
        files["/usr/bin/kworkbpf"] = Path(binary)
    return files


def script_for(arguments, seconds):
    """A script that runs one mode for this long, and prints what the user would see."""
    command = f"kworkbpf {arguments} -d {seconds}"
    match arguments.split()[0]:
        case "check":
            return (f"end=$(($(date +%s) + {seconds}))\n"
                    "while [ $(date +%s) -lt $end ]; do kworkbpf check; done")
        case "top":
            on_terminal = shlex.quote(f"stty rows 60 cols 160; {command}")
            return f"TERM=xterm /usr/bin/script -qec {on_terminal} /dev/null"
        case "serve":
            return (f"{command} --listen 127.0.0.1:9759 &\n"
                    "while kill -0 $!; do\n"
                    "    wget -qO- http://127.0.0.1:9759/metrics || :; sleep 0.3\n"
                    "done 2>/dev/null\n"
                    "wait $!")
    return command


class Soak(contextlib.ExitStack):
    """A guest whose loads run from its boot on, so tracing also starts and stops under them."""

    def __init__(self, kernel):
        super().__init__()
        self.kernel, self.guest, self.loads = kernel, None, []

    def revive(self):
        if self.guest and self.guest.alive:
            return
        self.close()
        self.guest = self.enter_context(boot(self.kernel, soak_files(self.kernel)))
        self.guest.sh(SETUP)
        self.loads = self.guest.sh(LOADS).split()

    def run(self, mode, seconds):
        """Fails if the guest dies, hangs or complains, or if the output lacks the expected text."""
        arguments, expected = MODES[mode]
        self.revive()
        # A mode that traced nothing, or loads that had stopped, would pass for a safe one.
        result = self.guest.run(f"""
            set -e -o pipefail
            renice -n -5 -p $$
            ({script_for(arguments, seconds)}) |
                if grep -qF {shlex.quote(expected)}; then cat >/dev/null; echo found; fi
            """, seconds + START_AND_STOP_S)
        log = self.guest.sh("dmesg -c")
        assert not KERNEL_COMPLAINT.search(log), log[-6000:]
        assert result.status == 0, result.stderr
        assert "found" in result.stdout, f"the output lacks {expected!r}\n{result.stderr}"
        self.guest.sh(f"kill -0 {' '.join(self.loads)}")
