# SPDX-License-Identifier: GPL-2.0
"""Thousands of works of one class fire first, and the other classes must still get their rows."""

import re
from collections import Counter

import pytest
from harness import total
from known import assert_within, play, traced

NR_LINES, NR_FUNCTIONS, MAX_ROWS = 2560, 5000, 2000
FIRST_PACKET = "workload -q datagrams 1"
SCRAPE = "wget -qO /tmp/metrics http://127.0.0.1:9759/metrics"


def served_and_reported(lab, script, report_options=""):
    """The exporter and a report both trace the script. The exporter's counts are printed."""
    return lab.collect(f"""
        kworkbpf serve 2>/tmp/errors &
        trap "kill $!; wait" EXIT
        until {SCRAPE} 2>/dev/null; do kill -0 $!; sleep 0.2; done
        {traced(f'report {report_options}', script)}
        {SCRAPE}
        grep ^kworkbpf_work_runs_total /tmp/metrics""")


def counts(trace, output):
    """By class and name."""
    if output == "report":
        found = [(row["class"], row["name"], row["count"]) for row in trace.report["works"]]
    else:
        found = re.findall(r'class="(\w+)",name="([^"]+)".* (\d+)', trace.printed)
    sums = Counter()
    for work_class, name, count in found:
        sums[work_class, name] += int(count)
    return sums


@pytest.fixture(params=["serve", "report"])
def output(request):
    return request.param


def trace_many_lines(lab):
    lab.sh(play("add_lines"))
    try:
        return served_and_reported(lab, f"{play('fire_lines')}\n{FIRST_PACKET}\n{play('spin')}")
    finally:
        lab.sh(play("remove_lines"))


def test_room_grows_with_the_interrupt_lines(lab, output):
    found = counts(lab.once("many lines", lambda: trace_many_lines(lab)), output)
    assert found["irq", "lab-line"] == NR_LINES
    assert found["softirq", "NET_RX"] > 0 and found["workqueue", "lab_spin"] == 5
    assert not [name for _, name in found if name == "(other)"]


def trace_many_functions(lab):
    """Also gives the kernel's count of items: before the run, twice inside it, and after."""
    count = "cat /proc/lab_items >>/tmp/items"
    lab.sh(f": >/tmp/items; {count}")
    trace = served_and_reported(
        lab, f"{count}\n{play('many')}\n{count}\n{FIRST_PACKET}\n{play('tasklet', 'renamed')}",
        f"--max-rows {MAX_ROWS}")
    return trace, [int(line) for line in lab.sh(f"{count}; cat /tmp/items").split()]


@pytest.fixture
def many_functions(lab):
    if lab.kernel.cpus > 2:
        pytest.skip("room for the softirqs of so many CPUs may also hold all 5,000 functions")
    return lab.once("many functions", lambda: trace_many_functions(lab))


def test_5000_functions_overflow_with_exact_totals(many_functions):
    trace, (first, start, end, last) = many_functions
    rows, other = trace.rows("workqueue"), trace.rows("workqueue", "(other)")
    named = [row for row in rows if row["name"].startswith("lab_many_")]
    # From Linux 7.0, the kernel skips a program while it is preempted, and counts that.
    skipped = trace.report["lost"]["recursion"]
    assert_within(total(rows), (end - start - skipped, last - first))
    # More than the room holds may be named, if the collector frees rows during the burst.
    assert_within(len(named), (1500, NR_FUNCTIONS - 1))
    assert {row["count"] for row in named} == {1}
    assert trace.report["lost"]["overflow"] == total(other) >= NR_FUNCTIONS - len(named) - skipped


def test_one_class_cannot_crowd_out_the_others(many_functions, output):
    found = counts(many_functions[0], output)
    assert found["softirq", "NET_RX"] > 0 and found["softirq", "HI"] == 5
    assert (found["irq", "lab-first"], found["irq", "lab-second"]) == (10, 20)
    assert [work_class for work_class, name in found if name == "(other)"] == ["workqueue"]
