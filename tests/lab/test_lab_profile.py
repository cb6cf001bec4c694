# SPDX-License-Identifier: GPL-2.0
"""profile, against items whose insides are known."""

import pytest
from harness import total, works
from known import MS, only_in_the_matrix, play
from profiles import assert_stacks_add_up, entries, share

ONLINE = "/sys/devices/system/cpu/cpu1/online"
RESTRICT = "/proc/sys/kernel/kptr_restrict"
PARANOID = "/proc/sys/kernel/perf_event_paranoid"

# The tracer is stopped while the twins come and go, so it can name their stacks only afterwards.
SCRIPT = f"""
{play('sleeps', 'masks', 'beneath', 'deep_stack', 'spin')}
kill -STOP $PPID
for twin in twin_a twin_b; do insmod /lib/$twin.ko runs=1 spin_ms=40; rmmod $twin; done
kill -CONT $PPID
echo 0 >{ONLINE}; echo 1 >{ONLINE}; sleep 0.6
{play('shares 1')}
"""


@pytest.fixture
def trace(lab):
    def run():
        before = lab.sh(f"cat {RESTRICT}; echo 2 >{RESTRICT}").strip()
        try:
            return lab.trace("profile -k workqueue,softirq,tasklet" if "tasklet" in lab.classes
                             else "profile -k workqueue,softirq", SCRIPT)
        finally:
            lab.sh(f"echo {before} >{RESTRICT}; echo 1 >{ONLINE}")
    return lab.once("profile", run)


def true_share(trace, name, other):
    """By the module's own clock, which includes the emulator's stalls as CPU time does."""
    ours, theirs = (trace.answers[each]["run"]["total_ns"][0] for each in (name, other))
    return ours / (ours + theirs)


def assert_divided(trace, rows, name, other, error):
    """Some stacks have neither function, since 5.10 cannot unwind from a retpoline."""
    ours, theirs = share(rows, "cpu", name), share(rows, "cpu", other)
    assert ours + theirs > 0.6
    assert ours / (ours + theirs) == pytest.approx(true_share(trace, name, other), abs=error)


def assert_cpu_shares(trace, error):
    rows = trace.rows("workqueue", "lab_shares")
    assert total(entries(rows, "cpu"), "samples") >= 100
    assert_divided(trace, rows, "lab_spin_70", "lab_spin_30", error)


def test_cpu_time_is_divided_rightly_on_a_cpu_that_came_online(trace):
    assert [each["cpu"] for each in trace.row("workqueue", "lab_shares")["per_cpu"]] == [1]
    assert_cpu_shares(trace, 0.1)


def test_stacks_add_up_and_end_where_the_item_begins(trace):
    assert_stacks_add_up(trace.report)
    stacks = entries(trace.rows("workqueue", "lab_shares"), "cpu", "lab_spin_70")
    assert {tuple(entry["stack"][-2:]) for entry in stacks} == {("lab_spin_70", "lab_shares")}


@pytest.mark.parametrize("function, least_ns", [("lab_sleep_75", 120 * MS),
                                                ("lab_sleep_25", 40 * MS)])
def test_sleeps_are_timed_exactly(trace, function, least_ns):
    row = trace.row("workqueue", "lab_sleeps")
    sleeps = entries([row], "sleep", function)
    assert total([each for each in sleeps if "(preempted)" not in each["stack"]]) == 4
    # Whatever the item did before it was switched out is CPU time, and no sleep.
    assert least_ns - row["cpu_ns"] - 4 * MS <= total(sleeps, "ns")
    assert total(sleeps, "ns") <= trace.answers[function]["run"]["total_ns"][1]


def test_a_late_sample_stands_for_the_time_with_interrupts_off(trace):
    assert_divided(trace, trace.rows("workqueue", "lab_masks"), "lab_interrupts_off",
                   "lab_interrupts_on", 0.25)


def test_a_softirq_on_top_of_an_item_is_not_in_its_profile(trace):
    item, softirq = trace.rows("workqueue", "lab_beneath"), trace.rows("softirq", "TASKLET")
    assert entries(item, "cpu", "spin") and not entries(item, "cpu", "lab_thief")
    assert share(softirq, "cpu", "lab_thief") > 0.4
    assert not entries(softirq, "cpu", "lab_beneath")


