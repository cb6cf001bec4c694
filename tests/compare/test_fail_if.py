# SPDX-License-Identifier: GPL-2.0
"""--fail-if."""

import operator
import random

import pytest
from made_up import MS, S, US, flight, report, save, work


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return save(tmp_path_factory.mktemp("fail-if") / "in.json", report(
        work("softirq", "NET_RX", [50 * US] * 2000, [10 * US] * 1900 + [MS] * 100, number=3),
        work("softirq", "RCU", [US] * 10, [2 * US] * 10, number=9),
        work("irq", "eth0", [3 * US] * 5, number=41),
        work("irq_thread", "PCIe/a>b:c\x1b[2J", [7 * MS], number=9),
        work("workqueue", "wb_workfn", [20 * MS], queue="writeback"),
        classes=["irq", "irq_thread", "softirq", "workqueue"]))


@pytest.mark.parametrize("condition, names", [
    ("softirq/NET_RX:delay.p99>500us", ["softirq/NET_RX"]),
    ("softirq/NET_RX:delay.p90>500us", []),
    (" SoftIRQ / net_rx : Delay.P99 > 0.5 MS ", ["softirq/NET_RX"]),
    ("NET_RX:rate>=2k", ["softirq/NET_RX"]),
    ("*/*:percent>9.5%", ["softirq/NET_RX"]),
    ("irq/PCIe*:percent=0.7", [r"irq_thread/PCIe/a>b:c\x1b[2J:9"]),
    ("softirq/*:count>1", ["softirq/NET_RX", "softirq/RCU"]),
    ("delay.max<1ms", ["softirq/RCU"]),
    ("max>10ms", ["workqueue/wb_workfn (writeback)"]),
    ("writeback:run.max=20ms", ["workqueue/wb_workfn (writeback)"]),
    ("eth0:41:count!=4", ["irq/eth0:41"]),
    ("irq/PCIe/a>b:c*:run.max>1ms", [r"irq_thread/PCIe/a>b:c\x1b[2J:9"])])
def test_it_names_the_rows_for_which_it_holds(kworkbpf, saved, condition, names):
    result = kworkbpf.run("-i", saved, "--fail-if", condition, status=3 if names else 0)
    assert "NET_RX" in result.stdout, "the report is still written"
    assert [line.split(" held: ")[1].split(" has ")[0]
            for line in result.stderr.splitlines()] == names


def test_operators_agree_with_pythons(kworkbpf, saved):
    rng = random.Random(2)
    for sign, compare in [("<", operator.lt), ("<=", operator.le), (">", operator.gt),
                          (">=", operator.ge), ("==", operator.eq), ("!=", operator.ne)]:
        for limit in (MS - 1, MS, MS + 1, rng.randrange(2 * MS)):
            kworkbpf.run("-i", saved, "--fail-if", f"NET_RX:delay.max{sign}{limit}ns",
                         status=3 if compare(MS, limit) else 0)


def test_a_bare_statistic_is_of_the_delay_under_latency(kworkbpf, saved):
    kworkbpf.run("report", "-i", saved, "--fail-if", "NET_RX:max>500us")
    kworkbpf.run("latency", "-i", saved, "--fail-if", "NET_RX:max>500us", status=3)


@pytest.mark.parametrize("condition, status, cause", [
    ("softirq/NETRX:count>1", 1, "matched no work"),
    ("wb_workfn:delay.max>1s", 1, "never tested"),
    ("NET_RX:delay.p99", 2, "compares nothing"), ("NET_RX:count=>1", 2, "compares nothing"),
    ("sofirq/NET_RX:count>1", 2, "sofirq"), ("napi/eth0:count>1", 2, "no napi rows"),
    ("NET_RX:dealy.p99>1ms", 2, "dealy.p99"), ("NET_RX:name>1", 2, "no figure"),
    ("NET_RX:delay.p99>500", 2, "unit"), ("NET_RX:count>", 2, "not a number"),
    ("NET_RX:count>nan", 2, "not a number"), ("NET_RX:count>5ms", 2, "not a number")])
def test_a_slip_never_passes(kworkbpf, saved, condition, status, cause):
    error = kworkbpf.run("-i", saved, "--fail-if", "count>1M", "--fail-if", condition,
                         status=status).stderr
    assert cause in error and error.count("\n") == 1


@pytest.mark.parametrize("form", ["table", "json", "prometheus", "html"])
def test_each_interval_is_tested_alone(kworkbpf, tmp_path, form):
    path = save(tmp_path / "in.json", report(), *(report(work("softirq", "RCU", [US] * count))
                                                  for count in (10, 100, 10)))
    options = ("-i", path, "--format", form, "--fail-if", "RCU:rate>50")
    kworkbpf.run(*options)
    assert kworkbpf.run(*options, "-I", "1s", status=3).stderr.count("held") == 1


