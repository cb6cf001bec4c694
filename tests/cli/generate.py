#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Makes up saved reports, one for each line, without a kernel and without kworkbpf's code."""

import argparse
import datetime
import json
import random
import sys

START = datetime.datetime(2027, 1, 2, 6, 55, 8, 120000)
START_S = 86012.120004
NO_DELAY = {"irq", "timer", "tasklet", "napi", "nmi"}
EXTRAS = {"irq": ["unhandled"], "softirq": ["ksoftirqd_ns"], "napi": ["packets", "full_polls"]}
UNKNOWN = {"irq": ["device", "driver", "wakeups"], "timer": ["wakeups"]}
TASKS = [{"pid": 0, "comm": "idle"}, {"pid": 812, "comm": "nginx"},
         {"pid": 1290, "comm": "postgres"}]

# Class, name, what else identifies it, atoms a second on one CPU, and a typical run time.
USUAL = [
    ("softirq", "NET_RX", {"number": 3}, 40000, 2000),
    ("irq", "eth0-rx-0", {"number": 41}, 20000, 900),
    ("workqueue", "wb_workfn", {"queue": "writeback"}, 3, 4000000),
    ("irq", "local_timer", {"number": 236}, 250, 6000),
    ("softirq", "TIMER", {"number": 1}, 100, 9000),
    ("softirq", "RCU", {"number": 9}, 80, 3000),
    ("workqueue", "vmstat_update", {"queue": "mm_percpu_wq"}, 1, 15000),
    ("workqueue", "xfs_end_io", {"queue": "xfs-conv/dm-0", "module": "xfs"}, 40, 30000),
]
PARTS = [("napi", "eth0", "NET_RX"), ("napi", "eth1", "NET_RX"),
         ("timer", "tcp_write_timer", "TIMER"), ("timer", "delayed_work_timer_fn", "TIMER")]

# A lone surrogate stands for a byte that is not UTF-8.
HOSTILE = ["\x1b[31mred\x1b]0;title\x07", 'quote"comma,back\\slash', "=cmd|' /C calc'!A0",
           "@sum(1)", "line\nbreak\r\ttab", "</script><img src=x onerror=alert(1)>",
           "\u7f51\u5361\U0001f600", "bad\udcff\udcfebytes", "\u202eevil\u009b31m", "%s%n{a}",
           "long" * 40]


def bucket(ns):
    """The bounds of a time's bucket: 8 ns wide at first, then eight to each doubling."""
    width = max(8, 1 << max(ns.bit_length() - 4, 0))
    return ns // width * width, ns // width * width + width


