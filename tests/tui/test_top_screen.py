# SPDX-License-Identifier: GPL-2.0
"""What top shows for figures that are known exactly, since the test made them up."""

import re

import pytest

from cli.generate import figure, flight, report, reports, row
from made_up import cpu_times, held, task

MS = 10**6
FAINT, HOTTEST = 244, 196
NET_RX = {"class": "softirq", "name": "NET_RX"}


def test_totals_bars_and_rates(replay):
    top = replay([report([row("irq", "eth0", 4000, 100 * MS, on=[1], number=41),
                          row("softirq", "NET_RX", 3000, 300 * MS, on=[1], number=3),
                          row("workqueue", "wb_workfn", 10, 100 * MS, queue="writeback")],
                         elapsed_ns=2000 * MS)], NO_COLOR=1)
    top.wait_for(r"Kernel work 25.0% of one CPU +# irq 5.0 += softirq 15.0 +\+ workqueue 5.0"
                 r" +no losses")
    top.wait_for("Busiest CPU 1 at 20.0%, led by NET_RX +full bar = 20%")
    top.wait_for(r"softirq +NET_RX +1 +1.5k +15.0 ")
    irq, softirq = map(len, top.wait_for(r"^ 1 (#+)(=+) +20.0%").groups())
    items, track = map(len, top.wait_for(r"^ 0 (\++)(·+) +5.0%").groups())
    assert irq + softirq == items + track
    assert irq == items == round((irq + softirq) / 4)


def test_the_kernels_accounts_show_what_is_not_kernel_work(replay):
    times = {"cpu": 0, "user_ns": 500 * MS, "system_ns": 300 * MS, "idle_ns": 195 * MS,
             "steal_ns": 5 * MS}
    top = replay([{**report([row("softirq", "NET_RX", 9, 50 * MS, number=3)], cpus=1),
                   "cpu_times": {"per_cpu": [times]}}], size=(80, 24))
    top.wait_for("CPU time  user 50.0%  system 30.0%  idle 19.5%  steal 0.5%")


def test_columns_are_those_of_report(replay, kworkbpf):
    options = ["-F", "name,rate,percent,run.p99,delay.max", "-s", "run.p99", "-n", "*[Xtn]"]
    top = replay(reports(), *options)
    table = kworkbpf.run("report", "-i", top.path / "run.json", *options).stdout
    expected = table[table.index("NAME"):].split("\n\n")[0].splitlines()[1:]
    assert len(expected) >= 2
    assert [re.sub("[▁-▇]", "", line).split() for line in top.rows()] == [
        line.split() for line in expected]


def test_16_cpus_have_bars_at_80_by_24(replay):
    top = replay([report([row("softirq", "NET_RX", 9, 950 * MS, on=[15], number=3)], cpus=16)],
                 size=(80, 24))
    top.wait_for(r"^  3 ·+ +0.0% .* 15 ■+ +95.0%$")


def test_256_cpus_are_a_heat_map_at_80_by_24(replay):
    top = replay([report([row("irq", "local_timer", 256, 256 * MS, on=range(255), number=236),
                          row("softirq", "NET_RX", 9, 950 * MS, on=[141], number=3)], cpus=256)],
                 size=(80, 24))
    top.wait_for("Busiest CPU 141 at 95.1%, led by NET_RX")
    cells = [cell for line in top.cells() if re.match(r" +\d+ ▪", "".join(c for c, _ in line))
             for cell in line[4:] if cell[0] != " "]
    assert len(cells) == 256
    assert [cpu for cpu, (_, style) in enumerate(cells) if style.text == HOTTEST] == [141]
    assert [cpu for cpu, (char, _) in enumerate(cells) if char == "·"] == [255]
    top.wait_for_rows("NET_RX", "local_timer")


def test_a_hot_cpu_shows_among_4096(replay):
    top = replay([report([row("softirq", "NET_RX", 9, 950 * MS, on=[4001], number=3)], cpus=4096)],
                 size=(80, 24))
    top.wait_for(r"^ 3072( ·{8}){7} ··■·····$")


def test_losses_are_stated(replay):
    top = replay([report([row("irq", "eth0", number=41)], lost={"overflow": 12})])
    top.wait_for("LOSSES +Lost: 12 atoms")
    assert "no losses" not in top.text()


def test_sparkline_follows_the_load(replay):
    top = replay([report([row("softirq", "NET_RX", 5, level * 10 * MS, number=3)], index=index)
                  for index, level in enumerate([1, 2, 3, 6, 3, 1])])
    top.press("}")
    top.wait_for("NET_RX .* ▁▂▃▆▃▁ ")
    top.press("Left", "Left")
    top.wait_for("NET_RX .* ▁▂▃▆ ")


