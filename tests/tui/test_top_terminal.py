# SPDX-License-Identifier: GPL-2.0
"""Terminals of every size and kind, and how top leaves them."""

import os
import pty
import re
import select
import signal
from pathlib import Path

import pytest

from cli.generate import HOSTILE, encode, report, reports, row
from harness import wait_until

TAKEN = {"other_screen": 1, "cursor": 0, "mouse": 1}
RESTORED = {"other_screen": 0, "cursor": 1, "mouse": 0}


def assert_restored(terminal):
    before, after = (terminal.path / "modes").read_text().split()
    assert before == after
    wait_until(lambda: terminal.state() == RESTORED)


@pytest.mark.parametrize("size", [(20, 5), (40, 10), (80, 24), (200, 60)], ids=str)
def test_every_mode_at_this_size(replay, size):
    top = replay(reports(), size=size, ready="NET_RX")
    top.wait_for(r"NET_RX.* \d+\.\d")
    for key, text in [("Enter", "softirq NET_RX"), ("?", "Keys"), ("s", "Sort by"),
                      ("k", r"\[x\] irq"), ("/", "^ Filter"), ("w", r"\.json")]:
        top.press(key)
        top.wait_for(text)
        top.press("Escape")
        top.wait_for_no(text)
    top.press("q")
    assert top.status() == 0


def test_stuck_work_shows_at_20_by_5(replay):
    replay(reports(stuck=True), size=(20, 5), ready="STUCK  flush_to").wait_for("NET_RX")


def test_it_follows_the_window(replay):
    top = replay(reports(works=100))
    for columns, lines, headings in [(200, 60, "RUN AVG +(RUN P50 +)?RUN P99"),
                                     (20, 5, r"^ NAME +%CPU▼$"),
                                     (80, 24, "CLASS .* HISTORY +RUN MAX +DELAY MAX$")]:
        top.resize(columns, lines)
        top.wait_for(headings)
        top.until(lambda text: text.splitlines()[lines - 1].startswith(" ? Help"))


@pytest.mark.parametrize("variables", [{"TERM": "vt100"}, {"TERM": "linux"}, {"LC_ALL": "C"}],
                         ids=str)
def test_ascii_where_there_is_no_unicode(replay, variables):
    top = replay(reports(parts=True, works=20, hostile=True), **variables)
    top.wait_for(r"`- \(own\)")
    top.wait_for(r"^ 0 #+=+")
    assert top.text().isascii()
    top.press("Enter")
    top.wait_for("Run time -+")
    assert top.text().isascii()


@pytest.mark.parametrize("variables", [{"TERM": "vt100"}, {"NO_COLOR": 1}], ids=str)
def test_without_colour_the_selection_still_shows(replay, variables):
    top = replay(reports(stuck=True), **variables)
    top.press("Down", "Down")
    top.until(lambda _: top.style_of("eth0-rx-0").reverse)
    assert {(style.text, style.ground) for line in top.cells() for _, style in line} == {
        (None, None)}


def test_keys_that_the_terminal_type_does_not_list(replay):
    top = replay(reports(), TERM="vt100")
    top.type("\x1b[1;3q\x1b[4~")
    top.until(lambda _: top.style_of("vmstat_update").reverse)
    assert "eth0-rx-0" in top.text()


