# SPDX-License-Identifier: GPL-2.0
"""Data flows one way, as docs/architecture.md says: a folder includes only from earlier ones."""

import re

from harness import ROOT

ORDER = ["util", "model", "collect", "view", "cli", "http", "html", "metrics", "output", "diff",
         "session", "tui", "cmd"]
# The beginnings of headers, and the only folders that may include them.
PRIVATE = {'"collect/': {"collect", "cmd"}, "<bpf/": {"collect"}, "<curses": {"tui"},
           "<ncurses": {"tui"}, '"view/cell.h': {"view"}}


def includes():
    return [(path, header) for path in ROOT.glob("src/*/*.[ch]")
            for header in re.findall(r"^#include (\S+)", path.read_text(), re.M)]


def test_no_folder_includes_a_later_one():
    assert {path.parent.name for path, _ in includes()} == set(ORDER)
    assert [(path, header) for path, header in includes()
            if header[1:].split("/")[0] in ORDER[ORDER.index(path.parent.name) + 1:]] == []


def test_private_headers_stay_private():
    assert [(path, header) for path, header in includes() for start, users in PRIVATE.items()
            if header.startswith(start) and path.parent.name not in users] == []
