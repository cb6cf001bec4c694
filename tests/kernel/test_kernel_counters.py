# SPDX-License-Identifier: GPL-2.0
"""--counters, with the software events that every machine has."""

import json
import sys

import pytest

from harness import Program, works

pytestmark = pytest.mark.root

TOUCH_PAGES = """
import mmap, os, resource
pages = mmap.mmap(-1, 10_000 * mmap.PAGESIZE)
pages.madvise(mmap.MADV_NOHUGEPAGE)
pages[::mmap.PAGESIZE] = bytes(10_000)
print(os.getpid(), resource.getrusage(resource.RUSAGE_SELF).ru_minflt, flush=True)
os._exit(0)
"""


def test_a_clock_counter_agrees_with_cpu_time(trace, load):
    with trace("report", "--counters=cpu-clock,page-faults") as result:
        load("datagrams", 20_000)
        load("disk-fsyncs", 100)
    for name in "NET_RX", "aio_fsync_work":
        [row] = works(result.report, name=name)
        clock = row["counters"]["cpu-clock"]
        # The two are read at slightly different moments. Time asleep would be far more than that.
        assert clock["value"] == pytest.approx(row["cpu_ns"], rel=0.3), name
        assert clock["enabled_ns"] == clock["running_ns"] > 0 and not clock["scaled"]
        assert row["counters"]["page-faults"]["value"] == 0


def test_page_faults_go_to_the_task_that_took_them(trace):
    with trace("report", "--sched", "--counters=page-faults") as result:
        pid, faults = map(int, Program(sys.executable).run("-c", TOUCH_PAGES).stdout.split())
    counted = sum(row["counters"]["page-faults"]["value"] for row in result.report["works"]
                  if row["number"] == pid)
    assert faults > 10_000
    assert counted >= 0.99 * faults
    # After a switch that the kernel withheld, it also has those of the task before.
    assert counted <= 1.01 * faults or result.report["lost"]["recursion"]


def test_hardware_counters_count_or_are_said_to_be_missing(kworkbpf, workload):
    result = kworkbpf.run("report", "--softirq", "--counters", "--json", "--", workload, "-q",
                          "datagrams", 20_000, status=None)
    if result.returncode:
        assert (result.returncode, result.stdout) == (1, "")
        assert "cycles" in result.stderr and len(result.stderr.splitlines()) <= 2
        return
    [row] = works(json.loads(result.stdout), "softirq", "NET_RX")
    for counter in map(row["counters"].get, ("cycles", "instructions")):
        assert counter is None or counter["value"] is None or counter["value"] > 20_000 * 100
