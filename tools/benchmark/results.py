# SPDX-License-Identifier: GPL-2.0
"""Results, each a figure of kworkbpf's beside another, and their tables."""

import math
import statistics
from collections.abc import Container, Sequence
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

    @classmethod
    def mean(cls, figures: Sequence["Figure"]) -> "Figure":
        return cls(statistics.fmean(figure.value for figure in figures), figures[0].unit,
                   math.hypot(*(figure.error for figure in figures)) / len(figures))

    @classmethod
    def paired_ratio(cls, ours: Sequence[float], theirs: Sequence[float]) -> "Figure":
        """From the difference within each pair, which a drift in the machine's speed leaves out."""
        difference = cls.median([a - b for a, b in zip(ours, theirs, strict=True)], "")
        base = statistics.median(theirs) or math.nan
        return cls(1 + difference.value / base, "", difference.error / base)

    def without_error(self) -> "Figure":
        return Figure(self.value, self.unit)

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
    more_is_better: bool = False
    paired: Figure | None = None  # the ratio, where the two were measured in pairs

    @classmethod
    def limited(cls, measure: str, ours: Figure, limit: float) -> "Result":
        return cls(measure, ours, "limit", Figure(limit, ours.unit), 1)

    @property
    def ratio(self) -> float:
        """Lower is always better. It is not a number if noise hid either figure."""
        if any(figure.value <= 2 * figure.error for figure in (self.ours, self.theirs)):
            return math.nan
        if self.paired:
            return self.paired.value
        ratio = self.ours.value / self.theirs.value
        return 1 / ratio if self.more_is_better else ratio

    def ratio_text(self) -> str:
        if math.isnan(self.ratio):
            return "-"
        return f"{self.ratio:.2f}" + (f" ± {self.paired.error:.2f}" if self.paired else "")

    def verdict(self) -> str:
        if self.target is None:
            return ""
        if math.isnan(self.ratio):
            return f"≤ {self.target:.2f} unknown"
        return f"≤ {self.target:.2f} {'met' if self.ratio <= self.target else 'missed'}"


HEADINGS = ["measure", "kworkbpf", "against", "its figure", "ratio", "target"]
NUMBERS = {"kworkbpf", "its figure", "ratio"}


def tabulate(results: Sequence[Result]) -> tuple[list[str], list[list[str]]]:
    """Headings and rows. A measure's rows are together and name it once; no column is empty."""
    rows = []
    for measure in dict.fromkeys(result.measure for result in results):
        for index, result in enumerate(each for each in results if each.measure == measure):
            rows.append([*(("", "") if index else (measure, str(result.ours))), result.against,
                         str(result.theirs), result.ratio_text(), result.verdict()])
    used = [column for column in range(len(HEADINGS)) if any(row[column] for row in rows)]
    return [HEADINGS[column] for column in used], [[row[column] for column in used] for row in rows]


def text_table(results: Sequence[Result]) -> str:
    headings, rows = tabulate(results)
    rows.insert(0, [heading.upper() for heading in headings])
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "".join("  ".join(cell.rjust(width) if heading in NUMBERS else cell.ljust(width)
                             for cell, width, heading in zip(row, widths, headings)).rstrip() + "\n"
                   for row in rows)


def markdown_rows(headings: Sequence[str], rows: Sequence[Sequence[str]],
                  numbers: Container[str]) -> str:
    rule = ["--:" if heading in numbers else "---" for heading in headings]
    return "".join(f"| {' | '.join(row)} |\n" for row in [headings, rule, *rows])


def markdown_table(results: Sequence[Result]) -> str:
    return markdown_rows(*tabulate(results), NUMBERS)
