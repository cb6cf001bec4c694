# SPDX-License-Identifier: GPL-2.0
"""Runs the chosen sections, and prints their results."""

import argparse
import ctypes
import os
import re
import subprocess
import sys
import tempfile
import textwrap
import time
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from pathlib import Path

from host import BUILD, ROOT, Failure, run

from . import footprint, hooks, lines, loads, network, pages, per_cpu, profiles, resident, saved
from .context import Context, progress
from .results import Result, markdown_table, text_table
from .tracers import FAMILIES, OUR_FAMILIES, PERF

CLONE_NEWNS = 0x20000
CLONE_NEWNET = 0x40000000

Section = Callable[[Context], Iterator[Result]]

# Each is a heading of docs/benchmark.md, with the sections that fill the table under it.
QUESTIONS: dict[str, list[Section]] = {
    "How much time does it add to each event?":
        [hooks.softirq, hooks.work, hooks.irq, hooks.switch, hooks.no_delay],
    "How much throughput does a busy machine lose?": [network.end_to_end],
    "How much memory does it need?": [footprint.memory, per_cpu.per_cpu],
    "How long does it take to start?": [footprint.start],
    "Does the cost depend on the load?": [hooks.two_cpus, hooks.other_loads],
    "What do the other classes cost?": [hooks.classes],
    "What do splits and timehist cost?": [hooks.splits, hooks.timehist],
    "How many lines can timehist print?": [lines.lines],
    "What does a profile cost?": [profiles.profile],
    "What do the recorder and why cost?": [hooks.recorder, hooks.why],
    "Can it be left running?": [resident.top, resident.serve, resident.rows],
    "How fast does it read saved reports?": [saved.day, saved.formats],
}


def name_of(section: Section) -> str:
    return section.__name__.replace("_", "-")


SECTIONS = {name_of(section): section for sections in QUESTIONS.values() for section in sections}
PAIRED_SECTIONS = ("softirq", "work", "irq", "switch")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tools/bench", formatter_class=argparse.RawDescriptionHelpFormatter,
        description="Measures what kworkbpf costs, beside the floor and its peers.",
        epilog="sections:\n" + "\n".join(f"  {name:13}{section.__doc__}"
                                         for name, section in SECTIONS.items()))
    parser.add_argument("sections", nargs="*", metavar="SECTION",
                        help=f"the default is all, or with --other {' '.join(PAIRED_SECTIONS)}")
    parser.add_argument("--only", metavar="LIST", type=lambda text: text.split(","),
                        help=f"run these tracers: {','.join(FAMILIES)}; "
                             "the default is all, or with --other the first two")
    parser.add_argument("--binary", metavar="FILE", type=Path, default=BUILD / "kworkbpf",
                        help="the kworkbpf to measure")
    parser.add_argument("--other", metavar="FILE", type=Path,
                        help="a second kworkbpf, whose hooks are measured in the same rounds")
    parser.add_argument("--effort", metavar="X", type=float, default=1,
                        help="do X times as many rounds")
    parser.add_argument("--markdown", action="store_true",
                        help="print the tables as docs/benchmark.md and the README have them")
    parser.add_argument("--update-docs", action="store_true",
                        help="the same, and rewrite each table of docs/benchmark.md whose "
                             "sections were all measured")
    arguments = parser.parse_args()
    arguments.markdown |= arguments.update_docs
    arguments.sections = arguments.sections or (PAIRED_SECTIONS if arguments.other else SECTIONS)
    arguments.only = arguments.only or (OUR_FAMILIES if arguments.other else FAMILIES)
    if arguments.update_docs and (arguments.other or {*FAMILIES} - {*arguments.only}):
        parser.error("--update-docs needs every tracer, and no --other")
    for name in sorted({*arguments.sections} - {*SECTIONS} | {*arguments.only} - {*FAMILIES}):
        parser.error(f"no such section or tracer: {name}")
    for binary in arguments.binary, arguments.other:
        if binary and not os.access(binary, os.X_OK):
            parser.error(f"cannot run {binary}")
    if os.geteuid() != 0 or len(os.sched_getaffinity(0)) < 2:
        parser.error("the benchmark needs root and two CPUs")
    return arguments


