# SPDX-License-Identifier: GPL-2.0
"""diff A B."""

import csv
import json
import os
import random

import pytest
from made_up import HOSTILE_NAMES, MS, S, US, report, save, work


@pytest.fixture
def files(tmp_path):
    def make(before, after):
        return save(tmp_path / "a.json", *before), save(tmp_path / "b.json", *after)
    return make


@pytest.fixture
def upgrade(files):
    """One second before, and four after, saved as two intervals."""
    return files(
        [report(work("irq", "eth0", [100 * US] * 100, number=41),
                work("softirq", "NET_RX", [MS] * 200, [8 * US] * 200),
                work("softirq", "RCU", [MS] * 10, [US] * 10),
                work("workqueue", "old", [MS] * 30, queue="events"))],
        [report(work("irq", "eth0", [100 * US] * 200, number=57, module="igb"),
                work("softirq", "NET_RX", [MS] * 100, [8 * US] * 100),
                work("softirq", "RCU", [MS] * 24, [MS] * 24),
                work("workqueue", "fresh", [MS] * 100, queue="events"),
                elapsed_ns=2 * S, lost={"delays": 2})] * 2)


def test_rates_are_compared_and_the_largest_change_is_first(kworkbpf, upgrade):
    result, = kworkbpf.json("diff", *upgrade, "-j")
    assert [(row["name"], row["status"], row["percent"]["change"]) for row in result["works"]] == [
        ("NET_RX", "both", -15), ("fresh", "new", 5), ("old", "gone", -3), ("RCU", "both", 0.2),
        ("eth0", "both", 0)]
    assert result["works"][0]["rate"] == {"a": 200, "b": 50, "change": -150}
    assert result["works"][1]["run_avg_ns"] == {"a": None, "b": MS, "change": None}
    assert (result["a"]["percent"], result["b"]["percent"]) == (25, 12.2)
    assert (result["b"]["elapsed_ns"], result["b"]["lost"]["delays"]) == (4 * S, 4)


def test_the_table(kworkbpf, upgrade):
    text = kworkbpf.run("diff", *upgrade, env={**os.environ, "COLUMNS": "80"}).stdout
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert "Kernel work went from 25.00 % of one CPU to 12.20 % (-51 %)." in lines
    assert "softirq NET_RX 20.0 5.0 -75 % 200 50 -75 %" in lines
    assert "workqueue fresh (events) - 5.0 new - 50 new" in lines
    assert "workqueue old (events) 3.0 - gone 30 - gone" in lines
    assert lines[-2:] == [
        "A: Nothing was lost.",
        "B: Lost: 4 delays for want of room, so delay figures leave out those atoms."]
    assert max(map(len, text.splitlines())) <= 80


def test_filters_order_and_fields(kworkbpf, upgrade):
    text = kworkbpf.run("diff", *upgrade, "--softirq", "-s", "delay.avg", "-F", "name,count",
                        "--format", "csv").stdout
    assert list(csv.reader(text.splitlines())) == [
        ["status", "name", "rate_a", "rate_b", "rate_change"],
        ["both", "RCU", "10", "12", "2"], ["both", "NET_RX", "200", "50", "-150"]]


def test_swapping_the_files_negates_every_change(kworkbpf, files):
    rng = random.Random(3)
    runs = [report(*(work("irq", f"dev{rng.randrange(30)}", [rng.randrange(1, MS)] * 5, number=line)
                     for line in range(40)), elapsed_ns=rng.randrange(S, 9 * S)) for _ in "ab"]
    a, b = files(*([run] for run in runs))
    forth, back = ({row["name"]: row["percent"]["change"]
                    for row in kworkbpf.json("diff", *pair, "-j")[0]["works"]}
                   for pair in ((a, b), (b, a)))
    before, after = ({name: sum(100 * row["cpu_ns"] / run["elapsed_ns"] for row in run["works"]
                                if row["name"] == name) for name in forth} for run in runs)
    assert forth.keys() == {row["name"] for run in runs for row in run["works"]}
    assert forth == pytest.approx({name: after[name] - before[name] for name in forth})
    assert back == {name: -change for name, change in forth.items()}
    assert list(map(abs, forth.values())) == sorted(map(abs, forth.values()), reverse=True)


def test_tasks_are_matched_by_name_and_splits_are_undone_if_one_side_lacks_them(kworkbpf, files):
    def split(pid):
        return [report(work("softirq", "RCU", [MS], task={"pid": pid, "comm": "nginx"}),
                       by=["task"])]

    row, = kworkbpf.json("diff", *files(split(7), split(8)), "-j")[0]["works"]
    assert (row["status"], row["task"]) == ("both", "nginx")
    row, = kworkbpf.json("diff", *files(split(7), [report(work("softirq", "RCU", [MS]))]),
                         "-j")[0]["works"]
    assert row["status"] == "both" and "task" not in row


def test_a_class_that_one_run_left_out_is_not_gone(kworkbpf, files):
    rcu = work("softirq", "RCU", [MS])
    result = kworkbpf.run("diff", *files([report(rcu, work("irq", "eth0", [MS]))],
                                         [report(rcu, classes=["softirq", "workqueue"])]))
    assert "eth0" not in result.stdout and "a.json has irq" in result.stderr
    assert "(0 %)" in result.stdout


