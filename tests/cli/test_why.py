# SPDX-License-Identifier: GPL-2.0
"""why's rules, on reports whose figures are made up. Real troubles are staged in tests/docs."""

import re
import shlex

import pytest

from console import on_terminal
from generate import encode, figure, flight, row
from harness import ROOT
from made_up import HOSTILE_NAMES, MS, S, US, cpu_times, held, report, task, work

BY = ["cpu", "task", "source"]
WEB, HOG, CRON = task("web", 7), task("hog", 8), task("cron", 9)
SPINS = ["spin_here", "some_syscall"]
NET_RX = {"class": "softirq", "name": "NET_RX"}


def a_work(work_class, name):
    return {"kind": "work", "class": work_class, "name": name}


def busy(work_class, name, percent, count=1000, cpu=0, **keys):
    return row(work_class, name, count, int(percent * 10 * MS), [cpu], cpu=cpu, **keys)


def sampled(one, *stack):
    return {**one, "profile": {"cpu": [{"stack": stack, "ns": one["cpu_ns"], "samples": 100}]}}


def waited(work_class, name, ns, holder=None, stack=None, cpu=0, start_s=5, **keys):
    one = held(work(work_class, name, [US], [ns], on=cpu, cpu=cpu, **keys), holder, stack)
    one["delay"]["max_start_s"] = start_s
    return one


def late_timer(ns, holder, stack=None, **keys):
    return waited("irq", "local_timer", ns, holder, stack, number=236, **keys)


def sleeper(**keys):
    return row("workqueue", "nap", 20, MS, cpu=0, run=figure({45 * MS: 20}), **keys, profile={
        "sleep": [{"stack": ["wait_here", "nap"], "ns": 899 * MS, "count": 20}]})


def made(*rows, more=(), **keys):
    return {**report(*rows, by=BY, **keys), **dict(more)}


@pytest.fixture
def why(kworkbpf):
    def run(*rows, **keys):
        saved = encode(made(*rows, **keys)).decode(errors="surrogateescape")
        [made_up] = kworkbpf.json("why", "-ji", "-", input=saved, errors="surrogateescape")
        return made_up["findings"]
    return run


def heads(findings):
    return [(each["kind"], each["work"] and each["work"]["name"]) for each in findings]


def test_a_busy_work_opens_into_its_function_its_source_and_its_victim(why):
    [found] = why(sampled(busy("softirq", "NET_RX", 62, cpu=1, task=WEB, source=HOG), "f", "g"),
                  busy("softirq", "NET_RX", 0.5),
                  busy("napi", "eth0", 48, cpu=1, parent=NET_RX, packets=48000))
    assert found == {
        "kind": "busy", "work": NET_RX, "cpu": 1, "percent": 62, "rate": 2000, "time_ns": None,
        "stack": ["f", "g"], "holder": None, "source": HOG,
        "command": "kworkbpf profile -n NET_RX -C 1 -d 10",
        "text": "CPU 1 spends 62 % of its time receiving packets (softirq NET_RX). No other CPU "
                "has over 1 %. 100 % of that is in f <- g. 77 % of its time goes to the network "
                "queue eth0. That is 48k packets a second, at 10 us each. It is set off mostly by "
                "the process hog:8. It takes the CPU mostly from the process web:7."}


