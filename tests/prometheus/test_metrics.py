# SPDX-License-Identifier: GPL-2.0
"""--format prometheus: what the metrics say, given reports whose figures are known."""

import os
import random
import re
from decimal import Decimal

import pytest
from harness import wait_until
from made_up import HOSTILE_NAMES, MS, S, US, flight, report, save, visible, work
from scraping import Metrics, prometheus_tool


@pytest.fixture
def export(kworkbpf, tmp_path):
    """The metrics after each report, or with `last` only at the end. promtool must accept them."""
    def run(*reports, options=(), last=True):
        steps = () if last else ("-I", f"{reports[0]['elapsed_ns']}ns")
        text = kworkbpf.run("-i", save(tmp_path / "in.json", *reports), "--format", "prometheus",
                            *steps, *options).stdout
        texts = re.split(r"(?m)^(?=# HELP kworkbpf_build_info)", text)[1:]
        prometheus_tool("promtool").run("check", "metrics", input=texts[-1])
        assert len(texts) == (1 if last else len(reports))
        return Metrics(text) if last else [Metrics(one) for one in texts]
    return run


def test_buckets_are_exact_and_the_same_for_every_work(export):
    rng = random.Random(1)
    edges = [2**power + step for power in range(8, 34) for step in (-1, 0, 1)]
    runs = edges + [int(2**rng.uniform(4, 35)) for _ in range(3000)]
    metrics = export(report(work("softirq", "NET_RX", runs, [5 * US]), elapsed_ns=10**4 * S))
    buckets = {labels["le"]: count for labels, count in metrics.select("work_run_seconds_bucket")}
    assert len(buckets) == 12
    for bound, count in buckets.items():
        assert count == sum(ns < Decimal(bound) * S for ns in runs), bound
    assert buckets.keys() == {labels["le"]
                              for labels, _ in metrics.select("work_delay_seconds_bucket")}
    assert metrics.sum("work_run_seconds_sum") == sum(runs) / S
    assert metrics.sum("work_run_seconds_count") == metrics.sum("work_runs_total") == len(runs)


def test_a_plain_sum_counts_neither_parts_nor_tasks(export):
    metrics = export(report(
        work("softirq", "NET_RX", [100 * MS], on=1, ksoftirqd_ns=30 * MS),
        work("irq", "eth0", [25 * MS], number=41, unhandled=1),
        work("napi", "eth0", [80 * MS], on=1, parent={"class": "softirq", "name": "NET_RX"},
             packets=64, full_polls=1),
        work("sched", "nginx", [500 * MS], number=812),
        classes=["irq", "softirq", "napi", "sched"]))
    assert metrics.sum("work_cpu_seconds_total") == metrics.sum("cpu_seconds_total") == 0.125
    assert metrics.sum("cpu_seconds_total", cpu="1") == 0.1
    assert metrics.sum("part_cpu_seconds_total", parent="NET_RX") == 0.08
    assert metrics.sum("sched_cpu_seconds_total", name="nginx") == 0.5
    assert metrics.sum("softirq_ksoftirqd_seconds_total") == 0.03
    assert metrics.sum("irq_unhandled_total", number="41") == 1
    assert metrics.sum("napi_packets_total") == 64
    assert not metrics.select("work_delay_seconds_count"), "unknown is not zero"


def test_works_have_a_cpu_label_only_when_asked(export):
    saved = report(*(work("softirq", "RCU", [MS], on=cpu, cpu=cpu) for cpu in range(256)),
                   by=["cpu"], cpus=256)
    assert len(export(saved, options=["--by", "cpu"]).select("work_runs_total")) == 256
    merged = report(work("softirq", "RCU", [MS] * 256, per_cpu=[
        {"cpu": cpu, "count": 1, "cpu_ns": MS} for cpu in range(256)]), cpus=256)
    metrics = export(merged)
    assert metrics.select("work_runs_total") == [({"class": "softirq", "name": "RCU"}, 256)]
    assert len(metrics) < 256 + 40


def test_flights_are_gauges_and_losses_add_up(export):
    stuck = [flight("hang", "running", 90 * S), flight("wait", "pending", 2 * S, count=7)]
    first, second = export(report(in_flight=stuck, lost={"delays": 3}),
                           report(lost={"delays": 4}), last=False)
    assert first.sum("in_flight_age_seconds", name="hang", state="running") == 90
    assert first.sum("in_flight_runs", name="wait") == 7
    assert first.sum("oldest_in_flight_seconds", state="pending") == 2
    assert [age for _, age in second.select("in_flight_age_seconds")] == [0, 0]
    assert [age for _, age in second.select("oldest_in_flight_seconds")] == [0, 0]
    assert second.sum("lost_total", reason="delays") == 7


