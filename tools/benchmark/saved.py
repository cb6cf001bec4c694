# SPDX-License-Identifier: GPL-2.0
"""Sections that read saved reports, which are generated so that they can be of any size."""

import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from host import BUILD, ROOT, Failure

from .context import Argv, Context
from .results import Figure, Result

GENERATOR = ROOT / "tests/cli/generate.py"
FORMATS = ("table", "json", "csv", "prometheus", "html")


def generate(intervals: int, cpus: int, works: int) -> Path:
    """A saved file. The large ones take long to make, so they are kept with the build."""
    path = BUILD / f"saved/{intervals}-intervals-{cpus}-cpus-{works}-works.json"
    if not path.exists() or path.stat().st_mtime < GENERATOR.stat().st_mtime:
        path.parent.mkdir(exist_ok=True)
        partial = path.with_suffix(".part")
        with partial.open("wb") as output:
            subprocess.run([GENERATOR, f"--intervals={intervals}", f"--cpus={cpus}",
                            f"--works={works}"], stdout=output, check=True)
        partial.rename(path)
    return path


def time_and_memory(argv: Argv) -> tuple[float, float]:
    """Elapsed ms and peak MB. GNU time stands between, or Python's own pages would count."""
    start_s = time.monotonic()
    result = subprocess.run(["/usr/bin/time", "-f", "%M", *map(str, argv)], text=True,
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if result.returncode:
        raise Failure(f"{argv[0]} failed: {result.stderr.strip()}")
    return (time.monotonic() - start_s) * 1e3, int(result.stderr.split()[-1]) * 1024 / 1e6


def elapsed(argv: Argv, rounds: int) -> Figure:
    return Figure.median([time_and_memory(argv)[0] for _ in range(rounds)], "ms")


def size(path: Path) -> str:
    return f"{Figure(os.path.getsize(path) / 1e6, 'MB')}"


def day(context: Context) -> Iterator[Result]:
    """A day of one-second intervals, read with -i"""
    hour, whole = (generate(intervals=count, cpus=2, works=5) for count in (3600, 86400))
    measure = f"-i, a day of intervals ({size(whole)})"
    turns = [(time_and_memory([context.binary, "report", "-i", whole]),
              time_and_memory(["jq", "empty", whole])) for _ in range(3)]
    day_mb = max(memory_mb for (_, memory_mb), _ in turns)
    _, hour_mb = time_and_memory([context.binary, "report", "-i", hour])
    ours, jq = (Figure.median([ms / 1e3 for ms, _ in runs], "s") for runs in zip(*turns))
    yield Result(measure, ours, "jq empty", jq, 1)
    yield Result(f"{measure}, memory", Figure(day_mb, "MB"), "an hour", Figure(hour_mb, "MB"), 1.1)


def formats(context: Context) -> Iterator[Result]:
    """Each output format, from a small saved report and a large one"""
    for cpus, works, rounds in (8, 30, 15), (256, 2000, 3):
        path = generate(intervals=1, cpus=cpus, works=works)
        rounds = context.rounds(rounds)
        jq = elapsed(["jq", "-c", ".", path], rounds)
        commands: dict[str, Argv] = {
            f"--format {form}": ["report", "-i", path, "--format", form] for form in FORMATS}
        for name, arguments in commands.items():
            yield Result(f"{name}, {works:,} works on {cpus} CPUs",
                         elapsed([context.binary, *arguments], rounds), "jq -c .", jq)
        yield Result(f"diff, {works:,} works on {cpus} CPUs",
                     elapsed([context.binary, "diff", path, path], rounds), "jq -c . on both",
                     elapsed(["jq", "-c", ".", path, path], rounds))
