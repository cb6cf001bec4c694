# SPDX-License-Identifier: GPL-2.0
"""Who held the CPU, or the queue, for most of a wait."""

import pytest
from known import MS, assert_caught_spinning, assert_within, name_of, play


@pytest.fixture(params=["", "-k all"], ids=["default", "all"])
def trace(lab, request):
    return lab.shared_trace(f"latency {request.param}", ("outranked", "passed_over"))


def test_holder_is_the_thread_that_had_most_of_the_wait_and_not_the_last(trace):
    delay = trace.check("workqueue", "lab_outranked")["delay"]
    assert delay["max_ns"] >= 100 * MS
    assert name_of(delay["max_holder"]) == "lab_high"
    assert_caught_spinning(delay["max_holder_stack"])
    assert not [name for name in delay["max_holder_stack"] if "bpf" in name or "trace" in name]


def test_task_is_still_whom_the_work_displaced(trace):
    """On PREEMPT_RT, threads of priority 1 may run after lab_low, but lab_high cannot."""
    assert trace.row("workqueue", "lab_outranked")["delay"]["max_task"]["comm"] != "lab_high"


def test_a_threads_own_wait_has_its_holder(trace):
    delay = trace.row("thread", "lab_low")["delay"]
    assert delay["max_ns"] >= 0.95 * trace.answers["lab_low"]["delay"]["max_ns"][0]
    assert name_of(delay["max_holder"]) == "lab_high"


def test_wait_that_three_threads_shared_has_no_holder(trace):
    delay = trace.check("workqueue", "lab_passed_over")["delay"]
    turns = {"first_holder": "lab_high", "second_holder": "lab_low", "third_holder": "lab_spinner"}
    # A stall of the host can stretch one thread's turn to most of the wait after all.
    possible = [name for turn, name in turns.items()
                if trace.answers[turn]["run"]["max_ns"][1] > 0.45 * delay["max_ns"]]
    assert name_of(delay["max_holder"]) in [None, *possible]
    assert delay["max_holder"] or not delay["max_holder_stack"]


def test_cleanup_net_waits_behind_its_own_previous_item(lab):
    trace = lab.trace("latency", "for _ in $(seq 12); do unshare -n true; done; sleep 0.3")
    row = trace.row("workqueue", "cleanup_net")
    assert row["count"] > 1
    assert row["delay"]["max_holder"] == {"kind": "work", "class": "workqueue",
                                          "name": "cleanup_net"}


def test_wait_after_a_preemption_is_a_delay_and_has_its_holder(lab):
    trace = lab.trace("timehist --slower delay:100ms -n lab_low", play("preempt_thread"))
    *atoms, _ = trace.objects
    [atom] = [atom for atom in atoms if name_of(atom["holder"]) == "lab_high"]
    assert atom["class"] == "thread"
    assert_caught_spinning(atom["holder_stack"])
    assert_within(atom["delay_ns"], trace.answers["lab_high"]["run"]["max_ns"])
