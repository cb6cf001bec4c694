# SPDX-License-Identifier: GPL-2.0
"""The section that finds how many lines a second timehist can print without losing one."""

import json
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from host import BUILD, Failure, run

from .context import Argv, Context, progress
from .loads import WORK
from .results import Figure, Result
from .tracers import PERF

# Long enough that no buffer can absorb a reader that is falling behind.
TRIAL_S = 2
STEP = 0.75
FASTEST = 700_000
SLOWEST = 20_000


def lines_in(path: Path) -> int:
    name = str(WORK.name).encode()
    with path.open("rb") as lines:
        return sum(name in line for line in lines)


def lossless_rate(context: Context, trace: Callable[[Argv], tuple[str, int]]) -> Figure:
    """Slows the load until trace(), which gives its output and the atoms kept, loses none."""
    rate: float = FASTEST
    unit = "/s or more"  # if the load can go no faster
    while rate >= SLOWEST:
        count = int(rate * TRIAL_S)
        output, kept = trace([BUILD / "workload", "-C", context.cpus[0], "-R", int(rate),
                              *WORK.argv, count])
        rate = count * 1e9 / json.loads(output)["elapsed_ns"]
        progress(f"  {rate:,.0f} a second: kept {kept:,} of {count:,}")
        if kept >= count:
            return Figure(round(rate, -3), unit)
        unit = "/s"
        # What was kept shows about where the limit is.
        rate *= min(STEP, kept / count)
    raise Failure(f"lines are lost even at {SLOWEST:,} a second")


def lines(context: Context) -> Iterator[Result]:
    """Lines a second from timehist, with none lost"""
    text, data = context.scratch / "lines", context.scratch / "perf.data"
    perf_s_a_line = 0.0

    def with_timehist(*options: str) -> Callable[[Argv], tuple[str, int]]:
        return lambda load: (run(context.binary, "timehist", "--workqueue", "--slower", 0, *options,
                                 "-o", text, "--", *load), lines_in(text))

    def with_perf(load: Argv) -> tuple[str, int]:
        nonlocal perf_s_a_line
        output = run(PERF, "kwork", "-k", "workqueue", "record", "-B", "-N", "-o", data,
                     "--", *load)
        start_s = time.monotonic()
        run("sh", "-c", '"$0" kwork -k workqueue timehist -i "$1" >"$2"', PERF, data, text)
        spent_s = time.monotonic() - start_s
        kept = lines_in(text)
        perf_s_a_line = spent_s / max(kept, 1)
        return output, kept

    figures = {form: lossless_rate(context, with_timehist("--format", form))
               for form in ("table", "json")}
    if "perf" not in context.tracers:
        return
    recorded = lossless_rate(context, with_perf)
    printed = Figure(round(1 / (1 / recorded.value + perf_s_a_line), -3), "/s")
    for form, figure in figures.items():
        for against, rate in (("perf kwork record, printing nothing", recorded),
                              ("perf kwork record, then timehist", printed)):
            yield Result(f"timehist lines, {form}", figure, against, rate, more_is_better=True)
