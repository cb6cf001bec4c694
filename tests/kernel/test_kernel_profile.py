# SPDX-License-Identifier: GPL-2.0
"""profile on this machine's kernel: troubles that are staged, and the causes that it names."""

import contextlib
import os
import re
import resource
import signal
import socket
import subprocess
import time

import pytest
from harness import total, works
from profiles import assert_stacks_add_up, entries, share
from tracing import CPUS, FIRST, LAST

pytestmark = pytest.mark.root

NR_SOCKETS = 8000
BOILERPLATE = {"ret_from_fork", "ret_from_fork_asm", "kthread", "worker_thread", "do_syscall_64",
               "entry_SYSCALL_64_after_hwframe"}


@contextlib.contextmanager
def crowded_port():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, [max(limit, 2 * NR_SOCKETS) for limit in limits])
    address = ("127.0.0.1", 0)
    with contextlib.ExitStack() as stack:
        for _ in range(NR_SOCKETS):
            each = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            each.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            each.bind(address)
            address = each.getsockname()
        yield address


def spend_cpu(seconds, step):
    end = time.process_time() + seconds
    while time.process_time() < end:
        step()


def unshare(times):
    for _ in range(times):
        subprocess.run(["unshare", "-n", "true"], check=True)
        time.sleep(0.05)


def test_net_rx_opens_into_the_lookup_of_a_crowded_port(trace, kworkbpf):
    with crowded_port() as address, socket.socket(type=socket.SOCK_DGRAM) as sender:
        with trace("profile", "-k", "softirq,napi", "-p", os.getpid()) as result:
            spend_cpu(0.8, lambda: sender.sendto(b"x", address))
    assert_stacks_add_up(result.report)
    net_rx = works(result.report, "softirq", "NET_RX")
    assert share(net_rx, "cpu", "udp4_lib_lookup2") > 0.9
    assert share(works(result.report, "napi", "backlog"), "cpu", "udp4_lib_lookup2") > 0.8
    assert {entry["stack"][-1] for entry in entries(net_rx, "cpu", "udp4_lib_lookup2")} == {
        "net_rx_action"}
    assert re.search(r"softirq +NET_RX .* CPU, \d+ samples.*\n +\d+ %  udp4_lib_lookup2 <- ",
                     kworkbpf.run("profile", "-i", result.path).stdout)


def test_cleanup_net_is_mostly_asleep_waiting_for_rcu(trace):
    with trace("profile", "--workqueue") as result:
        unshare(8)
    [row] = works(result.report, "workqueue", "cleanup_net")
    for_rcu = [each for each in entries([row], "sleep") if "rcu" in " ".join(each["stack"][:3])]
    assert total(for_rcu, "ns") > row["run"]["total_ns"] / 2
    assert {each["stack"][-1] for each in for_rcu} == {"cleanup_net"}


def test_the_rcu_softirq_opens_into_its_callbacks(trace, load):
    with trace("profile", "--softirq", "--rate", 10_000) as result:
        load("opens", 100_000)
    rows = works(result.report, "softirq", "RCU")
    called = {frame for entry in entries(rows, "cpu", "rcu_core") for frame in entry["stack"]}
    assert called & {"i_callback", "shmem_free_in_core_inode", "__d_free", "file_free_rcu"}


def test_a_task_opens_into_its_tlb_shootdowns_and_user_time(two_cpus, trace, load):
    with trace("profile", "--sched", "--rate", 2000) as result:
        sender = load("unmaps", 40_000)["pid"]
        spinner = load("spin", 100)["pid"]
    assert_stacks_add_up(result.report)
    rows = {pid: [row for row in result.report["works"] if row["number"] == pid]
            for pid in (sender, spinner)}
    assert [entry for entry in entries(rows[sender], "cpu", "flush_tlb_mm_range")
            if entry["stack"][0].startswith("smp_call_function")]
    assert entries(rows[spinner], "cpu", "(user)")
    assert not [entry for entry in entries(result.report["works"], "cpu")
                if len(entry["stack"]) > 1 and entry["stack"][-1] in BOILERPLATE]


def test_the_tracers_own_frames_are_one(trace, load):
    with trace("profile", "--sched", "--workqueue", "--rate", 5000) as result:
        load("fsyncs", 100_000)
    stacks = [entry["stack"] for entry in entries(result.report["works"], "cpu")]
    assert [stack for stack in stacks if stack[0] == "(kworkbpf)"]
    assert not [frame for stack in stacks for frame in stack if "workqueue__" in frame]


def local_timer_interrupts():
    with open("/proc/interrupts") as lines:
        return sum(int(count) for line in lines if line.lstrip().startswith("LOC:")
                   for count in line.split() if count.isdigit())


def test_the_samplers_interrupts_are_not_the_machines_work(trace):
    before = local_timer_interrupts()
    if not before:
        pytest.skip("only x86 counts its timer interrupts as LOC")
    with trace("profile", "-k", "irq,hrtimer", "--rate", 5000) as result:
        time.sleep(0.4)
    own = 5000 * len(CPUS) * result.report["elapsed_ns"] / 1e9
    assert total(works(result.report, "irq", "local_timer")) < (
        local_timer_interrupts() - before - own / 2)
    assert total(works(result.report, "hrtimer", "perf_swevent_hrtimer")) < own / 10


def test_only_the_chosen_cpus_have_an_event(kworkbpf):
    def events(*options):
        listing = kworkbpf.run("profile", *options, "-o", os.devnull, "--", "sh", "-c",
                               "ls -l /proc/$PPID/fd").stdout
        return listing.count("[perf_event]")

    assert (events("-C", FIRST), events("-e", "tick")) == (1, 0)
    assert events() == os.cpu_count()


def test_the_limit_on_descriptors_is_raised_by_one_for_each_cpu(kworkbpf):
    def lower_limit():
        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (1024, hard))

    limits = kworkbpf.run("profile", "-o", os.devnull, "--", "sh", "-c", "cat /proc/$PPID/limits",
                          preexec_fn=lower_limit).stdout
    assert int(re.search(r"Max open files +(\d+)", limits)[1]) >= 1024 + os.cpu_count()


def test_a_full_table_is_a_stated_loss_and_the_sums_still_hold(trace, workload, kworkbpf):
    with trace("profile", "-k", "sched,workqueue", "--max-rows", 50_000) as result:
        os.kill(result.pid, signal.SIGSTOP)
        try:
            # Each thread has a row of its own on each CPU, and so slots for its delays.
            for cpu in (FIRST, LAST) * (1 + len(CPUS) // 8):
                for _ in range(2):
                    workload.run("-q", "-C", cpu, "crowd", 8000)
            unshare(4)
            time.sleep(0.3)
        finally:
            os.kill(result.pid, signal.SIGCONT)
    assert result.report["lost"]["stacks"] > 0
    assert_stacks_add_up(result.report)
    [row] = works(result.report, "workqueue", "cleanup_net")
    assert total(entries([row], "sleep"), "ns") > 0.8 * (row["run"]["total_ns"] - row["cpu_ns"])
    assert re.search(r"Lost:.* \d+ stacks for want of room",
                     kworkbpf.run("profile", "-i", result.path).stdout, re.S)
