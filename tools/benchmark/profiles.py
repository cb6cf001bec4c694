# SPDX-License-Identifier: GPL-2.0
"""The section that sets profile beside perf record and perf script."""

import contextlib
import json
import os
import random
import signal
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass

from host import BUILD, Failure, run

from . import procfs
from .context import Context, ask, spawn
from .loads import SOFTIRQ
from .results import Figure, Result
from .tracers import PERF, STOP_S, Kworkbpf, PerfRecord, Tracer

ROUND_COUNT = 128_000
LONG_RUN_S = 60
LIMIT_MB = 16
LIMIT_MB_PER_CPU = 0.5


@dataclass(frozen=True)
class Round:
    mean_ns: float  # for each operation, with the tracer's own CPU time shared out among them
    calm_ns: float  # the same in a batch that no sample interrupted

    @property
    def disturbed_percent(self) -> float:
        return 100 * (self.mean_ns / self.calm_ns - 1)


def do_round(load: "subprocess.Popen[str]", tracer: Tracer) -> Round:
    with tracer.tracing() if tracer.commands else contextlib.nullcontext():
        own_ns = -sum(map(procfs.cpu_ns, tracer.pids))
        summary = json.loads(ask(load))
        own_ns += sum(map(procfs.cpu_ns, tracer.pids))
    return Round((summary["elapsed_ns"] + own_ns) / summary["count"], summary["each_ns"])


def saturated(context: Context) -> Iterator[Result]:
    """The second figure leaves out what each atom costs, and with it most of the noise."""
    perf = PerfRecord.of_stacks(context)
    pairs: list[list[Tracer]] = [
        [Kworkbpf(mode, context.binary, [mode]) for mode in ("profile", "report")],
        [perf, Tracer("no tracer")]]
    rounds: list[list[tuple[Round, Round]]] = [[], []]
    shuffler = random.Random(0)
    with spawn([BUILD / "workload", "-r", "-C", context.cpus[0], *SOFTIRQ.argv,
                ROUND_COUNT]) as load:
        for _ in range(context.rounds(12)):
            for pair, done in zip(pairs, rounds):
                results = {tracer: do_round(load, tracer) for tracer in shuffler.sample(pair, 2)}
                done.append((results[pair[0]], results[pair[1]]))
    ours, theirs = (Figure.median([100 * (a.mean_ns / b.mean_ns - 1) for a, b in done], "%")
                    for done in rounds)
    yield Result("profile over report, on a saturated CPU", ours, perf.name, theirs, 1)
    ours, theirs = (Figure.median([a.disturbed_percent - b.disturbed_percent for a, b in done], "%")
                    for done in rounds)
    yield Result("of that, taking and reading samples", ours, perf.name, theirs)


def long_run(context: Context) -> Iterator[Result]:
    """Both watch the same run. So does report, whose memory is taken off that of profile."""
    seconds, folded = round(LONG_RUN_S * min(context.effort, 1)), context.scratch / "folded"
    perf, report = PerfRecord.of_stacks(context), Kworkbpf("report", context.binary, ["report"])
    with (spawn([BUILD / "workload", "-q", "-C", context.cpus[0], *SOFTIRQ.argv, 2 * 10**9]),
          perf.tracing(), report.tracing(),
          spawn([context.binary, "profile", "--format", "folded", "-o", folded]) as profile):
        time.sleep(seconds)
        more_mb = procfs.memory_mb(profile.pid) - procfs.memory_mb(report.pids[0])
        start_s = time.monotonic()
        profile.send_signal(signal.SIGINT)
        profile.communicate(timeout=STOP_S)
        ours_ms = (time.monotonic() - start_s) * 1e3
    if "softirq;NET_RX;net_rx_action" not in folded.read_text():
        raise Failure("profile did not sample the load")
    start_s = time.monotonic()
    run("sh", "-c", '"$0" script -i "$1" >"$2"', PERF, perf.data, context.scratch / "script")
    yield Result(f"from the stop signal to folded stacks, after {seconds} s", Figure(ours_ms, "ms"),
                 "perf script", Figure((time.monotonic() - start_s) * 1e3, "ms"), 0.25)
    yield Result.limited("memory, more than report", Figure(more_mb, "MB"),
                         LIMIT_MB + LIMIT_MB_PER_CPU * (os.cpu_count() or 1))


def profile(context: Context) -> Iterator[Result]:
    """What profile adds to report, beside perf record and perf script"""
    if "perf" in context.tracers:
        yield from saturated(context)
        yield from long_run(context)