def test_a_multiplexed_counter_is_exported_as_it_was_read(export):
    cycles = {"value": 4000, "raw": 1000,
              "enabled_ns": 8 * MS, "running_ns": 2 * MS, "scaled": True}
    metrics = export(report(work("irq", "eth0", [8 * MS],
                                 counters={"cycles": cycles, "instructions": None}),
                            counters=["cycles", "instructions"]))
    assert [(labels["event"], value) for labels, value in metrics.select("work_events_total")] == [
        ("cycles", 1000)]
    assert metrics.sum("work_event_enabled_seconds_total") == 0.008
    assert metrics.sum("work_event_running_seconds_total") == 0.002


def test_names_stay_text(export):
    metrics = export(report(*(work("irq", name, [US]) for name in HOSTILE_NAMES)))
    assert {labels["name"] for labels, _ in metrics.select("work_runs_total")} == {
        visible(name) for name in HOSTILE_NAMES}


def test_a_cgroup_that_is_made_again_continues_its_series(export):
    metrics = export(*(report(work("softirq", "RCU", [US],
                                   cgroup={"dev": 1, "inode": inode, "path": "/web"}),
                              by=["cgroup"]) for inode in (7, 8)))
    assert [(labels["cgroup"], runs) for labels, runs in metrics.select("work_runs_total")] == [
        ("/web", 2)]


def test_tasks_that_come_and_go_stay_bounded_and_nothing_falls(export):
    """Hours of 900 threads in each five minutes, whose ids come round again."""
    def interval(step):
        tasks = (work("sched", "cc1", [], number=1 + (900 * step + i) % 6300, count=7 - step % 7)
                 for i in range(900))
        return report(work("irq", f"eth{step}", [US]), *tasks, classes=["irq", "sched"],
                      elapsed_ns=300 * S)

    reports = [interval(step) for step in range(24)]
    last, counted, exported = {}, 0, 0
    for step, metrics in enumerate(export(*reports, last=False)):
        assert not metrics.fallen_since(last)
        assert len(metrics.select("sched_runs_total")) <= 2001
        assert metrics.sum("work_runs_total", name=f"eth{step}") == 1, "tasks crowded out a work"
        assert not [labels for labels, _ in metrics.select("sched_runs_total")
                    if "generation" in labels]
        counted += sum(row["count"] for row in reports[step]["works"][1:])
        exported += sum(value - last.get(key, 0) for key, value in metrics.items()
                        if key[0] == "kworkbpf_sched_runs_total")
        last = metrics
    assert exported == counted


def test_room_grows_with_the_interrupt_lines(export):
    metrics = export(report(*(work("irq", f"nvme{i // 128}q{i % 128}", [US], number=30 + i)
                              for i in range(2560))),
                     report(work("softirq", "NET_RX", [US], number=3)))
    assert len(metrics.select("work_runs_total")) == 2561
    assert not metrics.select("work_runs_total", name="(other)")


def test_no_class_crowds_out_another(export):
    metrics = export(report(*(work("workqueue", f"fn{i}", [US]) for i in range(2500))),
                     report(work("softirq", "TIMER", [MS]), work("softirq", "NET_RX", [US])))
    assert metrics.sum("work_runs_total", name="NET_RX") == 1


def test_a_heavy_row_takes_the_place_of_an_idle_one(export):
    def row(pid, ns):
        return work("softirq", "RCU", [ns], task={"pid": pid, "comm": "job"})

    steady = [row(pid, US) for pid in range(1, 1000)]
    metrics = export(report(*steady, *(row(pid, US) for pid in range(1000, 2500)), by=["task"]),
                     report(*steady, *(row(pid, MS) for pid in range(5000, 5043)), row(6000, US),
                            by=["task"]))
    runs = {labels["task"]: count for labels, count in metrics.select("work_runs_total")}
    assert all(runs[f"job:{pid}"] == 1 for pid in range(5000, 5043))
    assert all(runs[f"job:{pid}"] == 2 for pid in range(1, 1000))
    assert len(runs) == 2001 and "job:6000" not in runs


def test_works_without_room_are_summed_and_counted_as_lost(export):
    metrics = export(report(*(work("workqueue", f"fn{i}", [US + i]) for i in range(2500))))
    assert metrics.sum("work_runs_total") == 2500
    assert metrics.sum("work_runs_total", name="(other)") == 500
    assert metrics.sum("work_runs_total", name="fn2499") == 1, "the largest keep their names"
    assert metrics.sum("lost_total", reason="overflow") == 500


@pytest.mark.root
def test_the_text_file_is_always_whole(kworkbpf, tmp_path):
    path, versions = tmp_path / "kworkbpf.prom", []

    def read():
        assert list(tmp_path.glob("*.prom")) == [path], "the collector would read a draft"
        with open(path) as file:
            metrics = Metrics(file.read())
            assert os.fstat(file.fileno()).st_mode & 0o044 == 0o044
        assert metrics.select("lost_total")
        if metrics not in versions:
            assert not metrics.fallen_since(versions[-1] if versions else {})
            versions.append(metrics)
        return len(versions) == 10

    with kworkbpf.start("--format", "prometheus", "-I", "20ms", "-o", path, umask=0o022):
        wait_until(path.exists)
        with open(path) as held:
            before = held.read()
            wait_until(read)
            held.seek(0)
            assert held.read() == before, "it was written in place"
