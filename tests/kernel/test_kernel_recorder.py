# SPDX-License-Identifier: GPL-2.0
"""timehist --profile on this machine: storms, waits beyond the recorded past, -c and dates."""

import os
import time
from datetime import datetime
from pathlib import Path

import pytest

from harness import total
from recordings import NOT_RECORDED, TraceFile, assert_adds_up, held_by
from tracing import FIRST

pytestmark = pytest.mark.root


def own_memory_kb(pid):
    return int(Path(f"/proc/{pid}/status").read_text().split("RssAnon:")[1].split()[0])


def test_every_explanation_adds_up_under_a_mixed_load(trace, mixed_load):
    with trace("timehist", "--profile", "-k", "all", "--slower", "delay:3ms") as result:
        mixed_load()
    explained = [atom for atom in result.objects[:-1] if "profile" in atom]
    assert len(explained) > 10
    for atom in explained:
        assert_adds_up(atom)
    delays = [entry for atom in explained for entry in atom["profile"]["delay"]]
    # The recorder reads the past in time although it has eight rivals on each CPU.
    assert total([entry for entry in delays if entry["holder"]], "ns") > total(delays, "ns") / 2


def test_the_command_keeps_the_callers_priority(kworkbpf, tmp_path):
    script = "nice; cut -d' ' -f19 /proc/$PPID/stat"
    for before, expected in (0, ["0", "-20"]), (5, ["5", "5"]):
        result = kworkbpf.run("timehist", "--profile", "--slower", "1h", "-o", tmp_path / "lines",
                              "--", "sh", "-c", script,
                              preexec_fn=lambda: os.setpriority(os.PRIO_PROCESS, 0, before))
        assert result.stdout.split() == expected


def test_a_storm_grows_no_memory_and_counts_what_it_drops(trace, load):
    with trace("timehist", "--profile", "--workqueue", "--slower", "0") as result:
        load("-R", 40_000, "fsyncs", 20_000)
        before_kb = own_memory_kb(result.pid)
        load("-R", 40_000, "fsyncs", 60_000)
        assert own_memory_kb(result.pid) < before_kb + 16_000
    *atoms, end = result.objects
    assert 0 < end["lost"]["profiles"] == sum("profile" not in atom for atom in atoms) < len(atoms)
    assert len(atoms) + end["lost"]["lines"] >= 80_000


def test_a_wait_longer_than_the_recorded_past_says_so(trace, workload):
    """A task of the idle policy waits for up to a second, while a flood overwrites the past."""
    def lowest_priority():
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))

    with workload.start("-C", FIRST, "datagrams", 2 * 10**9) as flood, \
            trace("timehist", "--profile", "--sched", "--slower", "delay:300ms") as result:
        with workload.start("-C", FIRST, "spin", 600_000, preexec_fn=lowest_priority):
            time.sleep(2.5)
            flood.kill()
            time.sleep(0.1)
    atom = max((atom for atom in result.objects[:-1]
                if held_by(atom["profile"]["delay"], "NET_RX")), key=lambda atom: atom["delay_ns"])
    assert_adds_up(atom)
    [rest] = [entry for entry in atom["profile"]["delay"] if entry["stack"] == NOT_RECORDED]
    assert rest["holder"] is None and 0 < rest["ns"] < atom["delay_ns"]


def test_c_stops_after_that_many_lines_which_have_the_date(kworkbpf, workload):
    before_s = time.time()
    with workload.start("-R", 1000, "fsyncs", 600_000):
        *atoms, end = kworkbpf.json("timehist", "--workqueue", "--slower", 0, "-c", 7, "-j")
    assert len(atoms) == 7
    assert (end["host"], end["kernel"]) == (os.uname().nodename, os.uname().release)
    for atom in atoms:
        start_s = datetime.fromisoformat(atom["start"]).timestamp()
        assert before_s < start_s < time.time()
        assert start_s - atom["start_s"] == pytest.approx(time.time() - time.monotonic(), abs=0.05)


def test_live_trace_follows_the_format(kworkbpf, workload):
    text = kworkbpf.run("timehist", "--format", "trace", "-n", "aio_*", "--slower", "run:50us",
                        "--", workload, "-q", "disk-fsyncs", 20).stdout
    trace = TraceFile(text)
    assert sum(start["name"].endswith(" ran") for start, _ in trace.atoms) >= 15
    assert {start["name"] for start, _ in trace.arrows} == {"raise", "resume"}