def figure(samples, start_s=START_S, cpu=0, task=None):
    """A run or delay from {time: how many atoms took it}."""
    count, histogram = sum(samples.values()), {}
    total = sum(ns * times for ns, times in samples.items())
    for ns in sorted(samples):
        histogram[bucket(ns)] = histogram.get(bucket(ns), 0) + samples[ns]

    def percentile(per_mille):
        rank, seen = -(-count * per_mille // 1000), 0
        for (low, high), times in histogram.items():
            seen += times
            if rank <= seen and rank < count:
                return min((low + high) // 2, max(samples))
        return max(samples)

    return {"count": count, "total_ns": total, "avg_ns": total // count,
            "p50_ns": percentile(500), "p90_ns": percentile(900), "p99_ns": percentile(990),
            "p999_ns": percentile(999), "max_ns": max(samples), "max_start_s": start_s,
            "max_cpu": cpu, "max_task": task,
            "histogram": [[*bounds, times] for bounds, times in histogram.items()]}


def row(class_, name, count=1, cpu_ns=1000, on=(0,), **more):
    """A work whose count and CPU time are shared among the CPUs in `on`."""
    def share(total, index):
        return total // len(on) + (index < total % len(on))

    return {"class": class_, "name": name, "module": None, "number": None, "queue": None,
            "parent": None, "cpu": None, "count": count, "cpu_ns": cpu_ns,
            **dict.fromkeys(EXTRAS.get(class_, []), 0), **dict.fromkeys(UNKNOWN.get(class_, [])),
            "per_cpu": [{"cpu": cpu, "count": share(count, i), "cpu_ns": share(cpu_ns, i)}
                        for i, cpu in enumerate(on)],
            "run": figure({cpu_ns // count: count}, cpu=on[0]) if count else None,
            "delay": None, **more}


def flight(name, age_ns, **more):
    return {"class": "workqueue", "name": name, "module": None, "number": None,
            "queue": "events_unbound", "parent": None, "state": "running", "count": 1,
            "count_at_least": False, "age_ns": age_ns, "at_least": False, "cpu": None,
            "tid": None, "comm": None, "stack": None, **more}


def report(works, cpus=2, index=0, elapsed_ns=10**9, in_flight=(), lost=(), **options):
    """The report of interval number `index`. Other keywords go into its options."""
    gone_s = index * elapsed_ns / 1e9
    start = START + datetime.timedelta(seconds=gone_s)
    classes = ["irq", "softirq", "workqueue"]
    classes += sorted({work["class"] for work in works} - set(classes))
    return {"schema": 1, "type": "report", "host": "db7", "kernel": "6.12.9", "cpus": cpus,
            "online": f"0-{cpus - 1}" if cpus > 1 else "0",
            "start": start.isoformat(timespec="milliseconds") + "Z",
            "start_s": round(START_S + gone_s, 6), "elapsed_ns": elapsed_ns,
            "options": {"classes": classes, "by": [], "delay": True, "cpus": None, "names": [],
                        "pids": [], "cgroup": None, "counters": [], "tasks": None,
                        "cgroup_depth": None, **options},
            "softnet": None, "gpes": [],
            "cpu_times": None, "works": works, "in_flight": list(in_flight), "untraced": [],
            "lost": {"overflow": 0, "unpaired": 0, "recursion": 0, "delays": 0, "excess_ns": 0,
                     **dict(lost)}}


def encode(*objects):
    """Objects as the bytes of a saved file."""
    text = "".join(json.dumps(one, separators=(",", ":"), ensure_ascii=False) + "\n"
                   for one in objects)
    return text.encode("utf-8", "surrogateescape")


def spread(rng, count, typical_ns):
    """Times for this many atoms: most are typical, and a few are far longer."""
    samples = {}
    for step in range(8):
        times = count if step == 7 else (count * 2 + 2) // 3
        ns = int(typical_ns * 0.6 * 1.7 ** step * rng.uniform(1, 1.3))
        if times:
            samples[ns] = samples.get(ns, 0) + times
        count -= times
    return samples


def random_row(rng, kind, on, start_s, seconds):
    class_, name, identity, rate, typical_ns = kind
    count = max(len(on), int(rate * len(on) * seconds * rng.uniform(0.6, 1.4)))
    run, delay = (figure(spread(rng, count, ns), round(start_s + rng.random() * seconds, 6),
                         rng.choice(on), rng.choice(TASKS))
                  for ns in (typical_ns, rng.choice([400, 3000, 50000])))
    delay.update(max_holder={"kind": "task", **delay["max_task"]}, max_holder_stack=None)
    return row(class_, name, count, run["total_ns"] * 9 // 10, on, run=run,
               delay=None if class_ in NO_DELAY else delay, **identity)


def parts_of(parent):
    on = [share["cpu"] for share in parent["per_cpu"]]
    inside = [(class_, name) for class_, name, within in PARTS if within == parent["name"]]
    return [row(class_, name, parent["count"], parent["cpu_ns"] // (2 + 2 * i), on,
                cpu=parent["cpu"], parent={"class": parent["class"], "name": parent["name"]},
                **({"packets": 7 * parent["count"]} if class_ == "napi" else {}))
            for i, (class_, name) in enumerate(inside)]


def reports(cpus=8, works=8, intervals=1, interval_ms=1000, spread_over=9, by_cpu=False,
            parts=False, stuck=False, hostile=False, seed=1):
    """Yields the intervals of one run. Each work runs on at most `spread_over` CPUs."""
    rng = random.Random(seed)
    kinds = USUAL[:works] + [("workqueue", f"work_{i}", {"queue": f"queue_{i % 7}"},
                              rng.randint(1, 50), rng.randint(500, 20000))
                             for i in range(len(USUAL), works)]
    kinds += [("workqueue", name, {"queue": name}, 10, 5000) for name in HOSTILE if hostile]
    places = [sorted(rng.sample(range(cpus), min(cpus, spread_over))) for _ in kinds]
    seconds = interval_ms / 1000
    for index in range(intervals):
        start_s, rows = START_S + index * seconds, []
        for kind, on in zip(kinds, places):
            if by_cpu:
                rows += [{**random_row(rng, kind, [cpu], start_s, seconds), "cpu": cpu}
                         for cpu in on]
            else:
                rows.append(random_row(rng, kind, on, start_s, seconds))
        rows += [part for parent in rows for part in parts_of(parent) if parts]
        hung = flight("flush_to_ldisc", 1100000000 + (index + 1) * interval_ms * 10**6,
                      cpu=cpus - 1, tid=311, comm="kworker/u16:2",
                      stack=["schedule", "__mutex_lock", "flush_to_ldisc", "process_one_work"])
        yield report(rows, cpus, index, interval_ms * 10**6, [hung] if stuck else [],
                     by=["cpu"] if by_cpu else [])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in [("cpus", 8), ("works", 8), ("intervals", 1), ("interval-ms", 1000),
                          ("spread-over", 9), ("seed", 1)]:
        parser.add_argument(f"--{name}", type=int, default=default, help=f"default {default}")
    for name, text in [("by-cpu", "a row for each CPU"), ("parts", "add timers and device polls"),
                       ("stuck", "add a hung item"), ("hostile", "add works with nasty names")]:
        parser.add_argument(f"--{name}", action="store_true", help=text)
    for one in reports(**vars(parser.parse_args())):
        sys.stdout.buffer.write(encode(one))


if __name__ == "__main__":
    main()
