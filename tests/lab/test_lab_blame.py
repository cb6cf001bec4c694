# SPDX-License-Identifier: GPL-2.0
"""Sources, tasks, slow atoms and counters against known answers."""

from dataclasses import replace

import pytest
from harness import total
from known import MS, SECOND, US, Lab, assert_caught_spinning, assert_within, name_of, play

POD = "/sys/fs/cgroup/pod"
IN_POD = f"mkdir -p {POD}; echo $$ >{POD}/cgroup.procs; echo $$; stat -c %i {POD}"
V1 = "/tmp/cpu"
IN_V1_POD = f"echo $$ >{V1}/pods/web/cgroup.procs; stat -c '%d %i' {V1}/pods/web"
SPLITS = "source,source-cgroup,source-stack,task,cgroup"


@pytest.fixture
def split(lab):
    """Played by a shell in a cgroup, which is removed before the report."""
    scenarios = play("spin", "delayed", "requeue", "held_up", "tasklet", "comes_back")
    return lab.shared_script(f"report --by {SPLITS}", f"""{IN_POD}\n{scenarios}
        echo $$ >/sys/fs/cgroup/cgroup.procs; rmdir {POD}""")


def shell_of(trace):
    return {"kind": "task", "pid": int(trace.printed.split()[0]), "comm": "sh"}


@pytest.mark.parametrize("name", ["lab_spin", "lab_delayed", "lab_held_up"])
def test_item_names_who_queued_or_armed_it(split, name):
    split.check("workqueue", name)
    for row in split.rows("workqueue", name):
        assert row["source"] == shell_of(split)
        assert row["source_cgroup"]["path"] == "/pod"
        assert row["source_cgroup"]["inode"] == int(split.printed.split()[1])
        assert "lab_write" in row["source_stack"]
        assert not [frame for frame in row["source_stack"] if "bpf" in frame or "trace" in frame]


def test_item_queued_by_an_item_names_that_work(split):
    rows = split.rows("workqueue", "lab_requeue")
    itself = {"kind": "work", "class": "workqueue", "name": "lab_requeue"}
    assert total(row for row in rows if row["source"] == itself) == 999
    assert total(row for row in rows if row["source"] == shell_of(split)) == 1
    split.check("workqueue", "lab_requeue")


def test_softirq_names_its_source_and_the_task_that_paid(split):
    shell = shell_of(split)
    rows = split.rows("softirq", "HI")
    assert total(rows) == 5
    for row in rows:
        assert (row["source"], row["task"]["pid"]) == (shell, shell["pid"])
        assert row["cgroup"]["path"] == "/pod"


def test_item_that_sleeps_is_paid_for_by_each_task_that_it_displaces(split):
    split.check("workqueue", "lab_comes_back")
    paid = [row for row in split.rows("workqueue", "lab_comes_back")
            if row["task"]["pid"] == shell_of(split)["pid"]]
    # Of its ten runs of 2 ms, a few may preempt the tracer or a kernel thread.
    assert total(paid, "cpu_ns") >= 12 * MS


def test_item_held_up_by_a_spinner_has_it_for_its_holder(split):
    [row] = [row for row in split.rows("workqueue", "lab_held_up") if row["count"]]
    assert name_of(row["delay"]["max_holder"]) == "lab_spinner"


def test_cgroup_filter_keeps_only_what_its_tasks_paid_for(lab):
    script = f"{play('tasklet')}\n{IN_POD}\n{play('clear', 'tasklet', 'tasklet')}"
    trace = lab.trace(f"report --cgroup {POD}", script, before=f"mkdir -p {POD};")
    trace.check_rows(trace.rows("softirq", "HI"), "lab_tasklet")


@pytest.fixture
def cpu_on_v1(lab):
    mount = f"mount -t cgroup -o cpu cpu {V1}"
    lab.sh(f"mkdir -p {V1}; {mount}; mkdir -p {V1}/pods/web")
    yield
    # The kernel gives the controller back only if no cgroup is still dying at the unmount.
    lab.sh(f"""
        rmdir {V1}/pods/web {V1}/pods
        until umount {V1}; sleep 0.2; ! grep -q :cpu: /proc/self/cgroup; do {mount}; done""",
           timeout_s=60)


