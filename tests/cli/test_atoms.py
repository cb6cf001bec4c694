# SPDX-License-Identifier: GPL-2.0
"""What timehist prints, from atoms that it saved."""

import csv
import io

import pytest

from console import environment, on_terminal
from generate import HOSTILE, encode
from harness import ROOT, json_lines

SAMPLE = ROOT / "tests/cli/samples/schema-1-timehist.json"


def test_table_begins_with_the_columns_of_perf(kworkbpf):
    lines = [" ".join(line.split()) for line in
             kworkbpf.run("timehist", "-gi", SAMPLE).stdout.splitlines()]
    assert lines[0] == ("Runtime start Runtime end Cpu Kwork name Runtime Delaytime "
                        "CPU time Task Source Behind")
    assert lines[3:] == [
        "86012.120004 86012.121314 [0002] (s)NET_RX:3 1.310 0.000 1.290 nginx:812 irq/eth0 -",
        "__napi_schedule <- e1000_intr",
        "86012.500000 86012.502000 [0000] eth0:41 2.000 - 2.000 idle - -",
        "86013.000001 86013.061001 [0001] (w)wb_workfn 61.000 5.500 0.090 postgres:1290 nginx:812 "
        "-",
        "",
        "Lost: 7 lines that came too fast to be listed (raise --slower)."]


def test_schema_1_opens_for_ever(kworkbpf):
    for old, new in zip(json_lines(SAMPLE.read_text()), kworkbpf.json("timehist", "-ji", SAMPLE),
                        strict=True):
        assert old.pop("lost", {}).items() <= new.get("lost", {}).items()
        assert old.items() <= new.items()


@pytest.mark.parametrize("line, names", [
    ("--slower 1.5ms", ["eth0", "wb_workfn"]), ("--slower run:10ms", ["wb_workfn"]),
    ("--slower cpu:1ms", ["NET_RX", "eth0"]), ("--slower delay:0", ["NET_RX", "wb_workfn"]),
    ("-C 0,2 --irq", ["eth0"]), ("-n (s)NET_RX:3", ["NET_RX"]),
])
def test_filters(kworkbpf, line, names):
    result = kworkbpf.run("timehist", "-i", SAMPLE, "--format", "csv", *line.split())
    assert [one["name"] for one in csv.DictReader(io.StringIO(result.stdout))] == names
    assert "Lost: 7 lines" in result.stderr


def test_80_columns_keep_the_task_and_the_source(kworkbpf, tmp_path):
    atom, unraised, _, end = json_lines(SAMPLE.read_text())
    path = tmp_path / "run.json"
    path.write_bytes(encode({**atom, "class": "timer", "name": "delayed_work_timer_fn",
                             "number": None}, unraised, end))
    assert on_terminal(kworkbpf, 80, "timehist", "-i", path, NO_COLOR="1").splitlines()[3:7] == [
        "   86012.120004 [0002] (timer)delayed_work_timer_fn    1.310     0.000    1.290",
        "                       task nginx:812, source irq/eth0",
        "   86012.500000 [0000] eth0:41                         2.000         -    2.000",
        "                       task idle"]
    piped = kworkbpf.run("timehist", "-i", path, env=environment(COLUMNS="80")).stdout
    assert piped.splitlines()[3].split()[-4:] == ["1.290", "nginx:812", "irq/eth0", "-"]


@pytest.mark.parametrize("columns", [80, 132, 200])
def test_fits_a_terminal_whatever_the_names(kworkbpf, tmp_path, columns):
    atom, *_, end = json_lines(SAMPLE.read_text())
    path = tmp_path / "hostile.json"
    path.write_bytes(encode(*({**atom, "name": name, "task": {"pid": 1, "comm": name}}
                              for name in HOSTILE), end))
    lines = on_terminal(kworkbpf, columns, "timehist", "-i", path, NO_COLOR="1").splitlines()
    assert sum(line.startswith("86012.120004 ") for line in map(str.lstrip, lines)) == len(HOSTILE)
    assert columns == 80 or len(lines) == 3 + len(HOSTILE) + 2
    assert all(line.isprintable() and len(line) <= columns for line in lines)


@pytest.mark.parametrize("data, cause", [
    ("", "is empty"),
    (SAMPLE.read_text().rsplit("{\"schema", 1)[0], "line 3: cut short"),
    (SAMPLE.with_name("schema-1.json").read_text(), "kworkbpf report -i"),
    ('{"schema":1,"type":"diff"}', "not a kworkbpf report"),
    (SAMPLE.read_text().replace('"NET_RX"', "null"), "line 1: name is not text"),
], ids=["empty", "no-end", "report", "diff", "nameless"])
def test_wrong_file(kworkbpf, data, cause):
    assert cause in kworkbpf.run("timehist", "-i", "-", input=data, status=1).stderr
