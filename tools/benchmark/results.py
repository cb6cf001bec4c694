# SPDX-License-Identifier: GPL-2.0
"""Results, each a figure of kworkbpf's beside another, and their tables."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str
    error: float = 0

    @classmethod
    def median(cls, samples: Sequence[float], unit: str) -> "Figure":
        """With the median's standard error, from the spread of the middle half."""
        low, middle, high = statistics.quantiles(samples, method="inclusive")
        return cls(middle, unit, 0.93 * (high - low) / math.sqrt(len(samples)))

    def __str__(self) -> str:
        size = max(abs(self.value), self.error)
        decimals = 0 if size >= 20 else 1 if size >= 2 else 2 if size >= 0.2 else 3
        error = f" ± {self.error:,.{decimals}f}" if self.error else ""
        return f"{self.value:,.{decimals}f}{error} {self.unit}"


@dataclass(frozen=True)
class Result:
    measure: str
    ours: Figure
    against: str
    theirs: Figure
    target: float | None = None  # the most that the ratio may be
    aim: float | None = None  # a harder one, which it is no failure to miss
    more_is_better: bool = False

    @classmethod
    def limited(cls, measure: str, ours: Figure, limit: float) -> "Result":
        return cls(measure, ours, "limit", Figure(limit, ours.unit), 1)

    @property
    def ratio(self) -> float:
        """Lower is always better. It is not a number if noise hid either figure."""
        if any(figure.value <= 2 * figure.error for figure in (self.ours, self.theirs)):
            return math.nan
        ratio = self.ours.value / self.theirs.value
        return 1 / ratio if self.more_is_better else ratio

    @property
    def badness(self) -> float:
        if math.isnan(self.ratio):
            return math.inf if self.target else 0
        return self.ratio / (self.target or 1)

    def cells(self) -> list[str]:
        return [self.measure, str(self.ours), self.against, str(self.theirs),
                "-" if math.isnan(self.ratio) else f"{self.ratio:.2f}",
                self.judge(self.target), self.judge(self.aim)]

    def judge(self, limit: float | None) -> str:
        if limit is None:
            return ""
        if math.isnan(self.ratio):
            return f"≤ {limit:.2f} unknown"
        return f"≤ {limit:.2f} {'met' if self.ratio <= limit else 'missed'}"


HEADINGS = ["measure", "kworkbpf", "against", "its figure", "ratio", "target", "aim"]
NUMBERS = {"kworkbpf", "its figure", "ratio"}


def worst_first(results: Sequence[Result]) -> list[Result]:
    return sorted(results, key=lambda result: result.badness, reverse=True)


def text_table(title: str, results: Sequence[Result]) -> str:
    rows = [[heading.upper() for heading in HEADINGS], *(result.cells() for result in results)]
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = ["  ".join(cell.rjust(width) if heading in NUMBERS else cell.ljust(width)
                       for cell, width, heading in zip(row, widths, HEADINGS)).rstrip()
             for row in rows]
    return "\n".join([title, *lines, ""])


def markdown_table(title: str, results: Sequence[Result]) -> str:
    rule = ["--:" if heading in NUMBERS else "---" for heading in HEADINGS]
    rows = [HEADINGS, rule, *(result.cells() for result in results)]
    return "\n".join([f"### {title}", "", *(f"| {' | '.join(row)} |" for row in rows), ""])
