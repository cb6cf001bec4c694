# SPDX-License-Identifier: GPL-2.0
"""What tables and CSV show, in a pipe and on a terminal."""

import csv
import io
import re
import shlex
import unicodedata

import pytest

from console import environment, on_terminal
from generate import HOSTILE, encode, figure, flight, report, reports, row
from harness import ROOT

SAMPLE = ROOT / "tests/cli/samples/schema-1.json"
NET_RX = {"class": "softirq", "name": "NET_RX"}
WORKS = [
    row("irq", "eth0", 200000, 190 * 10**6, (2,), number=41),
    row("softirq", "NET_RX", 400000, 800 * 10**6, (2, 3), number=3,
        delay=figure({400: 399999, 4200000: 1}, task={"pid": 812, "comm": "nginx"})),
    row("workqueue", "wb_workfn", 12, 144 * 10**6, (0, 5), queue="writeback",
        run=figure({61000000: 12}), delay=figure({88000: 12})),
]


@pytest.fixture
def show(kworkbpf):
    def run(line="", works=WORKS, **more):
        data = encode(report(works, cpus=8, elapsed_ns=5 * 10**9, **more)).decode()
        return kworkbpf.run("-i", "-", *shlex.split(line), input=data, env=environment()).stdout
    return run


@pytest.fixture
def hostile(tmp_path):
    path = tmp_path / "hostile.json"
    path.write_bytes(encode(*reports(hostile=True, parts=True, stuck=True)))
    return path


def cells(text):
    """The table under the summary, with its headings first."""
    return [re.split(r"  +", line.strip()) for line in text.split("\n\n")[1].splitlines()]


def width(line):
    return sum(2 if unicodedata.east_asian_width(letter) == "W" else 1 for letter in line)


def test_report(show):
    assert show() == """\
Saved on db7 (6.12.9) at 2027-01-02T06:55:08.120Z.
5.00 s, 8 CPUs. Kernel work took 22.7 % of one CPU: irq 3.8, softirq 16.0, workqueue 2.9.
Busiest: CPU 2, 11.8 %.

CLASS      NAME                   CPUS   COUNT  CPU TIME  %CPU  RUN AVG  RUN P99  RUN MAX  \
DELAY AVG  DELAY P99  DELAY MAX
softirq    NET_RX                 2-3   400000    800 ms  16.0   2.0 us   2.0 us   2.0 us  \
   410 ns     400 ns     4.2 ms
irq        eth0:41                2     200000    190 ms   3.8   950 ns   928 ns   950 ns  \
        -          -          -
workqueue  wb_workfn (writeback)  0,5       12    144 ms   2.9    61 ms    61 ms    61 ms  \
    88 us      88 us      88 us

Nothing was lost.
To see inside NET_RX: kworkbpf profile -n NET_RX
"""


def test_latency_has_what_perf_shows_and_names_the_task(show):
    headings, worst, *rest = cells(show("latency -F +delay.task"))
    assert dict(zip(headings, worst, strict=True)) == {
        "CLASS": "softirq", "NAME": "NET_RX", "CPUS": "2-3", "COUNT": "400000",
        "DELAY AVG": "410 ns", "P50": "400 ns", "P99": "400 ns", "MAX": "4.2 ms",
        "START": "86012.120004", "END": "86012.124204", "TASK": "nginx:812", "BEHIND": "-"}
    assert [line[1] for line in rest] == ["wb_workfn (writeback)", "eth0:41"]


@pytest.mark.parametrize("line, names", [
    ("-s runtime", "NET_RX wb_workfn eth0"), ("-s max", "wb_workfn NET_RX eth0"),
    ("-s -count", "wb_workfn eth0 NET_RX"), ("-s class", "eth0 NET_RX wb_workfn"),
    ("-s -delay.max", "wb_workfn NET_RX eth0"), ("--irq", "eth0"), ("-n eth0:41", "eth0"),
    ("-n writeback -n 'net*'", "NET_RX wb_workfn"), ("-n '(w)wb_workfn'", "wb_workfn"),
])
def test_rows_and_their_order(show, line, names):
    assert show(f"--format csv -F name {line}").split() == ["name", *names.split()]


