# SPDX-License-Identifier: GPL-2.0
"""What must hold of every time, whatever else the machine is doing."""

from collections import Counter

import pytest

from harness import Program, total, works
from tracing import calmest_of_five, own_losses, per_cpu, whole_works

pytestmark = pytest.mark.root


def identity(row):
    return repr([row[key] for key in ("class", "name", "module", "number", "queue", "parent")])


def sums(reports):
    figures = Counter()
    for row in (row for report in reports for row in report["works"]):
        figures[identity(row), "count"] += row["count"]
        figures[identity(row), "cpu"] += row["cpu_ns"]
        for name in "run", "delay":
            figures[identity(row), name] += row[name]["total_ns"] if row[name] else 0
    return figures


def test_intervals_add_up_to_the_whole(trace, mixed_load, kworkbpf):
    with trace("report", "-I", "20ms") as result:
        counts = mixed_load()
    intervals = result.objects
    assert len(intervals) > 5
    items = [row for report in intervals for row in works(report, "workqueue", "aio_fsync_work")]
    assert total(items) == counts["fsyncs"] + counts["disk-fsyncs"]
    for name in "run", "delay":
        assert sum(row[name]["count"] for row in items if row[name]) == total(items)
    for earlier, later in zip(intervals, intervals[1:]):
        assert later["start_s"] == pytest.approx(earlier["start_s"] + earlier["elapsed_ns"] / 1e9,
                                                 abs=2e-6)
    [whole] = kworkbpf.json("report", "-i", result.path, "--json")
    assert whole["elapsed_ns"] == total(intervals, "elapsed_ns")
    assert sums([whole]) == sums(intervals)


def check_figure(figure, limit_ns):
    buckets = figure["histogram"]
    assert sum(count for _, _, count in buckets) == figure["count"] > 0
    assert (sum(low * count for low, _, count in buckets) <= figure["total_ns"]
            < sum(high * count for _, high, count in buckets))
    assert buckets[-1][0] <= figure["max_ns"] < buckets[-1][1]
    ordered = [figure[f"{name}_ns"] for name in ("p50", "p90", "p99", "p999", "max")]
    assert 0 <= ordered[0] and ordered == sorted(ordered)
    assert figure["avg_ns"] <= figure["max_ns"] <= limit_ns


@pytest.mark.parametrize("name", ["run", "delay"])
def test_each_short_interval_has_exact_maxima(trace, mixed_load, name):
    """Over a long run the longest atom is an interrupted one, which never takes the fast path."""
    with trace("report", "-I", "10ms", "--by", "cpu") as result:
        mixed_load()
    figures = [row[name] for report in result.objects for row in report["works"]
               if row[name] and row[name]["count"] > 10]
    # A maximum that the hooks missed is known only by the low edge of its bucket.
    on_edge = [figure for figure in figures if figure["max_ns"] == figure["histogram"][-1][0]]
    assert len(on_edge) < len(figures) / 10


@pytest.mark.parametrize("classes", ["irq,softirq,workqueue", "all"])
def test_no_time_is_negative_or_absurd(trace, mixed_load, classes):
    with trace("report", "-k", classes) as result:
        mixed_load()
    report = result.report
    for row in report["works"]:
        if row["cpu_ns"] is None:
            assert row["run"] is None and report["lost"]["recursion"], row
            continue
        assert 0 <= row["cpu_ns"] <= report["elapsed_ns"] * report["cpus"]
        assert total(row["per_cpu"], "cpu_ns") == row["cpu_ns"]
    # The last atom of a work that never stops may be read while it is being added.
    for row in works(report, name="aio_fsync_work") + works(report, name="timerfd_tmrproc"):
        for figure in row["run"], row["delay"]:
            check_figure(figure, report["elapsed_ns"])
        assert row["cpu_ns"] <= row["run"]["total_ns"]
    for figure in (row[name] for row in report["works"] for name in ("run", "delay") if row[name]):
        assert 0 <= figure["avg_ns"] <= report["elapsed_ns"]
        assert 0 <= figure["max_ns"] <= report["elapsed_ns"]
    assert not own_losses(report)


@pytest.mark.parametrize("classes", ["irq,softirq,workqueue", "all"])
def test_cpu_time_never_exceeds_the_elapsed_time(trace, mixed_load, classes):
    with trace("report", "-k", classes, "-I", "20ms") as result:
        mixed_load()
    shares = [cpu_ns / report["elapsed_ns"] for report in result.objects
              for cpu_ns in per_cpu(whole_works(report), "cpu_ns").values()]
    assert 0.1 < max(shares) <= 1


@pytest.mark.parametrize("classes", ["softirq", "all"])
def test_cpu_time_is_most_of_what_a_softirq_load_costs(trace, load, classes):
    with trace("report", "-k", classes) as result:
        sender = load("datagrams", 50_000)
    [row] = works(result.report, "softirq", "NET_RX")
    assert 0.1 * sender["cpu_ns"] < row["cpu_ns"] < sender["elapsed_ns"]


def test_a_softirq_is_taken_off_the_task_that_it_ran_on(trace, load):
    """NET_RX has over a tenth of the sender's time on its CPU."""
    with trace("report", "-k", "softirq,sched") as result:
        sender = load("datagrams", 50_000)
    own = [row for row in works(result.report, "sched") if row["number"] == sender["pid"]]
    on_cpu_ns = sum(row["run"]["total_ns"] for row in own if row["run"])
    assert total(own, "cpu_ns") < 0.9 * max(on_cpu_ns, sender["cpu_ns"])


@pytest.mark.parametrize("classes", ["workqueue", "all"])
def test_an_item_that_sleeps_has_more_run_time_than_cpu_time(trace, load, classes):
    if Program("stat").run("-f", "-c", "%T", "/var/tmp").stdout == "tmpfs\n":
        pytest.skip("/var/tmp is not on a disk")

    def share_on_cpu():
        with trace("report", "-k", classes) as result:
            waiter = load("disk-fsyncs", 100)
        [row] = works(result.report, "workqueue", "aio_fsync_work")
        assert row["count"] == 100
        assert 0 < row["cpu_ns"] <= row["run"]["total_ns"] < 2 * waiter["elapsed_ns"]
        return row["cpu_ns"] / row["run"]["total_ns"]

    assert calmest_of_five(share_on_cpu, 1 / 3) <= 1 / 3


@pytest.mark.parametrize("options", [[], ["-k", "all"], ["--by", "cpu,task,cgroup,source-stack"]],
                         ids=" ".join)
def test_an_ordinary_user_reads_back_the_same_figures(trace, load, unprivileged, options):
    with trace("report", *options) as result:
        load("fsyncs", 5_000)
        load("datagrams", 5_000)
    assert total(works(result.report, name="aio_fsync_work")) == 5_000
    assert unprivileged.json("report", "-i", result.path, "--json", *options) == result.objects
