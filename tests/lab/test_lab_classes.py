# SPDX-License-Identifier: GPL-2.0
"""The classes beyond the default ones, against known answers."""

from collections import Counter

import pytest
from harness import total
from known import TRACEPOINTS, assert_nothing_lost, assert_within, busy_ns_by_cpu

SCENARIOS = ("timer", "hard", "soft", "wall", "early", "tasklet", "napi", "ipi", "nmi", "kthread",
             "task")


def everything(lab):
    return lab.shared_trace("report -k all", SCENARIOS)


@pytest.fixture(params=["all", "without-parents"])
def trace(lab, request):
    if request.param == "all":
        return everything(lab)
    classes = sorted(lab.classes - {"irq", "irq_thread", "softirq", "workqueue"})
    return lab.shared_trace(f"report -k {','.join(classes)}", SCENARIOS)


def softirq(name):
    return {"class": "softirq", "name": name}


def test_timer(trace):
    assert trace.check("timer", "lab_timer", delay=False)["parent"] == softirq("TIMER")


@pytest.mark.parametrize("name", ["lab_hard", "lab_wall"])
def test_hrtimer_is_late_by_its_own_clock(trace, name):
    parent = trace.check("hrtimer", name)["parent"]
    assert parent["class"] == "irq" and parent["name"] in ("local_timer", "arch_timer")


def test_hrtimer_in_a_softirq(trace):
    assert trace.check("hrtimer", "lab_soft")["parent"] == softirq("HRTIMER")


def test_hrtimer_that_fires_early_has_a_delay_of_zero(trace):
    assert trace.check("hrtimer", "lab_early")["delay"]["max_ns"] == 0


def test_tasklet(lab, trace):
    lab.need_class("tasklet")
    assert trace.check("tasklet", "lab_tasklet", delay=False)["parent"] == softirq("HI")


def test_napi(trace):
    row = trace.check("napi", "lab0", delay=False)
    assert (row["packets"], row["full_polls"]) == (3 * 64 + 10, 3)
    assert row["parent"] == softirq("NET_RX")


def test_ipi(lab, trace):
    lab.need_class("ipi")
    assert [share["cpu"] for share in trace.check("ipi", "lab_ipi")["per_cpu"]] == [1]


def test_nmi(lab, trace):
    lab.need_class("nmi")
    row = trace.row("nmi", "lab_nmi")
    answer = trace.answers["lab_nmi"]
    least_ns, most_ns = answer["run"]["total_ns"]
    assert row["count"] == answer["count"]
    # The kernel times an NMI handler itself, on a clock that is calibrated apart.
    for figure_ns in row["run"]["total_ns"], row["cpu_ns"]:
        assert_within(figure_ns, (0.99 * least_ns, 1.01 * most_ns))


def test_kthread_work(lab, trace):
    lab.need_class("kthread")
    trace.check("kthread", "lab_kthread_work")


def test_parts_never_exceed_their_parent(lab):
    trace, parts_ns = everything(lab), Counter()
    for row in trace.report["works"]:
        if row["parent"]:
            parts_ns[row["parent"]["class"], row["parent"]["name"]] += row["cpu_ns"]
    assert len(parts_ns) >= 4
    for parent, cpu_ns in parts_ns.items():
        assert cpu_ns <= total(trace.rows(*parent), "cpu_ns"), parent


def test_tasks_kernel_work_and_idle_add_up_on_each_cpu(lab):
    report = everything(lab).report
    assert busy_ns_by_cpu(report) == pytest.approx(
        dict.fromkeys(range(lab.kernel.cpus), report["elapsed_ns"]), rel=0.01)
    assert_nothing_lost(report)


def test_all_takes_what_the_kernel_has(lab):
    assert set(everything(lab).report["options"]["classes"]) == lab.classes


def test_check_knows_what_the_kernel_has(lab):
    lines = [line.split(None, 2) for line in lab.sh("kworkbpf check").splitlines()]
    findings = {subject: rest for subject, *rest in lines}
    for name in TRACEPOINTS:
        verdict, detail = findings[name]
        assert verdict == ("yes" if name in lab.classes else "no"), name
        assert name in lab.classes or "tracepoint" in detail


def test_naming_a_class_that_the_kernel_lacks_is_an_error(lab):
    absent = sorted(TRACEPOINTS.keys() - lab.classes)
    if not absent:
        pytest.skip("this kernel has every class")
    result = lab.run(f"kworkbpf report -k {absent[0]} -d 1ms")
    assert (result.status, result.stdout) == (1, "")
    assert absent[0] in result.stderr
