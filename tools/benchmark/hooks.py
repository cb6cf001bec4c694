# SPDX-License-Identifier: GPL-2.0
"""Sections that measure what the hooks add to each atom."""

import os
from collections.abc import Iterator

from . import loads, scripts
from .context import Context
from .loads import Load, pair
from .results import Result
from .rounds import Comparison, Targets
from .tracers import (DEFAULT_HOOKS, IRQ_HOOKS, RECORDER, SOFTIRQ_HOOKS, Bpftrace, Floor, Kworkbpf,
                      LibbpfTools, PerfKwork, PerfRecord, Tracer, ours)

PEER_TARGETS: Targets = {"bpftrace": 0.5, "perf": 0.5}
USUAL_TARGETS: Targets = {"floor": 1.1, **PEER_TARGETS}
OTHER_TARGETS: Targets = {"floor": 1.25, **PEER_TARGETS}


def by_default(context: Context) -> list[Tracer]:
    return [Floor(*DEFAULT_HOOKS), *ours(context, "report")]


def softirq_peers() -> list[Tracer]:
    return [Bpftrace(scripts.softirq()), PerfKwork("softirq")]


def work_peers() -> list[Tracer]:
    return [Bpftrace(scripts.workqueue()), PerfKwork("workqueue")]


def compare(context: Context, chosen: list[Load], tracers: list[Tracer], rounds: int,
            targets: Targets, suffix: str = "") -> Iterator[Result]:
    comparison = Comparison(context, chosen, tracers, rounds)
    for load in chosen:
        yield from comparison.results(load, targets, suffix)


def softirq(context: Context) -> Iterator[Result]:
    """Added time for a softirq"""
    return compare(context, [loads.SOFTIRQ], by_default(context) + softirq_peers(), 32,
                   USUAL_TARGETS)


def work(context: Context) -> Iterator[Result]:
    """Added time for a work item"""
    return compare(context, [loads.WORK], by_default(context) + work_peers(), 32, USUAL_TARGETS)


def irq(context: Context) -> Iterator[Result]:
    """Added time for an interrupt"""
    peers = [LibbpfTools("hardirqs"), Bpftrace(scripts.IRQ), PerfKwork("irq", ["report"])]
    yield from compare(context, [loads.DEVICE_IRQ], by_default(context) + peers, 12, USUAL_TARGETS)
    if os.uname().machine == "x86_64":
        yield from compare(context, [loads.TIMER_IRQ], by_default(context), 12, OTHER_TARGETS)


def switch(context: Context) -> Iterator[Result]:
    """Added time for a context switch"""
    return compare(context, [loads.SWITCH], by_default(context), 32, {"floor": 1.1})


def no_delay(context: Context) -> Iterator[Result]:
    """Added time in the cheapest mode"""
    peer = LibbpfTools("softirqs")
    peer.stride = 1
    tracers = [Floor(*IRQ_HOOKS, *pair("softirq")), peer,
               *ours(context, "report", "--softirq", "--no-delay")]
    return compare(context, [loads.SOFTIRQ], tracers, 32, {peer.family: 1}, ", --no-delay")


def two_cpus(context: Context) -> Iterator[Result]:
    """Added time with two CPUs loaded at once"""
    pairs = [(load, load.doubled()) for load in (loads.SOFTIRQ, loads.WORK)]
    comparison = Comparison(context, [load for both in pairs for load in both],
                            by_default(context), 24)
    for single, double in pairs:
        yield from comparison.results(double, OTHER_TARGETS)
        alone, together = (comparison.figure("kworkbpf", load) for load in (single, double))
        if alone and together:
            # The same, give or take the noise of two measurements.
            yield Result(double.label, together, "one CPU", alone, 1.1)


def other_loads(context: Context) -> Iterator[Result]:
    """Added time under other loads"""
    yield from compare(context, [loads.TCP], by_default(context) + softirq_peers(), 16,
                       OTHER_TARGETS)
    for load in loads.BACKLOG, loads.UNBOUND:
        yield from compare(context, [load], by_default(context) + work_peers(), 12, OTHER_TARGETS)


def one_class(context: Context, load: Load, hooks: tuple[str, ...],
              rounds: int = 12) -> Iterator[Result]:
    # Whatever is selected, interrupts and softirqs must be traced to be taken out of it.
    tracers = [Floor(*IRQ_HOOKS, *SOFTIRQ_HOOKS[1:], *hooks),
               *ours(context, "report", "-k", str(load.work_class))]
    return compare(context, [load], tracers, rounds, OTHER_TARGETS)


def classes(context: Context) -> Iterator[Result]:
    """Added time for each further class"""
    for load in loads.TIMER, loads.HRTIMER, loads.IPI, loads.KTHREAD:
        yield from one_class(context, load, load.tracepoints)
    with loads.loopback_through_tasklet():
        yield from one_class(context, loads.TASKLET, loads.TASKLET.tracepoints)
    yield from one_class(context, loads.NAPI, ("napi_poll",), 32)
    yield from one_class(context, loads.SCHED, ("sched_waking", "sched_switch"), 32)
    tracers = [Floor(*DEFAULT_HOOKS[:-1], "napi_poll", "sched_waking", "sched_switch"),
               *ours(context, "report", "-k", "all")]
    yield from compare(context, [loads.SOFTIRQ], tracers, 24, OTHER_TARGETS, ", -k all")


def splits(context: Context) -> Iterator[Result]:
    """Added time for each split"""
    for name, split in scripts.SPLITS.items():
        tracers = [*ours(context, "report", "--by", name),
                   Bpftrace(scripts.softirq(split) + scripts.workqueue(split))]
        yield from compare(context, [loads.SOFTIRQ, loads.WORK], tracers, 12,
                           PEER_TARGETS, f", --by {name}")


def timehist(context: Context) -> Iterator[Result]:
    """Added time for timehist, when nothing is slow"""
    tracers = [Kworkbpf("report", context.binary, ["report"]),
               *ours(context, "timehist", "--slower", "10s")]
    return compare(context, [loads.SOFTIRQ, loads.WORK], tracers, 24, {"report": 1.1},
                   ", timehist")


def recorder(context: Context) -> Iterator[Result]:
    """Added time for the flight recorder, when nothing is slow"""
    tracers = [Kworkbpf("report -k all", context.binary, ["report", "-k", "all"]),
               PerfRecord.of_tracepoints(context), *ours(context, *RECORDER)]
    return compare(context, [loads.SOFTIRQ, loads.WORK, loads.SCHED], tracers, 12,
                   {"report -k all": 1.25, **PEER_TARGETS}, ", recorder")


def why(context: Context) -> Iterator[Result]:
    """Added time for why"""
    for load, peers in (loads.SOFTIRQ, softirq_peers()), (loads.WORK, work_peers()):
        yield from compare(context, [load], ours(context, "why") + peers, 12, PEER_TARGETS, ", why")
