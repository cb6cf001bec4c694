# SPDX-License-Identifier: GPL-2.0
"""Plays the test module's scenarios under kworkbpf, and holds reports against its answers."""

import contextlib
import os
import shlex
import signal
import tempfile
import time
import warnings
from dataclasses import dataclass
from pathlib import Path

import pytest
from guests.guest import boot
from guests.rootfs import debian_program, standard_files
from harness import assert_no_excess, json_lines, total, wait_until, works

US, MS, SECOND = 10**3, 10**6, 10**9

# What a class cannot do without. Tests ask the kernel for these, and do not rely on "check".
TRACEPOINTS = {
    "irq": "irq_handler_entry", "softirq": "softirq_entry", "workqueue": "workqueue_execute_start",
    "irq_thread": "sched_switch", "kthread": "sched_kthread_work_execute_start",
    "timer": "timer_expire_entry", "hrtimer": "hrtimer_expire_entry", "tasklet": "tasklet_entry",
    "napi": "napi_poll", "ipi": "csd_function_entry", "nmi": "nmi_handler", "sched": "sched_waking",
    "thread": "sched_switch",
}

# Scenarios that the module has only on some kernels, and why.
OPTIONAL_SCENARIOS = {"bh": "BH workqueues", "nmi": "NMI handlers", "under_nmi": "NMI handlers"}

# What busybox lacks, or has with too few options.
PROGRAMS = [("util-linux", "usr/bin/setpriv"), ("util-linux", "usr/bin/unshare"),
            ("util-linux", "usr/bin/chrt"), ("bpftool", "usr/sbin/bpftool")]

SETUP = """
insmod /lib/lab.ko
for pid in $(pidof lab_low); do chrt --fifo --pid 10 $pid; done
for pid in $(pidof lab_high); do chrt --fifo --pid 50 $pid; done
mount -t tracefs tracefs /sys/kernel/tracing
cut -d: -f2 /sys/kernel/tracing/available_events
umount /sys/kernel/tracing
"""

only_in_the_matrix = pytest.mark.skipif("LAB_KERNELS" not in os.environ,
                                        reason="it is slow, so only tools/lab runs it")


def play(*scenarios):
    """A script that plays these. The shell that runs it is the source of their work."""
    return "\n".join(f"echo {scenario} >/proc/lab" for scenario in scenarios)


def traced(options, script, before="", output="/tmp/report"):
    """A command line that runs the script under kworkbpf, leaving its JSON in a file."""
    return f"{before} kworkbpf {options} -j -o {output} -- sh -ec {shlex.quote(script)}"


@dataclass
class Trace:
    objects: list  # all the JSON that kworkbpf wrote
    answers: dict  # the module's, by name
    printed: str  # by the script

    @property
    def report(self):
        [report] = self.objects
        return report

    def rows(self, work_class, name=None):
        return works(self.report, work_class, name)

    def row(self, work_class, name):
        rows = self.rows(work_class, name)
        assert len(rows) == 1, [row["name"] for row in self.rows(work_class)]
        return rows[0]

    def flights(self, name):
        return [flight for flight in self.report["in_flight"] if flight["name"] == name]

    def check(self, work_class, name, delay=True):
        """Asserts that this work's figures are within what the module measured; gives its row."""
        return self.check_rows(self.rows(work_class, name), name, delay)

    def check_rows(self, rows, name, delay=True):
        answer = self.answers[name]
        assert total(rows) == answer["count"], self.objects[-1]["lost"]
        assert_within(total(rows, "cpu_ns"), answer["cpu"]["total_ns"], "cpu")
        assert_figure(rows, answer, "run")
        if delay:
            assert_figure(rows, answer, "delay")
        else:
            assert all(row["delay"] is None for row in rows)
        return rows[0]


def assert_within(value, bounds, what="the value"):
    least, most = bounds
    assert least <= value <= most, f"{what} is {value}, outside {least} to {most}"


def assert_figure(rows, answer, key):
    figures = [row[key] for row in rows if row[key]]
    assert total(figures) == answer["count"], f"atoms with a {key}"
    assert_within(total(figures, "total_ns"), answer[key]["total_ns"], f"total {key}")
    assert_within(max(figure["max_ns"] for figure in figures), answer[key]["max_ns"], f"max {key}")


def name_of(holder):
    """A kernel thread is both a task and a work, and has the same name as either."""
    return holder and holder["comm" if holder["kind"] == "task" else "name"]


def assert_caught_spinning(stack):
    """Linux 5.10 cannot unwind from inside a retpoline, which reading the clock goes through."""
    assert "run_spinner" in stack or stack[-1].startswith("__x86_indirect_thunk"), stack


