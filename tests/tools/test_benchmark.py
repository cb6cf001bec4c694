# SPDX-License-Identifier: GPL-2.0
"""The benchmark's arithmetic and tables, with made-up tracers and loads. Nothing is timed."""

import contextlib
import itertools
from pathlib import Path

import pytest
from benchmark import pages, rounds
from benchmark.__main__ import QUESTIONS
from benchmark.context import Context
from benchmark.loads import Load
from benchmark.results import Figure
from benchmark.tracers import FAMILIES, OTHER_BUILD, Tracer

CONTEXT = Context(Path(), None, frozenset(FAMILIES), 1, (1, 0), Path())


def compare(monkeypatch, costs_ns):
    """Results by tracer, for tracers that cost so much on CPUs 0 and 1."""
    attached = []

    class MadeUpTracer(Tracer):
        @contextlib.contextmanager
        def tracing(self):
            attached.append(self.name)
            yield
            attached.pop()

        def counted(self, load):
            return load.atoms

    class MadeUpLoad(Load):
        @contextlib.contextmanager
        def opened(self, context):
            yield lambda: 1000 + sum(costs_ns[name][context.cpus[0]] for name in attached
                                     if name != "stats")

    monkeypatch.setattr(rounds, "Floor", MadeUpTracer)
    tracers = [MadeUpTracer(name) for name in costs_ns]
    for tracer in tracers:
        tracer.family = tracer.name.split()[-1]
    load = MadeUpLoad("softirq", [], 100, "softirq")
    results = rounds.Comparison(CONTEXT, [load], tracers, 12).results(load, {})
    return {result.against: result for result in results}


def test_each_peer_is_measured_on_its_cheaper_cpu_and_kworkbpf_on_both(monkeypatch):
    results = compare(monkeypatch,
                      {"kworkbpf": (280, 320), "bpftrace": (2000, 1000), "perf": (1200, 1500)})
    assert {name: result.ratio for name, result in results.items()} == {"bpftrace": 0.3,
                                                                        "perf": 0.25}
    assert "| softirq |  | 0.25 | 0.30 |  |" in pages.readme_figures(list(results.values()))


def test_another_build_gets_a_ratio_with_its_error(monkeypatch):
    results = compare(monkeypatch, {"kworkbpf": (330, 330), OTHER_BUILD: (300, 300)})
    assert results[OTHER_BUILD].ratio_text() == "1.10 ± 0.00"


def test_a_drift_in_the_machines_speed_leaves_a_paired_ratio_sharp():
    theirs = range(200, 401, 10)
    ours = [cost + 15 + noise for cost, noise in zip(theirs, itertools.cycle((-3, 0, 3)))]
    ratio = Figure.paired_ratio(ours, theirs)
    assert ratio.value == pytest.approx(1.05) and 0 < ratio.error < 0.005


@pytest.mark.parametrize("question", QUESTIONS)
def test_the_page_has_a_table_for_each_question_and_only_that_one_is_replaced(question):
    before = pages.PAGE.read_text().split("\n## ")
    after = pages.with_new_table("\n## ".join(before), question, "NEW\n").split("\n## ")
    [(old, new)] = [pair for pair in zip(before, after, strict=True) if pair[0] != pair[1]]
    assert new.startswith(question) and "\n\nNEW\n" in new
    assert "|" not in new and "Measured by" in old and "Measured by" not in new
