# SPDX-License-Identifier: GPL-2.0
"""Whether anything stays in the kernel after kworkbpf has gone."""

from harness import wait_until

# The command tells the script that tracing is on, and ends when its tracer does.
COMMAND = "sh -c 'echo >/tmp/tracing; while kill -0 $PPID; do sleep 1; done'"


def bpf_objects(lab):
    """All the programs, maps and links there are, but those that bpftool makes for itself."""
    return lab.sh("""
        for kind in prog map link; do
            bpftool $kind show | grep '^[0-9]' | grep -v 'pid_iter\\|libbpf_' || :
        done""").splitlines()


def kill_tracers(lab, count):
    """Kills every other one once it is tracing, and the rest at some point on the way there."""
    lab.sh("rm -f /tmp/tracing; mkfifo /tmp/tracing")
    for number in range(count):
        options = ("", "-k all", "--by source-stack,cgroup")[number % 3]
        start, wait = f"kworkbpf report {options} -- {COMMAND}", "read -r _ </tmp/tracing"
        if number % 2:
            start, wait = f"kworkbpf report {options}", f"sleep {number * 0.137 % 1.5:.3f}"
        assert lab.run(f"{start} >/dev/null &\n{wait}; kill -9 $!; wait $!").status == 128 + 9


def assert_nothing_left(lab):
    # The kernel frees them after an RCU grace period.
    wait_until(lambda: not bpf_objects(lab), timeout_s=60)
