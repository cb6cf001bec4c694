# SPDX-License-Identifier: GPL-2.0
"""Work items against known answers."""

import pytest
from harness import total
from known import (MS, SECOND, US, assert_caught_spinning, assert_nothing_lost, assert_within,
                   name_of, play)

FATES = ("spin", "sleep", "preempted", "migrate", "under_irq", "under_softirq", "under_nmi", "bh")
HABITS = ("long", "tiny", "requeue", "free", "cancel", "max_active", "delayed", "pending",
          "held_up")


@pytest.fixture
def habits(lab):
    return lab.shared_trace("report", HABITS)


@pytest.mark.parametrize("fate", FATES)
@pytest.mark.parametrize("options", ["", "--workqueue", "-k all", "--workqueue --no-delay"],
                         ids=["default", "alone", "all", "no-delay"])
def test_figures_are_right_whatever_is_selected(lab, options, fate):
    lab.need_scenario(fate)
    trace = lab.shared_trace(f"report {options}", FATES)
    trace.check("workqueue", f"lab_{fate}", delay="--no-delay" not in options)
    assert_nothing_lost(trace.report)


def test_nmi_during_a_reading_is_not_billed_to_the_item(lab):
    """An NMI is told of only afterwards, so until then the item seems to be running."""
    lab.need_scenario("under_nmi")
    trace = lab.trace("report --workqueue --by task", play("long_nmi"), before="taskset 2")
    trace.check("workqueue", "lab_long_nmi")


def test_item_is_known_by_function_module_and_queue(lab):
    row = lab.shared_trace("report", FATES).row("workqueue", "lab_spin")
    assert (row["module"], row["queue"], row["parent"]) == ("lab", "lab", None)


def test_migrating_item_pays_on_each_cpu(lab):
    row = lab.shared_trace("report", FATES).row("workqueue", "lab_migrate")
    cpu_ns = {share["cpu"]: share["cpu_ns"] for share in row["per_cpu"]}
    assert min(cpu_ns[0], cpu_ns[1]) >= 4 * MS
    assert total(row["per_cpu"]) == 1


def test_bh_item_is_part_of_its_softirq(lab):
    lab.need_scenario("bh")
    row = lab.shared_trace("report", FATES).row("workqueue", "lab_bh")
    assert (row["queue"], row["parent"]) == ("lab_bh", {"class": "softirq", "name": "TASKLET"})


def test_atoms_of_under_a_microsecond_add_up(habits):
    assert habits.check("workqueue", "lab_tiny")["cpu_ns"] >= 900 * US


def test_three_second_atom_lands_in_its_bucket(habits):
    run = habits.check("workqueue", "lab_long")["run"]
    [(low_ns, high_ns, count)] = run["histogram"]
    assert low_ns <= run["max_ns"] < high_ns and count == 1
    assert run["max_ns"] >= 3 * SECOND
    assert run["p50_ns"] == pytest.approx(run["max_ns"], rel=0.0625)


def test_maximum_says_when_and_where(habits):
    run = habits.row("workqueue", "lab_long")["run"]
    after_ns, before_ns = habits.answers["lab_long"]["last_entry_ns"]
    assert_within(run["max_start_s"] * SECOND, (after_ns - US, before_ns + US))
    assert run["max_cpu"] == 0


@pytest.mark.parametrize("name", ["requeue", "free", "cancelled", "behind", "delayed"])
def test_delay_starts_at_the_queueing_that_counts(habits, name):
    habits.check("workqueue", f"lab_{name}")


def test_cancelled_item_is_forgotten(habits):
    assert not habits.flights("lab_abandoned")
    assert total(habits.rows("workqueue", "lab_abandoned")) == 0


def test_flush_barrier_has_no_delay(habits):
    barriers = habits.rows("workqueue", "wq_barrier_func")
    assert barriers
    assert all(row["delay"] is None for row in barriers)


def test_50000_pending_items_all_get_their_delay(habits):
    assert_nothing_lost(habits.report)
    assert habits.check("workqueue", "lab_pending")["delay"]["count"] == 50_000


def test_worst_delay_names_the_real_time_spinner(habits):
    delay = habits.check("workqueue", "lab_held_up")["delay"]
    assert delay["max_ns"] >= 100 * MS
    assert (name_of(delay["max_holder"]), delay["max_cpu"]) == ("lab_spinner", 1)
    assert_caught_spinning(delay["max_holder_stack"])


def test_item_behind_max_active_is_held_by_the_item_ahead_though_that_sleeps(habits):
    assert habits.row("workqueue", "lab_behind")["delay"]["max_holder"] == {
        "kind": "work", "class": "workqueue", "name": "lab_ahead"}


def twins(lab):
    """Loads, runs and unloads each of two modules, twice, and prints its function's address.

    The first time, the collector is stopped, and so cannot look a name up before it is too late.
    """
    return lab.shared_script("report --workqueue", """
        kill -STOP $PPID
        for round in 1 2; do
            insmod /lib/twin_a.ko runs=3; cat /sys/module/twin_a/sections/.text; rmmod twin_a
            sleep 0.1
            insmod /lib/twin_b.ko runs=5; cat /sys/module/twin_b/sections/.text; rmmod twin_b
            sleep 0.1
            kill -CONT $PPID
        done""")


def test_unloaded_module_keeps_its_names(lab):
    assert twins(lab).row("workqueue", "twin_a_item")["module"] == "twin_a"


def test_function_at_a_reused_address_gets_its_own_row(lab):
    trace = twins(lab)
    addresses = trace.printed.split()
    if not set(addresses[0::2]) & set(addresses[1::2]):
        pytest.skip("this kernel did not load the two modules at one address")
    assert trace.row("workqueue", "twin_a_item")["count"] == 6
    assert trace.row("workqueue", "twin_b_item")["count"] == 10
