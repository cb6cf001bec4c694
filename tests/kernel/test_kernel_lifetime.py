# SPDX-License-Identifier: GPL-2.0
"""However it ends and however many run, nothing stays in the kernel."""

import contextlib
import json
import os
import random
import re
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from benchmark import procfs
from harness import TIMEOUT_S, Program, total, wait_until, works

pytestmark = pytest.mark.root

KINDS = ("prog", "map", "link")


def held_by(pid):
    return {(kind, int(info[f"{kind}_id"])) for info in procfs.descriptors(pid) for kind in KINDS
            if f"{kind}_id" in info}


def in_kernel():
    return {(kind, entry["id"]) for kind in KINDS for entry in
            json.loads(subprocess.run(["bpftool", "-j", kind], stdout=subprocess.PIPE).stdout)
            if "id" in entry}


def is_attached(pid):
    return any(kind == "link" for kind, _ in held_by(pid))


def test_200_starts_and_kills_leave_nothing(kworkbpf):
    def start_and_kill(delay_s):
        with kworkbpf.start("report") as process:
            if delay_s is None:
                wait_until(lambda: is_attached(process.pid))
            else:
                time.sleep(delay_s)
            # Stopped, it cannot make an object that the test has not seen.
            process.send_signal(signal.SIGSTOP)
            assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
            return held_by(process.pid)

    start_s = time.monotonic()
    start_and_kill(None)
    life_s = time.monotonic() - start_s
    chance = random.Random(1)
    delays_s = [chance.uniform(0, life_s) if number % 8 else None for number in range(200)]
    with ThreadPoolExecutor(4) as pool:
        made = set().union(*pool.map(start_and_kill, delays_s))
    assert {kind for kind, _ in made} == set(KINDS)
    wait_until(lambda: not made & in_kernel())


def test_four_at_once_each_count_everything(trace, load):
    with contextlib.ExitStack() as stack:
        results = [stack.enter_context(trace("report", *options)) for options in
                   ([], ["--workqueue"], ["-k", "all"], ["--by", "source"])]
        made = set().union(*(held_by(result.pid) for result in results))
        assert made and made <= in_kernel()
        load("fsyncs", 20_000)
    for result in results:
        assert total(works(result.report, "workqueue", "aio_fsync_work")) == 20_000
    wait_until(lambda: not made & in_kernel())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP],
                         ids=lambda stop: stop.name)
def test_a_signal_still_gives_the_summary(kworkbpf, stop):
    # Under nohup it would inherit an ignored SIGHUP, and rightly go on ignoring it.
    with kworkbpf.start("report", "--json",
                        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL)) as process:
        wait_until(lambda: is_attached(process.pid))
        time.sleep(0.1)
        process.send_signal(stop)
        output, errors = process.communicate(timeout=TIMEOUT_S)
    assert (process.returncode, errors) == (0, "")
    assert json.loads(output)["type"] == "report"


def test_a_pending_slot_that_a_race_left_claimed_is_freed(trace):
    """The race cannot be staged, so this writes what it leaves: an id with no time."""
    bpftool = Program("/usr/sbin/bpftool")
    with trace("--workqueue", "-I", "200ms") as result:
        [table] = [re.search(r"map_id:\s+(\d+)", text)[1]
                   for path in Path(f"/proc/{result.pid}/fdinfo").iterdir()
                   if "value_size:\t64\nmax_entries:\t65536\n" in (text := path.read_text())]
        key = ("id", table, "key", 7, 0, 0, 0)

        def claimed():
            return bpftool.json("-j", "map", "lookup", *key)[0]["value"][0] == "0x2a"

        bpftool.run("map", "update", *key, "value", 42, *[0] * 63)
        assert claimed()
        wait_until(lambda: not claimed())
