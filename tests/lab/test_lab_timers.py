# SPDX-License-Identifier: GPL-2.0
"""High-resolution timers that are overdue, or that no traced interrupt runs."""

import json

import pytest
from harness import total
from known import assert_nothing_lost, assert_within, play, traced

UNDER_TICK = ("under_tick", "tasklet_under_tick")


@pytest.fixture
def overdue(lab):
    """The alarm is armed once before tracing begins, and once after."""
    script = f"""
        {play('skip_a_day', 'arm_alarm', 'overdue', 'skip_a_day')}
        workload overdue 20"""
    return lab.once("overdue", lambda: lab.trace("report -k hrtimer --by source", script,
                                                 before=f"{play('arm_alarm')};"))


def delays(rows):
    return [row["delay"] for row in rows if row["delay"]]


def test_timerfd_set_for_1_ns_has_no_delay_from_before_it_was_set(lab, overdue):
    load = json.loads(overdue.printed)
    rows = [row for row in overdue.rows("hrtimer", "timerfd_tmrproc")
            if row["source"] == {"kind": "task", "pid": load["pid"], "comm": "workload"}]
    if not rows and lab.run("grep -qw hrtimer_start_range_ns_user /proc/kallsyms").status == 0:
        pytest.skip("this kernel starts no timer for a timerfd that is already due")
    assert total(rows) == 20
    assert total(delays(rows), "total_ns") <= load["elapsed_ns"]


def test_timer_set_for_a_time_just_past_is_late_from_when_it_was_set(overdue):
    overdue.check("hrtimer", "lab_overdue")


def test_timer_that_a_step_of_its_clock_makes_overdue_has_no_delay_from_before_then(overdue):
    """The first seems to have been due before tracing began, and the second since it was armed."""
    rows = overdue.rows("hrtimer", "lab_alarm")
    assert total(rows) == 2
    assert total(delays(rows), "total_ns") <= overdue.answers["lab_alarm"]["delay"]["total_ns"][1]


def test_hard_timer_outside_any_traced_interrupt_is_a_whole_work(lab):
    trace = lab.shared_trace("report -k all", UNDER_TICK)
    assert trace.row("hrtimer", "lab_untraced")["parent"] is None
    trace.check("hrtimer", "lab_untraced")
    assert_nothing_lost(trace.report)


def test_such_a_timer_is_taken_off_what_it_interrupted(lab):
    trace = lab.shared_trace("report -k all", UNDER_TICK)
    trace.check("workqueue", "lab_under_tick")
    trace.check_rows(trace.rows("softirq", "HI"), "lab_tasklet_under_tick")


def test_soft_and_hard_timers_overflow_with_exact_counts(lab):
    count = "cat /proc/lab_hrtimers"
    script = f"{count}\n{play('timer_storm')}\n{count}"
    # The kernel skips a program that interrupts itself, so playing it again would be no better.
    trace = lab.collect(traced("report -k hrtimer --max-rows 1", script, before=f"{count};"))
    first, start, end, last = map(int, (trace.printed + lab.sh(count)).split())
    rows, lost = trace.rows("hrtimer"), trace.report["lost"]
    assert end - start > 20_000
    assert_within(total(rows), (end - start - lost["recursion"], last - first))
    others = trace.rows("hrtimer", "(other)")
    assert lost["overflow"] == total(others) > 20_000 - lost["recursion"]
    # A row with two writers loses updates of one sum and keeps those of another.
    for row in rows:
        assert sum(count for _, _, count in row["run"]["histogram"]) == row["count"]
    # A part's time is left out of the totals, so a row must not hold the parts of two parents.
    assert {row["parent"]["class"] for row in others} == {"irq", "softirq"}
