# SPDX-License-Identifier: GPL-2.0
"""The README and the pages under docs/."""

import re

from harness import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
CODE_BLOCK = re.compile(r"^```.*?\n(.*?)^```", re.M | re.S)


def prose(page):
    return CODE_BLOCK.sub("", page.read_text())


def code(page):
    """Each line of its code blocks, and each piece of code in its prose."""
    lines = [line for block in CODE_BLOCK.findall(page.read_text()) for line in block.splitlines()]
    return lines + [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]
