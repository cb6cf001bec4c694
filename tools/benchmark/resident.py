# SPDX-License-Identifier: GPL-2.0
"""Sections that measure the commands which are left running: top and serve, and their reading."""

import contextlib
import json
import os
import re
import select
import subprocess
import termios
import time
from collections.abc import Iterator
from dataclasses import dataclass
from http.client import HTTPConnection
from itertools import islice

from host import BUILD, ROOT, Failure, run

from . import loads, procfs
from .context import Context, spawn
from .results import Figure, Result
from .saved import generate

LARGE = "256 CPUs, 2,000 works"
SETTLE_S = 2
WATCH_S = 8

THREADS = 2000  # of the load "crowd"
CROWDED = f"{THREADS:,} threads running"
# With room to spare, so that no row is recycled or summed in (other).
EACH_THREAD = ("-k", "sched", "--max-rows", str(4 * THREADS))
LARGE_ROWS = 2000 + 64 * 256  # the default room on 256 CPUs


@dataclass
class Exporter:
    pid: int
    connection: HTTPConnection

    def scrape_ms(self) -> float:
        start_s = time.monotonic()
        self.connection.request("GET", "/metrics")
        body = self.connection.getresponse().read()
        spent_s = time.monotonic() - start_s
        if b"_runs_total{" not in body:
            raise Failure("a scrape had no works in it")
        return spent_s * 1e3


@contextlib.contextmanager
def serving(context: Context, *arguments: str) -> Iterator[Exporter]:
    with spawn([context.binary, "serve", "--listen", "127.0.0.1:0", *arguments],
               stderr=subprocess.PIPE) as process:
        said = process.stderr.readline() if process.stderr else ""
        if not (port := re.search(r"127\.0\.0\.1:(\d+)", said)):
            raise Failure(f"serve did not start: {said.strip()}")
        loads.make_rows(context)
        with contextlib.closing(HTTPConnection("127.0.0.1", int(port[1]))) as connection:
            yield Exporter(process.pid, connection)


@contextlib.contextmanager
def crowd(context: Context, interval_s: float = 1) -> Iterator[None]:
    """Threads that each run twice in an interval, so that every one's row changes in each."""
    with spawn([BUILD / "workload", "-C", context.cpus[0], "-R", int(2 * THREADS / interval_s),
                "crowd", 10**8]) as process:
        yield
        if process.poll() is not None:
            raise Failure("the crowd of threads ended")


def cpu_share(pid: int, each_second: Iterator[object]) -> Figure:
    """The process's share of a CPU, once it has settled. Each step of the iterator is a second."""
    for _ in range(SETTLE_S):
        next(each_second)
    start_ns, start_cpu_ns = time.monotonic_ns(), procfs.cpu_ns(pid)
    for _ in range(WATCH_S):
        next(each_second)
    return Figure(100 * (procfs.cpu_ns(pid) - start_cpu_ns) / (time.monotonic_ns() - start_ns), "%")


def watch(terminal: int) -> Iterator[None]:
    """Reads a second's drawing at a time. A screen that stands still costs nothing, so it fails."""
    still_s = 0
    while still_s < 3:
        still_s += 1
        end_s = time.monotonic() + 1
        while select.select([terminal], [], [], max(0, end_s - time.monotonic()))[0]:
            os.read(terminal, 1 << 16)
            still_s = 0
        yield
    raise Failure("top stopped drawing")


def live_top_share(context: Context, *arguments: str) -> Figure:
    terminal, side = os.openpty()
    termios.tcsetwinsize(side, (60, 200))
    try:
        with spawn([context.binary, "top", *arguments], stdin=side, stdout=side,
                   env={**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8"}) as process:
            loads.make_rows(context)
            return cpu_share(process.pid, watch(terminal))
    finally:
        os.close(terminal)
        os.close(side)


def top(context: Context) -> Iterator[Result]:
    """CPU use of top, at a refresh each second"""
    yield Result.limited("top's CPU use", live_top_share(context), 0.2)
    with crowd(context):
        yield Result.limited(f"top's CPU use, {CROWDED}", live_top_share(context, *EACH_THREAD), 2)
    run(ROOT / "tools/build", "top-refresh")
    for view, keys in ("", ""), (", since the start", "t"), (", by CPU", "c"):
        refresh_ns = json.loads(run(BUILD / "top-refresh", context.rounds(15), keys))["median_ns"]
        yield Result.limited(f"top's CPU use, {LARGE}{view}", Figure(refresh_ns / 1e7, "%"), 2)


def scrape_each_second(exporter: Exporter) -> Iterator[None]:
    while True:
        time.sleep(max(0, 1 - exporter.scrape_ms() / 1e3))
        yield


def serve(context: Context) -> Iterator[Result]:
    """CPU use, scrape time and memory of serve"""
    with serving(context) as exporter:
        yield Result.limited("serve's CPU use",
                             cpu_share(exporter.pid, scrape_each_second(exporter)), 0.2)
        times_ms = [exporter.scrape_ms() for _ in range(1000)]
        early_mb = procfs.memory_mb(exporter.pid)
        times_ms += [exporter.scrape_ms() for _ in range(9000)]
        yield Result.limited("a scrape", Figure(sorted(times_ms)[5000], "ms"), 5)
        yield Result.limited("a scrape, 99th percentile", Figure(sorted(times_ms)[9900], "ms"), 5)
        yield Result("serve's memory after 10,000 scrapes",
                     Figure(procfs.memory_mb(exporter.pid), "MB"), "after 1,000",
                     Figure(early_mb, "MB"), 1.05)
    with crowd(context), serving(context, *EACH_THREAD) as exporter:
        yield Result.limited(f"serve's CPU use, {CROWDED}",
                             cpu_share(exporter.pid, scrape_each_second(exporter)), 2)
    path = generate(intervals=1, cpus=256, works=2000)
    with serving(context, "-i", str(path)) as exporter:
        yield Result.limited(f"serve's CPU use, {LARGE}",
                             cpu_share(exporter.pid, scrape_each_second(exporter)), 2)
        yield Result.limited(f"a scrape, {LARGE}",
                             Figure.median([exporter.scrape_ms() for _ in range(30)], "ms"), 100)


def read_intervals(process: "subprocess.Popen[str]", count: int) -> Iterator[None]:
    """Reads so many at a time, and fails if the threads did not all run or did not all fit."""
    while reports := [json.loads(line) for line in islice(process.stdout or (), count)]:
        runs = sum(row["count"] for report in reports for row in report["works"])
        if runs < count * THREADS or any(report["lost"]["overflow"] for report in reports):
            break
        yield
    raise Failure("not every thread had a row that changed")


def rows(context: Context) -> Iterator[Result]:
    """CPU use for reading rows that changed"""
    readings = 10
    with crowd(context, 1 / readings), spawn([
            context.binary, "report", *EACH_THREAD, "--by", "class", "-I", f"{1 / readings}s",
            "--json"]) as process:
        share = cpu_share(process.pid, read_intervals(process, readings))
    yield Result(f"reading a changed row, of {THREADS:,}",
                 Figure(share.value * 1e7 / (readings * THREADS), "ns"),
                 f"2 % of a CPU over {LARGE_ROWS:,} rows", Figure(2e7 / LARGE_ROWS, "ns"), 1)
