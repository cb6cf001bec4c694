# SPDX-License-Identifier: GPL-2.0
"""Sections that measure how long a tracer takes to start and stop, and the memory that it holds."""

import os
import time
from collections.abc import Callable, Iterator

from . import loads, procfs
from .context import Context
from .results import Figure, Result
from .tracers import Kworkbpf, Tracer, general_peers

MODES = ("", "-k all", "--by task,source")


def beside_peers(context: Context, measure: str, take: Callable[[Tracer], Figure],
                 limit: float) -> Iterator[Result]:
    figures = {mode: take(Kworkbpf("kworkbpf", context.binary, ["report", *mode.split()]))
               for mode in MODES}
    for mode, figure in figures.items():
        yield Result.limited(f"{measure}, {mode}" if mode else measure, figure, limit)
    for peer in general_peers():
        if peer.family in context.tracers:
            yield Result(measure, figures[""], peer.name, take(peer))


def start(context: Context) -> Iterator[Result]:
    """Start to tracing, and stop to exit"""
    def once_ms(tracer: Tracer) -> float:
        start_s = time.monotonic()
        with tracer.tracing():
            pass
        return (time.monotonic() - start_s) * 1e3

    def take(tracer: Tracer) -> Figure:
        rounds = context.rounds(9 // tracer.stride)
        return Figure.median([once_ms(tracer) for _ in range(rounds)], "ms")

    return beside_peers(context, "start and stop", take, 250)


def memory(context: Context) -> Iterator[Result]:
    """Memory, kernel and user together"""
    def taker(resident: str) -> Callable[[Tracer], Figure]:
        def take(tracer: Tracer) -> Figure:
            with tracer.tracing() as pids:
                loads.make_rows(context)
                return Figure(sum(procfs.memory_mb(pid, resident) for pid in pids), "MB")
        return take

    limit_mb = 24 + 0.5 * (os.cpu_count() or 1)
    yield from beside_peers(context, "memory", taker("VmRSS"), limit_mb)
    yield Result.limited("memory, at its peak",
                         taker("VmHWM")(Kworkbpf("kworkbpf", context.binary, ["report"])), limit_mb)
