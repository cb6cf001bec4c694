# SPDX-License-Identifier: GPL-2.0
"""Tasks' delays against schedstat and cyclictest, and the CPUs' accounts against /proc/stat."""

import os
import re
import signal
import time
from pathlib import Path

import pytest

from harness import Program, total, works
from tracing import FIRST, calmest_of_five

pytestmark = pytest.mark.root

STAT_COLUMNS = ("user", "nice", "system", "idle", "iowait", "irq", "softirq", "steal")


def test_two_spinners_delays_agree_with_schedstat(trace, rivals):
    if not Path("/proc/self/schedstat").exists():
        pytest.skip("this kernel keeps no schedstat")
    with trace("latency", "--sched") as result:
        spinners = rivals([FIRST, FIRST])
        time.sleep(1)
        for spinner in spinners:
            spinner.send_signal(signal.SIGSTOP)
            os.waitpid(spinner.pid, os.WUNTRACED)
    for spinner in spinners:
        _, waited_ns, stays = map(int, Path(f"/proc/{spinner.pid}/schedstat").read_text().split())
        delays = [row["delay"] for row in works(result.report, "sched")
                  if row["number"] == spinner.pid and row["delay"]]
        assert total(delays, "total_ns") == pytest.approx(waited_ns, rel=0.05)
        assert total(delays) == pytest.approx(stays, rel=0.05, abs=2)


def test_a_tasks_delays_agree_with_cyclictest(trace, rivals):
    """
    At nice 19 it seldom preempts a rival as it wakes, so it waits for milliseconds. cyclictest
    times that and its timer's lateness, which is far less unless a hypervisor pauses the CPU.
    """
    def error():
        with trace("timehist", "--sched", "--slower", 0, "-n", "cyclictest") as result:
            printed = Program("nice").run(
                "-n", 19, "cyclictest", "--policy=other", "--default-system", "--quiet", "--nsecs",
                f"--affinity={FIRST}", "--interval=5000", "--loops=100").stdout
        tid, count, mean_ns = map(int, re.search(r"\( *(\d+)\).* C: *(\d+).* Avg: *(\d+)",
                                                 printed).groups())
        # The thread's first wait ends before it starts to measure.
        _, *stays = [atom for atom in result.objects[:-1] if atom["number"] == tid]
        return abs(total(stays, "delay_ns") / (count * mean_ns) - 1)

    rivals([FIRST, FIRST])
    assert calmest_of_five(error, 0.15) <= 0.15


def read_stat_ns():
    ticks = Path("/proc/stat").read_text().split()[1:]
    return {name: int(count) * 10**9 // os.sysconf("SC_CLK_TCK")
            for name, count in zip(STAT_COLUMNS, ticks)}


def test_cpu_times_agree_with_proc_stat(trace, load):
    first = read_stat_ns()
    with trace("report") as result:
        start = read_stat_ns()
        Program("awk").run("BEGIN { for (i = 0; i < 5000000; i++); }")
        load("datagrams", 100_000)
        time.sleep(0.3)
        end = read_stat_ns()
    last = read_stat_ns()
    tick_ns = 10**9 // os.sysconf("SC_CLK_TCK")
    for key, columns in (("user_ns", ["user", "nice"]), ("system_ns", ["system", "irq", "softirq"]),
                         ("idle_ns", ["idle", "iowait"]), ("steal_ns", ["steal"])):
        inner_ns = sum(end[name] - start[name] for name in columns)
        outer_ns = sum(last[name] - first[name] for name in columns)
        # Each CPU's columns are rounded down to ticks on their own.
        slack_ns = tick_ns * len(columns) * result.report["cpus"]
        assert inner_ns - slack_ns <= result.report["cpu_times"][key] <= outer_ns + slack_ns, key
