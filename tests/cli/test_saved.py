# SPDX-License-Identifier: GPL-2.0
"""-i: saved reports give back what went in, and a file that cannot is refused."""

import json
import resource
import shlex

import pytest

from generate import encode, report, reports, row
from harness import ROOT, json_lines, total, works

SAMPLES = ROOT / "tests/cli/samples"
RUN = list(reports(cpus=3, intervals=6, by_cpu=True, parts=True, stuck=True))
CLEAN = encode(*RUN[:2])


def read(kworkbpf, data, *args):
    return json_lines(kworkbpf.run("-i", "-", "-j", *args, input=data, text=False).stdout.decode())


def in_order(one):
    return {**one, "works": sorted(one["works"], key=lambda work: json.dumps(work, sort_keys=True)),
            "options": {**one["options"], "classes": sorted(one["options"]["classes"])}}


def test_intervals_come_back_whole(unprivileged):
    assert list(map(in_order, read(unprivileged, encode(*RUN), "-I", "1s"))) == \
        list(map(in_order, RUN))


def test_any_number_of_flights_comes_back_in_order(kworkbpf):
    flights = [{**RUN[0]["in_flight"][0], "name": f"item_{number}"} for number in range(40000)]
    [back] = read(kworkbpf, encode({**RUN[0], "in_flight": flights}))
    assert back["in_flight"] == flights


def test_intervals_are_merged(kworkbpf):
    [merged] = read(kworkbpf, encode(*RUN))
    assert (merged["elapsed_ns"], merged["start"]) == (6 * 10**9, RUN[0]["start"])
    assert merged["in_flight"] == RUN[-1]["in_flight"]
    for work in merged["works"]:
        parts = [old for one in RUN for old in works(one, work["class"], work["name"])
                 if old["cpu"] == work["cpu"]]
        worst = max((old["run"] for old in parts), key=lambda run: run["max_ns"])
        assert (work["count"], work["cpu_ns"]) == (total(parts), total(parts, "cpu_ns"))
        assert all(work["run"][key] == worst[key] for key in worst if key.startswith("max_"))


@pytest.mark.parametrize("line, seconds", [
    ("-I 2s", [2, 2, 2]), ("-I 4s", [4, 2]), ("-I 10ms", [1] * 6), ("-c 2", [1, 1]), ("-d 3", [3]),
])
def test_time_options_count_saved_time(kworkbpf, line, seconds):
    got = read(kworkbpf, encode(*RUN), *line.split())
    assert [one["elapsed_ns"] / 10**9 for one in got] == seconds


def test_schema_1_opens_for_ever(kworkbpf):
    """The samples must never change: users have files like them."""
    path = SAMPLES / "schema-1.json"
    for old, new in zip(json_lines(path.read_text()), kworkbpf.json("-i", path, "-jI1s"),
                        strict=True):
        assert all(new[key] == old[key] for key in old if key not in ("works", "options"))
        assert all(old_work.items() <= new_work.items()
                   for old_work, new_work in zip(old["works"], new["works"], strict=True))
    [merged] = kworkbpf.json("-i", path, "-j", "--by", "cpu")
    [net_rx], [irq] = works(merged, "softirq"), works(merged, "irq")
    assert (net_rx["count"], net_rx["ksoftirqd_ns"]) == (2000, 1000000)
    assert (net_rx["delay"]["max_ns"], net_rx["delay"]["max_start_s"]) == (4200001, 86013.370004)
    assert net_rx["counters"]["instructions"] == {
        "value": 12000, "raw": 6000, "enabled_ns": 200, "running_ns": 100, "scaled": True}
    assert irq["counters"]["instructions"] is None and irq["uncounted_ns"] == {"instructions": 200}
    assert total(works(merged, "workqueue")) == 12 and merged["lost"]["overflow"] == 4


@pytest.mark.parametrize("variant", [
    CLEAN.replace(b"\n", b"\r\n"),
    b"\xef\xbb\xbf" + CLEAN,
    b"\n \n" + CLEAN.replace(b"\n", b"\n\n\t"),
    CLEAN.rstrip(),
    "".join(json.dumps(one, indent=2, sort_keys=True) for one in RUN[:2]).encode(),
    json.dumps(RUN[:2]).encode(),
    CLEAN.replace(b'"count":', b'"new_key":[{}],"count":'),
    CLEAN.replace(b"1000000000", b"1e9"),
    CLEAN.replace(b"T06:55:08.120Z", b" 12:25:08.120+05:30"),
], ids=["crlf", "bom", "blank", "unended", "pretty", "array", "unknown-keys", "exponent", "zone"])
def test_files_as_tools_rewrite_them(kworkbpf, variant):
    assert variant != CLEAN and read(kworkbpf, variant) == read(kworkbpf, CLEAN)