def test_fields_are_added_among_their_kin_and_taken_away(show):
    assert cells(show("-F +p999,-cpus,-class --no-delay -s rate"))[0] == [
        "NAME", "COUNT", "COUNT/s", "CPU TIME", "%CPU", "RUN AVG", "P99", "P99.9", "MAX"]


def test_parts_are_a_tree_and_are_in_no_total(show):
    parts = [row("napi", "eth0", 1, 500 * 10**6, (2,), parent=NET_RX),
             row("napi", "eth1", 1, 200 * 10**6, (2,), parent=NET_RX)]
    text = show("-F name,cpu", WORKS + parts)
    assert cells(text)[1:6] == [["NET_RX", "800 ms"], ["├─ eth0", "500 ms"], ["├─ eth1", "200 ms"],
                                ["└─ (own)", "100 ms"], ["eth0:41", "190 ms"]]
    assert "took 22.7 %" in text
    assert cells(show("-F name", WORKS + parts))[2:5] == [["├─ eth0"], ["└─ eth1"], ["eth0:41"]]
    assert cells(show("-F name -n eth1", WORKS + parts))[1:] == [["eth1 in NET_RX"]]


def test_no_rows(show):
    assert "No work of that kind ran." in show("-n absent")


def test_histograms_hold_every_atom(show):
    bars = re.findall(r"^ +(.+? \w+) - +(.+? \w+) +(\d+) *(.*)", show("latency -H -n NET_RX"), re.M)
    assert bars[0] == ("256 ns", "512 ns", "399999", "█" * 50)
    assert bars[-1] == ("4.2 ms", "8.4 ms", "1", "▏")
    assert sum(int(bar[2]) for bar in bars) == 400000


def test_flights_losses_blame_and_counters(kworkbpf):
    text = kworkbpf.run("-i", SAMPLE, "-F", "name,source,cycles,instructions,ipc,source-stack",
                        env=environment()).stdout
    assert cells(text)[1:3] == [["NET_RX", "irq/eth0", "6.0k", "~12k", "~2.00"],
                                ["__napi_schedule <- e1000_intr"]]
    assert ["eth0:41", "-", "1.4k", "not counted", "-"] in cells(text)
    assert text.endswith("""
Still running: flush_to_ldisc (events_unbound), for at least 2.1 s, on CPU 1, kworker/u16:2 pid 311
    schedule <- flush_to_ldisc
Still pending: vmstat_update (mm_percpu_wq), 3 of them, the oldest for 5.0 us
~ marks a counter that ran only part of the time, and is scaled up.
Lost: 4 atoms summed in (other), so totals are right but other rows are low (raise --max-rows).
To see inside NET_RX: kworkbpf profile -n NET_RX
""")


def test_csv_keeps_a_row_whose_one_cell_is_unknown(show):
    rows = csv.DictReader(io.StringIO(show("--format csv -F delay.max")))
    assert [one["delay_max_ns"] for one in rows] == ["4200000", "", "88000"]


def test_csv_has_exact_figures_and_one_header(kworkbpf):
    result = kworkbpf.run("-i", SAMPLE, "--format", "csv", "-I", "1s", "-k", "irq,softirq")
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert [(one["start_s"], one["name"], one["delay_max_ns"], one["instructions"], one["scaled"],
             one["lost"]) for one in rows] == [
        ("86012.120004", "NET_RX", "4200000", "6000", "1", "2"),
        ("86012.120004", "eth0", "", "", "0", "2"),
        ("86013.120004", "NET_RX", "4200001", "6000", "1", "2"),
        ("86013.120004", "eth0", "", "", "0", "2")]
    assert "Lost: 2 atoms" in result.stderr


