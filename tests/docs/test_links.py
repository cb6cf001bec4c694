# SPDX-License-Identifier: GPL-2.0
"""Relative links lead to a file, and to a heading in it if they name one."""

import re

import pytest
from pages import PAGES, prose


def links(page):
    """The file and the anchor of each."""
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]+`", "code", prose(page)))
    parts = [target.partition("#") for target in targets if not re.match(r"\w+:", target)]
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in parts]


def anchors(page):
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.M)}


def broken_links(page):
    return [(file.name, anchor) for file, anchor in links(page)
            if not file.exists() or (anchor and anchor not in anchors(file))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_link_is_broken(page):
    assert broken_links(page) == []


def test_readme_leads_to_every_page():
    readme, *others = PAGES
    assert set(others) - {file for file, _ in links(readme)} == set()


def test_a_broken_link_is_found(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("## The `-i` option\n[1](#the--i-option) [2](a.md#gone) [3](b.md) "
                    "[4](https://example.org/c.md)\n")
    assert broken_links(page) == [("a.md", "gone"), ("b.md", "")]
