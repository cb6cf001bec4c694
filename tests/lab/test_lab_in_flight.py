# SPDX-License-Identifier: GPL-2.0
"""Work that does not finish, whether it began before tracing or after."""

import pytest
from known import MS, SECOND, US, assert_within, only_in_the_matrix, play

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

# An item with 100 behind it, a threaded handler, and a kthread_work with 10 behind it.
HANGS = play("hang_ordered", "hang_handler", "hang_kthread")


def only_flight(trace, name, state, at_least, count=1, work_class="workqueue", queue="lab"):
    [flight] = trace.flights(name)
    assert (flight["class"], flight["queue"], flight["count"]) == (work_class, queue, count)
    assert (flight["state"], flight["at_least"]) == (state, at_least)
    assert not flight["count_at_least"]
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
    assert stack.index("lab_stuck_here") < stack.index("lab_hang")


@pytest.fixture(params=["during", "before"])
def when(request):
    return request.param


def trace_stuck(lab, script, when, options="report"):
    """Plays it "before" the start of tracing, or "during" it."""
    before, during = (script, ":") if when == "before" else ("", script)
    return lab.once((script, when, options), lambda: lab.trace_until_released(
        before, f"{during}\nsleep 0.3", options))


def test_hung_item_is_listed_with_its_age_and_stack(lab):
    trace = lab.trace_until_released("", f"{play('hang')}; sleep 0.3")
    flight = only_flight(trace, "lab_hang", "running", at_least=False)
    assert_age(trace, flight, "last_entry_ns")
    assert_sleeps_in_the_module(flight)


def test_item_that_hung_before_the_start_is_listed(lab):
    trace = lab.trace_until_released(play("hang"), "sleep 0.3")
    flight = only_flight(trace, "lab_hang", "running", at_least=True)
    assert_age(trace, flight, "last_entry_ns")
    assert_sleeps_in_the_module(flight)


def test_item_that_was_spinning_before_the_start_has_its_cpu_time(lab):
    trace = lab.trace_until_released(play("churn"), play("watch_churn"))
    flight = only_flight(trace, "lab_churn", "running", at_least=True)
    assert_age(trace, flight, "last_entry_ns")
    row = trace.row("workqueue", "lab_churn")
    assert (flight["cpu"], row["count"]) == (1, 0)
    assert_within(row["cpu_ns"], (200 * MS, trace.report["elapsed_ns"]))


def test_starved_items_are_reported_while_their_cpu_is_held(lab, when):
    lab.sh(STARVE_FULLY)
    trace = trace_stuck(lab, play("starve_crowd"), when)
    flight = only_flight(trace, "lab_starved", "pending", at_least=when == "before")
    assert_age(trace, flight, "last_raise_ns")
    assert flight["cpu"] == 1
    crowd = only_flight(trace, "lab_starved_crowd", "pending", when == "before", count=1000)
    assert crowd["cpu"] == 1


def test_thread_that_runs_on_and_on_is_busy_and_not_stuck(lab, when):
    lab.sh(STARVE_FULLY)
    trace = trace_stuck(lab, play("starve_crowd"), when)
    assert not trace.flights("lab_spinner")
    # The kernel work that interrupts it is not its own, and under emulation that is slow.
    assert_within(trace.row("thread", "lab_spinner")["cpu_ns"],
                  (100 * MS, trace.report["elapsed_ns"]))


def with_kthread(lab):
    """A kernel without that class's tracepoints refuses to be asked for it."""
    return "report -k irq,softirq,workqueue" + (",kthread" if "kthread" in lab.classes else "")


@pytest.fixture
def hangs(lab, when):
    return trace_stuck(lab, HANGS, when, with_kthread(lab))


def test_items_behind_a_hung_one_on_an_ordered_queue_are_listed(hangs, when):
    only_flight(hangs, "lab_hang", "running", when == "before", queue="lab_ordered")
    only_flight(hangs, "lab_blocked", "pending", when == "before", count=100, queue="lab_ordered")


def test_hung_threaded_handler_is_listed(hangs, when):
    flight = only_flight(hangs, "lab-hung", "running", when == "before", work_class="irq_thread",
                         queue=None)
    assert_age(hangs, flight, "last_entry_ns")
    assert flight["comm"].startswith(f"irq/{flight['number']}-lab")
    assert flight["stack"].index("lab_stuck_here") < flight["stack"].index("lab_hung_handler")
    # Its thread first runs before it knows its handler, and that must not begin an atom.
    assert not hangs.rows("irq_thread", "(unnamed)")


def test_hung_kthread_work_is_listed_with_those_behind_it(lab, hangs, when):
    lab.need_class("kthread")
    kind = {"at_least": when == "before", "work_class": "kthread", "queue": None}
    flight = only_flight(hangs, "lab_kthread_hang", "running", **kind)
    assert_age(hangs, flight, "last_entry_ns")
    assert flight["comm"] == "lab_worker"
    assert flight["stack"].index("lab_stuck_here") < flight["stack"].index("lab_kthread_hang")
    only_flight(hangs, "lab_kthread_blocked", "pending", count=10, **kind)


def test_work_from_before_the_start_counts_when_it_ends_and_has_no_delay(lab):
    trace = lab.trace(with_kthread(lab), play("release"), before=f"{HANGS};")
    works = [("workqueue", "lab_hang", 1), ("workqueue", "lab_blocked", 100),
             ("irq_thread", "lab-hung", 1), ("kthread", "lab_kthread_hang", 1),
             ("kthread", "lab_kthread_blocked", 10)]
    for work_class, name, count in (work for work in works if work[0] in lab.classes):
        row = trace.row(work_class, name)
        assert (row["count"], row["delay"]) == (count, None), name
        # Only those that were still waiting had their entry seen.
        assert (row["run"] is not None) == name.endswith("blocked"), name
        assert not trace.flights(name)


@only_in_the_matrix
def test_count_of_a_list_that_is_too_long_to_walk_says_at_least(lab):
    """There are 70,000. The kernel's other lists take a few of the 65,536 steps."""
    [flight] = trace_stuck(lab, play("hang_flooded"), "before").flights("lab_blocked")
    assert_within(flight["count"], (65_000, 65_536))
    assert flight["count_at_least"]


@pytest.mark.parametrize("offset_s", [100_000, -5])
@only_in_the_matrix
def test_time_namespace_moves_instants_and_leaves_ages_alone(lab, offset_s):
    trace = lab.trace_until_released(
        "while [ $(cut -d. -f1 /proc/uptime) -lt 6 ]; do sleep 1; done",
        f"{play('hang')}; sleep 0.3",
        runner=f"/usr/bin/unshare --fork --time --monotonic {offset_s}")
    trace.report["start_s"] -= offset_s
    assert_age(trace, only_flight(trace, "lab_hang", "running", at_least=False), "last_entry_ns")
