# SPDX-License-Identifier: GPL-2.0
"""The classes beyond the default ones, as far as a machine without modules can provoke them."""

import os
import subprocess
from collections import Counter

import pytest

from harness import Program, total, works
from tracing import CPUS, FIRST, LAST, calmest_of_five, per_cpu, pid_of, whole_works

pytestmark = pytest.mark.root


def test_a_timerfd_is_an_hrtimer_inside_an_interrupt(trace, load):
    with trace("report", "-k", "irq,hrtimer", "--by", "cpu") as result:
        load("timerfd", 1_000)
    rows = works(result.report, "hrtimer", "timerfd_tmrproc")
    # A timer that is already due when it is armed need not be run. Others may use timerfds too.
    assert total(rows) == pytest.approx(1_000, abs=50)
    busiest = max(rows, key=lambda row: row["count"])
    assert busiest["parent"]["class"] == "irq"
    assert busiest["delay"]["count"] == busiest["count"]
    assert 0 < busiest["delay"]["p50_ns"] < 5_000_000


def test_a_socket_timeout_is_a_timer_inside_its_softirq(trace, load):
    with trace("report", "-k", "softirq,timer") as result:
        load("timeouts", 1_000)
    [row] = works(result.report, "timer", "process_timeout")
    assert 1_000 <= row["count"] < 1_500  # kernel threads time out too
    assert row["parent"] == {"class": "softirq", "name": "TIMER"}
    assert row["delay"] is None


@pytest.fixture
def veth(workload):
    """Two namespaces joined by a veth. Gives the load generator, sending from one to the other."""
    near, far = (f"kworkbpf-{os.getpid()}-{end}" for end in ("near", "far"))
    commands = [f"netns add {near}", f"netns add {far}",
                f"link add out0 netns {near} type veth peer name in0 netns {far}",
                # A veth polls only if it has GRO and its peer cannot segment.
                f"netns exec {far} ethtool -K in0 gro on",
                f"netns exec {near} ethtool -K out0 tso off"]
    for netns, device, host in (near, "out0", 1), (far, "in0", 2):
        commands += [f"-n {netns} link set {device} addrgenmode none address 2:0:0:0:0:{host}",
                     f"-n {netns} address add 192.0.2.{host}/24 dev {device}",
                     f"-n {netns} link set {device} up"]
    commands += [f"-n {near} neighbour add 192.0.2.2 lladdr 2:0:0:0:0:2 dev out0"]
    try:
        for command in commands:
            Program("ip").run(*command.split())
        yield lambda *args: Program("ip").run("netns", "exec", near, workload, "-C", FIRST, "-n",
                                              f"/run/netns/{far}", "-a", "192.0.2.2", *args)
    finally:
        for netns in near, far:
            subprocess.run(["ip", "netns", "delete", netns])


def test_a_veth_with_gro_is_polled_for_every_packet(trace, veth):
    with trace("report", "-k", "softirq,napi") as result:
        veth("datagrams", 10_000)
    [row] = works(result.report, "napi", "in0")
    assert row["packets"] == 10_000
    assert 0 < row["count"] <= 10_000
    assert row["full_polls"] <= 10_000 // 64
    assert row["parent"] == {"class": "softirq", "name": "NET_RX"}
    assert 0 < row["cpu_ns"] <= total(works(result.report, "softirq", "NET_RX"), "cpu_ns")


@pytest.mark.parametrize("name, function", [("membarriers", "ipi_mb"),
                                            ("munmaps", "flush_tlb_func")])
