# SPDX-License-Identifier: GPL-2.0
"""Who raised work and whom it displaced."""

import json
import os
import re
import signal
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from benchmark import procfs
from harness import Program, total, works
from tracing import FIRST, LAST, pid_of

pytestmark = pytest.mark.root


def items(report):
    return works(report, "workqueue", "aio_fsync_work")


def net_rx(report, **keys):
    return [row for row in works(report, "softirq", "NET_RX")
            if all(row[key] == value for key, value in keys.items())]


def test_two_cgroups_are_told_apart_exactly(trace, workload, cgroup):
    counts = {cgroup.child("large"): 30_000, cgroup.child("small"): 10_000}
    with trace("report", "--by", "source,source-cgroup") as result:
        processes = [subprocess.Popen(workload.argv("-q", "-C", FIRST, "fsyncs", count),
                                      preexec_fn=group.enter) for group, count in counts.items()]
        assert not any([process.wait() for process in processes])
    rows = sorted(items(result.report), key=lambda row: -row["count"])
    assert [(row["source"], row["source_cgroup"], row["count"]) for row in rows] == [
        ({"kind": "task", "pid": process.pid, "comm": "workload"}, group.json, count)
        for process, (group, count) in zip(processes, counts.items())]


def test_a_sender_pays_and_a_bystander_does_not(trace, load, cgroup):
    senders, bystanders = cgroup.child("senders"), cgroup.child("bystanders")
    with Program("taskset").start("-c", FIRST, "sh", "-c", "echo; read line", stdin=subprocess.PIPE,
                                  preexec_fn=bystanders.enter) as bystander:
        bystander.stdout.readline()
        with trace("report", "--softirq", "--by", "task,cgroup") as result:
            sender = load("datagrams", 20_000, preexec_fn=senders.enter)
    [row] = net_rx(result.report, task={"pid": sender["pid"], "comm": "workload"},
                   cgroup=senders.json)
    assert row["count"] == pytest.approx(20_000, abs=200)  # real packets interrupt it too
    assert 0 < row["cpu_ns"] < sender["elapsed_ns"]
    assert not net_rx(result.report, cgroup=bystanders.json)
    assert not [row for row in net_rx(result.report) if pid_of(row, "task") == bystander.pid]


def test_an_item_displaces_the_task_that_its_worker_took_over_from(trace, load):
    with trace("report", "--workqueue", "--by", "task") as result:
        submitter = load("fsyncs", 20_000)
    assert total(items(result.report)) == 20_000
    assert submitter["pid"] in [pid_of(row, "task") for row in items(result.report)]


def test_time_on_an_idle_cpu_is_told_apart(trace, load):
    def idle_ticks():
        return int(re.search(rf"cpu{FIRST}(?: \d+){{3}} (\d+)", Path("/proc/stat").read_text())[1])

    with trace("report", "--irq", "--by", "task") as result:
        before = idle_ticks()
        load("timerfd", 2_000)
        if idle_ticks() - before < 5:
            pytest.skip("the CPU was hardly ever idle")
    assert total(row for row in result.report["works"]
                 if row["task"] == {"pid": 0, "comm": "idle"}) > 100


def test_work_raised_by_work_names_it(trace, load):
    with trace("report", "--softirq", "--by", "source") as result:
        load("timeouts", 200)
    rows = [row for row in works(result.report, "softirq", "TIMER") if row["source"]]
    source = max(rows, key=lambda row: row["count"])["source"]
    assert (source["kind"], source["class"]) == ("work", "irq")


def test_a_stack_leads_to_the_system_call(trace, load):
    with trace("report", "--workqueue", "--by", "source-stack") as result:
        load("fsyncs", 1_000)
    [row] = items(result.report)
    stack = row["source_stack"]
    assert row["count"] == 1_000
    assert "queue_work" in stack[0]
    assert any("io_submit" in name for name in stack)
    assert not [name for name in stack if name.startswith(("bpf_", "__bpf_", "__cfi_", "0x"))]


@pytest.mark.parametrize("by", ["task", "cgroup", "source", "source-cgroup", "source-stack",
                                "cpu,task,cgroup,source,source-cgroup,source-stack"])
