# SPDX-License-Identifier: GPL-2.0
"""Runs the guest tests on several kernels at once, and tabulates how they went."""

import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import IO
from xml.etree import ElementTree

from host import BUILD, ROOT

LOGS = BUILD / "lab"


@dataclass
class Outcome:
    kernel: str
    ok: bool
    seconds: float
    release: str = "-"
    tally: Counter[tuple[str, str]] = field(default_factory=Counter)  # by topic and verdict
    failures: list[str] = field(default_factory=list)

    def cell(self, topic: str) -> str:
        passed, failed, skipped = (self.tally[topic, verdict]
                                   for verdict in ("passed", "failed", "skipped"))
        return (f"{passed}" + (f" ({skipped})" if skipped else "") +
                (f" {failed} FAILED" if failed else ""))


def pytest_process(kernels: Sequence[str], arguments: Sequence[str],
                   log: IO[str] | None = None) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([sys.executable, "-m", "pytest", *arguments], cwd=ROOT, stdout=log,
                          stderr=log, env=os.environ | {"LAB_KERNELS": " ".join(kernels)})


def read_results(outcome: Outcome, results: ElementTree.ElementTree) -> None:
    for fact in results.iter("property"):
        outcome.release = fact.attrib["value"]
    for case in results.iter("testcase"):
        topic = case.attrib["classname"].rpartition("test_lab_")[2]
        if case.find("failure") is not None or case.find("error") is not None:
            outcome.tally[topic, "failed"] += 1
            outcome.failures.append(case.attrib["name"])
        else:
            outcome.tally[topic, "passed" if case.find("skipped") is None else "skipped"] += 1


def run_kernel(kernel: str, options: Sequence[str]) -> Outcome:
    results, log_path, start = LOGS / f"{kernel}.xml", LOGS / f"{kernel}.log", time.monotonic()
    results.unlink(missing_ok=True)
    with log_path.open("w") as log:
        done = pytest_process([kernel], ["tests/lab", f"--junitxml={results}", *options], log)
    outcome = Outcome(kernel, done.returncode == 0, time.monotonic() - start)
    if results.exists():
        read_results(outcome, ElementTree.parse(results))
    outcome.ok &= any(verdict == "passed" for _, verdict in outcome.tally)
    print(f"{kernel}: {'passed' if outcome.ok else f'FAILED, see {log_path}'}",
          *outcome.failures[:10], sep="\n  ", file=sys.stderr)
    return outcome


def print_matrix(outcomes: Sequence[Outcome]) -> None:
    """As a Markdown table, which is how docs/kernels.md has it."""
    topics = sorted({topic for outcome in outcomes for topic, _ in outcome.tally})
    rows = [["kernel", "release", *topics, "seconds"]]
    rows += [[outcome.kernel, outcome.release, *map(outcome.cell, topics), f"{outcome.seconds:.0f}"]
             for outcome in outcomes]
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    for row in rows:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths)), "|")
    print("\nTests that passed, and in brackets those skipped as not applying to the kernel.")


def run_matrix(kernels: Sequence[str], options: Sequence[str]) -> bool:
    LOGS.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(lambda kernel: run_kernel(kernel, options), kernels))
    print_matrix(outcomes)
    return all(outcome.ok for outcome in outcomes)