FOUND = {
    "threads of one name": (
        [busy("thread", "nfsd", 2, number=tid) for tid in range(1, 9)], {}, ("busy", "nfsd")),
    "many small works": (
        [busy("workqueue", f"job{i}", 3 + (i == 4)) for i in range(9)], {}, ("busy", "job4")),
    "long softirqs": ([busy("softirq", "TIMER", 4, count=9)], {}, ("busy", "TIMER")),
    "cheap interrupts": ([busy("irq", "eth0", 1, 30000, number=9)], {}, ("storm", "eth0")),
    "a line that nobody handles": (
        [busy("irq", name, 0.1, 500, number=9, unhandled=500) for name in "ab"], {},
        ("storm", "a")),
    "a device on one CPU": (
        [busy("irq", f"q{i}", 0.5, 2000 + i, number=i, device="0000:01:00.0") for i in range(4)],
        {}, ("storm", "q3")),
    "a squeeze": ([busy("softirq", "NET_RX", 1)],
                  {"more": {"softnet": [{"cpu": 0, "squeezed": 80, "dropped": 0}]}},
                  ("squeezed", "NET_RX")),
    "an item that a process waits for": ([sleeper(source=CRON)], {}, ("sleeps", "nap")),
    "a hung item, and those behind it": (
        [], {"in_flight": [flight("hang", 9 * S), flight("next", 8 * S, state="pending")]},
        ("stuck", "hang")),
    "an item that spins for ever": (
        [busy("workqueue", "spin", 99, count=0)], {"in_flight": [flight("spin", 9 * S)]},
        ("busy", "spin")),
    "a task that holds a CPU in the kernel": (
        [waited("sched", "web", 80 * MS, HOG, SPINS, number=7)], {}, ("stalled", "web")),
    "items behind a real-time task": (
        [waited("workqueue", f"job{i}", (900 - i) * MS, HOG) for i in range(20)], {},
        ("starved", "job0")),
    "an item that never gets its CPU": (
        [busy("sched", "hog", 99, number=8)],
        {"in_flight": [flight("job", 3 * S, state="pending", cpu=0)]}, ("starved", "job")),
    "interrupts off, and twenty works that waited": (
        [late_timer(100 * MS, HOG, SPINS),
         *(waited("workqueue", f"job{i}", 90 * MS, HOG, SPINS) for i in range(20))], {},
        ("stalled", "local_timer")),
    "interrupts off for a moment in each of many short processes": (
        [{**late_timer(5 * MS, task("logger", pid), SPINS, task=task("logger", pid)), "profile": {
            "delay": [{"holder": task("logger", pid), "stack": SPINS, "ns": 5 * MS}]}}
         for pid in range(100, 130)], {}, ("stalled", "local_timer")),
    "a pause of every CPU": (
        [late_timer(300 * MS, task("idle", 0), cpu=cpu) for cpu in (0, 1)], {},
        ("stalled", "local_timer")),
    "steal, and the late timer that it causes": (
        [late_timer(200 * MS, WEB)],
        {"more": {"cpu_times": cpu_times({"user_ns": 700 * MS, "steal_ns": 300 * MS})}},
        ("stolen", None)),
    "an interrupt and the softirq that it raises": (
        [busy("irq", "eth0", 8, 40000, number=9),
         busy("softirq", "NET_RX", 60, source=a_work("irq", "eth0")),
         waited("workqueue", "job", 90 * MS, a_work("irq", "eth0"))], {}, ("busy", "NET_RX")),
    "two works that one process keeps busy": (
        [busy("thread", "journal", 40, number=5, source=CRON),
         busy("workqueue", "flush", 20, source=CRON)], {}, ("busy", "journal")),
    "a chain of works, none of which has one main source": (
        [busy("softirq", "BLOCK", 14, source=a_work("workqueue", "disk")),
         *(busy("thread", "journal", 4, number=5, source=each) for each in (CRON, HOG, WEB)),
         *(busy("workqueue", "disk", 2, source=each) for each in (task("journal", 5), CRON, HOG))],
        {}, ("busy", "BLOCK")),
    "a neighbour's little jobs, with -p": (
        [busy("workqueue", "poke", 0.01, count=10, task=WEB, source=CRON),
         busy("irq", "local_timer", 2, task=WEB, number=236)], {"pids": [7]}, ("busy", "poke")),
    "another task, with -p": (
        [waited("sched", "web", 100 * MS, HOG, number=7)], {"pids": [7]}, ("stalled", "web")),
}


@pytest.mark.parametrize("rows, keys, head", FOUND.values(), ids=FOUND)
def test_one_trouble_is_one_finding(why, rows, keys, head):
    assert heads(why(*rows, **keys)) == [head]


ORDINARY = {
    "nothing": ([], {}),
    "a little on each of many CPUs": (
        [busy("softirq", "RCU", 1, cpu=cpu) for cpu in range(256)], {"cpus": 256}),
    "a busy task": ([busy("sched", "hog", 100, number=8)], {}),
    "tasks that share a CPU": ([waited("sched", "web", 900 * MS, HOG, number=7)], {}),
    "a task that was caught in one system call": (
        [{**waited("sched", "web", 90 * MS, HOG, SPINS, number=7), "profile": {"delay": [
            {"holder": HOG, "stack": SPINS, "ns": 9 * MS},
            {"holder": HOG, "stack": None, "ns": 81 * MS}]}}], {}),
    "a thread of low priority": ([waited("thread", "scan", 900 * MS, HOG, number=5)], {}),
    "a thread that runs on": ([], {"in_flight": [{**flight("t", 9 * S), "class": "thread"}]}),
    "an item that sleeps by design": ([sleeper(source=a_work("workqueue", "nap"))], {}),
    "the other handler of a shared line": (
        [busy("irq", "a", 1, number=9, unhandled=1000), busy("irq", "b", 1, number=9)], {}),
    "a device whose lines are spread": (
        [busy("irq", f"q{i}", 1, 4000, cpu=i % 2, number=i, device="d") for i in range(4)], {}),
    "the tracer's hooks": ([sampled(busy("softirq", "RCU", 30), "(kworkbpf)", "f")], {}),
    "the tracer in the kernel": (
        [waited("workqueue", "job", 900 * MS, task("kworkbpf", 3), SPINS)], {}),
    "what the tracer queues": (
        [busy("workqueue", "poke", 1, task=WEB, source=task("kworkbpf", 3))], {"pids": [7]}),
}


