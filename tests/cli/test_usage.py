# SPDX-License-Identifier: GPL-2.0
"""The command line: what is wrong with it is said in one line, before anything is done."""

import re
import shlex

import pytest

from harness import ROOT

SAMPLE = ROOT / "tests/cli/samples/schema-1.json"


@pytest.mark.parametrize("line, cause", [
    ("--bogus", "unknown or ambiguous option '--bogus'"),
    ("-Z", "unknown option '-Z'"),
    ("--irq=1", "--irq takes no argument"),
    ("-d", "-d needs its TIME"),
    ("-o ''", "empty FILE"),
    ("reprot", "unknown subcommand 'reprot'"),
    ("'report\r'", "unknown subcommand 'report\\x0d'"),
    ("-k '\x1b[2J'", "unknown class '\\x1b[2J'"),
    ("--softirq 1 10", "-I 1s -c N"),
    ("run.json", "-i before a saved file"),
    ("version", "did you mean --version?"),
    ("-k irq timer", "did you mean --kwork timer?"),
    ("--napi", "did you mean --kwork napi?"),
    ("report --csv", "did you mean --format csv?"),
    ("-d 1 -no-delay", "did you mean --no-delay?"),
    ("--counters cycles", "write --counters=cycles"),
    ("record", "report -j -o FILE"),
    ("report sleep 1", "put -- before a command"),
    ("check now", "unexpected 'now'"),
    ("diff one.json", "two saved reports"),
    ("-k irq,sofirq", "unknown class 'sofirq'; choose from irq, softirq"),
    ("-k ,", "empty list"),
    (f"-k Irq-Thread -i {SAMPLE}", "without class irq_thread"),
    ("--by proc", "unknown --by key 'proc'; choose from cpu, task"),
    ("-F name,colour", "unknown column 'colour'"),
    ("-s speed", "unknown column 'speed'"),
    ("-F task", "needs --by task"),
    ("-F ipc", "needs --counters"),
    ("-F name,-name", "no column"),
    ("-s delay.max --no-delay", "--no-delay"),
    ("-C 8000", "there is no CPU 8000"),
    ("-C 99999", "no machine has a CPU"),
    ("-C 3-1", "not a list of CPUs"),
    ("-p nginx", "not a process id"),
    ("-d 0", "more than zero"),
    ("-d -5", "cannot be negative"),
    ("-d 5x", "not a time"),
    ("-d 1e3", "not a time"),
    ("-d 99999999d", "too long"),
    ("-d 1 -d 2", "given twice"),
    ("-I 1000", "needs a unit: write 1000ms"),
    ("-I 0", "at least 1ms"),
    ("-I 2s -d 1", "longer than -d"),
    ("-c 0", "from 1 up"),
    ("--max-rows 0", "from 1 to"),
    ("--format xml", "unknown format 'xml'"),
    ("--counters=a,b,c,d,e,f,g,h,i", "at most 8"),
    ("-j --format csv", "different formats"),
    ("--format csv -j", "different formats"),
    ("-H -j", "-H draws histograms"),
    ("-F name -j", "-F chooses columns"),
    ("latency --no-delay", "--no-delay turns off"),
    ("--by source --no-delay", "--no-delay turns off"),
    ("--irq --by queue", "add --workqueue"),
    ("--slower 1ms", "it is for timehist"),
    ("--listen :80", "it is for serve"),
    ("timehist --by cpu", "timehist does not take --by"),
    ("timehist --format html", "timehist cannot write html"),
    ("timehist --slower 5", "needs a unit"),
    ("timehist --slower wait:5ms", "unknown figure 'wait'"),
    ("timehist --slower delay:5ms --no-delay", "--no-delay turns off"),
    ("timehist --slower delay:5ms --slower cpu:5ms --no-delay", "--no-delay turns off"),
    ("timehist -g --no-delay", "--no-delay turns off"),
    ("timehist -i x -p 1", "while tracing"),
    ("-i x -- true", "cannot trace a command"),
    ("-i x --max-rows 5", "-i does not use"),
    ("serve -- true", "does not run a command"),
])
def test_wrong_usage(unprivileged, line, cause):
    result = unprivileged.run(*shlex.split(line), status=2)
    assert cause in result.stderr
    assert result.stderr.startswith("kworkbpf: ") and result.stderr.count("\n") == 1
    assert result.stdout == ""


