# SPDX-License-Identifier: GPL-2.0
"""Tracing from a time namespace, and from a mount namespace that makes up /proc/interrupts."""

import sys
from pathlib import Path

import pytest

from harness import Program, works

pytestmark = pytest.mark.root

# Prints its own clock before and after it runs the command in its arguments.
BETWEEN_READINGS = """
import subprocess, sys, time
print(time.monotonic(), flush=True)
subprocess.run(sys.argv[1:], check=True)
print(time.monotonic())
"""

INTERRUPTS = """\
           CPU0       CPU1
 24:         12          0   PCI-MSI 1-edge      virtio0
LOC:          0          0   Local timer interrupts
HYP:          0          0   Hypervisor callback interrupts
HVS:          0 {:10}   Hyper-V stimer0 interrupts
"""


@pytest.fixture(params=[100_000, -5])
def shifted(request, kworkbpf, workload):
    """shifted(ARGUMENTS...) gives the output for 100 items, and the caller's clock around it."""
    if not Path("/proc/self/ns/time").exists():
        pytest.skip("this kernel has no time namespaces")

    def run(*args):
        before_s, *objects, after_s = Program("unshare").json(
            "--fork", "--time", "--monotonic", request.param, sys.executable, "-c",
            BETWEEN_READINGS, kworkbpf, *args, "--json", "--", workload, "-q", "fsyncs", 100)
        return before_s, objects, after_s
    return run


def test_timehist_in_a_time_namespace_has_every_line_on_the_callers_clock(shifted):
    before_s, (*atoms, _), after_s = shifted("timehist", "--slower", 0, "-n", "aio_*")
    assert len(atoms) >= 100
    for atom in atoms:
        assert before_s < atom["start_s"] < after_s
        assert atom["run_ns"] + atom["delay_ns"] < (after_s - before_s) * 1e9


def test_report_in_a_time_namespace_is_on_the_callers_clock(shifted):
    before_s, [report], after_s = shifted("report", "-k", "all")
    end_s = report["start_s"] + report["elapsed_ns"] / 1e9
    assert before_s < report["start_s"] < end_s < after_s
    [row] = works(report, "workqueue", "aio_fsync_work")
    for figure in row["run"], row["delay"]:
        assert report["start_s"] <= figure["max_start_s"] <= end_s
    for flight in report["in_flight"]:
        assert flight["age_ns"] < (after_s - before_s) * 1e9


@pytest.mark.parametrize("count, untraced", [(40_000, ["HVS"]), (0, [])], ids=["fires", "silent"])
def test_a_tick_without_a_tracepoint_is_said_to_be_missing(kworkbpf, tmp_path, count, untraced):
    made_up = tmp_path / "interrupts"
    made_up.write_text(INTERRUPTS.format(count))
    command = ("--mount", "sh", "-c", 'mount --bind "$0" /proc/interrupts && exec "$@"', made_up,
               kworkbpf, "report", "-d", "10ms")
    [report] = Program("unshare").json(*command, "--json")
    assert report["untraced"] == untraced
    table = " ".join(Program("unshare").run(*command).stdout.split())
    assert ("HVS" in table and "timer tick" in table) == bool(untraced)
