# SPDX-License-Identifier: GPL-2.0
"""-i: saved reports give back what went in, and a file that cannot is refused."""

import json
import resource
import shlex
import subprocess

import pytest

from generate import encode, figure, report, reports, row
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


def keeps(new, old):
    """Whether they are equal, apart from keys that have been added."""
    if isinstance(old, dict):
        return all(key in new and keeps(new[key], old[key]) for key in old)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(keeps, new, old))
    return new == old


def test_schema_1_opens_for_ever(kworkbpf):
    """The samples must never change: users have files like them."""
    path = SAMPLES / "schema-1.json"
    for old, new in zip(json_lines(path.read_text()), kworkbpf.json("-i", path, "-jI1s"),
                        strict=True):
        assert keeps(new, {**old, "options": {}})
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
    "line 2: not a kworkbpf report": b"\n" + encode({"name": "left-pad"}),
    "line 1: cut short": CLEAN[:500],
    "line 1: not valid JSON": CLEAN[:500] + b"\n" + CLEAN,
    "not valid JSON": b'{"a":' * 1000,
    "newer schema": encode({"schema": 2, "anything": []}),
    "line 2: saved with other options": encode(RUN[0], report([])),
    "line 2: saved on host db\\x0a8, and the reports before it on db7": encode(
        RUN[0], {**RUN[1], "host": "db\n8"}),
    "line 2: saved on kernel 6.13.0": encode(RUN[0], {**RUN[1], "kernel": "6.13.0"}),
    "line 2: saved in another boot": encode(RUN[0], {**RUN[1], "start_s": 60}),
    "line 3: begins before the report before it ends": CLEAN * 2,
    "is a repeat": encode(RUN[0], RUN[0]),
    "overlaps": encode(RUN[0], {**RUN[1], "start_s": RUN[1]["start_s"] - 0.001}),
    "out of order": encode(RUN[1], RUN[0]),
    "limit of 100,000 values": b'{"x":[' + b"{}," * 60000,
    "limit of 16 MB": b'{"works":["' + b"x" * (17 << 20),
    "in_flight[1].state is not": encode(
        {**RUN[0], "in_flight": [RUN[0]["in_flight"][0], {**RUN[0]["in_flight"][0], "state": 1}]}),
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


@pytest.mark.parametrize("old, new", [
    (b'"works":[', b'"works":[,'), (b'},{"class"', b'},,{"class"'), (b'},{"class"', b'}{"class"'),
    (b'],"in_flight"', b',],"in_flight"'), (b'],"in_flight"', b'},"in_flight"'),
    (b'],"in_flight"', b' 1],"in_flight"'), (b'],"in_flight"', b'\0],"in_flight"'),
    (b'"NET_RX"', b"NET_RX")])
def test_the_syntax_of_long_lists_is_checked(kworkbpf, old, new):
    result = kworkbpf.run("-i", "-", input=CLEAN.replace(old, new, 1).decode(), status=1)
    assert "line 1: not valid JSON" in result.stderr


def test_names_may_look_like_json(kworkbpf):
    """They are long enough to lie across the reader's chunks, at an odd and an even offset."""
    names = ['"works":[', "]},{\\", "\\" * 70000, "a" + '"' * 70000, "ab" + '"' * 70000]
    [back] = read(kworkbpf, encode(report([row("irq", name) for name in names])))
    assert sorted(work["name"] for work in back["works"]) == sorted(names)


def test_runs_with_a_gap_or_a_step_of_the_date_between_them_are_summed(kworkbpf):
    [merged] = read(kworkbpf, encode(RUN[0], RUN[3], {**RUN[4], "start": "2020-01-01T00:00:00Z"}))
    assert merged["elapsed_ns"] == 3 * 10**9


@pytest.mark.parametrize("line", [
    "report", "latency", "-j", "-jI4s", "--format csv", "--format html", "--format prometheus"])
@pytest.mark.parametrize("tail, cause", [
    (encode(RUN[5])[:-50], "cut short"), (b"\0" * 99, "not a kworkbpf report"),
    (encode(RUN[5])[:-50] + CLEAN, "not valid JSON")], ids=["cut", "zeros", "appended"])
def test_all_before_the_damage_is_reported_and_then_the_error(kworkbpf, line, tail, cause):
    whole, args = encode(*RUN[:5]), (*line.split(), "-i", "-")
    expected = kworkbpf.run(*args, input=whole.decode()).stdout
    got = kworkbpf.run(*args, input=(whole + tail).decode(), stderr=subprocess.STDOUT,
                       status=1).stdout
    assert got.startswith(f"{expected}kworkbpf: standard input, line 6: {cause}")


