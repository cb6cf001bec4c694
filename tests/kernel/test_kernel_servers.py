# SPDX-License-Identifier: GPL-2.0
"""Names from the node's own files, what one task is, wakeups, and room for the busiest."""

import contextlib
import itertools
import json
import os
import re
import socket
import subprocess
import time
from pathlib import Path

import pytest
from harness import Program, total, works
from tracing import FIRST, LAST, tracing

pytestmark = pytest.mark.root

UID = "3f2a9c1e-0000-4000-8000-000000000001"
NGINX, PAUSE, CACHE, BROKEN, STALLED = (digit * 64 for digit in "12345")


@pytest.fixture
def node(kworkbpf, cgroup, tmp_path):
    """kworkbpf with a made-up /var, and the cgroups that its files tell of."""
    logs, docker = tmp_path / "log", tmp_path / "lib/docker/containers"
    for directory in (logs / f"pods/shop_web-7f9c_{UID}", logs / "containers", docker / CACHE,
                      docker / BROKEN, docker / STALLED):
        directory.mkdir(parents=True)
    for name in (f"web-7f9c_shop_nginx-{NGINX}.log", "stray", "a_b", "a_b_-.log"):
        (logs / "containers" / name).touch()
    (docker / CACHE / "config.v2.json").write_text(json.dumps({"Name": "/cache"}, indent=1))
    (docker / BROKEN / "config.v2.json").write_text('{"Name": "/cut')
    os.mkfifo(docker / STALLED / "config.v2.json")
    pod = cgroup.child(f"kubepods-pod{UID.replace('-', '_')}.slice")
    groups = [pod.child(f"cri-containerd-{each}.scope") for each in (NGINX, PAUSE)]
    groups += [cgroup.child(f"docker-{each}.scope") for each in (CACHE, BROKEN, STALLED)]
    paths = (tmp_path / f"{number}.json" for number in itertools.count())
    inside = ("-m", "sh", "-c", f'mount --bind {tmp_path} /var && exec "$@"', "sh", kworkbpf)
    return lambda *args: tracing(Program("unshare"), next(paths), *inside, *args), groups


def names_seen(node, load, *options):
    trace, groups = node
    with trace("--softirq", "-n", "NET_RX", "--by", "cgroup", *options) as result:
        for group in groups:
            load("datagrams", 64, preexec_fn=group.enter)
    return {row["cgroup"]["name"] for row in result.report["works"] if row["cgroup"]} - {None}


def test_containers_have_the_names_that_the_node_knows(node, load):
    assert names_seen(node, load) == {"shop/web-7f9c/nginx", f"shop/web-7f9c/{PAUSE[:12]}", "cache",
                                      BROKEN[:12], STALLED[:12]}


@pytest.mark.parametrize("pattern, expected", [
    ("shop/web-7f9c/nginx", {"shop/web-7f9c/nginx"}), (CACHE[:13], {"cache"}),
    ("shop/web-*", {"shop/web-7f9c/nginx", f"shop/web-7f9c/{PAUSE[:12]}"}),
    ("*/docker-[34]*", {"cache", BROKEN[:12]})])
def test_cgroup_takes_a_name_an_id_or_a_glob(node, load, pattern, expected):
    assert names_seen(node, load, "--cgroup", pattern) == expected


def test_a_glob_takes_cgroups_that_are_made_later(trace, load, cgroup):
    cgroup.child("job-1")
    with trace("--softirq", "-n", "NET_RX", "--cgroup", f"{cgroup.json['path']}/job-*") as result:
        later = cgroup.child("job-2")
        time.sleep(3.6)
        load("datagrams", 64, preexec_fn=later.enter)
    assert total(result.report["works"]) >= 64


TWO_THREADS = """
import ctypes, socket, threading
def send(name):
    ctypes.CDLL(None).prctl(15, name)
    with socket.socket(type=socket.SOCK_DGRAM) as own:
        own.bind(("127.0.0.1", 0))
        own.sendto(b"", own.getsockname())
ctypes.CDLL(None).prctl(15, b"two-threads")
for name in (b"sender-a", b"sender-b"):
    thread = threading.Thread(target=send, args=[name])
    thread.start()
    thread.join()
"""


