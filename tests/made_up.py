# SPDX-License-Identifier: GPL-2.0
"""Saved reports made from lists of times, so that a test knows every figure in them."""

import re
from collections import Counter

from cli import generate

US, MS, S = 10**3, 10**6, 10**9
HOSTILE_NAMES = [*generate.HOSTILE, "' autofocus onfocus='alert(1)", 'a"} 1\nevil{b="',
                 "&amp; <!--", "</title></style></svg><b>"]


def visible(name):
    """A name as files spell it: control characters and stray bytes become \\xNN."""
    return re.sub("[\0-\x1f\x7f-\x9f\udc80-\udcff]", lambda match: "".join(
        f"\\x{byte:02x}" for byte in match[0].encode("utf-8", "surrogateescape")), name)


def work(work_class, name, runs, delays=(), on=0, **keys):
    """A row whose atoms had these run times, all of it CPU time, on the CPU `on`."""
    run, delay = (generate.figure(Counter(times), cpu=on) if times else None
                  for times in (runs, delays))
    return {**generate.row(work_class, name, len(runs), sum(runs), [on], run=run, delay=delay),
            **keys}


def task(comm, pid):
    """A task as a source or a holder."""
    return {"kind": "task", "pid": pid, "comm": comm}


def held(row, holder, stack=None):
    """The row, with this holder of its longest delay."""
    return {**row, "delay": {**row["delay"], "max_holder": holder, "max_holder_stack": stack}}


def cpu_times(*cpus):
    """The kernel's accounts, from each CPU's times that are not zero."""
    keys = "user_ns", "system_ns", "idle_ns", "steal_ns"
    each = [{"cpu": cpu, **dict.fromkeys(keys, 0), **times} for cpu, times in enumerate(cpus)]
    return {**{key: sum(one[key] for one in each) for key in keys}, "per_cpu": each}


def flight(name, state, age_ns, **keys):
    return generate.flight(name, age_ns, state=state, queue="events", **keys)


def report(*works, **keys):
    return generate.report(works, **keys)


def save(path, *reports):
    """Writes the reports as intervals that follow each other."""
    path.write_bytes(generate.encode(*(
        {**one, "start_s": 1000 + index * one["elapsed_ns"] / S}
        for index, one in enumerate(reports))))
    return path
