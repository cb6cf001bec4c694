# SPDX-License-Identifier: GPL-2.0
"""Sections that read saved reports, which are generated so that they can be of any size."""

import subprocess
import time
from collections.abc import Iterator, Mapping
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


def in_turns(commands: Mapping[str, Argv], rounds: int) -> dict[str, tuple[Figure, Figure]]:
    """The elapsed time and peak memory of each. They take turns, as the machine's speed drifts."""
    runs = [{name: time_and_memory(argv) for name, argv in commands.items()} for _ in range(rounds)]
    return {name: (Figure.median([each[name][0] for each in runs], "ms"),
                   Figure(max(each[name][1] for each in runs), "MB")) for name in commands}


def day(context: Context) -> Iterator[Result]:
    """A day of one-second intervals, read with -i"""
    hour, whole = (generate(intervals=count, cpus=2, works=5) for count in (3600, 86400))
    measure = f"-i, a day of intervals ({Figure(whole.stat().st_size / 1e6, 'MB')})"
    (time_ms, day_mb), (_, hour_mb), (jq_ms, _) = in_turns({
        "day": [context.binary, "report", "-i", whole],
        "hour": [context.binary, "report", "-i", hour],
        "jq": ["jq", "empty", whole]}, 3).values()
    yield Result(measure, time_ms, "jq empty", jq_ms, 1)
    yield Result(f"{measure}, memory", day_mb, "an hour", hour_mb, 1.1)


def formats(context: Context) -> Iterator[Result]:
    """Each output format, from a small saved report and a large one"""
    for cpus, works, rounds in (8, 30, 15), (256, 2000, 5):
        path = generate(intervals=1, cpus=cpus, works=works)
        peers = {**{f"--format {form}": "jq -c ." for form in FORMATS}, "diff": "jq -c . on both"}
        figures = in_turns({
            **{f"--format {form}": [context.binary, "report", "-i", path, "--format", form]
               for form in FORMATS},
            "diff": [context.binary, "diff", path, path],
            "jq -c .": ["jq", "-c", ".", path],
            "jq -c . on both": ["jq", "-c", ".", path, path]}, context.rounds(rounds))
        for name, peer in peers.items():
            yield Result(f"{name}, {works:,} works on {cpus} CPUs", figures[name][0], peer,
                         figures[peer][0])
