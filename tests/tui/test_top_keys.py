# SPDX-License-Identifier: GPL-2.0
"""Keys and clicks. Refreshes are an hour apart, so each answer came from the key itself."""

import os
import random
import re

import pytest

from cli.generate import encode, report, reports, row
from harness import ROOT, json_lines, works

MS = 10**6


def three(index=0, alpha=30, beta=20, gamma=10):
    return report([row("irq", "alpha", 1, alpha * MS, number=1),
                   row("softirq", "BETA", 300, beta * MS, number=2),
                   row("workqueue", "gamma", 20, gamma * MS, queue="events")], index=index)


def many():
    return [report([row("irq", f"line{n:03}", 1, (200 - n) * MS // 100, number=n)
                    for n in range(200)])]


def test_arrows_pages_and_wheel(replay):
    top = replay(many())
    page = len(top.rows())
    for keys, number in [(["Down"], 0), (["Down", "Down", "Up"], 1), (["NPage"], 1 + page),
                         (["End"], 199), (["Down", "PPage"], 199 - page), (["Home", "Up"], 0)]:
        top.press(*keys)
        top.wait_for_selection(f"line{number:03}")
    top.click("line005", button=65)
    top.wait_for_selection("line003")
    top.click("line005", button=64)
    top.wait_for_selection("line000")


def test_a_click_selects_and_a_second_opens(replay):
    top = replay([three()])
    top.click("gamma")
    top.wait_for_selection("gamma")
    top.click("gamma")
    top.wait_for("Run time")
    top.click("Esc Back")
    top.wait_for_selection("gamma")


def test_selection_stays_on_its_work(replay):
    top = replay([three(), three(1, beta=90), three(2, beta=1)]
                 + [report([], index=index) for index in range(3, 20)])
    top.press("Down", "Down")
    for order in (["BETA", "alpha", "gamma"], ["alpha", "gamma", "BETA"]):
        top.press("Right")
        top.wait_for_rows(*order)
        top.wait_for_selection("BETA")
    top.press("}")
    top.wait_for_rows("BETA")
    top.wait_for_selection("BETA")
    top.press("<")
    top.wait_for("COUNT/s▼")
    top.wait_for_selection("BETA")


def test_sorting_by_key_click_and_menu(replay):
    top = replay([three()])
    top.wait_for("%CPU▼")
    top.press("r")
    top.wait_for_rows("gamma", "BETA", "alpha")
    top.wait_for("%CPU▲")
    top.press("<")
    top.wait_for_rows("BETA", "gamma", "alpha")
    top.click("CLASS")
    top.wait_for_rows("alpha", "BETA", "gamma")
    top.click("CLASS")
    top.wait_for_rows("gamma", "BETA", "alpha")
    top.press("s")
    top.click(r"number +The IRQ line")
    top.wait_for("NUMBER▼")
    top.wait_for_rows("BETA", "alpha", "gamma")


def test_filter_acts_as_it_is_typed(replay):
    top = replay([three()])
    top.type("/bet")
    top.wait_for_rows("BETA")
    top.type("qé")
    top.wait_for("No work matches")
    top.press("BSpace", "BSpace")
    top.wait_for_rows("BETA")
    for text, names in [("event", ["gamma"]), ("a*", ["alpha"]), ("irq", ["alpha"])]:
        top.press("C-u")
        top.type(text)
        top.wait_for(f"Filter +{re.escape(text)} ")
        top.wait_for_rows(*names)
    top.press("Enter")
    top.click("Esc Clear")
    top.wait_for_rows("alpha", "BETA", "gamma")
    top.wait_for_no("Esc Clear")


def test_classes_go_off_and_on(replay):
    top = replay([three()], "--softirq")
    top.wait_for_rows("BETA")
    top.press("2")
    top.wait_for("softirq is the only class")
    top.press("1", "2")
    top.wait_for_rows("alpha")
    top.wait_for("Filtered work 3.0%")
    top.press("k", "Down", "Down", "Space")
    top.wait_for(r"\[x\] workqueue")
    top.press("End", "Space")
    top.wait_for("the file was saved without sched")
    top.press("q")
    top.wait_for_rows("alpha", "gamma")


def test_rows_by_cpu_keep_the_selection(replay):
    shares = [("alpha", 0, 40), ("beta", 0, 30), ("beta", 1, 20)]
    top = replay([report([row("irq", name, 1, ms * MS, on=[cpu], cpu=cpu, number=1)
                          for name, cpu, ms in shares], by=["cpu"])])
    top.wait_for(r"beta:1 +0-1 +2 +5.0")
    top.press("Down", "c")
    top.wait_for_rows("alpha", "beta:1", "beta:1")
    top.wait_for(r"beta:1 +1 +1 +2.0")
    top.wait_for_selection("beta")


def test_replay_steps_and_adds_up_both_ways(replay):
    top = replay(three(index, alpha=100 * (index + 1)) for index in range(4))
    for keys, position, percent in [(["Right"], "2", 20), (["}"], "4/4", 40), (["Right"], "4", 40),
                                    (["t"], "4", 25), (["Left"], "3", 20), (["{"], "1", 10),
                                    (["]", "]", "]", "["], "3", 20), (["t"], "3", 30)]:
        top.press(*keys)
        top.wait_for(rf"(?s)replay {position}\b.*alpha:1 +0 +1 +{percent}.0 ")


def test_replay_plays_by_itself_and_pauses(replay):
    top = replay(three(index) for index in range(5))
    top.press("Space")
    top.wait_for("replay 1 +PAUSED")
    top.press(*"+" * 8)
    top.wait_for("Refreshing every 200 ms")
    top.press("+", "+", "-")
    top.press("Space")
    top.wait_for("replay 5/5 +PAUSED")


def test_a_replay_lasts_for_its_duration(replay):
    replay([three()], "-d", "1h").wait_for_rows("alpha", "BETA", "gamma")


def test_a_replay_ends_after_its_duration(terminal, kworkbpf):
    (terminal.path / "run.json").write_bytes(encode(three()))
    assert terminal.start(kworkbpf, "top", "-i", "run.json", "-d", "1s").status() == 0


def test_replay_needs_no_privilege(terminal, unprivileged, public_dir):
    (public_dir / "run.json").write_bytes(encode(three()))
    become = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] * (os.geteuid() == 0)
    terminal.start(*become, unprivileged, "top", "-i", public_dir / "run.json")
    terminal.wait_for_rows("alpha", "BETA", "gamma")