def test_a_part_has_its_own_profile_and_is_in_its_parents(lab, trace):
    lab.need_class("tasklet")
    stacks = entries(trace.rows("tasklet", "lab_thief"), "cpu", "atom_run")
    assert {entry["stack"][-1] for entry in stacks} == {"lab_thief"}
    assert total(stacks, "samples") == total(
        [entry for entry in entries(trace.rows("softirq", "TASKLET"), "cpu", "atom_run")
         if "lab_thief" in entry["stack"]], "samples")


def test_a_deep_stack_says_that_it_was_cut(trace):
    stacks = entries(trace.rows("workqueue", "lab_deep"), "cpu", "spin")
    assert {tuple(entry["stack"][-2:]) for entry in stacks} == {("lab_recurse", "(cut)")}


@pytest.mark.parametrize("twin", ["twin_a_item", "twin_b_item"])
def test_stacks_keep_their_names_after_their_module_has_gone(trace, twin):
    assert total(entries(trace.rows("workqueue"), "cpu", twin), "samples") >= 5


def test_a_delay_opens_into_the_task_that_kept_the_cpu(trace):
    delays = entries(trace.rows("workqueue", "lab_spin"), "delay")
    behind_shell = [each for each in delays if (each["holder"] or {}).get("comm") == "sh"]
    assert total(behind_shell, "ns") > total(delays, "ns") / 2


def test_the_profile_of_an_item_that_never_ends_grows_in_every_interval(lab):
    trace = lab.collect(f"""
        taskset -p 1 $$ >/dev/null
        {play('churn')}
        kworkbpf profile --workqueue -I 300ms -c 3 -j -o /tmp/report || true
        {play('release')}""")
    assert len(trace.objects) == 3
    for report in trace.objects:
        rows = works(report, "workqueue", "lab_churn")
        assert total(rows) == 0 and share(rows, "cpu", "lab_churn") > 0.5
        assert_stacks_add_up(report)


@only_in_the_matrix
def test_slower_keeps_only_the_slow_atom(lab):
    rows = lab.trace("profile --workqueue --slower cpu:250ms",
                     play("mostly_fast")).rows("workqueue", "lab_mostly_fast")
    assert total(rows) == 201
    assert 290 * MS <= total(entries(rows, "cpu"), "ns") <= total(rows, "cpu_ns") - 90 * MS
    assert share(rows, "cpu", "lab_slow_path") > 0.5 and share(rows, "sleep", "lab_slow_path") > 0.5
    assert not entries(rows, "cpu", "lab_fast_path") + entries(rows, "sleep", "lab_fast_path")


@only_in_the_matrix
def test_where_perf_events_are_not_allowed_the_tick_samples(lab):
    before = lab.sh(f"cat {PARANOID}; echo 3 >{PARANOID}").strip()
    try:
        trace = lab.trace("profile --workqueue 2>&1", play("shares"),
                          before="ulimit -l unlimited; /usr/bin/setpriv --bounding-set -sys_admin")
    finally:
        lab.sh(f"echo {before} >{PARANOID}")
    if trace.report["options"]["profile"]["event"] != "tick":
        pytest.skip("this kernel lets CAP_PERFMON open perf events at any level of paranoia")
    assert "samples are taken at the tick" in trace.printed
    assert_cpu_shares(trace, 0.1)


@only_in_the_matrix
def test_kswapd_opens_into_reclaim(lab):
    rows = lab.trace("profile", """
        workload -q lazy-frees $(awk '/MemTotal/ { print int($2 / 700) }' /proc/meminfo)
        """).rows("thread", "kswapd0")
    assert total(entries(rows, "cpu"), "samples") >= 10
    assert share(rows, "cpu", "shrink_node") > 0.5
    assert {entry["stack"][-1] for entry in entries(rows, "cpu", "shrink_node")} == {"kswapd"}


@only_in_the_matrix
def test_cycles_take_samples_where_the_machine_counts_them(lab):
    if lab.kernel.arch != "arm64":
        result = lab.sh("kworkbpf profile -e cycles -d 0.1 2>&1 || echo status $?")
        assert "cannot sample cycles: this machine has no such counter" in result
        assert "status 1" in result
        return
    assert_cpu_shares(lab.trace("profile --workqueue -e cycles", play("shares")), 0.15)
