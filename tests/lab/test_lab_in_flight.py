# SPDX-License-Identifier: GPL-2.0
"""Work that does not finish, whether it began before tracing or after."""

import pytest
from known import MS, SECOND, US, assert_within, play, traced

# The kernel would otherwise lend other tasks a little of a real-time spinner's CPU. This runs on
# that CPU, since Linux 6.12 warns if the server that it turns off is idle.
STARVE_FULLY = """
! grep -qx -- -1 /proc/sys/kernel/sched_rt_runtime_us || exit 0
taskset -p 2 $$ >/dev/null
echo -1 >/proc/sys/kernel/sched_rt_runtime_us
mount -t debugfs debugfs /sys/kernel/debug
for server in /sys/kernel/debug/sched/*_server/cpu1/runtime; do
    [ ! -e $server ] || echo 0 >$server
done
umount /sys/kernel/debug
"""


def trace_until_released(lab, before, during):
    """Nothing is released until the report is out. The tracer keeps off CPU 1."""
    return lab.collect(f"""
        taskset -p 1 $$ >/dev/null
        {before}
        {traced('report', during)} &
        for _ in $(seq 600); do
            [ ! -s /tmp/report ] || break
            sleep 0.1
        done
        [ -s /tmp/report ] && in_time=true || in_time=false
        {play('release')}
        wait $!
        $in_time""")


def only_flight(trace, name, state, at_least):
    [flight] = trace.flights(name)
    assert (flight["class"], flight["queue"], flight["count"]) == ("workqueue", "lab", 1)
    assert (flight["state"], flight["at_least"]) == (state, at_least)
    return flight


def assert_age(trace, flight, instant):
    """Its age must be the time from that instant, or else from the start, to the report's end."""
    start_ns = round(trace.report["start_s"] * SECOND)
    end_ns = start_ns + trace.report["elapsed_ns"]
    after_ns, before_ns = trace.answers[flight["name"]][instant]
    assert_within(flight["age_ns"],
                  (end_ns - max(before_ns, start_ns) - US, end_ns - after_ns + US))


def assert_sleeps_in_the_module(flight):
    assert flight["comm"].startswith("kworker/0:") and flight["tid"] > 0
    stack = flight["stack"]
    assert stack.index("lab_stuck_here") < stack.index("lab_hang") < stack.index("worker_thread")


def test_hung_item_is_listed_with_its_age_and_stack(lab):
    trace = trace_until_released(lab, "", f"{play('hang')}; sleep 0.3")
    flight = only_flight(trace, "lab_hang", "running", at_least=False)
    assert_age(trace, flight, "last_entry_ns")
    assert_sleeps_in_the_module(flight)


def test_item_that_hung_before_the_start_is_listed(lab):
    trace = trace_until_released(lab, play("hang"), "sleep 0.3")
    flight = only_flight(trace, "lab_hang", "running", at_least=True)
    assert_age(trace, flight, "last_entry_ns")
    assert_sleeps_in_the_module(flight)


def test_item_that_was_spinning_before_the_start_has_its_cpu_time(lab):
    trace = trace_until_released(lab, play("churn"), play("watch_churn"))
    flight = only_flight(trace, "lab_churn", "running", at_least=True)
    assert_age(trace, flight, "last_entry_ns")
    row = trace.row("workqueue", "lab_churn")
    assert (flight["cpu"], row["count"]) == (1, 0)
    assert_within(row["cpu_ns"], (200 * MS, trace.report["elapsed_ns"]))


def test_item_that_ends_without_its_entry_seen_counts_and_has_no_run_time(lab):
    trace = lab.trace("report", play("release"), before=f"{play('hang')};")
    row = trace.row("workqueue", "lab_hang")
    assert (row["count"], row["run"], row["delay"]) == (1, None, None)
    assert not trace.flights("lab_hang")


@pytest.mark.parametrize("when", ["during", "before"])
def test_starved_item_is_reported_while_its_cpu_is_held(lab, when):
    lab.sh(STARVE_FULLY)
    before, during = (play("starve"), ":") if when == "before" else ("", play("starve"))
    trace = trace_until_released(lab, before, f"{during}; sleep 0.3")
    flight = only_flight(trace, "lab_starved", "pending", at_least=when == "before")
    assert_age(trace, flight, "last_raise_ns")
    assert flight["cpu"] == 1
