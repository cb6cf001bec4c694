# SPDX-License-Identifier: GPL-2.0
"""Holders, late timers and the kernel's CPU times, in saved files."""

import csv
import io

import pytest

from console import on_terminal
from generate import encode
from harness import ROOT, json_lines
from made_up import MS, S, US, cpu_times, held, report, save, task, work

SAMPLES = ROOT / "tests/cli/samples"
POSTGRES = task("postgres", 811)
XFS = ["xfs_iflush", "xfs_file_fsync", "do_fsync"]
ITSELF = {"kind": "work", "class": "workqueue", "name": "cleanup_net"}
CAUSES = "Either interrupts were off, or a hypervisor or the firmware paused the CPU"


def timer(late_ns, holder=POSTGRES, stack=XFS, **keys):
    return held(work("irq", "local_timer", [US], [late_ns], on=1, number=236, **keys),
                holder, stack)


@pytest.fixture
def run(tmp_path):
    return save(tmp_path / "run.json", {
        **report(timer(100 * MS, cpu=1),
                 held(work("workqueue", "cleanup_net", [MS], [58 * MS], cpu=0), ITSELF),
                 work("softirq", "RCU", [US], [US], number=9, cpu=0), by=["cpu"]),
        "cpu_times": cpu_times({"user_ns": S}, {"idle_ns": 910 * MS, "steal_ns": 90 * MS})})


def test_latency_names_the_holder_and_its_stack(kworkbpf, run):
    lines = kworkbpf.run("latency", "-i", run).stdout.split("\n\n")[1].splitlines()
    assert [line.split()[-1] for line in lines] == [
        "BEHIND", "postgres:811", "do_fsync", "workqueue/cleanup_net", "-"]
    assert lines[2] == "    in xfs_iflush <- xfs_file_fsync <- do_fsync"


def test_csv_has_them(kworkbpf, run):
    rows = csv.DictReader(io.StringIO(kworkbpf.run("latency", "-i", run, "--format=csv").stdout))
    assert [(row["delay_holder"], row["delay_holder_stack"]) for row in rows] == [
        ("postgres:811", " <- ".join(XFS)), ("workqueue/cleanup_net", ""), ("", "")]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("holder, stack", [(POSTGRES, XFS), (task("idle", 0), None), (None, None)])
def test_a_sum_keeps_the_holder_of_the_longest_delay(kworkbpf, tmp_path, order, holder, stack):
    intervals = [report(timer(9 * MS, ITSELF, ["other"])), report(timer(20 * MS, holder, stack))]
    [whole] = kworkbpf.json("-j", "-i", save(tmp_path / "run.json", *intervals[::order]))
    [row] = whole["works"]
    assert (row["delay"]["max_holder"], row["delay"]["max_holder_stack"]) == (holder, stack)
    assert "max_holder" not in row["run"]


def test_a_late_timer_blames_no_code_for_certain(kworkbpf, run):
    text = kworkbpf.run("-i", run).stdout
    assert f"The timer interrupt came 100 ms late on CPU 1. {CAUSES}" in text
    assert "That CPU had 90 ms of steal time" in text
    assert CAUSES in kworkbpf.run("-i", run, "--format", "html").stdout
    assert CAUSES not in kworkbpf.run("-i", run, "-C", 0).stdout


def test_cpu_times_are_of_the_chosen_cpus(kworkbpf, run):
    assert kworkbpf.json("-ji", run)[0]["cpu_times"] == json_lines(run.read_text())[0]["cpu_times"]
    chosen = kworkbpf.json("-ji", run, "-C", 1)[0]["cpu_times"]
    assert (chosen["user_ns"], chosen["steal_ns"]) == (0, 90 * MS)
    assert [one["cpu"] for one in chosen["per_cpu"]] == [1]
    assert "Steal: 4.5 %" in kworkbpf.run("-i", run).stdout
    assert "Steal: 9.0 %" in kworkbpf.run("-i", run, "-C", 1).stdout
    assert 'kworkbpf_steal_seconds_total{cpu="1"} 0.090000000\n' in \
        kworkbpf.run("-i", run, "--format", "prometheus").stdout


@pytest.mark.parametrize("steal_ms, shown", [(9, False), (10, True)])
def test_intervals_add_up_and_steal_shows_from_1_percent(kworkbpf, tmp_path, steal_ms, shown):
    times = cpu_times({"system_ns": (1000 - steal_ms) * MS, "steal_ns": steal_ms * MS})
    path = save(tmp_path / "run.json", *[{**report(cpus=1), "cpu_times": times}] * 3)
    assert kworkbpf.json("-ji", path)[0]["cpu_times"]["steal_ns"] == 3 * steal_ms * MS
    assert ("Steal: 1.0 %" in kworkbpf.run("-i", path).stdout) == shown


def test_an_old_file_has_neither(kworkbpf):
    [old] = kworkbpf.json("-ji", SAMPLES / "schema-1.json")
    assert old["cpu_times"] is None
    assert {row["delay"]["max_holder"] for row in old["works"] if row["delay"]} == {None}


@pytest.mark.parametrize("good, bad, cause", [
    ('"kind":"task"', '"kind":"ghost"', "works[0].delay.max_holder is not a source"),
    ('["xfs_iflush"', "[7", "works[0].delay.max_holder_stack is not a list"),
    ('{"cpu":0,"user_ns"', '{"cpu":99999,"user_ns"', "cpu_times.per_cpu[0].cpu is not a CPU")])
def test_a_bad_value_is_named(kworkbpf, run, good, bad, cause):
    damaged = run.read_text().replace(good, bad)
    assert cause in kworkbpf.run("-i", "-", input=damaged, status=1).stderr


@pytest.fixture
def atoms(tmp_path):
    _, atom, _, end = json_lines((SAMPLES / "schema-1-timehist.json").read_text())
    path = tmp_path / "atoms.json"
    path.write_bytes(encode({**atom, "name": "local_timer", "number": 236, "delay_ns": 100 * MS,
                             "holder": POSTGRES, "holder_stack": XFS},
                            {**end, "cpu_times": cpu_times({"idle_ns": S})}))
    return path


def test_timehist_keeps_one_line_for_an_atom_in_a_pipe(kworkbpf, atoms):
    line, gap, note, _ = kworkbpf.run("timehist", "-i", atoms).stdout.splitlines()[3:]
    assert line.endswith("postgres:811 in xfs_iflush <- xfs_file_fsync <- do_fsync") and not gap
    assert CAUSES in note and note.endswith("That CPU had no steal time.")
    atom, _ = kworkbpf.json("timehist", "-ji", atoms)
    assert (atom["holder"], atom["holder_stack"]) == (POSTGRES, XFS)
    assert kworkbpf.run("timehist", "-i", atoms, "--format=csv").stdout.endswith(
        f',postgres:811,"{" <- ".join(XFS)}",\n')


@pytest.mark.parametrize("columns", [80, 120, 140, 200])
def test_timehist_has_the_holder_on_any_terminal(kworkbpf, atoms, columns):
    lines = on_terminal(kworkbpf, columns, "timehist", "-i", atoms, NO_COLOR="1").splitlines()
    assert "    behind postgres:811 in xfs_iflush <- xfs_file_fsync <- do_fsync" in lines
    assert max(map(len, lines)) <= columns