@pytest.mark.parametrize("rows, keys", ORDINARY.values(), ids=ORDINARY)
def test_a_healthy_machine_gets_two_lines(kworkbpf, tmp_path, rows, keys):
    (tmp_path / "run.json").write_bytes(encode(made(*rows, **keys)))
    first, _ = on_terminal(kworkbpf, 80, "why", "-i", tmp_path / "run.json").splitlines()
    assert first.startswith("No trouble found in 1.0 s")


def test_a_program_that_lives_in_one_system_call_is_named_but_is_no_finding(kworkbpf, tmp_path):
    (tmp_path / "run.json").write_bytes(encode(made(
        sampled(busy("sched", "hog", 90, number=8), *SPINS))))
    assert kworkbpf.run("why", "-i", tmp_path / "run.json").stdout.splitlines()[1] == (
        "But the task hog spends 90 % of a CPU in the kernel, in spin_here <- some_syscall.")


def test_the_backlog_of_a_work_that_the_same_cause_keeps_busy_is_no_finding_of_its_own(why):
    backlog = {**waited("workqueue", "second", 900 * MS), **{
        key: value for key, value in busy("workqueue", "second", 10, source=HOG).items()
        if key not in ("run", "delay")}}
    assert heads(why(busy("workqueue", "first", 20, source=HOG), backlog)) == [("busy", "first")]


def test_a_tasks_holders_are_summed_by_name(why):
    holders = [(task("backup", 50), 200), (task("backup", 51), 200), (HOG, 100)]
    [finding] = why({**waited("sched", "web", 500 * MS, HOG, number=7), "profile": {"delay": [
        {"holder": holder, "stack": None, "ns": ms * MS} for holder, ms in holders]}}, pids=[7])
    assert "80 % behind processes named backup, 20 % behind the process hog:8." in finding["text"]


def test_a_spike_is_not_hidden_by_a_work_that_has_much_of_the_other_waiting(why):
    holders = [(HOG, 150), (a_work("softirq", "TIMER"), 100)]
    found = why(busy("softirq", "TIMER", 10, task=WEB), {
        **waited("sched", "web", 150 * MS, HOG, number=7), "profile": {"delay": [
            {"holder": holder, "stack": None, "ns": ms * MS} for holder, ms in holders]}}, pids=[7])
    assert heads(found) == [("stalled", "web"), ("busy", "TIMER")]


def test_a_holder_that_was_caught_in_the_tracer_has_no_place(why):
    [finding] = why(waited("workqueue", "job", 900 * MS, a_work("softirq", "RCU"), ["(kworkbpf)"]))
    assert finding["text"].endswith("had the CPU.") and finding["stack"] is None


def test_unrelated_troubles_stay_apart_and_the_worst_five_come_first(why):
    rows = [busy("workqueue", f"job{i}", 10 + i, source=task(f"p{i}", 20 + i)) for i in range(6)]
    assert heads(why(*rows, in_flight=[flight("hang", 9 * S)])) == [
        ("stuck", "hang"), *(("busy", f"job{i}") for i in (5, 4, 3, 2))]


def test_a_large_item_of_unknown_source_comes_before_a_neighbours_small_one(why):
    found = why(busy("workqueue", "small", 1, task=WEB, source=CRON),
                busy("workqueue", "large", 10, count=0, task=WEB),
                busy("softirq", "TIMER", 12, task=WEB), pids=[7])
    assert [each["work"]["name"] for each in found] == ["large", "small", "TIMER"]