def luminance(number):
    def linear(level):
        return ((level / 255 + 0.055) / 1.055) ** 2.4 if level > 10 else level / 255 / 12.92

    steps = [(number - 16) // unit % 6 for unit in (36, 6, 1)]
    levels = [8 + 10 * (number - 232)] * 3 if number >= 232 else [s and 55 + 40 * s for s in steps]
    return sum(weight * linear(level) for weight, level in zip((0.2126, 0.7152, 0.0722), levels))


def test_text_stands_out_on_black_and_on_white(replay):
    top = replay(reports(parts=True, stuck=True))
    top.press("Down", "k")
    top.wait_for("sched")
    styles = {style for line in top.cells() for char, style in line if char.isalnum()}
    assert len(styles) > 12
    for style in styles - {style for style in styles if style.text is None and not style.ground}:
        for ground in [luminance(style.ground)] if style.ground else [0, 1]:
            darker, lighter = sorted([luminance(style.text), ground])
            assert (lighter + 0.05) / (darker + 0.05) >= 2.7, style


@pytest.mark.parametrize("locale", ["C.UTF-8", "C"])
def test_names_stay_text(replay, locale):
    nasty = {"pid": 7, "comm": "\x1b[2J\x1b]0;x\x07"}
    works = [row("workqueue", name, 7, 10**6, queue="q", task=nasty) for name in HOSTILE]
    top = replay([{**report(works, by=["task"]), "host": "\x1b]0;host\x07"}], LC_ALL=locale)
    title = top.tmux("display", "-p", "#{pane_title}")
    top.wait_for(r"\\x1b\]0;host\\x07")
    top.wait_for(r"\\x1b\[31mred")
    top.wait_for(r"line\\x0abreak")
    top.wait_for(r"%s%n\{a\}")

    # Wide characters take two columns, and no name moves the figures after it.
    places = [re.sub("[\u7f51\u5361\U0001f600]", "..", line).index(" 0.1 ") for line in top.rows()]
    assert len(places) == len(HOSTILE) and len(set(places)) == 1
    top.press("Enter")
    top.wait_for(r"\\x1b\[2J")
    assert top.tmux("display", "-p", "#{pane_title}") == title and title.strip() not in "host"


@pytest.mark.parametrize("way, status", [
    ("q", 0), ("F10", 0), ("C-c", 0), ("C-\\", 128 + signal.SIGQUIT), (signal.SIGTERM, 0),
    (signal.SIGHUP, 0), (signal.SIGABRT, 128 + signal.SIGABRT)], ids=str)
def test_the_terminal_is_put_back(replay, way, status):
    top = replay(reports())
    assert top.state() == TAKEN
    if isinstance(way, str):
        top.press(way)
    else:
        os.kill(top.pid(), way)
    assert top.status() == status
    assert_restored(top)


def test_ctrl_z_and_back_at_another_size(replay):
    top = replay(reports())
    top.press("C-z")
    wait_until(lambda: "T (stopped)" in Path(f"/proc/{top.pid()}/status").read_text())
    wait_until(lambda: top.state() == RESTORED)
    top.resize(70, 20)
    wait_until(lambda: top.type("stty size\n") or "20 70" in top.text())
    top.type("fg\n")
    top.until(lambda text: text.splitlines()[19].startswith(" ? Help"))
    assert top.state() == TAKEN
    top.press("Down")
    top.wait_for_selection("NET_RX")
    top.press("q")
    assert top.status() == 0
    assert_restored(top)


def test_it_exits_when_its_window_is_closed(replay):
    top = replay(reports())
    folder = Path(f"/proc/{top.pid()}/cwd")
    assert folder.exists()
    top.tmux("kill-server")
    wait_until(lambda: not folder.exists())


def test_it_exits_when_the_terminal_goes_away(kworkbpf, tmp_path):
    """This is not its controlling terminal, so no SIGHUP tells it."""
    (tmp_path / "run.json").write_bytes(encode(*reports()))
    master, slave = pty.openpty()
    with kworkbpf.start("top", "-i", tmp_path / "run.json", "-I", "1h", stdin=slave, stdout=slave,
                        env={"TERM": "xterm"}) as top:
        os.close(slave)
        drawn = b""
        while b"Quit" not in drawn or b"NET_RX" not in drawn:
            assert select.select([master], [], [], 20)[0]
            drawn += os.read(master, 65536)
        os.close(master)
        assert top.wait(20) == 0


@pytest.mark.parametrize("kind", ["dumb", "no-such-terminal", ""])
def test_a_terminal_that_cannot_draw_is_one_error(terminal, kworkbpf, kind):
    (terminal.path / "run.json").write_bytes(encode(*reports()))
    terminal.start(kworkbpf, "top", "-i", "run.json", after="2>errors", TERM=kind)
    assert terminal.status() == 1
    [error] = (terminal.path / "errors").read_text().splitlines()
    assert f"terminal of type '{kind}'" in error
    assert_restored(terminal)


def test_wrong_usage_is_found_before_the_screen_is_taken(terminal, kworkbpf):
    assert terminal.start(kworkbpf, "top", "-s", "nonsense").status() == 2
    terminal.wait_for("unknown column 'nonsense'")


def test_off_a_terminal_it_prints_plain_intervals(kworkbpf, tmp_path):
    (tmp_path / "run.json").write_bytes(encode(*reports(intervals=3)))
    text = kworkbpf.run("top", "-i", tmp_path / "run.json").stdout
    assert text.count("CLASS") == 3 and "\x1b" not in text
