# SPDX-License-Identifier: GPL-2.0
"""The time that tracers add to each atom, from many short rounds in which they take turns."""

import contextlib
import random
from collections import defaultdict
from collections.abc import Callable, Sequence

from host import Failure

from . import procfs
from .context import Context, progress
from .loads import Load
from .results import Figure, Result
from .tracers import Floor, Tracer

# A tracer that saw less of the load than this did not do the job. Some loads cause an atom
# only nearly always: a disk can answer two reads with one interrupt.
ENOUGH = 0.9
TRIES = 3


def count_atoms(tracer: Tracer, load: Load, do_round: Callable[[], float]) -> int:
    """For a tracer that prints no count, the kernel says how often its programs ran."""
    with tracer.tracing() as pids:
        do_round()
        runs = max((runs.count for runs in procfs.programs(pids).values()), default=0)
    counted = tracer.counted(load)
    return runs if counted is None else counted


def program_time_ns(load: Load, before: dict[str, procfs.Runs],
                    after: dict[str, procfs.Runs]) -> float:
    """One run of each program on the load's tracepoints, as the kernel timed it."""
    means_ns = [(runs.time_ns - before[key].time_ns) / (runs.count - before[key].count)
                for key, runs in after.items() if runs.count > before[key].count
                and (not runs.tracepoints or runs.tracepoints.intersection(load.tracepoints))]
    if not means_ns:
        raise Failure(f"no program ran for {load.label}")
    return sum(means_ns)


class Comparison:
    """Every tracer is started afresh for each of its rounds, and each load then runs once."""

    def __init__(self, context: Context, loads: Sequence[Load], tracers: Sequence[Tracer],
                 rounds: int) -> None:
        self.loads = loads
        self.tracers = [tracer for tracer in tracers if tracer.family in context.tracers]
        self.added_ns: dict[tuple[str, str], list[float]] = defaultdict(list)
        self.untraced_ns: dict[str, list[float]] = defaultdict(list)
        self.share_counted: dict[tuple[str, str], float] = {}
        with contextlib.ExitStack() as stack:
            self.do_rounds = [stack.enter_context(load.opened(context)) for load in loads]
            with Floor("stats").tracing():
                for tracer in self.tracers:
                    self.check_counts(tracer)
            turns = self.turns(context.rounds(rounds))
            if all(load.tracepoints for load in loads):
                self.time_programs(turns)
            else:
                self.time_loads(turns)
        for load in loads:
            self.print_figures(load)

    def turns(self, rounds: int) -> list[Tracer]:
        shuffler = random.Random(0)
        turns = []
        for number in range(rounds):
            due = [tracer for tracer in self.tracers
                   if number % min(tracer.stride, rounds // 3) == 0]
            turns += shuffler.sample(due, len(due))
        return turns

    def check_counts(self, tracer: Tracer) -> None:
        for load, do_round in zip(self.loads, self.do_rounds):
            # A load that other tasks disturb can cause fewer atoms, so one miss proves nothing.
            for _ in range(TRIES):
                share = count_atoms(tracer, load, do_round) / load.atoms
                if share >= ENOUGH:
                    break
            if share < ENOUGH and tracer.family in ("floor", "kworkbpf"):
                raise Failure(f"{tracer.name} counted {share:.0%} of the load for {load.label}")
            self.share_counted[tracer.name, load.label] = share

    def time_loads(self, turns: Sequence[Tracer]) -> None:
        """Each traced round is compared with the untraced ones on either side of it."""
        before = self.round_of_each()
        for tracer in turns:
            with tracer.tracing():
                traced = self.round_of_each()
            after = self.round_of_each()
            for load, with_ns, before_ns, after_ns in zip(self.loads, traced, before, after):
                self.added_ns[tracer.name, load.label].append(with_ns - (before_ns + after_ns) / 2)
                self.untraced_ns[load.label].append(after_ns)
            before = after

    def round_of_each(self) -> list[float]:
        return [do_round() for do_round in self.do_rounds]

    def time_programs(self, turns: Sequence[Tracer]) -> None:
        with Floor("stats").tracing():
            for tracer in turns:
                with tracer.tracing() as pids:
                    for load, do_round in zip(self.loads, self.do_rounds):
                        self.added_ns[tracer.name, load.label].append(
                            self.time_programs_once(load, do_round, pids))

    @staticmethod
    def time_programs_once(load: Load, do_round: Callable[[], float], pids: list[int]) -> float:
        do_round()  # the first atom of a work makes its row, which would weigh on so few
        before = procfs.programs(pids)
        do_round()
        return program_time_ns(load, before, procfs.programs(pids))

    def figure(self, name: str, load: Load) -> Figure | None:
        samples = self.added_ns.get((name, load.label))
        return Figure.median(samples, "ns") if samples else None

    def describe(self, name: str, load: Load) -> str:
        share = self.share_counted[name, load.label]
        return name if share >= ENOUGH else f"{name} (counted {share:.0%})"

    def print_figures(self, load: Load) -> None:
        figures = [f"{self.describe(tracer.name, load)} {self.figure(tracer.name, load)}"
                   for tracer in self.tracers]
        if self.untraced_ns[load.label]:
            figures.insert(0, f"no tracer {Figure.median(self.untraced_ns[load.label], 'ns')}")
        progress(f"  {load.label}: {'; '.join(figures)}")

    def results(self, load: Load, targets: dict[str, tuple[float | None, float | None]],
                suffix: str = "") -> list[Result]:
        """kworkbpf beside each other tracer. targets has the target and aim, by name or family."""
        ours = self.figure("kworkbpf", load)
        return [Result(load.label + suffix, ours, self.describe(tracer.name, load), theirs,
                       *targets.get(tracer.name, targets.get(tracer.family, (None, None))))
                for tracer in self.tracers if tracer.name != "kworkbpf"
                if ours and (theirs := self.figure(tracer.name, load))]