@pytest.mark.parametrize("saved, args", [({"cpus": "0"}, []), ({}, ["--by=class", "-n", "NET_RX"])],
                         ids=["saved with -C", "summed after -n"])
def test_sparkline_has_what_its_row_has(replay, saved, args):
    def interval(index, level):
        one = report([row("softirq", "NET_RX", 5, level * 10 * MS, number=3),
                      row("softirq", "RCU", 5, (7 - level) * 10 * MS, number=9)], index=index)
        return {**one, "options": {**one["options"], **saved}}

    top = replay([interval(*step) for step in enumerate([1, 2, 6])], *args)
    top.press("}")
    top.wait_for(" 6.0 +▁▂▆ ")


def test_the_leader_of_a_cpu_is_a_whole_work(replay):
    def split(name, pid, ms):
        return row("softirq", name, 1, ms * MS, task={"pid": pid, "comm": "task"})

    top = replay([report([split("NET_RX", 1, 20), split("NET_RX", 2, 20), split("RCU", 1, 30)],
                         by=["task"])], "--by", "task")
    top.wait_for_rows("RCU", "NET_RX", "NET_RX")
    top.wait_for("Busiest CPU 0 at 7.0%, led by NET_RX")


def test_a_quiet_row_fades_and_then_goes(replay):
    steady, brief = row("irq", "steady", number=1), row("irq", "brief", 1, 5000, number=2)
    top = replay(report([steady] + [brief] * (index == 0), index=index) for index in range(12))
    top.wait_for_rows("brief", "steady")
    assert top.style_of("brief").text is None
    top.press(*["Right"] * 10)
    top.wait_for("replay 11")
    top.wait_for_rows("steady", "brief")
    assert (top.style_of("brief").text, top.style_of("steady").text) == (FAINT, None)
    top.press("Right")
    top.wait_for_rows("steady")


def test_stuck_and_starved_work_is_pinned(replay):
    hung = flight("hung_fn", 2100 * MS, at_least=True, stack=["schedule", "__mutex_lock"])
    busy = [row("irq", f"line{n}", 1, MS, number=n) for n in range(80)]
    top = replay([report(busy, in_flight=[hung, flight("late_fn", 300 * MS, state="pending"),
                                          flight("young_fn", 900 * MS),
                                          flight("prompt_fn", 90 * MS, state="pending")])])
    top.type("/line7\n")
    top.wait_for("/line7")
    top.wait_for(r"STUCK +hung_fn \(events_unbound\), for at least 2.1 s")
    top.wait_for(r"STARVED +late_fn \(events_unbound\), for 300 ms")
    assert not re.search("young_fn|prompt_fn", top.text())
    top.press("!")
    top.wait_for(r"asleep in schedule\n +from __mutex_lock")
    top.press("q")
    top.click("STARVED")
    top.wait_for("^ workqueue late_fn")


def family():
    return [report([row("softirq", "NET_RX", 10, 400 * MS, number=3),
                    row("napi", "eth0", 10, 100 * MS, parent=NET_RX),
                    row("napi", "eth1", 10, 240 * MS, parent=NET_RX),
                    row("irq", "local_timer", 10, 200 * MS, number=236)])]


def test_parts_hang_under_their_parent_and_count_once(replay):
    top = replay(family())
    top.wait_for_rows("NET_RX", "├─ eth1", "├─ eth0", "└─ (own)", "local_timer")
    top.wait_for(r"\(own\) +6.0")
    top.wait_for("Kernel work 60.0%")
    top.type("/eth1\n")
    top.wait_for_rows("NET_RX", "└─ eth1")


def test_parts_alone_have_no_total_of_zero(replay):
    top = replay(family(), "-k", "napi")
    top.wait_for_rows("eth1", "eth0")
    assert not re.search(r"Kernel work| 0\.0%", top.text())


def test_detail_has_the_parts(replay):
    top = replay(family())
    top.press("Enter")
    for part in ("eth1 .* 240 ms +60.0%", "eth0 .* 100 ms +25.0%", r"\(own\) .* 60 ms +15.0%"):
        top.wait_for(part)


def test_a_late_timer_has_its_stack_and_steal_beside_it(replay):
    timer = held(row("irq", "local_timer", number=236, delay=figure({100 * MS: 1})),
                 task("postgres", 811), ["xfs_iflush", "do_fsync"])
    top = replay([{**report([timer], cpus=1),
                   "cpu_times": cpu_times({"idle_ns": 970 * MS, "steal_ns": 30 * MS})}])
    top.wait_for("steal 3.0%")
    top.press("Enter")
    for text in "behind postgres:811", "in xfs_iflush <- do_fsync", "Either interrupts were off":
        top.wait_for(text)