@pytest.mark.parametrize("busy_cpus", [[], [FIRST, LAST]], ids=["alone", "with rivals"])
def test_a_cross_cpu_call_is_named(trace, load, rivals, two_cpus, needs_tracepoint, busy_cpus,
                                   name, function):
    needs_tracepoint("csd_function_entry")
    rivals(busy_cpus)
    with trace("report", "-k", "irq,ipi", "--by", "source") as result:
        sender = load(name, 5_000)
    rows = [row for row in works(result.report, "ipi", function)
            if pid_of(row, "source") == sender["pid"] and LAST in per_cpu([row])]
    if not rows and name == "munmaps" and "invlpgb" in open("/proc/cpuinfo").read():
        pytest.skip("this processor shoots down TLB entries without interrupts")
    # The rest of a batch sends no call if the second thread is preempted during it.
    assert 4_000 < per_cpu(rows)[LAST] <= 5_020
    assert all(row["delay"]["count"] == row["count"] for row in rows)
    assert max(rows, key=lambda row: row["count"])["parent"]["class"] == "irq"


def test_parts_never_exceed_their_parent(trace, mixed_load):
    with trace("report", "-k", "all") as result:
        mixed_load()
    parts_ns = Counter()
    for row in result.report["works"]:
        if row["parent"]:
            parts_ns[row["parent"]["class"], row["parent"]["name"]] += row["cpu_ns"]
    assert {("softirq", "NET_RX"), ("softirq", "TIMER")} <= set(parts_ns)
    for parent, cpu_ns in parts_ns.items():
        assert cpu_ns <= total(works(result.report, *parent), "cpu_ns"), parent


@pytest.mark.parametrize("busy", [True, False], ids=["busy", "idle"])
def test_everything_adds_up_to_the_elapsed_time(trace, mixed_load, busy):
    with trace("report", "-k", "all") as result:
        mixed_load() if busy else Program("sleep").run(0.5)
    cpu_ns = per_cpu(whole_works(result.report), "cpu_ns")
    assert len(cpu_ns) == os.sysconf("SC_NPROCESSORS_ONLN")
    for cpu in cpu_ns:
        assert cpu_ns[cpu] == pytest.approx(result.report["elapsed_ns"], rel=0.01), cpu


def test_a_task_agrees_with_getrusage(trace, load):
    """getrusage includes interrupts and leaves out a hypervisor's time."""
    def error():
        with trace("report", "--sched") as result:
            spinner = load("spin", 500)
        rows = [row for row in works(result.report, "sched") if row["number"] == spinner["pid"]]
        assert max(rows, key=lambda row: row["cpu_ns"])["name"] == "workload"
        return abs(total(rows, "cpu_ns") / spinner["cpu_ns"] - 1)

    assert calmest_of_five(error, 0.02) <= 0.02


def test_a_task_keeps_its_time_when_it_follows_an_unseen_switch(trace, load, rivals, two_cpus):
    """With the other CPUs busy, it follows any task whose switches the kernel withholds."""
    rivals(CPUS[1:])
    with trace("report", "--sched") as result:
        spinner = load("spin", 3_000)
    rows = [row for row in works(result.report, "sched") if row["number"] == spinner["pid"]]
    assert total(rows, "cpu_ns") >= 0.97 * spinner["cpu_ns"]  # which includes interrupts


@pytest.mark.parametrize("busy_cpus, count", [([], 10_000), (CPUS, 300_000)],
                         ids=["alone", "with no CPU idle"])
def test_a_task_is_counted_each_time_that_it_runs(trace, load, rivals, busy_cpus, count):
    """With no CPU idle, it also follows any task whose switches the kernel withholds."""
    rivals(busy_cpus)
    with trace("report", "--sched") as result:
        task = load("wakeups", count)
    rows = [row for row in works(result.report, "sched") if row["number"] == task["pid"]]
    # It reads its count of switches a little before it exits.
    assert task["switches"] <= total(rows) <= task["switches"] + 50


def test_constant_forking_does_not_crowd_out_other_works(trace, load):
    with trace("report", "-k", "all", "--max-rows", 400) as result:
        load("forks", 2_000)
        load("fsyncs", 1_000)
    assert total(works(result.report, "workqueue", "aio_fsync_work")) == 1_000
    assert total(works(result.report, "sched")) > 2_000