@pytest.mark.parametrize("typed, clean", [
    ("-k ' IRQ , SoftIRQ '", "--irq --softirq"),
    ("--by CPU,Source_Cgroup", "--by cpu --by source-cgroup"),
    ("-C ' 1, 0'", "-C 0-1"),
    ("-F 'NAME, Run_Max_NS'", "-F name,run.max"),
    ("--format ' CSV\r'", "--format=csv"),
    ("-j --format ' JSON'", "-j"),
    ("--counters=CYCLES,cycles report -n -irq -n net_rx", "--counters=cycles -n -irq -n net_rx"),
    ("-I '1000 MS'", "-c 2"),
    ("-k irq,softirq rep -b -s runtime,count", "report --irq --softirq -s run.total,count"),
    ("report -s max,avg", "report -s run.max,run.avg"),
    ("lat -s avg,max", "latency -s delay.avg,delay.max"),
])
def test_spellings_agree(kworkbpf, typed, clean):
    outputs = [kworkbpf.run("-i", SAMPLE, *shlex.split(line)).stdout for line in (typed, clean)]
    assert outputs[0] == outputs[1] and "NET_RX" in outputs[0]


@pytest.mark.parametrize("line, note", [
    ("-o run.JSON", "run.JSON will hold a table; for JSON, add --format json"),
    ("-o run.json --format table", None), ("-o run.txt", None), ("-jo run.json", None),
    ("latency -k napi", "napi has no delay to measure; report and timehist show how long it ran"),
    ("latency -k all,irq", None), ("latency --irq --softirq", None), ("latency", None),
    ("-n NET_RX,TIMER", "-n 'NET_RX,TIMER' is one name, comma and all; for several, repeat -n"),
])
def test_a_likely_slip_gets_a_note(kworkbpf, tmp_path, line, note):
    result = kworkbpf.run("-i", SAMPLE, *line.split(), cwd=tmp_path)
    assert result.stderr == (f"kworkbpf: {note}\n" if note else "")


def test_help_fits_a_terminal_and_the_manual_has_all_its_options(kworkbpf):
    text = kworkbpf.run("--help").stdout
    assert "Examples:" in text and max(map(len, text.splitlines())) <= 80
    manual = (ROOT / "docs/manual.md").read_text()
    options = re.findall(r"^  (?:-\w,|   ) (--[a-z-]+)", text, re.M)
    assert len(options) > 30 and [option for option in options if option not in manual] == []


def test_help_of_a_subcommand_has_only_its_options(kworkbpf):
    text = kworkbpf.run("timehist", "-h").stdout
    assert "--slower" in text and "--listen" not in text


def test_every_example_is_right_usage(unprivileged):
    examples = re.findall(r"^  kworkbpf (.{32})", unprivileged.run("--help").stdout, re.M)
    assert len(examples) > 5
    for example in examples:
        # Without privilege or the files that it names, it can get no further than this.
        assert "kworkbpf: " in unprivileged.run(*example.split(), status=1).stderr


def test_version(kworkbpf):
    assert re.fullmatch(r"kworkbpf \d+\.\d+\.\d+\n", kworkbpf.run("--version").stdout)


def test_every_listed_field_can_be_shown_and_sorted_by(kworkbpf):
    listing = kworkbpf.run("--list-fields").stdout
    fields = re.findall(r"^  ([a-z][\w.-]*) +[A-Z]", listing, re.M)
    assert {"name", "cpu", "delay.p999", "ipc"} <= set(fields)
    for field in fields:
        by = ["--by", "device"] if field in ("lines", "line-share") else []
        assert kworkbpf.run("-i", SAMPLE, *by, "-F", field, "-s", field, "--format", "csv").stdout
