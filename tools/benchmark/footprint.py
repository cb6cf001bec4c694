# SPDX-License-Identifier: GPL-2.0
"""Sections that measure how long a tracer takes to start and stop, and the memory that it holds."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor

from . import loads, procfs
from .context import Context
from .results import Figure, Result
from .rounds import turns
from .tracers import RECORDER, Kworkbpf, Tracer, general_peers

# By name: the arguments, and whether it has the larger allowance of memory for profiles.
MODES = {"": ("report", False), "-k all": ("report -k all", False),
         "--by task,source": ("report --by task,source", False), "profile": ("profile", True),
         "recorder": (" ".join(RECORDER), True), "why": ("why", True)}


def limit_mb(mode: str, cpus: int) -> float:
    return 20 + 0.25 * cpus + (16 + 0.5 * cpus if MODES[mode][1] else 0)


def contenders(context: Context) -> list[Tracer]:
    """kworkbpf in each mode, which is its name here, and the peers."""
    return [*(Kworkbpf(mode, context.binary, MODES[mode][0].split()) for mode in MODES),
            *(peer for peer in general_peers() if peer.family in context.tracers)]


def with_mode(measure: str, mode: str) -> str:
    return f"{measure}, {mode}" if mode else measure


def beside_peers(measure: str, figures: Mapping[str, Figure], limit: Callable[[str], float],
                 peer_target: float | None = None) -> Iterator[Result]:
    for name, figure in figures.items():
        if name in MODES:
            yield Result.limited(with_mode(measure, name), figure, limit(name))
        else:
            yield Result(measure, figures[""], name, figure, peer_target)


def start(context: Context) -> Iterator[Result]:
    """Start to tracing, and stop to exit"""
    tracers = contenders(context)
    times_ms: dict[str, list[float]] = {tracer.name: [] for tracer in tracers}
    for tracer in turns(tracers, context.rounds(12)):
        start_s = time.monotonic()
        with tracer.tracing():
            pass
        times_ms[tracer.name].append((time.monotonic() - start_s) * 1e3)
    figures = {name: Figure.median(times, "ms") for name, times in times_ms.items()}
    return beside_peers("start and stop", figures, lambda _: 250, 1)


def peak_mb(tracer: Tracer, ended: threading.Event) -> float:
    """Maps come and go too, so the process's own high-water mark alone would not do."""
    most_mb = 0.0
    while not ended.wait(0.001):
        with contextlib.suppress(OSError, KeyError):  # a process has ended
            most_mb = max(most_mb, sum(map(procfs.recent_peak_mb, tracer.pids)))
    return most_mb


def memory(context: Context) -> Iterator[Result]:
    """Memory, kernel and user together"""
    held, peaks = {}, {}
    for tracer in contenders(context):
        ended = threading.Event()
        with ThreadPoolExecutor() as pool:
            peak = pool.submit(peak_mb, tracer, ended)
            try:
                with tracer.tracing():
                    loads.make_rows(context)
                    held[tracer.name] = Figure(sum(map(procfs.memory_mb, tracer.pids)), "MB")
            finally:
                ended.set()
        peaks[tracer.name] = Figure(peak.result(), "MB")
    for measure, figures in ("memory", held), ("memory at its peak", peaks):
        yield from beside_peers(measure, figures, lambda mode: limit_mb(mode, os.cpu_count() or 1))
