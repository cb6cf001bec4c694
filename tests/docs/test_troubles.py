# SPDX-License-Identifier: GPL-2.0
"""why leads with the right finding for the troubles that the cookbook leaves out, and is quiet."""

import json
import os
import re
import signal
import subprocess
import time

import pytest
from cookbook import staged
from harness import ROOT

pytestmark = pytest.mark.skipif("ALL_TROUBLES" not in os.environ,
                                reason='it is slow, so only "make troubles" runs it')

QUIET_RUNS = 20

# By stage: why's options, the first finding's kinds, how its work's name begins, and
# a pattern for its text.
TROUBLES = {
    "unclaimed": ("", "storm", "lab-unclaimed", "Nobody handles"),
    "squeeze": ("", "squeezed", "NET_RX", "on CPU 0 it uses up its budget"),
    "crowded": ("", "storm", "virtio1-output", "All 2 busy .* virtio1 go to CPU 0"),
    "namespaces": ("", "sleeps busy", "cleanup_net", "the waiting is in .*rcu.* /pods/ci-runner|"
                                                     "/pods/ci-runner.* the waiting is in .*rcu"),
    "shares": ("", "busy", "lab_shares", "lab_spin_70|lab_shares"),
    "sleeps": ("", "sleeps", "lab_sleeps", "the waiting is in .*lab_sleep_75"),
    "frees": ("", "busy", "RCU", "rcu_do_batch|rcu_core"),
    "starved": ("", "starved stalled", "refresh_vm_stats", r"poller:\d+ had the CPU"),
    "rivals": ("-p $(pidof web)", "stalled", "web", r"behind the process rival:\d+"),

    # These follow public reports on GitHub, whose symptom is staged with what a guest has.
    # SUSE-Cloud/automation#1088: ksmd takes a whole CPU.
    "merging": ("", "busy", "ksmd", "of that is in"),
    # gperftools/gperftools#1073: khugepaged fills in what an allocator gives back.
    "collapsing": ("", "busy", "khugepaged", "of that is in"),
    # openstack-k8s-operators/edpm-ansible#684: logging to a serial console stalls a CPU.
    "console": ("", "stalled", "local_timer", r"firewall:\d+ was running, in .*(console|printk)"),
    # kubernetes/kubernetes#125409: the pods' weight starves the kworkers that complete their I/O.
    "outweighed": ("", "starved stalled", "aio_fsync_work", r"batch:\d+"),
    # kubernetes/kubernetes#67577: a CPU quota throttles a service.
    "throttled": ("-p $(pidof web)", "stalled", "web", "quota"),
    # lvmteam/lvm2#159: kworkers hang while a filesystem is frozen for a snapshot.
    "frozen": ("", "stuck", "loop_", "waiting in .*(write|rwsem)"),
    # openzfs/zfs#1483: the flusher is busy.
    "writeback": ("", "busy sleeps", "wb_workfn", "is in"),
    # google/cadvisor#3670: a monitor's clear_refs disturbs the process that it watches.
    "clear_refs": ("-p $(pidof search)", "busy storm", "", r"cadvisor:\d+"),
    # dotmesh-io/dotmesh#540: the work that destroys cgroups backs up.
    "cgroups": ("", "busy sleeps", "c", r"workqueue (css|cgroup)_.* With it comes"),
    # kubeflow/pipelines#13729: packets are dropped at a full backlog.
    "backlog": ("", "squeezed", "NET_RX", "dropped on CPU 0"),
}


def findings(guest, options="", cpu=0):
    return json.loads(guest.sh(f"taskset -c {cpu} kworkbpf why -d 3 -j {options}"))["findings"]


@pytest.mark.parametrize("trouble", TROUBLES)
def test_why_leads_with_the_culprit(guest, trouble):
    options, kinds, name, text = TROUBLES[trouble]
    with staged(guest, trouble):
        found = findings(guest, options)
    print(*(f"{each['kind']}: {each['text']}" for each in found), sep="\n")
    assert found and found[0]["kind"] in kinds.split()
    assert found[0]["work"]["name"].startswith(name) and re.search(text, found[0]["text"])


def test_two_troubles_are_two_findings(guest):
    with staged(guest, "stuck"), staged(guest, "kworker", cpu=1):
        found = findings(guest, cpu=1)
    assert [(each["kind"], each["work"]["name"]) for each in found[:2]] == [
        ("stuck", "lab_hang"), ("busy", "flush_to_ldisc")]


def test_a_pause_of_the_guest_blames_no_code(guest):
    [qemu] = subprocess.check_output(["pgrep", "-P", str(os.getpid()), "-f", "qemu"]).split()
    guest.sh("kworkbpf why -jo /tmp/why -- sh -c 'touch /tmp/ready; sleep 2' &\n"
             "until rm /tmp/ready; do sleep 0.1; done")
    os.kill(int(qemu), signal.SIGSTOP)
    time.sleep(0.3)
    os.kill(int(qemu), signal.SIGCONT)
    report = guest.sh("until [ -s /tmp/why ]; do sleep 0.1; done; cat /tmp/why")
    first = json.loads(report)["findings"][0]
    assert (first["kind"], first["work"]["name"]) == ("stalled", "local_timer")
    assert first["time_ns"] > 250e6 and "or a hypervisor" in first["text"]


@pytest.mark.root
def test_tlb_shootdowns_lead_to_their_sender(kworkbpf, workload):
    """On the host, since an emulator cannot send them fast enough."""
    with workload.start("-C", 0, "-P", 1, "unmaps", 2 * 10**9) as load:
        first = kworkbpf.json("why", "-jd", 2)[0]["findings"][0]
    assert (first["kind"], first["source"]["pid"]) == ("storm", load.pid), first


@pytest.mark.root
@pytest.mark.parametrize("command", [
    "sleep 5", "timeout 5 sh -c 'while :; do :; done'",
    f"timeout 5 make -sB -j{2 * os.cpu_count()} -C {ROOT} BUILD=build/quiet",
], ids=["idle", "spinner", "compile"])
def test_ordinary_loads_give_no_finding(kworkbpf, tmp_path, command):
    """On the host, which must have nothing else to do."""
    for _ in range(QUIET_RUNS):
        kworkbpf.run("why", "-jo", tmp_path / "why", "--", "sh", "-c", f"{command}; true")
        assert json.loads((tmp_path / "why").read_text())["findings"] == []