@pytest.mark.parametrize("line, data", [
    ("-j", CLEAN), ("--format prometheus", CLEAN),
    ("timehist", (SAMPLES / "schema-1-timehist.json").read_bytes())],
    ids=["json", "prometheus", "timehist"])
def test_a_partial_report_makes_a_file_but_replaces_none(kworkbpf, tmp_path, line, data):
    path, args, cut = tmp_path / "out", (*line.split(), "-i", "-"), data[:-9].decode()
    kworkbpf.run(*args, "-o", path, input=cut, status=1)
    assert path.read_text() == kworkbpf.run(*args, input=cut, status=1).stdout != ""
    path.write_text("old")
    assert "left as it was" in kworkbpf.run(*args, "-o", path, input=cut, status=1).stderr
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_damage_outranks_a_condition_that_held(kworkbpf):
    error = kworkbpf.run("-i", "-", "--fail-if", "NET_RX:count>1", input=CLEAN[:-9].decode(),
                         status=1).stderr
    assert "held" in error and "cut short" in error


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
    data = encode(*(report([{**work, "task": {"pid": 1 + index * 500 + i, "comm": "cc1"}}
                            for i in range(500)], index=index, by=["task"])
                    for index in range(81)))
    [merged] = read(kworkbpf, data)
    [other] = [work for work in merged["works"] if work["task"]["pid"] is None]
    assert total(merged["works"]) == 40500 and merged["lost"]["overflow"] == other["count"] == 20000


def within(size, kind=resource.RLIMIT_DATA):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (size, size)), "text": False}


def test_a_file_may_be_larger_than_memory(kworkbpf):
    limit = 8 << 20
    count = 4 * limit // len(CLEAN)
    data = encode(*({**RUN[0], "start_s": index} for index in range(count)))
    result = kworkbpf.run("-i", "-", "-j", input=data, **within(limit))
    assert json.loads(result.stdout)["elapsed_ns"] == count * 10**9


def test_a_report_takes_a_few_times_its_size(kworkbpf):
    data = encode(*reports(cpus=2, works=4000))
    kworkbpf.run("-i", "-", input=data, **within(4 * len(data)))


def test_the_largest_row_opens(kworkbpf):
    times = figure({int(1.05**step): 1 for step in range(530)})
    work = row("softirq", "RCU", 8192, on=range(8192), run=times, delay=times,
               source_stack=["f" * 500] * 1000)
    saved = report([work], cpus=8192, by=["source-stack"], pids=list(range(1, 4097)))
    [back] = read(kworkbpf, json.dumps(saved, indent=8).encode())
    assert back["works"][0]["per_cpu"] == work["per_cpu"]


@pytest.mark.parametrize("start, megabytes, cause", [
    (b'{"x":[', 9, b"100,000 values"), (b'{"works":[[', 9, b"100,000 values"),
    (b'{"works":[', 30, b"8 million rows"), (b"[", 9, b"not a kworkbpf report"),
    (encode(report([]))[:-2] + b',"works":[', 9, b"works[0].class is not")],
    ids=["header", "row", "rows", "reports", "empty-rows"])
def test_a_flood_of_empty_objects_is_refused_in_little_memory(kworkbpf, start, megabytes, cause):
    data = start + b"{}," * (megabytes * 10**6 // 3) + b"{}]}"
    assert cause in kworkbpf.run("-i", "-", input=data, status=1, **within(100 << 20)).stderr


@pytest.mark.parametrize("form", ["json", "prometheus"])
def test_too_little_memory_is_called_that(kworkbpf, form):
    """At each limit, from the least at which the program starts to the least that is enough."""
    data = encode(*reports(cpus=2, works=1500, hostile=True))
    args, step = ("-i", "-", "--format", form), 256 << 10
    size = next(size for size in range(4 << 20, 1 << 30, step)
                if not kworkbpf.run("-V", status=None, **within(size, resource.RLIMIT_AS))
                .returncode)
    errors = []
    while (result := kworkbpf.run(*args, input=data, status=None,
                                  **within(size, resource.RLIMIT_AS))).returncode:
        errors.append((result.returncode, result.stderr))
        assert errors[-1] == (1, b"kworkbpf: out of memory\n")
        size += step
    assert errors and result.stdout == kworkbpf.run(*args, input=data, text=False).stdout
