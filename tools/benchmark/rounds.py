# SPDX-License-Identifier: GPL-2.0
"""The time that tracers add to each atom, from many short rounds in which they take turns."""

import contextlib
import random
import statistics
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass

from host import Failure

from . import procfs
from .context import Context, progress
from .loads import Load
from .results import Figure, Result
from .tracers import OTHER_BUILD, OUR_FAMILIES, PEER_FAMILIES, Floor, Tracer

# A tracer that saw less of the load than this did not do the job. Some loads cause an atom
# only nearly always: a disk can answer two reads with one interrupt.
ENOUGH = 0.9
TRIES = 3
MEANS = 7

# The most that the ratio to a tracer may be, by its name or family.
Targets = dict[str, float]


def turns(tracers: Sequence[Tracer], rounds: int) -> Iterator[Tracer]:
    """Shuffled within each round, so that no tracer always follows the same one."""
    shuffler = random.Random(0)
    for number in range(rounds):
        due = [tracer for tracer in tracers if number % min(tracer.stride, rounds // 3) == 0]
        yield from shuffler.sample(due, len(due))


def count_atoms(tracer: Tracer, load: Load, do_round: Callable[[], float]) -> int:
    """For a tracer that prints no count, the kernel says how often its programs ran."""
    with tracer.tracing():
        do_round()
        runs = max((runs.count for runs in procfs.programs(tracer.pids).values()), default=0)
    counted = tracer.counted(load)
    return runs if counted is None else counted


def program_time_ns(tracer: Tracer, load: Load, do_round: Callable[[], float]) -> float:
    """One run of each program on the load's tracepoints, as the kernel timed it over a round."""
    before = procfs.programs(tracer.pids)
    do_round()
    after = procfs.programs(tracer.pids)
    means_ns = [(runs.time_ns - before[key].time_ns) / (runs.count - before[key].count)
                for key, runs in after.items() if runs.count > before[key].count
                and (not runs.tracepoints or runs.tracepoints.intersection(load.tracepoints))]
    if not means_ns:
        raise Failure(f"no program ran for {load.label}")
    return sum(means_ns)


@dataclass(frozen=True)
class PlacedLoad:
    load: Load
    cpu: int
    do_round: Callable[[], float]


class Comparison:
    """Every tracer is started afresh for each of its rounds, and each load then runs once.

    A peer's cost can depend on the CPU: bpftrace's is about twice as high on CPU 0. So where peers
    take part, a load runs on each of two CPUs in turn, and a peer's figure is its lower one.
    """

    def __init__(self, context: Context, loads: Sequence[Load], tracers: Sequence[Tracer],
                 rounds: int) -> None:
        places = [context]
        if any(tracer.family in PEER_FAMILIES for tracer in tracers):
            places.append(context.with_cpus_swapped())
        self.cpus = sorted(place.cpus[0] for place in places)
        self.tracers = [tracer for tracer in tracers if tracer.family in context.tracers]
        # A sample for each round, by the tracer's name, the load's label and the CPU.
        self.costs: dict[tuple[str, str, int], list[float]] = defaultdict(list)
        self.untraced_ns: dict[tuple[str, int], list[float]] = defaultdict(list)
        self.share_counted: dict[tuple[str, str], float] = {}
        with contextlib.ExitStack() as stack:
            self.placed = [PlacedLoad(load, place.cpus[0], stack.enter_context(load.opened(place)))
                           for place in places for load in loads]
            with Floor("stats").tracing():
                for tracer in self.tracers:
                    for placed in self.placed[:len(loads)]:
                        self.check_count(tracer, placed.load, placed.do_round)
            order = turns(self.tracers, context.rounds(rounds))
            if all(load.tracepoints for load in loads):
                self.time_programs(order)
            else:
                self.time_loads(order)
        for load in loads:
            for cpu in self.cpus:
                self.print_figures(load, cpu)

    def check_count(self, tracer: Tracer, load: Load, do_round: Callable[[], float]) -> None:
        # A load that other tasks disturb can cause fewer atoms, so one miss proves nothing.
        for _ in range(TRIES):
            share = count_atoms(tracer, load, do_round) / load.atoms
            if share >= ENOUGH:
                break
        if share < ENOUGH and tracer.family in OUR_FAMILIES:
            raise Failure(f"{tracer.name} counted {share:.0%} of the load for {load.label}")
        self.share_counted[tracer.name, load.label] = share

    def time_loads(self, order: Iterable[Tracer]) -> None:
        """Each traced round is compared with the untraced ones on either side of it."""
        before = self.round_of_each()
        for tracer in order:
            with tracer.tracing():
                traced = self.round_of_each()
            after = self.round_of_each()
            for placed, with_ns, before_ns, after_ns in zip(self.placed, traced, before, after):
                self.costs[tracer.name, placed.load.label, placed.cpu].append(
                    placed.load.cost(with_ns, (before_ns + after_ns) / 2))
                self.untraced_ns[placed.load.label, placed.cpu].append(after_ns)
            before = after

    def round_of_each(self) -> list[float]:
        return [placed.do_round() for placed in self.placed]

    def time_programs(self, order: Iterable[Tracer]) -> None:
        """The kernel gives only means, which one stall spoils, so a turn takes several."""
        with Floor("stats").tracing():
            for tracer in order:
                with tracer.tracing():
                    for placed in self.placed:
                        means_ns = [program_time_ns(tracer, placed.load, placed.do_round)
                                    for _ in range(MEANS)]
                        self.costs[tracer.name, placed.load.label, placed.cpu].append(
                            statistics.median(means_ns))

    def figure_on(self, cpu: int, name: str, load: Load) -> Figure | None:
        samples = self.costs.get((name, load.label, cpu))
        return Figure.median(samples, load.unit) if samples else None

    def figure(self, name: str, load: Load) -> Figure | None:
        """Of two noisy figures the lower is too low, which only a peer may profit from."""
        figures = [figure for cpu in self.cpus if (figure := self.figure_on(cpu, name, load))]
        if not figures:
            return None
        if any(tracer.name == name and tracer.family in PEER_FAMILIES for tracer in self.tracers):
            return min(figures, key=lambda figure: figure.value)
        return Figure.mean(figures)

    def paired_ratio(self, load: Load) -> Figure:
        """kworkbpf's cost over the other build's. Both have a sample in every round."""
        ours, theirs = ([cost for cpu in self.cpus for cost in self.costs[name, load.label, cpu]]
                        for name in ("kworkbpf", OTHER_BUILD))
        return Figure.paired_ratio(ours, theirs)

    def describe(self, name: str, load: Load) -> str:
        share = self.share_counted[name, load.label]
        return name if share >= ENOUGH else f"{name} (counted {share:.0%})"

    def print_figures(self, load: Load, cpu: int) -> None:
        figures = [f"{self.describe(tracer.name, load)} {self.figure_on(cpu, tracer.name, load)}"
                   for tracer in self.tracers]
        if untraced_ns := self.untraced_ns[load.label, cpu]:
            figures.insert(0, f"no tracer {Figure.median(untraced_ns, 'ns')}")
        progress(f"  {load.label}, load on CPU {cpu}: {'; '.join(figures)}")

    def results(self, load: Load, targets: Targets, suffix: str = "", name: str = "kworkbpf",
                against: Container[str] | None = None) -> list[Result]:
        """The tracer of this name beside those others, or else beside every other."""
        ours = self.figure(name, load)
        return [Result(load.label + suffix, ours, self.describe(tracer.name, load), theirs,
                       targets.get(tracer.name, targets.get(tracer.family)),
                       paired=self.paired_ratio(load) if tracer.name == OTHER_BUILD else None)
                for tracer in self.tracers if tracer.name != name
                if against is None or tracer.name in against
                if ours and (theirs := self.figure(tracer.name, load))]
