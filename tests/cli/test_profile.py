# SPDX-License-Identifier: GPL-2.0
"""Saved profiles in every format, and the differences between two."""

import re

import pytest
from made_up import HOSTILE_NAMES, MS, US, report, save, visible, work

NET_RX = {"class": "softirq", "name": "NET_RX"}
SHELL = {"kind": "task", "pid": 99, "comm": "sh"}


def sampled(stack, ms):
    return {"stack": stack.split(), "ns": ms * MS, "samples": ms // 2}


def profiled(row, cpu=(), sleep=(), delay=()):
    return {**row, "profile": {"cpu": list(cpu), "sleep": list(sleep), "delay": list(delay)}}


def receiving(lookup_ms=810):
    return profiled(work("softirq", "NET_RX", [(lookup_ms + 190) * US] * 1000), cpu=[
        sampled("lookup2 lookup udp_rcv net_rx_action", lookup_ms),
        *(sampled(f"small_{n} netfilter net_rx_action", 20) for n in range(7)),
        sampled("free_skb net_rx_action", 50)])


def cleaning():
    row = work("workqueue", "cleanup_net", [500 * MS] * 2, [10 * MS, 30 * MS], queue="netns")
    return profiled(
        {**row, "cpu_ns": 20 * MS, "per_cpu": [{"cpu": 0, "count": 2, "cpu_ns": 20 * MS}]},
        cpu=[sampled("walk cleanup_net", 20)],
        sleep=[{"stack": ["msleep", "first", "cleanup_net"], "ns": 600 * MS, "count": 2},
               {"stack": ["msleep", "second", "cleanup_net"], "ns": 280 * MS, "count": 2},
               {"stack": ["(preempted)", "walk", "cleanup_net"], "ns": 100 * MS, "count": 1}],
        delay=[{"holder": SHELL, "stack": ["fsync", "sys"], "ns": 30 * MS, "samples": 6},
               {"holder": None, "stack": None, "ns": 10 * MS, "samples": 2}])


def polling():
    return profiled(work("napi", "eth0", [800 * US] * 1000, parent=NET_RX),
                    cpu=[sampled("lookup2 lookup udp_rcv", 800)])


@pytest.fixture
def show(kworkbpf, tmp_path):
    def run(options, *rows, reports=1):
        path = save(tmp_path / "in.json", *[report(*rows)] * reports)
        return kworkbpf.run("profile", "-i", path, *options.split()).stdout
    return run


def test_the_table_has_the_functions_sleeps_and_holders_that_matter(show):
    tiny = profiled(work("softirq", "SCHED", [US]), cpu=[{"stack": ["(not sampled)"], "ns": US}])
    assert show("", receiving(), cleaning(), tiny).split("\n\n")[1] == """\
softirq    NET_RX               1.0 s CPU, 500 samples, 1,000 runs of 1.0 ms
    81 %  lookup2 <- lookup <- udp_rcv <- net_rx_action
    14 %  other functions under netfilter <- net_rx_action
     5 %  free_skb <- net_rx_action
workqueue  cleanup_net (netns)  20 ms CPU, 10 samples, 980 ms asleep, 2 runs of 500 ms
    60 %  asleep in msleep <- first <- cleanup_net
    28 %  asleep in msleep <- second <- cleanup_net
    10 %  preempted in walk <- cleanup_net
    waited 40 ms in all, 30 ms at most, 8 samples:
    75 %  behind sh:99, in fsync <- sys
    25 %  (holder not known)
And 1 smaller work; -n NAME opens any one."""


@pytest.mark.parametrize("figure, there, absent", [
    ("cpu", "100 %  walk <- cleanup_net", "msleep|behind"),
    ("SLEEP", "61 %  asleep in msleep <- first", "NET_RX|behind"),
    ("delay", "75 %  behind sh:99", "NET_RX|msleep")])
def test_of_picks_one_figure(show, figure, there, absent):
    text = show(f"--of {figure}", receiving(), cleaning())
    assert there in text and not re.search(absent, text)


def test_json_reads_back_and_intervals_add_up(show, kworkbpf):
    once = show("-j", cleaning())
    assert kworkbpf.run("profile", "-i", "-", "-j", input=once).stdout == once
    [saved] = kworkbpf.json("profile", "-i", "-", "-j", input=once)
    assert saved["works"][0]["profile"] == cleaning()["profile"]
    assert show("--format folded", cleaning(), reports=3) == (
        "workqueue;cleanup_net;cleanup_net;walk 60000000\n")


def test_folded_stacks_go_from_the_class_inwards(show):
    assert show("--format folded --of delay", cleaning()).splitlines() == [
        "workqueue;cleanup_net;sh:99;sys;fsync 30000000",
        "workqueue;cleanup_net;(not known) 10000000"]


def test_folded_counts_a_part_once_and_under_its_parent(show):
    lines = show("--format folded", receiving(), polling()).splitlines()
    assert lines[0] == "softirq;NET_RX;net_rx_action;udp_rcv;lookup;lookup2 810000000"
    assert sum(int(line.split()[-1]) for line in lines) == 1000 * MS
    assert show("--format folded -k napi", receiving(), polling()) == (
        "softirq;NET_RX;napi;eth0;udp_rcv;lookup;lookup2 800000000\n")


@pytest.mark.parametrize("name", [name for name in HOSTILE_NAMES if name] + ["a;b 5"])
def test_names_stay_text(show, name):
    function = name.replace("\n", "")
    row = profiled(work("irq", name, [2 * MS]), cpu=[{"stack": [function], "ns": 2 * MS,
                                                      "samples": 1}])
    frames = ["irq", *(visible(each).replace(";", r"\x3b") for each in (name, function))]
    assert show("--format folded", row) == f"{';'.join(frames)} 2000000\n"
    assert "\x1b" not in show("", row)


def test_diff_names_the_functions_that_changed_most(kworkbpf, tmp_path):
    files = [save(tmp_path / name, report(receiving(ms), polling(), elapsed_ns=2000 * MS))
             for name, ms in (("a.json", 810), ("b.json", 210))]
    assert ("       A       B   CHANGE\n"
            "   40.50   10.50   -30.00  lookup2, in softirq NET_RX\n\n"
            ) in kworkbpf.run("diff", *files).stdout
    [changes] = kworkbpf.json("diff", "-j", *files)
    assert changes["functions"] == [{"class": "softirq", "name": "NET_RX", "function": "lookup2",
                                     "percent": {"a": 40.5, "b": 10.5, "change": -30}}]


@pytest.mark.parametrize("arguments, complaint", [
    ("profile -i plain.json", "plain.json has no profiles"),
    ("diff --of sleep plain.json plain.json", "plain.json has no profiles"),
    ("profile --of run", "unknown figure 'run'; choose from cpu, sleep, delay"),
    ("profile --rate 0", "not a number from 1 to 20000"),
    ("profile --of delay --no-delay", "--no-delay turns off"),
    ("profile -i plain.json --rate 99", "act while tracing"),
    ("profile -i plain.json --slower 1ms", "acts while tracing"),
    ("report --format folded", "report cannot write folded"),
    ("profile -i bad.json", ".profile.cpu[0].ns")])
def test_wrong_usage_and_bad_files_name_the_cause(kworkbpf, tmp_path, arguments, complaint):
    save(tmp_path / "plain.json", report(work("softirq", "NET_RX", [US])))
    save(tmp_path / "bad.json", report(profiled(receiving(), cpu=[{"stack": [], "ns": -1}])))
    result = kworkbpf.run(*arguments.split(), status=None, cwd=tmp_path)
    assert result.returncode and complaint in result.stderr
