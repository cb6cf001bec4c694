# SPDX-License-Identifier: GPL-2.0
"""timehist --profile: where one slow atom's time went, against what the module timed."""

from dataclasses import replace

import pytest
from harness import json_lines, total
from known import MS, Lab, assert_within, only_in_the_matrix, play
from recordings import TraceFile, assert_adds_up, held_by, ns_in

ITEMS = "timehist --profile -k workqueue,irq --slower run:7ms --slower delay:15ms"
SCENARIOS = ("in_line", "moved", "outranked", "sleeps", "masks", "beneath", "migrate",
             "interrupts_off 1")

# A 1 ms loop on CPU 1 is held up by a shell, and in the middle of that by a sender of datagrams.
# A first round warms them up. Each prints their CPU time, and the CPU's count of NET_RX.
HELD_UP = """
    taskset -p 1 $$ >/dev/null
    cd /tmp; rm -f go send sent; mkfifo go send sent
    ln -sf /usr/bin/workload trader; ln -sf /usr/bin/workload sender
    /usr/bin/chrt -f 50 ./sender -C 1 -r datagrams 180 <send >sent & sender=$!
    /usr/bin/chrt -f 40 taskset 2 sh -c '
        count() { i=0; while [ $i -lt 300 ]; do i=$((i + 1)); done; }
        while read -r _; do count; echo; count; done' <go >send & shell=$!
    exec 3>go 4<sent
    asleep() { until grep -q "($2) S" /proc/$1/stat; do sleep 0.05; done; }
    round() {
        echo >&3; read -r summary <&4
        asleep $shell sh; asleep $sender sender
        cut -d' ' -f1 /proc/$shell/schedstat /proc/$sender/schedstat
        awk '/NET_RX/ { print $3 }' /proc/softirqs
    }
    round
    /usr/bin/chrt -f 10 ./trader -C 1 -R 1000 naps 600000 3>&- & trader=$!
    asleep $trader trader; sleep 0.2
    round; sleep 0.1; echo "$summary"
    kill $trader; exec 3>&-; wait $sender"""


@pytest.fixture
def recording(lab):
    def record():
        trace = lab.trace(ITEMS, play(*SCENARIOS))
        return trace, lab.sh("kworkbpf timehist -i /tmp/report --format trace")
    return lab.once("recording", record)


@pytest.fixture
def trace(recording):
    return recording[0]


def atom_of(trace, name):
    [atom] = [atom for atom in trace.objects[:-1] if atom["name"] == name]
    assert_adds_up(atom)
    return atom


def interrupts_ns(entries):
    return total([entry for entry in entries if (entry["holder"] or {}).get("class") in
                  ("irq", "softirq")], "ns")


def test_timer_loop_waits_behind_a_sender_its_softirqs_and_a_shell(lab):
    trace = lab.trace("timehist --profile --sched -n trader --slower delay:4ms", HELD_UP)
    *times, summary = trace.printed.splitlines()
    shell_ns, sender_ns, runs = (int(b) - int(a) for a, b in zip(times[:3], times[3:]))
    if runs < 180:
        pytest.skip("this kernel left NET_RX to ksoftirqd, which was already waiting")
    [atom] = [atom for atom in trace.objects[:-1] if held_by(atom["profile"]["delay"], "NET_RX")]
    assert_adds_up(atom)
    delay = atom["profile"]["delay"]
    sender, net_rx, shell = (total(held_by(delay, name), "ns")
                             for name in ("sender", "NET_RX", "sh"))
    others = atom["delay_ns"] - sender - net_rx - shell
    assert all(entry["holder"] for entry in delay)
    assert sum(entry.get("count", 0) for entry in held_by(delay, "NET_RX")) == 180
    assert sender and net_rx
    assert sender + net_rx >= json_lines(summary)[0]["elapsed_ns"] - others
    # The loop was not yet waiting when the shell began, but it was during all of its second half.
    assert shell >= shell_ns / 4 - others
    # The scheduler's figures include interrupts. It reads its clock some time before a switch, and
    # bills the rest to the next task, so only their sum is a bound.
    assert sender + net_rx + shell <= sender_ns + shell_ns + MS


def test_item_names_those_ahead_of_it_on_an_ordered_queue(trace):
    atom = atom_of(trace, "lab_last")
    assert_within(atom["delay_ns"], trace.answers["lab_last"]["delay"]["max_ns"])
    delay = atom["profile"]["delay"]
    first, second = (held_by(delay, name) for name in ("lab_first", "lab_second"))
    others_ns = atom["delay_ns"] - total(first + second, "ns")
    assert_within(total(first, "ns"), trace.answers["lab_first"]["cpu"]["max_ns"])
    least_ns, most_ns = trace.answers["lab_second"]["run"]["max_ns"]
    assert_within(total(second, "ns"), (least_ns - others_ns, most_ns))
    assert ns_in(second, "(asleep)") and ns_in(second, "sleep_at_least") >= 25 * MS


