# SPDX-License-Identifier: GPL-2.0
"""The kernel's own counts, as an oracle."""

from collections import Counter

SNAPSHOT = "cat /proc/lab_items /proc/softirqs /proc/interrupts; echo ==="

# The labels of /proc/interrupts for x86 vectors.
VECTORS = {"local_timer": "LOC", "reschedule": "RES", "call_function": "CAL",
           "call_function_single": "CAL", "irq_work": "IWI"}


def kernel_counts(snapshot):
    items, *lines = snapshot.strip().splitlines()
    counts = Counter(items=int(items))
    for line in lines:
        label, colon, rest = line.partition(":")
        if "CPU0" in line:
            nr_cpus = len(line.split())
        elif label.strip().startswith("IPI"):
            counts["IPI"] += sum(map(int, rest.split()[:nr_cpus]))
        elif colon:
            counts[label.strip()] = sum(map(int, rest.split()[:nr_cpus]))
    return counts


def label_of(row):
    if row["class"] == "workqueue":
        return "items"
    if row["class"] == "softirq" or row["name"] == "IPI":
        return row["name"]
    return VECTORS.get(row["name"], str(row["number"])) if row["class"] == "irq" else None


def assert_counts_agree(reports, snapshots):
    """Two of the four snapshots were taken around the run, and two inside it."""
    before, start, end, after = map(kernel_counts, snapshots.split("===")[:4])
    traced, missed = Counter(), 0
    for report in reports:
        missed += report["lost"]["recursion"]
        for row in report["works"]:
            traced[label_of(row)] += row["count"]
    del traced[None]
    # The rest of /proc/interrupts is not interrupts, or is counted under CAL as well.
    comparable = {label for label in end if label not in ("TLB", "MCP")}
    for label in comparable | traced.keys():
        # The kernel counts an atom as it starts, so one may have been running at the end.
        inner, outer = end[label] - start[label] - missed - 1, after[label] - before[label]
        assert inner <= traced[label] <= outer, f"{label}: {inner} <= {traced[label]} <= {outer}"
