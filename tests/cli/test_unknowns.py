# SPDX-License-Identifier: GPL-2.0
"""What was lost, cut short or never measured is said so in every format, and nothing else is."""

import csv
import io
import json

import pytest

from console import environment
from generate import encode, figure, flight, report, row


@pytest.fixture
def show(kworkbpf):
    def run(reports, line="", status=0):
        return kworkbpf.run(*line.split(), "-i", "-", input=encode(*reports).decode(),
                            env=environment(), status=status)
    return run


def one(works=(), index=0, untraced=(), **more):
    return {**report(list(works), index=index, **more), "untraced": list(untraced)}


def saved_again(show, reports):
    """The sum of the reports, after it has been saved and read once more."""
    first = json.loads(show(reports, "-j").stdout)
    assert json.loads(show([first], "-j").stdout) == first
    return first


def test_excess_time_is_a_loss(show):
    reports = [one(index=index, lost={"excess_ns": 1500000}) for index in range(2)]
    assert saved_again(show, reports)["lost"] == {
        "overflow": 0, "unpaired": 0, "recursion": 0, "delays": 0, "excess_ns": 3000000}
    for name in ("table", "html"):
        assert "Lost: 3.0 ms of CPU time beyond" in show(reports, f"--format {name}").stdout
    assert "Lost: 3.0 ms of CPU time" in show(reports, "--format csv").stderr
    assert 'kworkbpf_lost_seconds_total{reason="excess"} 0.003000000\n' in show(
        reports, "--format prometheus").stdout


@pytest.mark.parametrize("loss, words", [
    ("overflow", "totals are right"), ("unpaired", "counts and times are low"),
    ("recursion", "a sched task's time may go to the task after it"),
    ("delays", "delay figures leave out")])
def test_a_loss_names_the_figures_that_it_touches(show, loss, words):
    assert words in show([one(lost={loss: 1})]).stdout


def test_a_count_that_was_cut_says_so_when_joined(show):
    flights = [flight("hung", 9000, state="pending", count=2, cpu=0),
               flight("hung", 5000, state="pending", count=256, cpu=1, count_at_least=True),
               flight("whole", 4000, state="pending", count=3)]
    reports = [one(in_flight=flights)]
    assert [(each["count"], each["count_at_least"])
            for each in saved_again(show, reports)["in_flight"]] == [(258, True), (3, False)]
    text = show(reports).stdout
    assert "), at least 258 of them" in text and "), 3 of them" in text


def test_untraced_interrupts_are_missing(show):
    reports = [one(untraced=["HYP"]), one(index=1, untraced=["HVS", "HYP"])]
    assert saved_again(show, reports)["untraced"] == ["HYP", "HVS"]
    for text in (show(reports).stdout, show(reports, "--format html").stdout,
                 show(reports, "--format csv").stderr):
        assert "Missing: HYP, HVS interrupts" in text and "HVS is the timer tick" in text
        assert "Nothing was lost" not in text and "everything was counted" not in text
    assert 'kworkbpf_untraced_info{vector="HVS"} 1\n' in show(reports, "--format prometheus").stdout
    text = show([one(untraced=["PIN"], lost={"unpaired": 1})]).stdout
    assert "Lost: 1 atom" in text and "Missing: PIN" in text and "Hyper-V" not in text


@pytest.mark.parametrize("vectors", [[""], ["A,B"], [7], [f"V{i}" for i in range(40)]])
def test_a_bad_list_of_untraced_interrupts_is_refused(show, vectors):
    assert "untraced is not" in show([one(untraced=vectors)], status=1).stderr


def test_a_row_that_was_never_timed_has_no_cpu_time(show):
    reports = [one([row("sched", "timed", 2, 4000, number=7),
                    row("sched", "withheld", 5, 0, number=8, run=None)])]
    withheld = saved_again(show, reports)["works"][1]
    assert (withheld["count"], withheld["cpu_ns"]) == (5, None)
    assert withheld["per_cpu"] == [{"cpu": 0, "count": 5, "cpu_ns": None}]
    assert ["withheld:8", "-", "-", "-"] in [
        line.split() for line in show(reports, "-F name,cpu,percent,cpu.avg").stdout.splitlines()]
    rows = csv.DictReader(io.StringIO(show(reports, "--format csv").stdout))
    assert [each["cpu_ns"] for each in rows] == ["4000", ""]
    assert "withheld:8<td class=unknown>-" in show(reports, "--format html -F name,cpu").stdout
    metrics = show(reports, "--format prometheus").stdout
    assert 'sched_runs_total{class="sched",name="withheld"' in metrics
    assert 'sched_cpu_seconds_total{class="sched",name="withheld"' not in metrics


def test_a_task_with_an_empty_comm_keeps_its_pid(show):
    task = {"pid": 812, "comm": ""}
    reports = [one([row("softirq", "NET_RX", task=task, source={"kind": "task", **task},
                        run=figure({1000: 1}, task=task))],
                   in_flight=[flight("hung", 9000, tid=311, comm="")], by=["task", "source"])]
    saved = saved_again(show, reports)
    [work], [hung] = saved["works"], saved["in_flight"]
    assert work["task"] == work["run"]["max_task"] == task
    assert (work["source"]["pid"], hung["tid"], hung["comm"]) == (812, 311, "")
    text = show(reports, "-F task,source,run.task").stdout
    assert text.count(":812") == 3 and ", pid 311" in text


def test_a_work_that_is_really_named_other_stays_apart(show):
    reports = [one([row("napi", "(other)", 1, 3000, overflow=False),
                    row("napi", "(other)", 2, 2000, overflow=True)])]
    assert [(work["count"], work["overflow"])
            for work in saved_again(show, reports)["works"]] == [(1, False), (2, True)]
    metrics = show(reports, "--format prometheus").stdout
    assert 'runs_total{class="napi",name="(other)",overflow="false"} 1\n' in metrics
    assert 'runs_total{class="napi",name="(other)"} 2\n' in metrics


def test_without_the_key_only_a_bare_other_is_overflow(show):
    reports = [one([row("sched", "(other)", 1, 3000, number=5), row("sched", "(other)", 2, 2000)])]
    assert [work["overflow"] for work in saved_again(show, reports)["works"]] == [False, True]


def test_timehist_says_which_interrupts_are_missing(show):
    end = {"schema": 1, "type": "end", "lost": {}, "untraced": ["HVS"]}
    assert json.loads(show([end], "timehist -j").stdout)["untraced"] == ["HVS"]
    text = show([end], "timehist").stdout
    assert "Missing: HVS" in text and "Nothing was lost" not in text


def test_diff_says_which_run_lacks_interrupts(kworkbpf, tmp_path):
    (tmp_path / "a").write_bytes(encode(one()))
    (tmp_path / "b").write_bytes(encode(one(untraced=["HVS"])))
    text = kworkbpf.run("diff", tmp_path / "a", tmp_path / "b", env=environment()).stdout
    assert "A: Nothing was lost.\nB: Missing: HVS" in text