@pytest.mark.parametrize("unit, sources, slices", [
    ("tid", ["sender-a"] * 2 + ["sender-b"] * 2,
     ["sender-a"] * 2 + ["sender-b"] * 2),
    ("pid", ["two-threads"] * 2, []), ("comm", ["two-threads"], ["sender-a", "sender-b"])])
def test_tasks_says_what_one_task_is(trace, unit, sources, slices):
    with trace("--softirq", "--sched", "--by", "source", "--tasks", unit) as result:
        for _ in range(2):
            subprocess.run(["/usr/bin/python3", "-c", TWO_THREADS], check=True)
    senders = {(row["source"]["comm"], row["source"]["pid"])
               for row in works(result.report, "softirq", "NET_RX")
               if (row["source"] or {}).get("comm", "").startswith(("sender-", "two-threads"))}
    tasks = {(row["name"], row["number"]) for row in works(result.report, "sched")}
    assert sorted(comm for comm, _ in senders) == sources
    assert sorted(name for name, _ in tasks if name.startswith("sender-")) == slices
    if unit == "pid":
        assert {task for task in tasks if task[0] == "two-threads"} == senders


def test_local_calls_have_rows_of_their_own(trace, load, needs_tracepoint, two_cpus):
    needs_tracepoint("csd_function_entry")
    with trace("-k", "ipi", "-n", "flush_tlb_func") as result:
        load("munmaps", 2000)
    local, remote = ([row for row in result.report["works"] if row["local"] is value]
                     for value in (True, False))
    assert total(remote) and all(row["delay"] for row in remote if row["count"] > 10)
    assert not any(row["delay"] for row in local)


def test_a_timers_source_is_who_armed_it(trace, load):
    with trace("-k", "timer", "-n", "process_timeout", "--by", "source") as result:
        summary = load("timeouts", 100)
    assert total([row for row in result.report["works"]
                  if (row["source"] or {}).get("comm") == "workload"]) >= 100, summary


def test_a_disks_line_knows_its_device(trace, load):
    with trace("--irq") as result:
        load("reads", 200)
    disks = {disk.name: disk for disk in Path("/sys/block").iterdir()}
    disks.update({disk.name: disk for disk in Path("/sys/class").glob("nvme/*")})
    rows = [row for row in result.report["works"] if re.match(r"virtio\d+-req|nvme", row["name"])]
    if not rows:
        pytest.skip("the reads reached no virtio or NVMe disk")
    for row in rows:
        drivers = disks[row["device"]].glob("device/driver")
        assert [driver.resolve().name for driver in drivers] == [row["driver"]]


def test_a_busy_cpu_has_no_wakeups(trace, load, rivals):
    rivals([LAST])
    time.sleep(0.1)
    with trace("-k", "irq,hrtimer", "-C", LAST) as result:
        load("timerfd", 100, cpu=LAST)
    assert total(result.report["works"]) >= 100
    assert {row["wakeups"] for row in result.report["works"] if row["class"] != "irq_thread"} == {0}


def test_a_heavy_task_gets_a_row_among_light_ones_that_never_rest(trace, workload):
    """The light ones fill the room first, and send too often for their rows ever to be idle."""
    def send(pause_s):
        with socket.socket(type=socket.SOCK_DGRAM) as own:
            own.bind(("127.0.0.1", 0))
            while True:
                own.sendto(b"", own.getsockname())
                time.sleep(pause_s)

    def stop(pid):
        os.kill(pid, 9)
        os.waitpid(pid, 0)

    with trace("--softirq", "--by", "task", "--max-rows", 64) as result, \
            contextlib.ExitStack() as stack:
        for _ in range(100):
            if not (pid := os.fork()):
                try:
                    send(0.02)
                finally:
                    os._exit(1)
            stack.callback(stop, pid)
        time.sleep(0.3)
        with workload.start("-C", FIRST, "datagrams", 10**9) as heavy:
            time.sleep(1.5)
    rows = works(result.report, "softirq", "NET_RX")
    assert total([row for row in rows if (row["task"] or {}).get("pid") == heavy.pid]) > total(
        rows) / 2
