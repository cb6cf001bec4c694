# SPDX-License-Identifier: GPL-2.0
"""Kernel threads as kernel work, and the time that tasks wait on a run queue."""

import re

import pytest
from harness import total, works
from known import assert_nothing_lost, assert_within, busy_ns_by_cpu, only_in_the_matrix

SCENARIOS = ("task", "victim", "busy_worker", "spin", "plain")
SELECTIONS = {"default": "", "kthread": "-k kthread", "sched": "-k thread,sched", "all": "-k all"}


@pytest.fixture(params=["default", "all", pytest.param("kthread", marks=only_in_the_matrix),
                        pytest.param("sched", marks=only_in_the_matrix)])
def trace(lab, request):
    if request.param == "kthread":
        lab.need_class("kthread")
    return lab.shared_trace(f"report {SELECTIONS[request.param]}", SCENARIOS)


def assert_thread(trace, name):
    """Another task may preempt it, which adds a stay and a wait that the module cannot see."""
    row, answer = trace.row("thread", name), trace.answers[name]
    assert_within(row["cpu_ns"], answer["cpu"]["total_ns"], "cpu")
    assert row["parent"] is None and row["delay"]["count"] == row["count"] >= answer["count"]
    run, delay = answer["run"], answer["delay"]
    # A wake-up may be timed on the scheduler's clock, which is only known to be close to ours.
    least_total_ns, least_max_ns = 0.95 * delay["total_ns"][0], 0.95 * delay["max_ns"][0]
    assert row["delay"]["total_ns"] >= least_total_ns
    assert_within(row["delay"]["total_ns"] + row["run"]["total_ns"],
                  (least_total_ns + run["total_ns"][0], delay["total_ns"][1] + run["total_ns"][1]),
                  "run and delay together")
    assert_within(row["delay"]["max_ns"],
                  (least_max_ns, max(delay["max_ns"][1], run["max_ns"][1])), "max delay")
    return row


def test_thread_has_a_row_under_its_name_and_id(lab, trace):
    row = assert_thread(trace, "lab_spinner")
    assert [share["cpu"] for share in row["per_cpu"]] == [0]
    assert lab.sh(f"cat /proc/{row['number']}/comm") == "lab_spinner\n"


def test_interrupts_and_softirqs_are_taken_off_a_thread(trace):
    assert_thread(trace, "lab_victim")


def test_no_time_is_counted_twice(trace):
    for name in "lab_spinner", "lab_victim":
        assert_within(total(works(trace.report, name=name), "cpu_ns"),
                      trace.answers[name]["cpu"]["total_ns"], name)
    rows = works(trace.report, name="lab_worker") + trace.rows("kthread", "lab_long_kthread_work")
    assert total(rows, "cpu_ns") <= trace.answers["lab_worker"]["cpu"]["total_ns"][1]
    assert max(busy_ns_by_cpu(trace.report).values()) <= trace.report["elapsed_ns"]
    assert_nothing_lost(trace.report)


@pytest.mark.parametrize("selection", ["default", "all"])
def test_a_kthread_workers_time_is_in_the_total(lab, selection):
    trace = lab.shared_trace(f"report {SELECTIONS[selection]}", SCENARIOS)
    rows = trace.rows("thread", "lab_worker") + trace.rows("kthread", "lab_long_kthread_work")
    assert_within(total(rows, "cpu_ns"), trace.answers["lab_worker"]["cpu"]["total_ns"])


def test_threads_that_another_class_explains_have_no_row_and_nor_have_processes(trace):
    assert not [row["name"] for row in trace.rows("thread")
                if re.match(r"kworker/|ksoftirqd/|irq/|swapper|idle$|sh$|kworkbpf$", row["name"])]


@only_in_the_matrix
def test_two_spinners_delays_agree_with_schedstat(lab):
    trace = lab.trace("latency --sched", """
        taskset 2 workload spin 60000 & first=$!
        taskset 2 workload spin 60000 & second=$!
        sleep 1
        kill -STOP $first $second
        for pid in $first $second; do
            until grep -q 'State:.T' /proc/$pid/status; do sleep 0.1; done
            echo $pid $(cat /proc/$pid/schedstat)
        done""")
    pids, _, waits_ns, stays = zip(*(map(int, line.split()) for line in trace.printed.splitlines()))
    lab.sh(f"kill -9 {pids[0]} {pids[1]}")
    delays = [row["delay"] for row in trace.rows("sched") if row["number"] in pids and row["delay"]]
    # The scheduler dates a switch by the tick that caused it. When the emulator stalls in between,
    # that moves time from one spinner's account to the other's, so only their sum is compared.
    assert total(delays, "total_ns") == pytest.approx(sum(waits_ns), rel=0.05)
    assert total(delays) == pytest.approx(sum(stays), rel=0.05, abs=4)