def findings(kworkbpf, path, condition, *options):
    result = kworkbpf.run("-i", path, "--fail-if", condition, *options, status=None)
    found = [line.partition(" held: ")[2] for line in result.stderr.splitlines()]
    assert result.returncode == (3 if found else 0), result.stderr
    return found


@pytest.mark.parametrize("condition, options, expected", [
    ("workqueue/*:run.max>1s", [],
     ["workqueue/hung (events) has run.max 5.0 s and is still running"]),
    ("hung:run.max>1s", ["--by", "task"],
     ["workqueue/hung (events) has run.max 5.0 s and is still running"]),
    ("run.max>1s", ["--by", "queue"], ["workqueue/events has run.max 5.0 s and is still running"]),
    ("delay.max>1s", [], ["workqueue/behind (events) has delay.max 4.0 s and is still pending"]),
    ("hung:run.max>6s", [], []), ("hung:run.avg>1s", [], []), ("hung:delay.max>1s", [], []),
    ("behind:count<1", [], ["workqueue/behind (events) has count 0"]),
    ("run.max>1s", ["-n", "behind"], [])])
def test_unfinished_work_counts_toward_a_maximum(kworkbpf, tmp_path, condition, options, expected):
    path = save(tmp_path / "in.json", report(
        work("workqueue", "hung", [MS], [US], queue="events", task={"pid": 7, "comm": "cc1"}),
        in_flight=[flight("hung", "running", 5 * S), flight("behind", "pending", 4 * S)],
        by=["task"]))
    assert findings(kworkbpf, path, condition, *options) == expected


def test_a_maximum_is_not_below_a_limit_that_unfinished_work_has_passed(kworkbpf, tmp_path):
    path = save(tmp_path / "in.json", report(work("workqueue", "hung", [MS], queue="events"),
                                             in_flight=[flight("hung", "running", 5 * S)]))
    assert findings(kworkbpf, path, "hung:run.max<1s") == []


@pytest.mark.parametrize("by, splits", [
    ("source", [{"source": {"kind": "task", "pid": pid, "comm": "ping"}} for pid in (7, 8)]),
    ("task", [{"task": {"pid": pid, "comm": "ping"}} for pid in (7, 8)]),
    ("cpu", [{"cpu": cpu, "on": cpu} for cpu in (0, 1)])])
def test_the_sum_of_a_works_splits_is_tested_too(kworkbpf, tmp_path, by, splits):
    path = save(tmp_path / "in.json", report(
        *(work("softirq", "NET_RX", [US] * 1000, **split) for split in splits), by=[by]))
    assert findings(kworkbpf, path, "NET_RX:count>1500") == ["softirq/NET_RX has count 2000"]
    assert findings(kworkbpf, path, "count>1500", "--by", f"class,{by}") == [
        "softirq/(all) has count 2000"]
    assert findings(kworkbpf, path, "NET_RX:count>2000") == []
    assert [line.split(" has ")[1] for line in findings(kworkbpf, path, "NET_RX:count>900")] == [
        "count 1000"] * 2


@pytest.mark.parametrize("condition, expected", [
    ("softirq/NET_TX:percent>30", []), ("net_tx:delay.p99>1ms", []), ("(s)BLOCK:4:count>0", []),
    ("irq/thermal_apic:count>0", []), ("call_function*:run.max>1ms", []),
    ("workqueue/*:run.max>1s", []), ("softirq/*:count<1", []),
    ("NET_TX:count<1", ["softirq/NET_TX has count 0"])])
def test_a_vector_or_class_that_did_not_run_is_no_error(kworkbpf, tmp_path, condition, expected):
    path = save(tmp_path / "in.json", report(work("softirq", "RCU", [US], number=9)))
    assert findings(kworkbpf, path, condition) == expected


@pytest.mark.parametrize("line, cause", [
    ("irq/NET_TX:count>1", "matched no work"), ("NET_TX:count>1 --irq", "matched no work"),
    ("NET_TX:count>1 -n RCU", "matched no work"), ("NET_RX:count>1 --by class", "matched no work"),
    ("NET_TX:packets>1", "never tested"), ("local_timer:packets>1", "never tested")])
def test_a_vector_that_could_not_be_tested_is_an_error(kworkbpf, saved, line, cause):
    assert cause in kworkbpf.run("-i", saved, "--fail-if", *line.split(), status=1).stderr


@pytest.mark.root
def test_live(kworkbpf, workload):
    load = ("--by", "source", "--", workload, "fsyncs", 4321)
    kworkbpf.run("--fail-if", "aio_fsync_work:count>1G", *load)
    error = kworkbpf.run("--fail-if", "aio_fsync_work:count=4321", *load, status=3).stderr
    assert "source workload:" in error and "has count 4321" in error
