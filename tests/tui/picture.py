# SPDX-License-Identifier: GPL-2.0
"""Captures top under a real load, as SVG. Usage: picture.py BUILD_DIR FILE"""

import contextlib
import html
import itertools
import math
import sys
import time
from pathlib import Path

from harness import Program
from terminal import Terminal

COLUMNS, LINES = 124, 28
CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 18, 12
DARK, LIGHT = ("#d8dee4", "#14171c"), ("#1f2328", "#ffffff")
BASIC = ("000000 cd3131 0dbc79 c5a500 2472c8 bc3fbc 11a8cd e5e5e5 "
         "666666 f14c4c 23d18b f5f543 3b8eea d670d6 29b8db ffffff").split()

# Fonts disagree on these, so they are drawn: (left, top, width, height), in parts of a cell.
ACROSS, DOWN = 1 / CELL_WIDTH, 1 / CELL_HEIGHT
RULE, SIDE = (0, .5, 1, DOWN), (.5, 0, ACROSS, 1)
LEFT, RIGHT = (0, .5, .5, DOWN), (.5, .5, .5, DOWN)
UPPER, LOWER = (.5, 0, ACROSS, .5 + DOWN), (.5, .5, ACROSS, .5)
SHAPES = {"■": [(.07, .28, .86, .44)], "─": [RULE], "│": [SIDE], "├": [SIDE, RIGHT],
          "└": [UPPER, RIGHT], "┘": [UPPER, LEFT], "┌": [LOWER, RIGHT], "┐": [LOWER, LEFT],
          "┬": [RULE, LOWER],
          **{char: [(0, 1 - n / 8, 1, n / 8)] for n, char in enumerate("▁▂▃▄▅▆▇█", 1)}}

# Each load swells and ebbs: (arguments, most operations in a step, seconds in a cycle).
LOADS = [("-C 0 datagrams", 14000, 17), ("-C 1 fsyncs", 9000, 11), ("-C 1 reads", 350, 23),
         ("-C 0 timerfd", 300, 7), ("-C 1 keys", 1200, 29), ("-C 1 segments", 3000, 9)]
STEP_S, SECONDS = 0.25, 22


def color(number, default):
    if number is None:
        return default
    if number < 16:
        return "#" + BASIC[number]
    if number >= 232:
        return "#" + f"{8 + 10 * (number - 232):02x}" * 3
    steps = [(number - 16) // unit % 6 for unit in (36, 6, 1)]
    return "#" + "".join(f"{step and 55 + 40 * step:02x}" for step in steps)


def box(column, line, width, height):
    return (f"M{column * CELL_WIDTH:.1f} {line * CELL_HEIGHT:.1f}h{width * CELL_WIDTH:.1f}"
            f"v{height * CELL_HEIGHT:.1f}h{-width * CELL_WIDTH:.1f}z")


def draw_run(column, line, text, style, theme):
    ink, ground = color(style.text, theme[0]), color(style.ground, theme[1])
    if style.reverse:
        ink, ground = ground, ink
    paint = f'fill="{ink}"' + (' opacity=".6"' if style.dim else "")
    if ground != theme[1]:
        yield f'<path fill="{ground}" d="{box(column, line, len(text), 1)}"/>'
    shapes = [box(at + left, line + top, width, height) for at, char in enumerate(text, column)
              for left, top, width, height in SHAPES.get(char, [])]
    if style.underline:
        shapes.append(box(column, line + 1 - DOWN, len(text), DOWN))
    if shapes:
        yield f'<path {paint} d="{"".join(shapes)}"/>'
    for is_word, group in itertools.groupby(text, lambda char: char != " " and char not in SHAPES):
        word = "".join(group)
        if is_word:
            weight = ' font-weight="bold"' if style.bold else ""
            yield (f'<text x="{column * CELL_WIDTH:.1f}" y="{line * CELL_HEIGHT + 14}" {paint}'
                   f'{weight} textLength="{len(word) * CELL_WIDTH:.1f}">{html.escape(word)}</text>')
        column += len(word)


def render(cells, columns, theme=DARK):
    width, height = columns * CELL_WIDTH + 2 * MARGIN, len(cells) * CELL_HEIGHT + 2 * MARGIN
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" '
             f'viewBox="0 0 {width:.0f} {height}" font-size="14" '
             'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">',
             "<title>kworkbpf top</title>",
             f'<rect width="100%" height="100%" rx="8" fill="{theme[1]}"/>',
             f'<g transform="translate({MARGIN} {MARGIN})" shape-rendering="crispEdges">']
    for line, row in enumerate(cells):
        column = 0
        for style, run in itertools.groupby(row, lambda cell: cell[1]):
            text = "".join(char for char, _ in run)
            parts.extend(draw_run(column, line, text, style, theme))
            column += len(text)
    return "\n".join([*parts, "</g></svg>\n"])


@contextlib.contextmanager
def loads(workload):
    """Gives a function that keeps the loads going for some seconds."""
    with contextlib.ExitStack() as stack:
        processes = [stack.enter_context(workload.start("-q", "-r", *arguments.split(), most // 10,
                                                        stdin=-1, bufsize=1))
                     for arguments, most, _ in LOADS]

        def run(seconds):
            for _ in range(round(seconds / STEP_S)):
                for process, (_, _, cycle_s) in zip(processes, LOADS):
                    swell = math.sin(2 * math.pi * time.monotonic() / cycle_s)
                    process.stdin.write("\n" * round(6 + 4 * swell))
                time.sleep(STEP_S)

        yield run


def main(build, path):
    with loads(Program(build / "workload")) as run, Terminal(COLUMNS, LINES) as terminal:
        terminal.start(build / "kworkbpf", "top", "-k", "irq,softirq,workqueue,hrtimer,timer")
        terminal.wait_for("NET_RX|Kernel work")
        run(SECONDS)
        path.write_text(render(terminal.cells(), COLUMNS), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
