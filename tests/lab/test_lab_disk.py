# SPDX-License-Identifier: GPL-2.0
"""The kernel's own threads, jbd2 and kswapd, against the scheduler's accounts of them."""

import re

import pytest
from guests.rootfs import debian_program
from harness import total
from known import assert_within, only_in_the_matrix

pytestmark = only_in_the_matrix

# Each thread's CPU time and context switches. schedstat's own count of stays misses those that
# follow a preemption on the way to sleep.
SCHEDSTATS = """for pid in $(pidof jbd2/loop0-8) $(pidof kswapd0); do
    awk 'NR == 1 { ns = $1 } /ctxt_switches/ { n += $2 } END { print ns, n }' \
        /proc/$pid/schedstat /proc/$pid/status
done"""

MOUNT = """
echo /bin/modprobe >/proc/sys/kernel/modprobe
[ -e /dev/loop0 ] || modprobe loop
mkdir -p /tmp/disk
truncate -s 64M /tmp/image
/usr/bin/mke2fs -qF -O has_journal,extent -b 4096 /tmp/image
losetup /dev/loop0 /tmp/image
mount -t ext4 -o data=journal /dev/loop0 /tmp/disk
"""
UNMOUNT = "umount /tmp/disk; losetup -d /dev/loop0; rm /tmp/image"

# Reading a hole fills the page cache, and this watermark has kswapd reclaim it almost at once.
LOAD = """
for _ in 1 2 3 4 5; do dd if=/dev/zero of=/tmp/disk/data bs=64k count=16 conv=fsync; done
rm -f /tmp/disk/hole
truncate -s 200M /tmp/disk/hole
cd /proc/sys/vm
usual=$(cat min_free_kbytes)
awk '/^MemFree/ { print int(($2 - 100000) / 1.25) }' /proc/meminfo >min_free_kbytes
dd if=/tmp/disk/hole of=/dev/null bs=1M
echo $usual >min_free_kbytes
"""


def trace_disk(lab):
    """Also gives each thread's schedstat: before the run, twice inside it, and after."""
    lab.install(debian_program(lab.kernel.arch, "e2fsprogs", "sbin/mke2fs"))
    lab.sh(MOUNT)
    try:
        trace = lab.trace("report", f"{SCHEDSTATS}\n{LOAD}\n{SCHEDSTATS}", f"{SCHEDSTATS};")
        lines = (trace.printed + lab.sh(SCHEDSTATS)).splitlines()
        table = lab.sh("kworkbpf report -i /tmp/report")
    finally:
        lab.sh(UNMOUNT)
    stats = [list(map(int, line.split())) for line in lines]
    return trace, {"jbd2/loop0-8": stats[0::2], "kswapd0": stats[1::2]}, table


@pytest.fixture
def disk(lab):
    return lab.once("disk", lambda: trace_disk(lab))


@pytest.mark.parametrize("name", ["jbd2/loop0-8", "kswapd0"])
def test_thread_is_a_row_that_agrees_with_schedstat(disk, name):
    trace, schedstats, _ = disk
    first, start, end, last = schedstats[name]
    inner_ns, inner_stays = (b - a for a, b in zip(start, end))
    outer_ns, outer_stays = (b - a for a, b in zip(first, last))
    assert inner_stays > 0, "the load did not wake it"
    row = trace.row("thread", name)
    # The scheduler's time includes the interrupts that land on the thread.
    assert_within(row["count"], (inner_stays - 1, outer_stays + 1))
    assert_within(row["cpu_ns"], (0.5 * inner_ns, 1.05 * outer_ns))


def test_threads_are_in_the_total(disk):
    trace, _, table = disk
    whole = [row for row in trace.report["works"] if row["parent"] is None]
    for pattern, rows in (r"Kernel work took (\d+\.?\d*)", whole), (
            r"\bthread (\d+\.?\d*)", trace.rows("thread")):
        percent = 100 * total(rows, "cpu_ns") / trace.report["elapsed_ns"]
        assert float(re.search(pattern, table)[1]) == pytest.approx(percent, abs=0.1)