@pytest.mark.parametrize("subcommand", ["report", "latency"])
@pytest.mark.parametrize("columns", [40, 80, 200])
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_fits_a_terminal_whatever_the_names(kworkbpf, hostile, subcommand, columns, locale):
    text = on_terminal(kworkbpf, columns, subcommand, "-i", hostile, "-H", "--top", "all",
                       LC_ALL=locale, NO_COLOR="1")
    assert all(line.isprintable() for line in text.split("\n"))
    assert text.isascii() == (locale == "C")
    table = text.split("\n\n")[1].splitlines()
    own_lines = 2 if subcommand == "report" else 0
    assert len(table) == 1 + 8 + 4 + own_lines + len(HOSTILE)
    assert max(map(width, table)) <= columns
    assert [line for line in text.splitlines() if width(line) > columns and "longlong" not in line
            and columns > 40] == []


@pytest.fixture
def narrow(kworkbpf, tmp_path):
    def run(line, works=WORKS, **more):
        path = tmp_path / "run.json"
        path.write_bytes(encode(report(works, cpus=8, **more)))
        return on_terminal(kworkbpf, 80, "report", "-i", path, *line.split(), NO_COLOR="1")
    return run


@pytest.mark.parametrize("cpu", [0, 3])
def test_80_columns_say_where_work_ran(narrow, cpu):
    works = [row("workqueue", "flush_to_ldisc", on=(cpu,), queue="events_unbound")]
    assert dict(zip(*cells(narrow("", works))))["CPUS"] == str(cpu)


def test_a_source_takes_its_room_from_figures_before_names(narrow):
    works = [{**WORKS[2], "name": "sched_tick_remote",
              "source": {"kind": "work", "class": "workqueue", "name": "vmstat_shepherd"}}]
    assert cells(narrow("--workqueue", works, by=["source"]))[1][:2] == [
        "sched_tick_remote (writeback)", "workqueue/vmstat_shepherd"]


def test_what_the_user_chose_gives_way_first(narrow):
    works = [{**WORKS[2], "name": "flush_memcg_stats_dwork"}]
    headings = cells(narrow("--workqueue", works))[0]
    assert "CLASS" not in headings and {"CPUS", "%CPU"} <= set(headings)


def test_a_long_line_breaks_after_a_clause(narrow):
    hung = flight("wb_workfn", 10**9, queue="writeback", cpu=0, tid=12, comm="kworker/u8:1",
                  at_least=True)
    assert "on CPU 0,\nkworker/u8:1 pid 12\n" in narrow("", in_flight=[hung])


def test_long_names_never_push_out_the_cpu_time(kworkbpf, hostile):
    text = kworkbpf.run("-i", hostile, env=environment(COLUMNS="80")).stdout
    assert cells(text)[0] == ["NAME", "CPU TIME"]


def test_columns_line_up_around_wide_letters(kworkbpf, hostile):
    text = on_terminal(kworkbpf, 80, "report", "-i", hostile, "-F", "name,cpu", "--top", "all",
                       NO_COLOR="1")
    assert "网卡" in text and len(set(map(width, text.split("\n\n")[1].splitlines()))) == 1


def test_a_pipe_never_cuts_and_has_no_colour(kworkbpf, hostile):
    text = kworkbpf.run("-i", hostile, env=environment(COLUMNS="80")).stdout
    assert f"{HOSTILE[-1]} ({HOSTILE[-1]})" in text and "\x1b" not in text


def test_colour_changes_nothing_else(kworkbpf):
    coloured, plain = (on_terminal(kworkbpf, 100, "report", "-i", SAMPLE, NO_COLOR=value)
                       for value in ("", "1"))
    assert coloured != plain == re.sub("\x1b\\[[0-9;]*m", "", coloured)


def test_names_stay_text_in_json_and_csv(kworkbpf, hostile):
    [saved] = kworkbpf.json("-i", hostile, "-j")
    assert set(HOSTILE[:7]) | {r"bad\xff\xfebytes"} <= {work["name"] for work in saved["works"]}
    text = kworkbpf.run("-i", hostile, "--format", "csv").stdout
    names = {one["name"] for one in csv.DictReader(io.StringIO(text))}
    assert {HOSTILE[1], "'" + HOSTILE[2], "'@sum(1)", r"line\x0abreak\x0d\x09tab"} <= names
    assert len(text.splitlines()) == 1 + len(saved["works"]) and "\x1b" not in text
