# SPDX-License-Identifier: GPL-2.0
"""Interrupts and softirqs against known answers, and against the kernel's own counts."""

import pytest
from counts import SNAPSHOT, assert_counts_agree
from harness import total
from known import MS, assert_figure, assert_nothing_lost, assert_within, play


@pytest.fixture
def handlers(lab):
    return lab.shared_trace("report --irq", ("shared", "renamed", "plain"))


def test_shared_line_has_a_row_for_each_handler(handlers):
    owner = handlers.check("irq", "lab-owner", delay=False)
    bystander = handlers.check("irq", "lab-bystander", delay=False)
    assert owner["number"] == bystander["number"]
    assert (owner["unhandled"], bystander["unhandled"]) == (0, 200)


def test_line_requested_under_another_name_has_two_rows(handlers):
    first = handlers.check("irq", "lab-first", delay=False)
    second = handlers.check("irq", "lab-second", delay=False)
    assert first["number"] == second["number"]


def test_threaded_handler(lab):
    lab.sh(play("request_threaded"))
    try:
        trace = lab.trace("report --irq", play("threaded"))
    finally:
        lab.sh(play("free_threaded"))
    thread = trace.check("irq_thread", "lab-threaded")
    stub = trace.row("irq", "lab-threaded")
    assert (stub["count"], stub["number"]) == (10, thread["number"])


def test_plain_handler_is_timed_wherever_the_kernel_runs_it(lab, handlers):
    if "rt" in lab.kernel.flavour or "threadirqs" in lab.kernel.cmdline:
        thread = handlers.row("irq_thread", "lab-plain")
        assert thread["count"] == 10 and thread["cpu_ns"] >= 10 * MS
        assert_figure([thread], handlers.answers["lab-plain"], "run")
    else:
        handlers.check("irq", "lab-plain", delay=False)
        assert not handlers.rows("irq_thread", "lab-plain")


def test_handlers_nested_too_deep_are_a_loss_and_spoil_no_others(lab):
    """There are ten, and frames for seven. The seventh has the CPU time of those inside it."""
    trace = lab.trace("report --irq", play("nested"))
    for depth in range(1, 7):
        trace.check("irq", f"lab-depth-{depth}", delay=False)
    assert_figure(trace.rows("irq", "lab-depth-7"), trace.answers["lab-depth-7"], "run")
    assert not [depth for depth in (8, 9, 10) if trace.rows("irq", f"lab-depth-{depth}")]
    lost = trace.report["lost"]
    assert_within(lost["unpaired"], (3, 3 + lost["recursion"]))


def test_softirq_raised_twice_is_one_delay_from_the_first(lab):
    row = lab.trace("report --softirq", play("raised_twice")).check("softirq", "HI")
    assert row["count"] == 1 and row["delay"]["max_ns"] >= 10 * MS


def test_softirq_raised_while_it_runs_is_two_atoms(lab):
    assert lab.trace("report", play("raised_inside")).check("softirq", "HI")["count"] == 2


def test_softirq_raised_after_the_pending_mask_was_taken_runs_again(lab):
    assert lab.trace("report", play("raised_late")).check("softirq", "TASKLET")["count"] == 2


def test_counts_agree_with_the_kernel_under_load(lab):
    load = "workload -q -C 0 datagrams 3000 & workload -q -C 1 fsyncs 3000; wait $!"
    trace = lab.trace("report", f"{SNAPSHOT}\n{load}\n{SNAPSHOT}", before=f"{SNAPSHOT};")
    assert_counts_agree(trace.objects, trace.printed + lab.sh(SNAPSHOT))
    fsyncs = trace.row("workqueue", "aio_fsync_work")
    assert fsyncs["count"] == fsyncs["delay"]["count"] == 3000
    assert total(trace.rows("softirq", "NET_RX")) > 0
    assert_nothing_lost(trace.report)