def assert_nothing_lost(report):
    """But for the events that the kernel holds back, as it may when a program is interrupted."""
    lost = report["lost"]
    assert (lost["overflow"], lost["delays"], lost["excess_ns"]) == (0, 0, 0), lost
    assert lost["unpaired"] <= lost["recursion"], lost


def busy_ns_by_cpu(report):
    """The CPU time of all works that are not parts."""
    busy = {}
    for row in report["works"]:
        for share in row["per_cpu"] if row["parent"] is None else ():
            busy[share["cpu"]] = busy.get(share["cpu"], 0) + (share["cpu_ns"] or 0)
    return busy


class Lab(contextlib.ExitStack):
    """A guest that is booted when needed. close() throws it away."""

    def __init__(self, kernel, qemu_options=(), files=None):
        super().__init__()
        self.kernel, self.qemu_options, self.files = kernel, qemu_options, files or {}
        self.guest = None
        self.kept = {}

    def revive(self):
        if self.guest and self.guest.alive:
            return
        self.close()
        files = {**standard_files(self.kernel), **self.files}
        for package, path in PROGRAMS:
            files |= debian_program(self.kernel.arch, package, path)
        self.pid_file = Path(self.enter_context(tempfile.TemporaryDirectory()), "qemu.pid")
        options = [*self.qemu_options, "-pidfile", str(self.pid_file)]
        self.guest = self.enter_context(boot(self.kernel, files, options))
        self.callback(setattr, self, "guest", None)
        self.run, self.sh = self.guest.run, self.guest.sh
        events = self.sh(SETUP).split()
        self.classes = {name for name, event in TRACEPOINTS.items() if event in events}
        self.release, *self.scenarios = self.sh("uname -r; cat /proc/lab_scenarios").split()

    def install(self, files):
        """Copies in a program that only some tests need. Its libraries may be there already."""
        for place, source in files.items():
            if self.run(f"test -e {place}").status:
                self.guest.put(place, source.read_bytes())
                self.sh(f"chmod +x {place}")

    def pause(self, seconds):
        """Stops the whole guest while its clocks run on, as a hypervisor may."""
        pid = int(self.pid_file.read_text())
        os.kill(pid, signal.SIGSTOP)
        try:
            wait_until(lambda: all("State:\tT" in status.read_text()
                                   for status in Path(f"/proc/{pid}/task").glob("*/status")))
            time.sleep(seconds)
        finally:
            os.kill(pid, signal.SIGCONT)

    def need_class(self, name):
        if name not in self.classes:
            pytest.skip(f"this kernel has no {TRACEPOINTS[name]} tracepoint")

    def need_scenario(self, name):
        if name not in self.scenarios:
            pytest.skip(f"this kernel has no {OPTIONAL_SCENARIOS[name]}")

    def collect(self, script):
        """Runs a script that leaves JSON in /tmp/report."""
        printed = self.sh(f"{play('clear')}\nrm -f /tmp/report\n{script}")
        answers, _, objects = self.sh("cat /proc/lab; echo ---; cat /tmp/report").partition("---")
        trace = Trace(json_lines(objects), {each["name"]: each for each in json_lines(answers)},
                      printed)
        assert_no_excess(trace.objects)
        return trace

    def trace(self, options, script, before=""):
        trace = self.collect(traced(options, script, before))
        # From Linux 7.0 a preempted program misses events, and then no answer can match.
        missed = trace.objects[-1]["lost"]["recursion"]
        if missed and int(self.release.split(".")[0]) >= 7:
            warnings.warn(f'Linux {self.release} kept {missed} events from "kworkbpf {options}", '
                          "so its scenarios were played again")
            return self.collect(traced(options, script, before))
        return trace

    def trace_until_released(self, before, during, options="report", runner=""):
        """Nothing is released until the report is out. The tracer keeps off CPU 1."""
        return self.collect(f"""
            taskset -p 1 $$ >/dev/null
            {before}
            {traced(options, during, runner)} &
            for _ in $(seq 600); do
                [ ! -s /tmp/report ] && kill -0 $! || break
                sleep 0.1
            done
            [ -s /tmp/report ] && in_time=true || in_time=false
            {play('release')}
            wait $!
            $in_time""")

    def once(self, key, make):
        """Starting kworkbpf takes seconds under emulation, so tests share what they can."""
        if key not in self.kept:
            self.kept[key] = make()
        return self.kept[key]

    def shared_script(self, options, script):
        return self.once((options.strip(), script), lambda: self.trace(options, script))

    def shared_trace(self, options, scenarios):
        absent = OPTIONAL_SCENARIOS.keys() - self.scenarios
        return self.shared_script(options, play(*(s for s in scenarios if s not in absent)))
