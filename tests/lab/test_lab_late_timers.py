# SPDX-License-Identifier: GPL-2.0
"""The timer interrupt's delay, which shows a CPU that had interrupts off or was not running."""

import re

import pytest
from guests.rootfs import debian_program
from harness import json_lines, works
from known import MS, SECOND, US, assert_within, only_in_the_matrix, play, traced

SCRIPT = f"echo $$\n{play('interrupts_off 0', 'interrupts_off_item 1')}"
ITEM = {"kind": "work", "class": "workqueue", "name": "lab_deaf_item"}
TIMERS = ("local_timer", "arch_timer")


def timer_rows(report):
    return [row for name in TIMERS for row in works(report, "irq", name)]


def holders(trace):
    """Each scenario's answer, CPU and holder."""
    shell = {"kind": "task", "pid": int(trace.printed), "comm": "sh"}
    return [(trace.answers["late_for_task"], 0, shell), (trace.answers["late_for_item"], 1, ITEM)]


def test_interrupts_off_make_the_timer_late_and_name_the_code(lab):
    trace = lab.trace("latency --by cpu", SCRIPT)
    delays = {row["cpu"]: row["delay"] for row in timer_rows(trace.report)}
    for answer, cpu, holder in holders(trace):
        assert_within(delays[cpu]["max_ns"], answer["delay"]["max_ns"])
        assert delays[cpu]["max_ns"] >= 100 * MS
        assert delays[cpu]["max_holder"] == holder
        # It need not be innermost: another interrupt may come first, and start a preemption.
        assert "lab_interrupts_off" in delays[cpu]["max_holder_stack"]
    table = lab.sh("kworkbpf latency --by cpu -i /tmp/report")
    assert "BEHIND" in table and "lab_deaf_item" in table and "lab_interrupts_off" in table


@only_in_the_matrix
def test_late_timers_line_has_the_stack_that_held_it_up(lab):
    trace = lab.trace("timehist -k all --slower delay:100ms -g", SCRIPT)
    for answer, cpu, holder in holders(trace):
        after_ns, before_ns = answer["last_entry_ns"]
        [atom] = [atom for atom in trace.objects[:-1] if atom["name"] in TIMERS and
                  atom["cpu"] == cpu and after_ns - US <= atom["start_s"] * SECOND <= before_ns]
        assert_within(atom["delay_ns"], answer["delay"]["max_ns"])
        assert atom["holder"] == holder and "lab_interrupts_off" in atom["holder_stack"]


def test_paused_guest_is_a_late_timer_that_blames_no_code_for_certain(lab):
    """Both CPUs are kept busy, since an idle one may have no timer due."""
    script = """
        workload -C 0 spin 600000 & first=$!
        workload -C 1 spin 600000 & second=$!
        sleep 0.2; echo >/tmp/ready; read -r _ </tmp/over; kill $first $second"""
    lab.sh(f"""
        rm -f /tmp/report /tmp/ready /tmp/over /tmp/status; mkfifo /tmp/ready /tmp/over /tmp/status
        ({traced('latency', script)} && echo 0 || echo $?) | cat >/tmp/status &
        read -r _ </tmp/ready""")
    lab.pause(0.3)
    assert lab.sh("echo >/tmp/over; cat /tmp/status") == "0\n"
    [report] = json_lines(lab.sh("cat /tmp/report"))
    [row] = timer_rows(report)
    # The next tick was due at most 10 ms into the pause.
    assert_within(row["delay"]["max_ns"], (290 * MS, report["elapsed_ns"]))
    assert "hypervisor" in lab.sh("kworkbpf latency -i /tmp/report")


@only_in_the_matrix
def test_late_timer_agrees_with_rtla_timerlat(lab):
    lab.sh("mount -t tracefs tracefs /sys/kernel/tracing")
    try:
        if "timerlat" not in lab.sh("cat /sys/kernel/tracing/available_tracers").split():
            pytest.skip("this kernel has no timerlat tracer")
        lab.install(debian_program(lab.kernel.arch, "rtla", "usr/bin/rtla"))
        trace = lab.trace("latency -C 1", f"""
            rtla timerlat top --quiet --nano --cpus 1 --period 1000 &
            until pidof timerlat/1 >/dev/null; do kill -0 $!; sleep 0.1; done
            sleep 0.3; {play('interrupts_off 1')}; sleep 0.1
            kill -INT $!; wait $!""")
    finally:
        lab.sh("umount /sys/kernel/tracing")
    # Its columns for the interrupt are the current, least, mean and most.
    theirs_ns = int(re.search(r"^ *1 #\d+ +\|(?: +\d+){3} +(\d+)", trace.printed, re.M)[1])
    assert theirs_ns >= 100 * MS
    # Its own timer was due at most one period after the first, and is run a little later.
    [row] = timer_rows(trace.report)
    assert row["delay"]["max_ns"] == pytest.approx(theirs_ns, rel=0.05)
