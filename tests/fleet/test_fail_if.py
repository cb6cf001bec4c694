# SPDX-License-Identifier: GPL-2.0
"""--fail-if."""

import operator
import random

import pytest
from made_up import MS, US, report, save, work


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


@pytest.mark.root
def test_live(kworkbpf, workload):
    load = ("--by", "source", "--", workload, "fsyncs", 4321)
    kworkbpf.run("--fail-if", "aio_fsync_work:count>1G", *load)
    error = kworkbpf.run("--fail-if", "aio_fsync_work:count=4321", *load, status=3).stderr
    assert "source workload:" in error and "has count 4321" in error