def describe_machine() -> str:
    model = re.search(r"^Model name: *(.*)", run("lscpu"), re.MULTILINE)
    system = os.uname()
    return f"Linux {system.release}, {os.cpu_count()} CPUs, {model[1] if model else system.machine}"


def isolate() -> None:
    """Peers need tracefs and loads need a network. Neither is to be seen outside, or to last."""
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNS | CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), "cannot make namespaces")
    run("mount", "--make-rprivate", "/")
    if not os.path.ismount("/sys/kernel/tracing"):
        run("mount", "-t", "tracefs", "none", "/sys/kernel/tracing")
    loads.set_up_network()


def run_section(name: str, context: Context) -> tuple[list[Result], bool]:
    """What was measured, and whether that is all."""
    results, start = [], time.monotonic()
    progress(f"{name}:")
    try:
        for result in SECTIONS[name](context):
            results.append(result)
    except (Failure, subprocess.TimeoutExpired) as failure:
        progress(f"  FAILED: {failure}\n")
        return results, False
    progress(f"  ({time.monotonic() - start:.0f} s)\n")
    return results, True


def run_sections(names: Container[str], context: Context) -> dict[str, tuple[list[Result], bool]]:
    # This one may have to fetch a guest's kernel, so it runs while the network is in reach.
    outcomes = {"per-cpu": run_section("per-cpu", context)} if "per-cpu" in names else {}
    isolate()
    return outcomes | {name: run_section(name, context) for name in SECTIONS
                       if name in names and name not in outcomes}


def caption(names: Sequence[str], effort: float) -> str:
    command = " ".join(["tools/bench", *names, *([f"--effort {effort:g}"] if effort != 1 else [])])
    return textwrap.fill(f"Measured by `{command}` on {describe_machine()}.", 100,
                         break_on_hyphens=False) + "\n"


def print_answers(outcomes: Mapping[str, tuple[list[Result], bool]],
                  arguments: argparse.Namespace) -> None:
    for question, sections in QUESTIONS.items():
        names = [name for name in map(name_of, sections) if name in outcomes]
        results = [result for name in names for result in outcomes[name][0]]
        if not results:
            continue
        if not arguments.markdown:
            print(f"{question}\n{text_table(results)}")
            continue
        table = f"{markdown_table(results)}\n{caption(names, arguments.effort)}"
        print(f"## {question}\n\n{table}")
        if arguments.update_docs and sum(outcomes[name][1] for name in names) == len(sections):
            pages.PAGE.write_text(pages.with_new_table(pages.PAGE.read_text(), question, table))
    everything = [result for results, _ in outcomes.values() for result in results]
    if not arguments.markdown:
        print(f"{describe_machine()}.")
    elif figures := pages.readme_figures(everything):
        print(f"## For the README\n\n{figures}")


def main() -> int:
    arguments = parse_arguments()
    first, second = sorted(os.sched_getaffinity(0))[:2]
    if "perf" in arguments.only and not PERF.exists():
        if subprocess.run([ROOT / "tools/benchmark/build-perf", PERF]).returncode:
            progress("Cannot build perf. Leave it out with --only.")
            return 1
    with tempfile.TemporaryDirectory(prefix="kworkbpf-bench-") as scratch:
        context = Context(arguments.binary.resolve(), arguments.other and arguments.other.resolve(),
                          frozenset(arguments.only), arguments.effort, (second, first),
                          Path(scratch))
        outcomes = run_sections(arguments.sections, context)
    print_answers(outcomes, arguments)
    if unfinished := [name for name, (_, finished) in outcomes.items() if not finished]:
        print(f"Not measured in full: {', '.join(unfinished)}.")
    return 1 if unfinished else 0


if __name__ == "__main__":
    sys.exit(main())