@pytest.mark.parametrize("runner", ["", """unshare -m sh -c 'umount /sys/fs/cgroup; "$@"' -"""],
                         ids=["beside cgroup2", "alone"])
def test_cgroups_are_the_cpu_controllers_where_that_is_on_v1(lab, cpu_on_v1, runner):
    script = f"{play('tasklet')}\n{IN_V1_POD}\n{play('clear', 'tasklet', 'tasklet')}"
    trace = lab.trace("report --by cgroup,source-cgroup --cgroup /pods", script, before=runner)
    row = trace.check_rows([trace.row("softirq", "HI")], "lab_tasklet")
    dev, inode = map(int, trace.printed.split())
    pod = {"dev": dev, "inode": inode, "path": "/pods/web", "name": None}
    assert (row["cgroup"], row["source_cgroup"]) == (pod, pod)


def test_one_slow_item_among_100000_gives_one_line(lab):
    trace = lab.trace("timehist --slower cpu:4ms -g -n lab_haystack",
                      f"echo $$\n{play('haystack')}")
    *atoms, end = trace.objects
    answer = trace.answers["lab_haystack"]
    assert (answer["count"], end["type"], end["lost"]["lines"]) == (100_000, "end", 0)
    # When the host stalls the guest, other items are slow too, and the module knows how many.
    assert_within(len(atoms), (1, answer["maybe_slow"]))
    [needle] = [atom for atom in atoms if "lab_queue_needle" in atom["source_stack"]]
    assert needle["source"] == shell_of(trace)
    assert_within(needle["cpu_ns"], (5 * MS, answer["cpu"]["max_ns"][1]))


def test_slow_line_has_the_atoms_own_figures(lab):
    trace = lab.trace("timehist --slower delay:100ms -n lab_held_up", play("spin", "held_up"))
    (atom, _), answer = trace.objects, trace.answers["lab_held_up"]
    for figure in "run", "cpu", "delay":
        assert_within(atom[f"{figure}_ns"], answer[figure]["total_ns"], figure)
    after_ns, before_ns = answer["last_entry_ns"]
    assert_within(atom["start_s"] * SECOND, (after_ns - US, before_ns + US))
    assert (atom["cpu"], name_of(atom["holder"])) == (1, "lab_spinner")
    assert_caught_spinning(atom["holder_stack"])


@pytest.mark.parametrize("name", ["lab_under_irq", "lab_preempted", "lab_sleep"])
def test_software_counter_is_exclusive_like_cpu_time(lab, name):
    trace = lab.shared_trace("report --counters=cpu-clock", ("under_irq", "preempted", "sleep"))
    least_ns, most_ns = trace.answers[name]["cpu"]["total_ns"]
    # It runs on the scheduler's clock, which is calibrated apart.
    assert_within(trace.check("workqueue", name)["counters"]["cpu-clock"]["value"],
                  (0.99 * least_ns, 1.01 * most_ns))


def test_missing_hardware_counter_is_named(lab):
    if lab.kernel.arch == "arm64":
        pytest.skip("this guest has hardware counters")
    result = lab.run("kworkbpf report --counters -d 1ms")
    assert (result.status, result.stdout) == (1, "")
    assert "cycles" in result.stderr


def test_hardware_counters_are_exclusive(lab):
    """An instruction takes four cycles of 1 ns here, whatever the host does."""
    if lab.kernel.arch != "arm64":
        pytest.skip("QEMU emulates hardware counters only on arm64")
    with Lab(replace(lab.kernel, cpus=1), ["-icount", "shift=2,sleep=off"]) as exact:
        exact.revive()
        trace = exact.trace("report --counters", play("counted"))
    row = trace.check("workqueue", "lab_counted")
    cycles, instructions = row["counters"]["cycles"], row["counters"]["instructions"]
    # Five items of two million each. The handlers that interrupt them run 25 million more.
    assert_within(instructions["value"], (10_000_000, 10_300_000))
    assert cycles["value"] == pytest.approx(4 * instructions["value"], rel=0.01)
    assert not cycles["scaled"] and not instructions["scaled"]
