# SPDX-License-Identifier: GPL-2.0
"""Runs the chosen sections, and prints their results."""

import argparse
import ctypes
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from host import BUILD, ROOT, Failure, run

from . import footprint, hooks, lines, loads, network, resident, saved
from .context import Context, progress
from .results import Result, markdown_table, text_table, worst_first
from .tracers import FAMILIES, PERF

CLONE_NEWNS = 0x20000
CLONE_NEWNET = 0x40000000

Section = Callable[[Context], Iterator[Result]]

# A section's name on the command line is its function's, and its title is the docstring.
SECTIONS: dict[str, Section] = {section.__name__.replace("_", "-"): section for section in (
    hooks.softirq, hooks.work, hooks.irq, hooks.switch, hooks.no_delay, hooks.two_cpus,
    hooks.other_loads, hooks.classes, hooks.splits, hooks.timehist, lines.lines,
    network.end_to_end, footprint.start, footprint.memory, resident.top, resident.serve,
    resident.rows, saved.day, saved.formats,
)}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tools/bench", formatter_class=argparse.RawDescriptionHelpFormatter,
        description="Measures what kworkbpf costs, beside the floor and its peers.",
        epilog="sections:\n" + "\n".join(f"  {name:13}{section.__doc__}"
                                         for name, section in SECTIONS.items()))
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="the default is all")
    parser.add_argument("--only", metavar="LIST", type=lambda text: text.split(","),
                        default=FAMILIES, help=f"run these tracers: {','.join(FAMILIES)}")
    parser.add_argument("--binary", metavar="FILE", type=Path, default=BUILD / "kworkbpf",
                        help="the kworkbpf to measure")
    parser.add_argument("--other", metavar="FILE", type=Path,
                        help="a second kworkbpf, whose hooks are measured in the same rounds")
    parser.add_argument("--effort", metavar="X", type=float, default=1,
                        help="do X times as many rounds")
    parser.add_argument("--markdown", action="store_true",
                        help="print the tables of docs/benchmark.md")
    arguments = parser.parse_args()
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


def main() -> int:
    arguments = parse_arguments()
    table = markdown_table if arguments.markdown else text_table
    names = arguments.sections or list(SECTIONS)
    first, second = sorted(os.sched_getaffinity(0))[:2]
    if "perf" in arguments.only and not PERF.exists():
        if subprocess.run([ROOT / "tools/benchmark/build-perf", PERF]).returncode:
            progress("Cannot build perf. Leave it out with --only.")
            return 1
    isolate()
    print(f"{describe_machine()}.\n", flush=True)

    everything, unfinished = [], []
    with tempfile.TemporaryDirectory(prefix="kworkbpf-bench-") as scratch:
        context = Context(arguments.binary.resolve(), arguments.other and arguments.other.resolve(),
                          frozenset(arguments.only), arguments.effort, (first, second),
                          Path(scratch))
        for name in names:
            results, finished = run_section(name, context)
            everything += results
            unfinished += [] if finished else [name]
            if results and not arguments.markdown and len(names) > 1:
                print(table(str(SECTIONS[name].__doc__), results), flush=True)
    print(table("All results, worst first", worst_first(everything)))
    if unfinished:
        print(f"Not measured in full: {', '.join(unfinished)}.")
    return 1 if unfinished else 0


if __name__ == "__main__":
    sys.exit(main())