def test_a_split_adds_up_exactly(trace, workload, kworkbpf, by):
    with trace("report", "--workqueue", "--by", by) as result:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda cpu: workload.run("-C", cpu, "fsyncs", 5_000), [FIRST, LAST] * 2))
    rows = items(result.report)
    assert total(rows) == sum(row["delay"]["count"] for row in rows) == 20_000
    [summed] = kworkbpf.json("report", "-i", result.path, "--json", "--by", "queue", "-n", "aio_*")
    [whole] = summed["works"]
    assert (whole["count"], whole["cpu_ns"]) == (20_000, total(rows, "cpu_ns"))


def test_what_does_not_fit_a_split_keeps_its_work(trace, load):
    """While the tracer is stopped it cannot free the rows of processes that have gone."""
    with trace("report", "--workqueue", "--by", "source", "--max-rows", 100) as result:
        os.kill(result.pid, signal.SIGSTOP)
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda _: load("fsyncs", 7), range(200)))
        os.kill(result.pid, signal.SIGCONT)
    rows = items(result.report)
    named = [row["count"] for row in rows if pid_of(row, "source")]
    unnamed = total(row for row in rows if row["source"] == {"kind": "other"})
    assert set(named) == {7} and len(named) <= 100
    assert result.report["lost"]["overflow"] >= unnamed == 1_400 - sum(named)


def test_pid_keeps_one_process(trace, workload, load):
    with workload.start("-r", "-C", FIRST, "datagrams", 10_000, stdin=subprocess.PIPE) as chosen:
        with trace("report", "--softirq", "-p", chosen.pid) as result:
            load("datagrams", 30_000)
            assert json.loads(chosen.communicate("\n")[0])["count"] == 10_000
    assert total(net_rx(result.report)) == pytest.approx(10_000, abs=200)


@pytest.mark.parametrize("spelling", ["directory", "path"])
def test_cgroup_keeps_itself_and_those_below(trace, load, cgroup, spelling):
    chosen, other = cgroup.child("chosen"), cgroup.child("chosen-not")
    path = chosen.directory if spelling == "directory" else chosen.json["path"]
    with trace("report", "--softirq", "--cgroup", path) as result:
        for group, count in (chosen, 4_000), (chosen.child("below"), 2_000), (other, 9_000):
            load("datagrams", count, preexec_fn=group.enter)
    assert total(net_rx(result.report)) == pytest.approx(6_000, abs=200)


def test_a_removed_cgroup_keeps_its_path(trace, load, cgroup):
    with trace("report", "--by", "source-cgroup") as result:
        brief = cgroup.child("pod").child("here and gone")
        load("fsyncs", 100, preexec_fn=brief.enter)
        brief.remove()
    assert [(row["source_cgroup"], row["count"]) for row in items(result.report)] == [
        (brief.json, 100)]


def test_20000_processes_leave_totals_exact_and_memory_flat(trace, load, cgroup):
    def come_and_go(number):
        group = cgroup.child(str(number))
        load("forks", 200, preexec_fn=group.enter)
        if number % 10 == 0:
            load("fsyncs", 100, preexec_fn=group.enter)
        group.remove()

    memory_mb = []
    with trace("report", "--softirq") as outer:
        with trace("report", "-I", "100ms", "--by", "task,cgroup,source,source-cgroup") as result:
            for number in range(100):
                come_and_go(number)
                memory_mb.append(procfs.memory_mb(result.pid))
    rows = [row for report in result.objects for row in net_rx(report)]
    assert 20_000 <= total(rows) <= total(net_rx(outer.report))
    assert sum(total(items(report)) for report in result.objects) == 1_000
    # A busy moment may set a new high-water mark, but a leak would add to each 1,000 processes.
    peaks_mb = [max(memory_mb[first:first + 5]) for first in range(20, 100, 5)]
    assert statistics.median(b - a for a, b in zip(peaks_mb, peaks_mb[1:])) < 0.03, peaks_mb
    # Rows of those that are gone were used again: late processes are still told apart.
    late = [row for row in rows if row["cgroup"] and row["cgroup"]["path"].endswith("/99")]
    assert len(late) > 100
