# SPDX-License-Identifier: GPL-2.0
"""Results as the README and docs/benchmark.md show them."""

import re
from collections.abc import Sequence

from host import ROOT, Failure

from .results import Result, markdown_rows

PAGE = ROOT / "docs/benchmark.md"

# The README's columns, by how the name of the tracer begins.
TRACERS = {"floor": "the floor", "perf": "`perf kwork -b`", "bpftrace": "bpftrace",
           "libbpf-tools": "libbpf-tools"}
EVENTS = ("softirq", "work item", "device interrupt", "context switch")
RATES = {"iperf3 TCP throughput, lost": "TCP throughput",
         "iperf3 64-byte packet rate, lost": "rate of 64-byte packets"}
FOOTPRINT = ("start and stop", "memory", "memory at its peak", "memory for each further CPU")


def with_new_table(page: str, question: str, table: str) -> str:
    """Replaces the table under this heading, and the paragraph that says how it was measured."""
    old = re.search(rf"^## {re.escape(question)}\n(?:(?!## ).*\n)*?"
                    r"((?:\|.*\n)+\nMeasured (?:.+\n)+)", page, re.MULTILINE)
    if not old:
        raise Failure(f'{PAGE} has no table under "{question}"')
    return page[:old.start(1)] + table + page[old.end(1):]


def readme_figures(results: Sequence[Result]) -> str:
    """The README's tables and figures, or those of them that were measured."""
    def find(measure: str, against: str = "") -> Result | None:
        return next((result for result in results
                     if result.measure == measure and result.against.startswith(against)), None)

    def ratio(event: str, tracer: str) -> str:
        if result := find(event, tracer):
            return result.ratio_text()
        cheapest = find(f"{event}, --no-delay", tracer)
        return f"{cheapest.ratio_text()}, with `--no-delay`" if cheapest else ""

    def loss(measure: str, tracer: str) -> str:
        result = find(measure, tracer)
        return str(result.theirs.without_error()) if result else ""

    ratios = [[event, *(ratio(event, tracer) for tracer in TRACERS)]
              for event in EVENTS if find(event)]
    losses = [[name, str(result.ours.without_error()), *(loss(measure, each) for each in TRACERS)]
              for measure, name in RATES.items() if (result := find(measure))]
    parts = [markdown_rows(headings, rows, headings[1:]) for headings, rows in (
        (["event", *(f"to {name}" for name in TRACERS.values())], ratios),
        (["", "kworkbpf", *TRACERS.values()], losses)) if rows]
    return "\n".join([*parts, *(f"{measure}: {result.ours.without_error()}"
                                for measure in FOOTPRINT if (result := find(measure)))])
