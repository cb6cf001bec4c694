# SPDX-License-Identifier: GPL-2.0
"""Data flows one way, as docs/architecture.md says: no include goes back, or round in a circle."""

import graphlib
import re
from pathlib import Path

import pytest

from harness import ROOT

ORDER = ["util", "model", "collect", "view", "diff", "why", "format", "cli", "condition",
         "http", "session", "tui", "cmd"]
# The beginnings of headers, and the only folders that may include them.
PRIVATE = {"collect/": {"collect", "session", "cmd"}, "<bpf/": {"collect"}, "<curses": {"tui"},
           "<ncurses": {"tui"}, "<json": {"format", "collect"}}
# Each file of a folder, relative to src/, with each header that it includes.
INCLUDES = [(path.relative_to(ROOT / "src"), header.strip('"'))
            for path in ROOT.glob("src/*/**/*.[ch]")
            for header in re.findall(r"^#include (\S+)", path.read_text(), re.M)]


def check_for_circles(includes):
    """A module is a header together with the .c file of its name."""
    uses = {}
    for path, header in includes:
        module, used = path.with_suffix(""), Path(header).with_suffix("")
        uses.setdefault(module, set()).update({used} - {module})
    graphlib.TopologicalSorter(uses).prepare()


def test_no_folder_includes_a_later_one():
    assert {path.parts[0] for path, _ in INCLUDES} == set(ORDER)
    assert [(path, header) for path, header in INCLUDES
            if header.split("/")[0] in ORDER[ORDER.index(path.parts[0]) + 1:]] == []


@pytest.mark.parametrize("folder", ORDER)
def test_no_modules_include_each_other_in_a_circle(folder):
    check_for_circles([(path, header) for path, header in INCLUDES if path.parts[0] == folder])


def test_a_circle_would_be_found():
    with pytest.raises(graphlib.CycleError):
        check_for_circles([*INCLUDES, (Path("view/view.c"), "view/layout.h")])


def test_no_format_includes_another():
    assert [(path, header) for path, header in INCLUDES
            if path.parts[0] == "format" and re.match(r"format/\w+/", header)
            and Path(header).parent != path.parent] == []


def test_private_headers_stay_private():
    assert [(path, header) for path, header in INCLUDES for start, users in PRIVATE.items()
            if header.startswith(start) and path.parts[0] not in users] == []
