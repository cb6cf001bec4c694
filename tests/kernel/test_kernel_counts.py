# SPDX-License-Identifier: GPL-2.0
"""Counts, against the kernel's own counters and against loads of a known size."""

import platform
import re
from collections import Counter
from pathlib import Path

import pytest

from benchmark import procfs
from benchmark.tracers import Floor
from harness import make, total, works
from tracing import FIRST, LAST, own_losses, per_cpu, pid_of

pytestmark = pytest.mark.root

SOFTIRQS = re.findall(r"(\w+):", Path("/proc/softirqs").read_text())
VECTORS = {"LOC": ["local_timer"], "RES": ["reschedule"], "IWI": ["irq_work"],
           "CAL": ["call_function", "call_function_single"]}


def read_counters():
    """Both files' counts, by label and CPU."""
    counts = Counter()
    for path in "/proc/softirqs", "/proc/interrupts":
        heading, *lines = Path(path).read_text().splitlines()
        cpus = [int(name.removeprefix("CPU")) for name in heading.split()]
        for label, *words in map(str.split, lines):
            counts.update({(label.rstrip(":"), cpu): int(word) for cpu, word in zip(cpus, words)})
    return counts


class Oracle:
    """
    What was traced is at least what happened inside, and at most what happened around it.

    Some kernels keep a few events from every BPF program. The benchmark's floor, on the same
    tracepoints, is the witness: only as many as it missed too may be missing.
    """

    def __init__(self, trace, action, tracepoints, is_witnessed):
        make("build/floor")
        before = read_counters()
        witness = Floor("stats", *tracepoints)
        with trace("report") as result, witness.tracing():
            start = read_counters()
            witnessed = -count_runs(witness)
            action()
            witnessed += count_runs(witness)
            self.inner = read_counters() - start
        self.outer = read_counters() - before
        self.report = result.report
        self.withheld = sum(count for (label, _), count in self.inner.items()
                            if is_witnessed(label)) - witnessed

    def check(self, rows_by_label):
        missing = 0
        for label, rows in rows_by_label.items():
            traced = per_cpu(rows)
            for cpu in {cpu for _, cpu in self.outer} | set(traced):
                assert traced[cpu] <= self.outer[label, cpu], (label, cpu)
                missing += max(0, self.inner[label, cpu] - traced[cpu])
        assert missing <= max(0, self.withheld)


def count_runs(tracer):
    return sum(runs.count for runs in procfs.programs(tracer.pids).values())


def softirq_oracle(trace, action):
    return Oracle(trace, action, ["softirq_entry"], SOFTIRQS.__contains__)


def test_softirqs_agree_with_proc_softirqs(trace, mixed_load):
    oracle = softirq_oracle(trace, mixed_load)
    oracle.check({label: works(oracle.report, "softirq", label) for label in SOFTIRQS})
    numbers = {row["name"]: row["number"] for row in works(oracle.report, "softirq")}
    assert {"NET_RX", "TIMER"} <= set(numbers)
    assert all(SOFTIRQS[number] == name for name, number in numbers.items())


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86 has system vectors")
def test_vectors_agree_with_proc_interrupts(trace, load, two_cpus):
    oracle = Oracle(trace, lambda: (load("timerfd", 500), load("membarriers", 5_000)),
                    [f"{name}_entry" for names in VECTORS.values() for name in names],
                    VECTORS.__contains__)
    oracle.check({label: [row for name in names for row in works(oracle.report, "irq", name)]
                  for label, names in VECTORS.items()})
    assert total(works(oracle.report, "irq", "local_timer")) >= 400


@pytest.mark.skipif(platform.machine() != "x86_64", reason="arm64 numbers its IPIs in another way")
def test_device_interrupts_agree_with_proc_interrupts(trace, load):
    oracle = Oracle(trace, lambda: load("reads", 2_000), ["irq_handler_entry"], str.isdigit)
    lines = {line.split(":")[0].strip(): line
             for line in Path("/proc/interrupts").read_text().splitlines()}
    busy = [label for (label, _), count in oracle.inner.items() if label.isdigit() and count > 500]
    if not busy:
        pytest.skip("reading /var/tmp raises no device interrupts here")
    for label in busy:
        rows = [row for row in works(oracle.report, "irq")
                if row["number"] == int(label) and row["name"] in lines[label]]
        assert rows
        for row in rows:
            oracle.check({label: [row]})
            assert row["delay"] is None


def test_fsyncs_and_then_datagrams_are_all_counted(trace, load):
    oracle = softirq_oracle(trace, lambda: (load("fsyncs", 100_000), load("datagrams", 100_000)))

    [item] = works(oracle.report, "workqueue", "aio_fsync_work")
    assert item["count"] == item["run"]["count"] == item["delay"]["count"] == 100_000
    assert per_cpu([item]) == {FIRST: 100_000}
    assert item["queue"].startswith("events")

    [softirq] = works(oracle.report, "softirq", "NET_RX")
    assert per_cpu([softirq])[FIRST] >= 100_000
    assert softirq["delay"]["count"] >= 100_000
    oracle.check({"NET_RX": [softirq]})
    assert not own_losses(oracle.report)


@pytest.mark.parametrize("name, count, function", [("backlog", 40_960, "aio_fsync_work"),
                                                   ("keys", 5_000, "flush_to_ldisc")])
def test_every_item_has_a_delay(trace, load, name, count, function):
    with trace("report", "--workqueue", "--by", "source") as result:
        pid = load(name, count)["pid"]
    [row] = [row for row in works(result.report, "workqueue", function)
             if pid_of(row, "source") == pid]
    assert row["count"] == row["delay"]["count"] == count
    assert result.report["lost"]["delays"] == 0


def test_no_delay_keeps_the_counts_and_leaves_delays_unknown(trace, load):
    with trace("report", "--no-delay") as result:
        load("fsyncs", 10_000)
    [row] = works(result.report, "workqueue", "aio_fsync_work")
    assert row["count"] == 10_000
    assert row["queue"].startswith("events")
    assert all(row["delay"] is None for row in result.report["works"])


def test_cpu_and_name_choose_rows(trace, load, two_cpus):
    with trace("report", "-C", LAST, "-n", "aio_*") as result:
        load("fsyncs", 3_000, cpu=FIRST)
        load("fsyncs", 2_000, cpu=LAST)
    [row] = result.report["works"]
    assert (row["name"], per_cpu([row])) == ("aio_fsync_work", {LAST: 2_000})


def test_works_that_do_not_fit_stay_in_the_totals(trace, mixed_load):
    with trace("report") as outer:
        with trace("report", "--max-rows", 4) as cramped:
            with trace("report") as inner:
                mixed_load()
    for work_class in "irq", "softirq", "workqueue":
        least, count, most = (total(works(result.report, work_class))
                              for result in (inner, cramped, outer))
        assert least <= count <= most, work_class
    assert cramped.report["lost"]["overflow"] == total(works(cramped.report, name="(other)")) > 0
