# SPDX-License-Identifier: GPL-2.0
"""timehist: which atoms get a line, in what order, and what happens when nobody reads them."""

import json
import subprocess

import pytest

from harness import TIMEOUT_S, json_lines, total, wait_until, works
from tracing import FIRST, LAST

pytestmark = pytest.mark.root

EVERY_ITEM = ("timehist", "--workqueue", "--slower", "0")


def items(lines):
    return [line for line in lines if line.get("name") == "aio_fsync_work"]


def test_every_atom_comes_once_and_in_order(trace, workload):
    with trace(*EVERY_ITEM, "-g") as result:
        processes = [subprocess.Popen(workload.argv("-q", "-C", cpu, "-R", 5_000, "fsyncs", 2_000))
                     for cpu in (FIRST, LAST)]
        assert not any([process.wait() for process in processes])
    *atoms, end = result.objects
    assert (end["type"], end["lost"]["lines"]) == ("end", 0)
    for process, cpu in zip(processes, (FIRST, LAST)):
        own = [atom for atom in items(atoms) if atom["source"]["pid"] == process.pid]
        assert [atom["cpu"] for atom in own] == [cpu] * 2_000
    for atom in items(atoms):
        assert 0 < atom["cpu_ns"] <= atom["run_ns"] and atom["delay_ns"] > 0
        assert any("io_submit" in name for name in atom["source_stack"])
    ends_s = [atom["start_s"] + atom["run_ns"] / 1e9 for atom in atoms]
    assert all(later > earlier - 2e-6 for earlier, later in zip(ends_s, ends_s[1:]))


def test_only_slow_atoms_get_a_line(trace, load):
    with trace("report", "--workqueue") as summary:
        with trace("timehist", "--workqueue", "--slower", "run:25us") as result:
            load("fsyncs", 50_000)
            load("disk-fsyncs", 50)
    assert all(atom["run_ns"] >= 25_000 for atom in result.objects[:-1])
    # The other instance times each atom for itself, so only atoms far from the threshold are sure.
    [row] = works(summary.report, "workqueue", "aio_fsync_work")
    surely_slow = sum(count for low_ns, _, count in row["run"]["histogram"] if low_ns > 50_000)
    assert 0.8 * surely_slow - 5 <= len(items(result.objects)) < 5_000


def test_a_line_comes_while_tracing_goes_on(kworkbpf, workload):
    with kworkbpf.start(*EVERY_ITEM, "-n", "aio_*", "--json", "--", "sh", "-c",
                        '"$0" -q fsyncs 1; exec timeout 20 cat', workload,
                        stdin=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["name"] == "aio_fsync_work"
        output, _ = process.communicate(timeout=TIMEOUT_S)
    assert process.returncode == 0
    assert [line["type"] for line in json_lines(output)] == ["end"]


def test_a_slow_reader_loses_only_lines_that_are_counted(trace, kworkbpf, workload, tmp_path):
    done = tmp_path / "done"
    with trace("report", "--workqueue") as summary:
        with kworkbpf.start(*EVERY_ITEM, "--json", "--", "sh", "-c",
                            '"$0" -q fsyncs 500000 && touch "$1"', workload, done) as process:
            wait_until(done.exists, TIMEOUT_S)
            output, _ = process.communicate(timeout=TIMEOUT_S)
    *atoms, end = json_lines(output)
    lost = end["lost"]["lines"]
    assert process.returncode == 0 and lost > 0
    assert 500_000 <= len(items(atoms)) + lost
    assert len(atoms) + lost <= total(summary.report["works"])