def on_cpus(*numbers, **options):
    """A run of a machine with three CPUs, where the same two works ran on each of these."""
    split = "cpu" in options.get("by", [])
    run = report(*(work(kind, name, [100 * MS], on=cpu, cpu=cpu if split else None)
                   for cpu in numbers for kind, name in [("softirq", "RCU"), ("irq", "eth0")]
                   if name in options.get("names", [name])), cpus=3)
    run["options"].update(options)
    return [run]


@pytest.mark.parametrize("before, after, percents", [
    (on_cpus(0, 1, 2, by=["cpu"]), on_cpus(0, cpus="0"), {"RCU": 10, "eth0": 10}),
    (on_cpus(0, 1, by=["cpu"], cpus="0-1"), on_cpus(1, 2, by=["cpu"], cpus="1-2"),
     {"RCU": 10, "eth0": 10}),
    (on_cpus(0, 1, 2), on_cpus(0, 1, 2, cpus="0-2"), {"RCU": 30, "eth0": 30}),
    (on_cpus(0), on_cpus(0, names=["RCU"]), {"RCU": 10}),
    (on_cpus(0, names=["eth0", "RCU"]), on_cpus(0, names=["RCU", "TIMER"]), {"RCU": 10}),
    (on_cpus(0, pids=[7, 8]), on_cpus(0, pids=[8, 7]), {"RCU": 10, "eth0": 10})])
def test_only_what_both_runs_traced_is_compared(kworkbpf, files, before, after, percents):
    for pair in (before, after), (after, before):
        result, = kworkbpf.json("diff", *files(*pair), "-j")
        assert {row["name"]: row["percent"] for row in result["works"]} == {
            name: {"a": percent, "b": percent, "change": 0} for name, percent in percents.items()}
        assert result["a"]["percent"] == result["b"]["percent"] == sum(percents.values())


def test_a_filter_of_one_run_applies_before_the_other_is_summed(kworkbpf, files):
    summed = report(work("softirq", None, [100 * MS]), by=["class"], names=["RCU"])
    result = kworkbpf.run("diff", *files(on_cpus(0), [summed]))
    assert "(0 %)" in result.stdout and result.stdout.count("filtered by -n 'RCU'") == 2
    assert "the other works of" in result.stderr


@pytest.mark.parametrize("before, after, cause", [
    (on_cpus(0, 1), on_cpus(0, cpus="0"), "--by cpu"),
    (on_cpus(0, cpus="0"), on_cpus(1, cpus="1"), "no CPU in common"),
    (on_cpus(0, names=["RCU"]), on_cpus(0, names=["eth0"]), "no work in common"),
    (on_cpus(0, by=["class"]), on_cpus(0, names=["RCU"]), "summed by class"),
    (on_cpus(0), on_cpus(0, pids=[7]), "-p 7"),
    (on_cpus(0, pids=[8]), on_cpus(0, pids=[7]), "-p acts while tracing"),
    (on_cpus(0), on_cpus(0, cgroup="/a"), "--cgroup /a"),
    (on_cpus(0, cgroup="/b"), on_cpus(0, cgroup="/a"), "--cgroup acts while tracing")])
def test_runs_that_cannot_be_narrowed_alike_are_refused(kworkbpf, files, before, after, cause):
    for pair in (before, after), (after, before):
        result = kworkbpf.run("diff", *files(*pair), status=2)
        assert cause in result.stderr and result.stderr.count("\n") == 1 and not result.stdout


def test_a_cut_file_is_compared_up_to_the_cut(kworkbpf, upgrade):
    upgrade[1].write_bytes(upgrade[1].read_bytes()[:-9])
    result = kworkbpf.run("diff", *upgrade, "-j", status=1)
    assert json.loads(result.stdout)["b"]["elapsed_ns"] == 2 * S
    assert "b.json, line 2: cut short" in result.stderr


def test_names_stay_text(kworkbpf, files):
    pair = files([report()], [report(*(work("irq", name, [MS]) for name in HOSTILE_NAMES))])
    for form in ("table", "csv"):
        text = kworkbpf.run("diff", *pair, "--format", form).stdout
        assert text.count("\n") == len(HOSTILE_NAMES) + (9 if form == "table" else 1)
        assert "\x1b" not in text and ",=" not in text
    assert len(kworkbpf.json("diff", *pair, "-j")[0]["works"]) == len(HOSTILE_NAMES)


def test_faults(kworkbpf, files, tmp_path):
    a, b = files([report(classes=["irq"])], [report(classes=["softirq"])])
    kept = tmp_path / "kept"
    kept.write_text("old")
    for args, status, cause in [((a, b), 2, "no class in common"),
                                (("-", "-"), 2, "standard input"),
                                ((a, tmp_path / "none"), 1, "none"), ((a, kept), 1, "kept"),
                                ((a, a, "-s", "name"), 2, "'name'")]:
        error = kworkbpf.run("diff", *args, "-o", kept, status=status).stderr
        assert cause in error and error.count("\n") == 1
    assert kept.read_text() == "old"
