# SPDX-License-Identifier: GPL-2.0
"""Helpers for every test of the real binary."""

import contextlib
import json
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIMEOUT_S = 120


def make(*targets):
    subprocess.run(["make", "-s", "-j2", "-C", ROOT, *targets], check=True)


class Program:
    """An executable, usable as a path. Keyword arguments go to subprocess; streams are text."""

    def __init__(self, path, **options):
        self.path = path
        self.options = {"text": True, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
                        **options}

    def __fspath__(self):
        return str(self.path)

    __str__ = __fspath__

    def argv(self, *args):
        return [arg if isinstance(arg, bytes) else str(arg) for arg in (self, *args)]

    def run(self, *args, status=0, **options):
        """Runs it to its end, and asserts its exit status unless that is None."""
        result = subprocess.run(self.argv(*args),
                                **{"timeout": TIMEOUT_S, **self.options, **options})
        assert status is None or result.returncode == status, result.stderr
        return result

    def json(self, *args, **options):
        """The objects that it prints, one to a line. The caller asks for JSON."""
        return json_lines(self.run(*args, **options).stdout)

    @contextlib.contextmanager
    def start(self, *args, **options):
        """Runs it in the background, and kills it at the end of the block."""
        with subprocess.Popen(self.argv(*args), **{**self.options, **options}) as process:
            try:
                yield process
            finally:
                process.kill()


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def works(report, work_class=None, name=None):
    """The rows of a JSON report that have this class and name."""
    return [row for row in report["works"]
            if work_class in (None, row["class"]) and name in (None, row["name"])]


def total(rows, key="count"):
    """What is unknown adds nothing, as the CPU time of a task whose switches were withheld."""
    return sum(row[key] or 0 for row in rows)


def assert_no_excess(objects):
    """The collector drops CPU time beyond the elapsed time, so only this shows a double count."""
    assert not [each["lost"] for each in objects if "lost" in each and each["lost"]["excess_ns"]]


def wait_until(condition, timeout_s=20):
    """Polls until the condition gives something true, and returns that."""
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout_s} s: {condition}"
        time.sleep(0.02)
    return result
