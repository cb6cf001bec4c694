# SPDX-License-Identifier: GPL-2.0
"""What timehist prints of atoms that the flight recorder explained, from saved files."""

import json

import pytest

from console import environment, on_terminal
from generate import HOSTILE, encode
from harness import ROOT, json_lines
from made_up import MS, US, task
from recordings import TraceFile

SAMPLE = ROOT / "tests/cli/samples/schema-1-recorder.json"
NET_RX = {"kind": "work", "class": "softirq", "name": "NET_RX"}


def spike(shell="sh"):
    """The sample's first atom, made into a wait of 7.9 ms behind three holders."""
    atom, *_, end = json_lines(SAMPLE.read_text())
    delay = [{"holder": task(shell, 99), "stack": ["(user)"], "ns": 4 * MS},
             {"holder": NET_RX, "stack": ["udp4_lib_lookup2"], "ns": 3300 * US, "count": 180},
             {"holder": None, "stack": ["(not recorded)"], "ns": 600 * US}]
    slices = [{"cpu": 1, "at_ns": 0, "ns": 7900 * US, "holder": task(shell, 99)}]
    return encode({**atom, "start": "2027-01-02T14:02:11.316542Z", "delay_ns": 7900 * US,
                   "run_ns": US, "cpu_ns": US, "profile": {"cpu": [], "sleep": [], "delay": delay},
                   "timeline": {**atom["timeline"], "ns": 8 * MS, "entry_at_ns": 7900 * US,
                                "slices": slices}}, end)


def test_table_says_where_the_time_went(kworkbpf, tmp_path):
    (tmp_path / "in").write_bytes(spike())
    lines = kworkbpf.run("timehist", "--date", "-i", tmp_path / "in",
                         env=environment(TZ="JST-9")).stdout.splitlines()
    assert lines[3] == "2027-01-02 JST" and lines[4].startswith("23:02:11.316542 ")
    assert [" ".join(line.split()) for line in lines[5:9]] == [
        "waited 7.9 ms", "4.0 ms sh:99, in user space",
        "3.3 ms softirq/NET_RX, 180 runs, in udp4_lib_lookup2", "600 us (not recorded)"]


def test_saving_loses_nothing(kworkbpf):
    """So a saved file gives the table and the trace that the run itself would have."""
    assert kworkbpf.json("timehist", "-ji", SAMPLE) == json_lines(SAMPLE.read_text())


@pytest.mark.parametrize("format_name", ["table", "trace"])
def test_a_file_that_was_saved_again_and_reformatted_gives_the_same(kworkbpf, format_name):
    again = "\r\n".join(json.dumps(each, indent=1, sort_keys=True)
                        for each in kworkbpf.json("timehist", "-ji", SAMPLE))
    assert (kworkbpf.run("timehist", "--format", format_name, "-i", "-", input=again).stdout ==
            kworkbpf.run("timehist", "--format", format_name, "-i", SAMPLE).stdout)


def test_trace_has_each_atom_and_its_own_slices(kworkbpf):
    *atoms, _ = json_lines(SAMPLE.read_text())
    trace = TraceFile(kworkbpf.run("timehist", "--format", "trace", "-i", SAMPLE).stdout)
    assert [(end["ts"] - start["ts"]) * US for start, end in trace.atoms] == [
        atom[key] for atom in atoms for key in ("delay_ns", "run_ns")]
    own = [each["ns"] for atom in atoms for each in atom["timeline"]["slices"] if each.get("own")]
    assert [each["dur"] * US for each in trace.slices if each["name"] == "aio_fsync_work"] == own
    assert len(trace.arrows) == len(own)


def test_c_counts_the_lines_of_a_file(kworkbpf):
    assert [each["type"] for each in kworkbpf.json("timehist", "-jc1", "-i", SAMPLE)] == [
        "atom", "end"]


@pytest.mark.parametrize("name", HOSTILE)
def test_names_stay_text(kworkbpf, tmp_path, name):
    (tmp_path / "in").write_bytes(spike(name))
    screen = on_terminal(kworkbpf, 80, "timehist", "-i", tmp_path / "in", NO_COLOR="1")
    assert all(line.isprintable() and len(line) <= 80 for line in screen.splitlines())
    text = kworkbpf.run("timehist", "--format", "trace", "-i", tmp_path / "in").stdout
    assert [each["name"][-3:] for each in TraceFile(text).slices] == [":99"]


@pytest.mark.parametrize("line, cause", [
    ("--rate 99", "add --profile"), ("--profile --format csv", "table, json or trace"),
    ("--date -j", "for the table")])
def test_wrong_usage(kworkbpf, line, cause):
    assert cause in kworkbpf.run("timehist", *line.split(), status=2).stderr