def test_a_late_timer_names_what_ran_but_does_not_blame_it(why):
    [found] = why(late_timer(100 * MS, HOG, SPINS))
    assert (found["holder"], found["stack"], found["time_ns"]) == (HOG, SPINS, 100 * MS)
    assert "hog:8 was running, in spin_here <- some_syscall. Either interrupts were off, or a " \
        "hypervisor" in found["text"]


def test_a_threads_slices_after_a_preemption_do_not_hide_who_wakes_it(why):
    [found] = why(busy("thread", "journal", 10, number=5, source=CRON),
                  busy("thread", "journal", 20, number=5, source=None))
    assert found["source"] == CRON


def test_the_process_behind_a_related_work_is_named(why):
    [found] = why(busy("softirq", "BLOCK", 8, source=task("journal", 5)),
                  busy("softirq", "BLOCK", 10), busy("thread", "journal", 9, number=5, source=CRON))
    assert found["text"].endswith("That is set off mostly by the process cron:9.")


def test_short_lived_processes_are_named_together(why):
    [found] = why(*(busy("workqueue", "job", 2, source=task("cc1", pid)) for pid in range(9, 29)))
    assert "set off mostly by processes named cc1" in found["text"]


def test_findings_are_worked_out_again_from_a_saved_report(kworkbpf):
    saved = encode(made(*FOUND["interrupts off, and twenty works that waited"][0])).decode()
    first = kworkbpf.run("why", "-ji", "-", input=saved).stdout
    assert kworkbpf.run("why", "-ji", "-", input=first).stdout == first
    assert "findings" not in kworkbpf.json("report", "-ji", "-", input=first)[0]
    page = kworkbpf.run("-i", "-", "--format", "html", input=first).stdout
    assert page.index("id=findings") < page.index("came 100 ms late") < page.index("id=summary")


@pytest.mark.parametrize("name", [*HOSTILE_NAMES, "a'; reboot #", "$(reboot)"], ids=ascii)
def test_names_stay_text(kworkbpf, why, tmp_path, name):
    one = sampled(busy("workqueue", name, 50, source=task(name[:4], 5)), name)
    [found] = why(one)
    assert shlex.split(found["command"])[2:4] == ["-n", found["work"]["name"]]
    (tmp_path / "run.json").write_bytes(encode(made(one)))
    text = kworkbpf.run("why", "-i", tmp_path / "run.json").stdout
    assert all(line.isprintable() for line in text.split("\n"))
    page = kworkbpf.run("why", "-i", tmp_path / "run.json", "--format", "html").stdout
    section = page[page.index("<section id=findings>"):page.index("<dl id=summary>")]
    assert set(re.findall(r"<(\w+)", section)) == {"section", "h2", "ol", "li", "b", "p", "small",
                                                   "code"}


@pytest.mark.parametrize("line, cause", [
    ("--format csv", "why cannot write csv; choose from table, json, html"),
    ("--by cpu", "why does not take --by"), ("--no-delay", "why does not take --no-delay"),
    ("-i -", "why needs works by name")])
def test_wrong_usage(kworkbpf, line, cause):
    summed = encode(report(work("irq", None, [US]), by=["class"])).decode()
    assert cause in kworkbpf.run("why", *line.split(), input=summed, status=2).stderr


def test_a_report_of_0_2_0_will_do(kworkbpf):
    assert "findings" in kworkbpf.json("why", "-ji", ROOT / "tests/cli/samples/schema-1.json")[0]


@pytest.mark.root
@pytest.mark.parametrize("rows, keys, _", FOUND.values(), ids=FOUND)
def test_the_next_command_works(kworkbpf, why, rows, keys, _):
    [found] = why(*rows, **keys)
    command = re.sub(r"-C \d+", "-C 0", found["command"]).replace("-p 7", "-p 1")
    kworkbpf.run(*shlex.split(command.replace("-I 1s", "-I 5ms"))[1:-1], "10ms")


def test_the_docs_have_every_limit():
    units = {"PERCENT": "%", "MS": "ms", "PER_SECOND": "/s"}
    limits = re.findall(r"X\((\w+), (\w+), ([\d.]+), ([\d.]+)\)",
                        (ROOT / "src/why/limits.h").read_text())
    assert re.findall(r"^\| `([A-Z_]+)` \| (.*?) \| (.*?) \|", (ROOT / "docs/why.md").read_text(),
                      re.M) == [
        (name, *(f"{value} {units[unit]}" if value != "0" else "off" for value in values))
        for name, unit, *values in limits] != []
