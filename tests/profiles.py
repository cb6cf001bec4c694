# SPDX-License-Identifier: GPL-2.0
"""Questions about the profiles of a JSON report's rows."""

from harness import total


def entries(rows, figure, function=None):
    """Those of these rows' entries whose stack has this function, if one is given."""
    return [entry for row in rows for entry in row["profile"][figure]
            if function is None or function in (entry["stack"] or ())]


def share(rows, figure, function):
    return total(entries(rows, figure, function), "ns") / total(entries(rows, figure), "ns")


def assert_stacks_add_up(report):
    for row in report["works"]:
        assert total(entries([row], "cpu"), "ns") == (row["cpu_ns"] or 0), row["name"]
        assert total(entries([row], "delay"), "ns") == (row["delay"] or {}).get("total_ns", 0)
