# SPDX-License-Identifier: GPL-2.0
"""Tracing this machine's kernel around a block of a test."""

import contextlib
import os
import subprocess
from collections import Counter
from dataclasses import dataclass, field

from harness import TIMEOUT_S, assert_no_excess, json_lines

CPUS = sorted(os.sched_getaffinity(0))
FIRST, LAST = CPUS[0], CPUS[-1]


@dataclass
class Trace:
    pid: int
    path: os.PathLike
    objects: list = field(default_factory=list)

    @property
    def report(self):
        [report] = self.objects
        return report


@contextlib.contextmanager
def tracing(kworkbpf, path, *args):
    """The block runs wholly inside the traced time, since a command is started only then."""
    with kworkbpf.start(*args, "--json", "-o", path, "--", "cat", stdin=subprocess.PIPE) as process:
        process.stdin.write("\n")
        process.stdin.flush()
        assert process.stdout.readline(), process.stderr.read()
        trace = Trace(process.pid, path)
        yield trace
        _, errors = process.communicate(timeout=TIMEOUT_S)
        assert process.returncode == 0, errors
    trace.objects = json_lines(path.read_text())
    assert_no_excess(trace.objects)


def calmest_of_five(measure, limit):
    """
    The least of up to five measurements, which stop at the first that is within the limit. It is
    for figures that a hypervisor's pause inflates, since the guest cannot tell when one happens.
    """
    results = [measure()]
    while len(results) < 5 and min(results) > limit:
        results.append(measure())
    return min(results)


def per_cpu(rows, key="count"):
    sums = Counter()
    for row in rows:
        for share in row["per_cpu"]:
            sums[share["cpu"]] += share[key] or 0
    return sums


def pid_of(row, key):
    """The pid of a row's task or source, or None if that is unknown or is no task."""
    return (row[key] or {}).get("pid")


def own_losses(report):
    """Events that the kernel did not pass on are not the tracer's doing."""
    return {kind: count for kind, count in report["lost"].items() if count and kind != "recursion"}


def whole_works(report):
    return [row for row in report["works"] if row["parent"] is None]