def test_a_pipe_plays_as_it_arrives(terminal, kworkbpf):
    os.mkfifo(terminal.path / "pipe")
    terminal.start(kworkbpf, "top", "-i", "-", "-I", "20ms", after="<pipe")
    with open(terminal.path / "pipe", "wb", buffering=0) as pipe:
        pipe.write(encode(three()))
        terminal.wait_for_rows("alpha", "BETA", "gamma")
        terminal.press("r")
        terminal.wait_for_rows("gamma", "BETA", "alpha")
        pipe.write(encode(three(1, gamma=90)))
        terminal.wait_for_rows("BETA", "alpha", "gamma")
        terminal.press("Left")
        terminal.wait_for("cannot go back in a pipe")
        terminal.press("q")
        assert terminal.status() == 0


def test_a_file_that_is_cut_short_plays_up_to_there(terminal, kworkbpf):
    (terminal.path / "run.json").write_bytes(encode(three(), three(1), three(2))[:-99])
    terminal.start(kworkbpf, "top", "-i", "run.json", "-I", "20ms")
    terminal.wait_for("replay 2/2")
    terminal.press("Left")
    terminal.wait_for("replay 1/2")
    terminal.press("q")
    assert terminal.status() == 1
    terminal.wait_for("kworkbpf: run.json, line 3: cut short")


def test_replay_does_not_hold_the_file(replay):
    def peak_kb():
        with open(f"/proc/{top.pid()}/status") as status:
            return int(re.search(r"VmHWM:\s+(\d+)", status.read())[1])

    [one] = reports(works=40)
    top = replay(report(one["works"], 8, index) for index in range(400))
    top.press(*["Right"] * 70)
    top.wait_for("replay 71")
    before_kb = peak_kb()
    top.press("}")
    top.wait_for("replay 400/400")
    assert peak_kb() - before_kb < 1000 < (top.path / "run.json").stat().st_size / 10000


def test_save_writes_what_is_shown_and_replaces_nothing(replay):
    top = replay([three(), three(1)])
    top.press("Right")
    top.wait_for("replay 2")
    top.press("t", "3", "w", "Enter")
    name = top.wait_for(r"Saved (kworkbpf-\S+\.json)")[1]
    [saved] = json_lines((top.path / name).read_text())
    assert saved["elapsed_ns"] == 2000 * MS
    assert [(work["name"], work["count"]) for work in works(saved)] == [("alpha", 2), ("BETA", 600)]

    for path, complaint in [("run.json", "not the name of a new file"),
                            ("nowhere/x.json", "nowhere/x.json: No such file")]:
        top.press("w", "C-u")
        top.type(path + "\n")
        top.wait_for(complaint)
    assert (top.path / "run.json").read_bytes() == encode(three(), three(1))


def test_the_manual_has_every_key_of_the_help(replay):
    top = replay([three()], size=(60, 60))
    top.press("?")
    top.wait_for("More keys")
    keys = {key for line in top.cells()
            for key in "".join(char for char, style in line[:9]
                               if style.bold and style.text is None).split()}
    manual = (ROOT / "docs/top.md").read_text()
    assert {"q", "/", "Enter", "Left"} <= keys
    assert {key for key in keys if f"`{key}`" not in manual} == set()


@pytest.mark.parametrize("seed", [1, 2])
def test_any_keys_at_any_size(replay, seed):
    rng = random.Random(seed)
    keys = [*"123bcktrs<>[]{}!?/gGae+-", "Enter", "Enter", "Space", "Up", "Down", "Down", "NPage",
            "PPage", "BSpace", "F4", "F6", "C-l", "C-u"]
    top = replay(reports(intervals=5, by_cpu=True, parts=True, stuck=True, hostile=True))
    for _ in range(25):
        top.resize(rng.choice([1, 7, 20, 61, 80, 250]), rng.choice([1, 2, 5, 14, 24, 70]))
        top.press(*rng.choices(keys, k=12))
        top.press("Escape")
    top.resize(80, 24)
    top.press("F10")
    assert top.status() == 0
