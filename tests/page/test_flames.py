# SPDX-License-Identifier: GPL-2.0
"""The flame graphs of profile --format html, in Chromium."""

import pytest
from browsing import Page
from cli.test_profile import cleaning, profiled, receiving
from made_up import HOSTILE_NAMES, MS, report, save, visible, work
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys


@pytest.fixture
def show(kworkbpf, browser, tmp_path):
    def run(*rows):
        kworkbpf.run("profile", "-i", save(tmp_path / "in.json", report(*rows)), "--format", "html",
                     "-o", tmp_path / "page.html")
        return Page(browser, tmp_path / "page.html")
    return run


def widths(page, graph="cpu"):
    """Each box's name, and its percentage of the graph's width as it is drawn."""
    return dict(page.each(f"#flames-{graph} button", """[e.title.replace(/: [^:]*$/, ""),
        Math.round(100 * e.offsetWidth / e.parentNode.offsetWidth)]"""))


def click(page, name):
    box = page.browser.find_element(By.CSS_SELECTOR, f"#flames-cpu button[title^='{name}:']")
    box.click()


def test_each_figure_has_a_graph_whose_widths_are_its_times(show):
    page = show(receiving(), cleaning())
    assert page.each(".flames h2") == ["CPU time", "Sleep", "Delay"]
    assert widths(page).items() >= {"all": 100, "NET_RX": 98, "lookup2": 79, "walk": 2}.items()
    assert widths(page, "sleep").items() >= {"first": 61, "second": 29, "(preempted)": 10}.items()
    assert widths(page, "delay").items() >= {"sh:99": 75, "fsync": 75}.items()


def test_a_click_zooms_in_and_a_caller_or_escape_zooms_out(show):
    page = show(receiving(), cleaning())
    whole = widths(page)
    click(page, "netfilter")
    assert widths(page) == {**dict.fromkeys(["all", "softirq", "NET_RX", "net_rx_action",
                                             "netfilter"], 100),
                            **{f"small_{n}": 14 for n in range(7)}}
    click(page, "NET_RX")
    assert widths(page)["lookup2"] == 81
    page.browser.switch_to.active_element.send_keys(Keys.ESCAPE)
    assert widths(page) == whole


def test_search_marks_what_matches_and_counts_its_time_once(show):
    page = show(receiving())
    page.browser.find_element(By.CSS_SELECTOR, "#flames-cpu input").send_keys("LOOKUP")
    assert page.each(".match") == ["lookup", "lookup2"]
    assert page.each("output") == ["Matched: 810 ms, 81.0 %"]


def test_names_stay_text(show):
    names = [name.replace("\n", "") for name in HOSTILE_NAMES if name.strip()]
    page = show(profiled(work("softirq", "NET_RX", [MS]),
                         cpu=[{"stack": names, "ns": MS, "samples": 1}]))
    assert page.each("#flames-cpu button", "e.textContent")[3:] == [
        visible(name) for name in reversed(names)]