def test_item_whose_worker_is_woken_on_another_cpu_names_all_who_held_that(trace):
    atom = atom_of(trace, "lab_outranked")
    delay = atom["profile"]["delay"]
    assert atom["cpu"] == 1 and atom["timeline"]["raise_cpu"] == 0
    assert total(held_by(delay, "lab_high"), "ns") >= 100 * MS - interrupts_ns(delay)
    assert ns_in(held_by(delay, "lab_high"), "run_spinner")
    assert total(held_by(delay, "lab_low"), "ns") >= trace.answers["lab_low"]["cpu"]["max_ns"][0]
    # The shell went on running on the other CPU, but that held nothing up.
    least_ns, most_ns = trace.answers["lab_outranked"]["last_raise_ns"]
    assert total(held_by(delay, "sh"), "ns") <= most_ns - least_ns


def test_item_whose_worker_is_moved_names_what_held_its_first_cpu(trace):
    atom = atom_of(trace, "lab_moved")
    delay = atom["profile"]["delay"]
    assert atom["cpu"] == 0
    assert_within(atom["delay_ns"], trace.answers["lab_moved"]["delay"]["max_ns"])
    assert total(held_by(delay, "lab_spinner"), "ns") >= 50 * MS - interrupts_ns(delay)


def test_slow_run_has_its_stacks(trace):
    cpu = atom_of(trace, "lab_masks")["profile"]["cpu"]
    assert ns_in(cpu, "lab_interrupts_off") and ns_in(cpu, "lab_interrupts_on")
    assert not [entry for entry in cpu if "worker_thread" in entry["stack"]]


def test_slow_run_has_its_sleeps(trace):
    sleep = atom_of(trace, "lab_sleeps")["profile"]["sleep"]
    for name, least_ns in (("lab_sleep_75", 4 * 25 * MS), ("lab_sleep_25", 4 * 5 * MS)):
        assert_within(ns_in(sleep, name), (least_ns, trace.answers[name]["run"]["total_ns"][1]))


def test_slow_run_has_what_interrupted_it(trace):
    atom = atom_of(trace, "lab_beneath")
    assert interrupts_ns(atom["interruptions"]) >= 60 * MS
    assert max(atom["interruptions"], key=lambda entry: entry["ns"])["holder"]["class"] == "softirq"


def test_late_timer_has_the_stack_that_had_interrupts_off(trace):
    after_ns, before_ns = trace.answers["late_for_task"]["last_entry_ns"]
    [atom] = [atom for atom in trace.objects[:-1] if atom["class"] == "irq" and atom["cpu"] == 1
              and after_ns - 1000 <= atom["start_s"] * 1e9 <= before_ns
              and atom["delay_ns"] > 99 * MS]
    assert_adds_up(atom)
    assert ns_in(held_by(atom["profile"]["delay"], "sh"), "lab_interrupts_off") >= 95 * MS


def test_trace_shows_work_that_sleeps_or_migrates_in_pieces(recording):
    trace = TraceFile(recording[1])

    def pieces(name):
        return sorted((each for each in trace.slices if each["name"] == name),
                      key=lambda each: each["ts"])

    assert len({each["tid"] for each in pieces("lab_migrate")}) >= 2
    assert len(pieces("lab_sleeps")) > 8
    for name in ("lab_migrate", "lab_sleeps"):
        ends = [end["ts"] for start, end in trace.arrows if start["name"] == "resume"]
        assert all(each["ts"] in ends for each in pieces(name)[1:])
    [(start, end)] = [arrow for arrow in trace.arrows if arrow[0]["name"] == "raise" and
                      arrow[1]["ts"] == pieces("lab_outranked")[0]["ts"]]
    assert start["tid"] != end["tid"] and end["ts"] - start["ts"] >= 100_000


@only_in_the_matrix
def test_with_nothing_slow_it_writes_nothing_and_leaves_an_isolated_cpu_alone(lab):
    if lab.kernel.cpus > 2:
        pytest.skip("this guest's CPUs take turns, so none is ever alone")
    interrupts = r"awk '$3 ~ /^[0-9]+$/ { sum += $3 } END { print sum }' /proc/interrupts"
    memory = "awk '/^RssAnon/ { print $2 }' /proc/$PPID/status"
    script = f"sleep 3; {memory}; {interrupts}; sleep 3; {interrupts}; {memory}"
    script += f"; sleep 3; {memory}"
    isolated = replace(lab.kernel, cmdline=f"{lab.kernel.cmdline} isolcpus=1 nohz_full=1")
    with Lab(isolated) as quiet:
        quiet.revive()
        if quiet.run("grep -qx 1 /sys/devices/system/cpu/nohz_full").status:
            pytest.skip("this kernel has no nohz_full")
        quiet.sh("workload -C 1 spin 600000 & workload -C 0 -R 2000 datagrams 2000000 & sleep 1")
        untraced = quiet.sh(f"{interrupts}; sleep 3; {interrupts}").split()
        trace = quiet.trace("timehist --profile -k all --slower 1h", script)
    first_kb, before, after, second_kb, third_kb = map(int, trace.printed.split())
    assert [line["type"] for line in trace.objects] == ["end"]
    # Naming a work that runs for the first time takes memory once. Keeping the records of 6,000
    # atoms would take more than this in both periods.
    assert min(second_kb - first_kb, third_kb - second_kb) <= 160
    # The kernel itself interrupts such a CPU now and then. A sampler would do so 1,500 times.
    assert after - before <= int(untraced[1]) - int(untraced[0]) + 10
