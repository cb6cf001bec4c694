# SPDX-License-Identifier: GPL-2.0
"""The machine changes under a run, and is left as it was."""

from datetime import datetime

import pytest
from harness import works
from known import SECOND, US, assert_within, busy_ns_by_cpu, play, traced
from leftovers import assert_nothing_left, kill_tracers

ONLINE = "/sys/devices/system/cpu/cpu1/online"


def test_cpu_comes_and_goes(lab):
    cycle = f"echo 1 >{ONLINE}\n{play('spin 1', 'tasklet 1')}\necho 0 >{ONLINE}\n{play('spin')}\n"
    try:
        trace = lab.trace("report -k all", 2 * cycle + f"echo 1 >{ONLINE}",
                          before=f"echo 0 >{ONLINE};")
    finally:
        lab.sh(f"echo 1 >{ONLINE}")
    shares = trace.check("workqueue", "lab_spin")["per_cpu"]
    assert {share["cpu"]: share["count"] for share in shares} == {0: 10, 1: 10}
    if "tasklet" in lab.classes:
        trace.check("tasklet", "lab_tasklet", delay=False)
    assert trace.report["online"] == f"0-{lab.kernel.cpus - 1}"
    assert max(busy_ns_by_cpu(trace.report).values()) <= trace.report["elapsed_ns"]


def test_cpu_that_went_offline_leaves_nothing_running(lab):
    try:
        trace = lab.trace("report", f"echo 0 >{ONLINE}; sleep 1")
    finally:
        lab.sh(f"echo 1 >{ONLINE}")
    assert not [flight for flight in trace.report["in_flight"]
                if flight["cpu"] == 1 and flight["state"] == "running"]


@pytest.mark.parametrize("then", [":", f"echo 1 >{ONLINE}"], ids=["stays off", "comes back"])
def test_no_task_runs_on_a_cpu_while_it_is_offline(lab, then):
    try:
        trace = lab.trace("report --sched", f"echo 0 >{ONLINE}; sleep 1; {then}")
    finally:
        lab.sh(f"echo 1 >{ONLINE}")
    assert 0 < busy_ns_by_cpu(trace.report)[1] <= trace.report["elapsed_ns"] - SECOND


def test_wall_clock_is_set(lab):
    script = "\n".join(f"date -s {year}-01-01 >/dev/null\n{play('wall', 'spin')}\nsleep 0.2"
                       for year in (2050, 2001))
    trace = lab.trace("report -k workqueue,hrtimer -I 100ms", script)
    for earlier, later in zip(trace.objects, trace.objects[1:]):
        assert_within((later["start_s"] - earlier["start_s"]) * SECOND,
                      (earlier["elapsed_ns"] - 2 * US, earlier["elapsed_ns"] + 2 * US))
    assert datetime.fromisoformat(trace.objects[-1]["start"][:-1]).year in (2001, 2050)
    for work_class, name in ("workqueue", "lab_spin"), ("hrtimer", "lab_wall"):
        rows = [row for report in trace.objects for row in works(report, work_class, name)]
        trace.check_rows(rows, name)


def test_four_instances_agree_and_leave_nothing(lab):
    script = f"{play('spin')}; bpftool prog show | grep -c ^[0-9]"
    for number in range(4):
        script = traced("report", script, output=f"/tmp/report{number}")
    trace = lab.collect(f"{script}\ncat /tmp/report[0-3] >/tmp/report")
    assert len(trace.objects) == 4 and int(trace.printed) >= 4
    for report in trace.objects:
        trace.check_rows(works(report, "workqueue", "lab_spin"), "lab_spin")
    assert_nothing_left(lab)


def test_killed_tracer_leaves_nothing(lab):
    kill_tracers(lab, 2)
    assert_nothing_left(lab)
