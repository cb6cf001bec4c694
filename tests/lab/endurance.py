# SPDX-License-Identifier: GPL-2.0
"""The long tests, which only "tools/lab endure" runs."""

import os

from counts import SNAPSHOT, assert_counts_agree
from guests.rootfs import debian_program
from harness import json_lines, total
from known import SECOND, US, Lab, assert_within, busy_ns_by_cpu, traced
from leftovers import assert_nothing_left, kill_tracers

STRESS = ("stress-ng --quiet --temp-path /tmp --switch 1 --fork 1 --udp 1 --sock 1 --timer 1 "
          "--timer-freq 2000 --tlb-shootdown 1 --mmap 1 --mmap-bytes 16M --pty 1 --pty-max 16")
# The tracer's own pages, and what the kernel holds for its maps and programs.
MEMORY_KB = ("cat /proc/$PPID/status /proc/$PPID/fdinfo/* 2>/dev/null | "
             "awk '/^VmRSS/ { kb += $2 } /^memlock/ { kb += $2 / 1024 } END { print int(kb) }'")
SAMPLES = 10


def test_counts_match_and_memory_is_flat_under_stress(lab):
    seconds = round(60 * float(os.environ["LAB_MINUTES"]))
    script = f"""
        {SNAPSHOT}
        {STRESS} --timeout {seconds} &
        for _ in $(seq {SAMPLES}); do
            workload -q fsyncs 2000
            sleep {seconds / SAMPLES}
            {MEMORY_KB} >>/tmp/memory
        done
        wait $!
        {SNAPSHOT}"""
    files = debian_program(lab.kernel.arch, "stress-ng", "usr/bin/stress-ng")
    with Lab(lab.kernel, files=files) as stressed:
        stressed.revive()
        stressed.sh("mkdir /dev/pts /dev/shm; mount -t devpts devpts /dev/pts")
        snapshots = stressed.sh(f"{SNAPSHOT}\n{traced('report -I 100ms', script)}\n{SNAPSHOT}",
                                timeout_s=2 * seconds + 300)
        reports = json_lines(stressed.sh("cat /tmp/report"))
        memory_kb = [int(line) for line in stressed.sh("cat /tmp/memory").split()]

    lost = {key: total((report["lost"] for report in reports), key) for key in reports[0]["lost"]}
    atoms = sum(total(report["works"]) for report in reports)
    print(f"\n{len(reports)} intervals, {atoms} atoms, lost {lost}, memory in kB {memory_kb}")
    assert_counts_agree(reports, snapshots)
    assert (lost["overflow"], lost["delays"]) == (0, 0)
    # Rows are touched for the first time early on.
    assert memory_kb[0] > 0
    assert memory_kb[-1] - memory_kb[SAMPLES // 2 - 1] <= 64
    for earlier, later in zip(reports, reports[1:]):
        assert_within((later["start_s"] - earlier["start_s"]) * SECOND,
                      (earlier["elapsed_ns"] - 2 * US, earlier["elapsed_ns"] + 2 * US))
    for report in reports:
        assert max(busy_ns_by_cpu(report).values(), default=0) <= report["elapsed_ns"]


def test_200_killed_tracers_leave_nothing(lab):
    kill_tracers(lab, 200)
    assert_nothing_left(lab)