def test_detail_has_distributions_the_worst_atom_and_cpus(replay):
    work = row("softirq", "NET_RX", 100, 30 * MS, on=[0, 2, 3], number=3,
               run=figure({2000: 99, 700000: 1}, 86013.0, 2, {"pid": 812, "comm": "nginx"}),
               delay=figure({300: 99, 4 * MS: 1}, 86015.0, 3, {"pid": 77, "comm": "bystander"}))
    work = held(work, task("spinner", 78))
    top = replay([report([work], cpus=4)], size=(80, 24))
    top.press("Enter")
    top.wait_for("worst +700 us at 06:55:0[89] on CPU 2 +worst +4.0 ms at 06:55:1[01] on CPU 3")
    top.wait_for("displacing nginx:812 +behind spinner:78")
    assert "bystander" not in top.text()
    assert re.findall(r"CPU (\d) .* 10 ms +33.3%", top.text()) == ["0", "2", "3"]

    # The peak and the one slow atom lie at the right places on the axis.
    bars, _, marks = top.wait_for(r"^(.*)\n( ┬.*)\n(.*)").groups()
    assert marks.index("1.0 us") < bars.index("█") < marks.index("10 us")
    assert marks.index("100 us") < bars.rindex("▁", 0, 40)


def test_detail_says_who_raised_it_and_whom_it_displaced(replay):
    def split(ms, source, task):
        return row("workqueue", "aio_fsync_work", 1, ms * MS, queue="events", source=source,
                   task=task, cgroup={"dev": 1, "inode": 5, "path": "/pods/web"})

    writer = {"kind": "task", "pid": 7, "comm": "writer"}
    timer = {"kind": "work", "class": "softirq", "name": "TIMER"}
    idle, nginx = {"pid": 0, "comm": "idle"}, {"pid": 812, "comm": "nginx"}
    top = replay([report([split(50, writer, nginx), split(30, writer, idle),
                          split(20, timer, nginx)], by=["task", "cgroup", "source"])],
                 size=(160, 40))
    top.wait_for_rows("aio_fsync_work")
    top.press("b")
    top.wait_for_rows("nginx:812", "idle", "softirq/TIMER")
    top.press("Enter")
    for share in ("writer:7 [■·]+ +80 ms +80.0%", "softirq/TIMER [■·]+ +20 ms +20.0%",
                  "nginx:812 [■·]+ +70 ms +70.0%", "idle +[■·]+ +30 ms +30.0%",
                  "/pods/web ■+ +100 ms +100.0%", "Raised by", "Displaced"):
        top.wait_for(share.replace(" [", " +["))


@pytest.mark.parametrize("args, saved, shown", [
    (["-n", "eth0"], {}, "-n 'eth0'"), (["-C", "1"], {}, "-C 1"), (["--irq"], {}, "-k irq"),
    ([], {"pids": [7, 8]}, "-p 7,8"), ([], {"cgroup": "/web"}, "--cgroup /web"),
    (["-n", "eth0"], {"names": ["e*"]}, r"-n 'eth0' saved with -n 'e\*'"),
    ([], {"names": ["eth0"] + ["x" * 50] * 9, "pids": [7]}, "-n 'eth0' .*… -p 7")], ids=str)
def test_a_filter_is_shown_and_its_sum_is_not_called_kernel_work(replay, args, saved, shown):
    filtered = report([row("irq", "eth0", on=[1], number=41, cpu=1)], by=["cpu"])
    filtered["options"].update(saved)
    top = replay([filtered], *args)
    top.wait_for(f"^ FILTER +{shown}$")
    top.wait_for("^ Filtered work ")
    assert "Kernel work" not in top.text()
    top.press("Enter")
    top.wait_for("Run time")
    top.wait_for(f"^ FILTER +{shown}$")


def test_filters_from_keys_are_shown_even_on_a_small_screen(replay):
    top = replay(reports())
    top.wait_for("Kernel work")
    assert "FILTER" not in top.text()
    top.type("/eth\n")
    top.wait_for("^ FILTER +/eth$")
    top.wait_for("Kernel work")
    top.type("2")
    top.wait_for("^ FILTER +-k irq,workqueue /eth$")
    top.wait_for("Filtered work")
    top.resize(20, 5)
    top.wait_for("^ FILTER +-k .*… /eth$")