def test_a_counter_needs_no_raw_count(kworkbpf):
    data = (SAMPLES / "schema-1.json").read_bytes()
    assert read(kworkbpf, data.replace(b'"raw":', b'"unknown":')) == read(kworkbpf, data)


DAMAGE = {
    "is empty": b" \n",
    "line 1: not a kworkbpf report": b"PERFILE2\x68\x00\x00\x00",
    "line 2: not a kworkbpf report": encode(RUN[0], {"name": "left-pad"}),
    "line 2: cut short": CLEAN[:-50],
    "line 1: not valid JSON": CLEAN[:500] + b"\n" + CLEAN,
    "not valid JSON": b'{"a":' * 1000,
    "newer schema": encode({"schema": 2, "anything": []}),
    "line 2: saved with other options": encode(RUN[0], report([])),
    "kworkbpf timehist -i": (SAMPLES / "schema-1-timehist.json").read_bytes(),
    "works is not a list": encode({**RUN[0], "works": None}),
    "works[1].cpu_ns is not a whole number": encode(
        report([row("irq", "a"), {**row("irq", "b"), "cpu_ns": -1}])),
    "works[0].per_cpu[0].cpu is not a CPU": encode(report([row("irq", "a", on=(9000,))])),
    "works[0].class is not a class": encode(report([row("fiq", "a")], classes=["irq"])),
    "works[0] is not of a class in options": encode(report([row("nmi", "a")], classes=["irq"])),
    "works[0] is not split by CPU": encode(report([row("irq", "a")], by=["cpu"])),
    "start is not a date": encode({**RUN[0], "start": "02/01/2027"}),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_damaged_file(kworkbpf, tmp_path, cause):
    path = tmp_path / "run.json"
    path.write_bytes(DAMAGE[cause])
    result = kworkbpf.run("-i", path, status=1)
    assert cause in result.stderr and str(path) in result.stderr
    assert result.stderr.count("\n") == 1 and result.stdout == ""


def test_unreadable_file(kworkbpf, tmp_path):
    assert "No such file" in kworkbpf.run("-i", tmp_path / "absent", status=1).stderr
    assert "Is a directory" in kworkbpf.run("-i", tmp_path, status=1).stderr


@pytest.mark.parametrize("options, line, cause", [
    ({}, "--by task", "without --by task"),
    ({}, "-C 0", "without --by cpu"),
    ({}, "-C 5", "no CPU 5"),
    ({"by": ["cpu"], "cpus": "1"}, "-C 0", "no CPU 0"),
    ({}, "-k napi", "without class napi"),
    ({}, "-p 1", "-p acts while tracing"),
    ({"cgroup": "/a"}, "--cgroup /b", "--cgroup acts while tracing"),
    ({}, "--counters", "without the counter cycles"),
    ({"delay": False}, "latency", "saved with --no-delay"),
    ({"by": ["class"]}, "-n eth0", "no works by name"),
    ({"by": ["class"]}, "--by queue", "without --by queue"),
])
def test_question_that_the_file_cannot_answer(kworkbpf, options, line, cause):
    saved = report([])
    saved["options"].update(options)
    data = encode(saved).decode()
    assert cause in kworkbpf.run("-i", "-", *line.split(), input=data, status=2).stderr


@pytest.mark.parametrize("line", [
    "-n '(s)NET_RX:3' -C 1", "--by class -n 'eth*'", "--by queue,cpu", "--no-delay --workqueue",
])
def test_a_narrowed_report_reads_back_the_same(kworkbpf, line):
    [narrowed] = read(kworkbpf, CLEAN, *shlex.split(line))
    assert narrowed["works"] and read(kworkbpf, encode(narrowed)) == [narrowed]


def test_a_search_says_what_the_file_was_already_filtered_by(kworkbpf):
    data = encode(report([row("irq", "eth0")], names=["eth*"])).decode()
    assert "saved with -n 'eth*'" in kworkbpf.run("-i", "-", "-n", "NET_RX", input=data).stderr
    assert kworkbpf.run("-i", "-", input=data).stderr == ""


def test_tasks_that_come_and_go_are_folded_with_totals_kept(kworkbpf):
    work = row("irq", "eth0", run=None)
    data = encode(*(report([{**work, "task": {"pid": index * 500 + i, "comm": "cc1"}}
                            for i in range(500)], index=index, by=["task"])
                    for index in range(81)))
    [merged] = read(kworkbpf, data)
    [other] = [work for work in merged["works"] if work["task"]["pid"] is None]
    assert total(merged["works"]) == 40500 and merged["lost"]["overflow"] == other["count"] == 20000


def test_a_file_may_be_larger_than_memory(kworkbpf):
    limit = 8 << 20
    copies = 2 * limit // len(CLEAN)
    result = kworkbpf.run("-i", "-", "-j", input=CLEAN * copies, text=False,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit,) * 2))
    assert json.loads(result.stdout)["elapsed_ns"] == copies * 2 * 10**9
