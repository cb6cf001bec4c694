# SPDX-License-Identifier: GPL-2.0
"""--format html, in Chromium."""

import pytest
from browsing import Page
from made_up import HOSTILE_NAMES, MS, S, US, flight, report, save, visible, work

NET_RX = {"class": "softirq", "name": "NET_RX"}


@pytest.fixture
def show(kworkbpf, browser, tmp_path):
    def run(*reports):
        kworkbpf.run("-i", save(tmp_path / "in.json", *reports), "--format", "html",
                     "-o", tmp_path / "page.html", env={"LC_ALL": "C"})
        return Page(browser, tmp_path / "page.html")
    return run


def busy(net_rx_ms, **keys):
    return report(work("softirq", "NET_RX", [MS] * net_rx_ms, [9 * US] * net_rx_ms, on=1),
                  work("napi", "eth0", [50 * MS], on=1, parent=NET_RX),
                  work("irq", "nvme0q10", [10 * MS] * 2), work("irq", "nvme0q9", [MS] * 9),
                  work("workqueue", "vmstat", [900 * US], [2 * MS]),
                  classes=["irq", "softirq", "workqueue", "napi"], **keys)


def test_the_charts_show_the_figures(show):
    page = show(busy(100), busy(400, lost={"delays": 12}),
                busy(100, in_flight=[flight("hang", "running", 90 * S)]))
    assert page.each("#summary dd")[0].startswith("23.0 %"), "parts are not counted twice"
    heights = page.each("#timeline .c0:is(rect)", "e.getBBox().height")
    assert [round(height / heights[0], 2) for height in heights] == [1, 4, 1]
    assert "softirq NET_RX: 40.0 %, at 1.0 s" in page.each("#timeline title")
    assert "workqueue vmstat: 2.0 ms, at 2.0 s" in page.each("#timeline title")
    assert page.each("#heat-map tbody tr:first-child > *") == ["NET_RX softirq", "", "20.0"]
    assert page.each("#heat-map tfoot td") == ["3.0", "20.0"]
    assert page.each("figure:first-child .delay title") == ["600 from 8.2 us to 16 us"]
    assert "hang (events), for 90 s" in page.each("#in-flight li")[0]
    assert "12 delays" in page.each("#losses p")[0]


def test_the_table_sorts_by_value_and_keeps_parts_with_their_parent(show):
    page = show(busy(100))
    tree = page.each("#works tbody:first-of-type td.name")
    assert tree[:2] == ["NET_RX", "eth0"]
    assert page.each("#works td.name") == [*tree, "nvme0q10", "nvme0q9", "vmstat"]
    assert page.sort("CPU TIME") == ["vmstat", "nvme0q9", "nvme0q10", *tree]
    assert page.sort("NAME") == [*tree, "nvme0q9", "nvme0q10", "vmstat"]
    assert page.sort("DELAY MAX")[:-2] == ["vmstat", *tree]
    assert page.sort("DELAY MAX")[:-2] == [*tree, "vmstat"], "unknown delays stay last"


@pytest.mark.parametrize("name", HOSTILE_NAMES, ids=lambda name: ascii(name)[1:20])
def test_a_hostile_name_stays_text(show, name):
    def build(text):
        row = work("workqueue", text, [MS], [US], queue=text, module=text,
                   task={"pid": 7, "comm": text[:4]}, cgroup={"dev": 1, "inode": 1, "path": text})
        return {**report(row, by=["task", "cgroup"], cgroup=text,
                         in_flight=[flight(text, "running", S, stack=[text])]),
                "host": text[:50], "kernel": text[:50]}

    shape = "[e.tagName, ...e.getAttributeNames()].join()"
    harmless = show(build("harmless")).each("*", shape)
    page = show(build(name))
    assert page.each("*", shape) == harmless
    assert page.browser.title.startswith("Kernel work on")
    assert page.each("h1 bdi") == [visible(name[:50])]
    assert page.each("#works td.cgroup") == [visible(name)]


def test_a_long_run_is_joined_without_losing_its_shape(show):
    page = show(*(report(work("softirq", "RCU", [(500 if 1024 <= second < 1040 else 10) * MS]))
                  for second in range(2000)))
    bars = page.each("#timeline title")
    assert len(bars) == 125
    assert [bar for bar in bars if ": 1.0 %" not in bar] == ["softirq RCU: 50.0 %, at 17 min"]


def test_parts_alone_are_charted_and_have_no_total_of_zero(show):
    page = show(report(work("napi", "eth0", [50 * MS], on=1, parent=NET_RX), classes=["napi"]))
    assert page.each("#summary dt") == ["Losses"]
    assert page.each("#timeline title") == ["napi eth0: 5.0 %, at 0 ns"]
    assert page.each("#heat-map tfoot td") == ["", "5.0"]


def test_the_alarm_is_for_what_top_calls_stuck(show):
    task = {**flight("spinner", "running", 9 * S), "class": "sched", "number": 7, "queue": None}
    page = show(report(in_flight=[task, flight("sleepy", "running", 900 * MS),
                                  flight("starved", "pending", 300 * MS)],
                       classes=["workqueue", "sched"]))
    assert page.each("#summary dd.bad", "e.firstChild.data") == ["300 ms"]
    assert page.each("#in-flight b", "e.className") == ["", "", "bad"]


def test_an_empty_report(show):
    page = show(report())
    assert page.each("#losses p") == ["Nothing was lost."]
    assert page.sort("NAME") == []


@pytest.mark.root
def test_live(kworkbpf, workload, browser, tmp_path):
    kworkbpf.run("--format", "html", "-F", "name,count", "--by", "source",
                 "-o", tmp_path / "page.html", "--",
                 "sh", "-c", f"'{workload}' fsyncs 5432 && sleep 1.5")
    page = Page(browser, tmp_path / "page.html")
    rows = page.each("#works tbody tr", "[...e.cells].map(cell => cell.textContent.trim())")
    assert "5432" in [count for name, count in rows if name.startswith("aio_fsync_work")]
    assert len(set(page.each("#timeline rect", "e.getBBox().x"))) > 1
