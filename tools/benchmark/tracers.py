# SPDX-License-Identifier: GPL-2.0
"""The tracers under measurement: how each is started, stopped, and asked what it counted."""

import contextlib
import json
import os
import re
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from host import BUILD, CACHE, Failure, run

from . import procfs, scripts
from .context import Argv, Context, ask, spawn
from .loads import WORK_HOOKS, Load, pair

PERF = CACHE / "perf"
STOP_S = 30

# The names that --only takes.
OUR_FAMILIES = ("floor", "kworkbpf")
PEER_FAMILIES = ("libbpf-tools", "bpftrace", "perf")
FAMILIES = OUR_FAMILIES + PEER_FAMILIES

OTHER_BUILD = "other kworkbpf"

IRQ_HOOKS = (*pair("irq_handler"), *(
    tracepoint for vector in ("local_timer", "reschedule", "call_function", "call_function_single")
    for tracepoint in pair(vector) if os.uname().machine == "x86_64"))
SOFTIRQ_HOOKS = ("softirq_raise", *pair("softirq"))
DEFAULT_HOOKS = (*IRQ_HOOKS, *SOFTIRQ_HOOKS, *WORK_HOOKS, "empty:sched_switch")

RECORDER = ("timehist", "--profile", "-k", "all", "--slower", "1h")
# The tracepoints that the benchmark's loads fire, of those that the recorder is attached to.
RECORDED_EVENTS = ("irq:irq_handler_*,irq:softirq_*,napi:napi_poll,sched:sched_switch,"
                   "sched:sched_waking,workqueue:workqueue_queue_work,"
                   "workqueue:workqueue_execute_*")
SAMPLE_RATE_HZ = 499


class Tracer:
    """Unless a subclass says otherwise, it echoes its input once attached, and ends with it."""

    family = ""
    stride = 1  # one that is slow to start takes part in every so many rounds

    def __init__(self, name: str, *commands: Argv) -> None:
        self.name = name
        self.commands = commands
        self.pids: list[int] = []  # from the moment it is started
        self.output = ""

    @contextlib.contextmanager
    def tracing(self) -> Iterator[None]:
        """Attached throughout the block. Afterwards, output is what its first process printed."""
        with contextlib.ExitStack() as stack:
            processes = [stack.enter_context(spawn(argv, stderr=subprocess.PIPE))
                         for argv in self.commands]
            self.pids = [process.pid for process in processes]
            for process in processes:
                if not self.wait_until_attached(process):
                    raise Failure(f"{self.name} did not start: {process.communicate()[1].strip()}")
            yield
            for process in processes:
                self.interrupt(process)
            streams = [process.communicate(timeout=STOP_S) for process in processes]
            for process, (_, errors) in zip(processes, streams):
                if process.returncode not in (0, -signal.SIGINT):
                    raise Failure(f"{self.name} failed: {errors.strip()}")
            self.output = streams[0][0]

    def wait_until_attached(self, process: "subprocess.Popen[str]") -> bool:
        assert process.stdout
        line = ask(process)
        while line.strip():
            line = process.stdout.readline()
        return bool(line)

    def interrupt(self, process: "subprocess.Popen[str]") -> None:
        pass

    def counted(self, load: Load) -> int | None:
        """How many of the load's atoms its output shows, or None if it shows no count."""
        return None


class Floor(Tracer):
    family = "floor"

    def __init__(self, *tracepoints: str) -> None:
        super().__init__("floor", [BUILD / "floor", *tracepoints])


class Kworkbpf(Tracer):
    family = "kworkbpf"

    def __init__(self, name: str, binary: Path, arguments: Argv) -> None:
        super().__init__(name, [binary, *arguments, "--json", "--", "cat"])

    def counted(self, load: Load) -> int | None:
        report = json.loads(self.output.splitlines()[-1])
        if load.work_class is None or report["type"] != "report":
            return None
        return sum(int(row["count"]) for row in report["works"]
                   if row["class"] == load.work_class and load.name in (None, row["name"]))


def ours(context: Context, *arguments: str) -> list[Tracer]:
    binaries = {"kworkbpf": context.binary, OTHER_BUILD: context.other}
    return [Kworkbpf(name, binary, arguments) for name, binary in binaries.items() if binary]


class Bpftrace(Tracer):
    family = "bpftrace"
    stride = 4

    def __init__(self, script: str) -> None:
        super().__init__("bpftrace", ["env", "BPFTRACE_MAP_KEYS_MAX=16384", "bpftrace", "-f",
                                      "json", "-c", "/bin/cat", "-e", script])

    def counted(self, load: Load) -> int | None:
        printed = [json.loads(line)["data"] for line in self.output.splitlines()
                   if line.startswith('{"type": "hist"')]
        return sum(int(bucket["count"]) for maps in printed
                   for histogram in maps.get(f"@{load.work_class}_run", {}).values()
                   for bucket in histogram)


class InterruptedTracer(Tracer):
    """It prints a line once attached, and runs until Ctrl-C."""

    def __init__(self, name: str, *commands: Argv) -> None:
        super().__init__(name, *(["stdbuf", "-oL", *argv] for argv in commands))

    def wait_until_attached(self, process: "subprocess.Popen[str]") -> bool:
        assert process.stdout
        started = bool(process.stdout.readline())
        # Until it sleeps, it would miss a signal, and perf has not enabled its programs.
        while started and procfs.status(process.pid)["State"] not in "SZ":
            time.sleep(0.0005)
        return started

    def interrupt(self, process: "subprocess.Popen[str]") -> None:
        process.send_signal(signal.SIGINT)


class LibbpfTools(InterruptedTracer):
    family = "libbpf-tools"
    stride = 2

    def __init__(self, *tools: str) -> None:
        super().__init__(f"libbpf-tools {' + '.join(tools)}",
                         *([f"/usr/sbin/{tool}", "-N"] for tool in tools))


class PerfKwork(InterruptedTracer):
    """One gives run time and another delay, so the same job takes both at once."""

    family = "perf"
    stride = 4

    def __init__(self, classes: str, commands: Sequence[str] = ("report", "latency")) -> None:
        super().__init__("perf kwork -b", *([str(PERF), "kwork", "-k", classes, command, "-b"]
                                            for command in commands))

    def counted(self, load: Load) -> int | None:
        rows = re.findall(r"^ *(\S+) *\| *\d+ *\| *[\d.]+ ms *\| *(\d+)", self.output, re.MULTILINE)
        return sum(int(count) for name, count in rows if (load.name or "") in name)


class PerfRecord(Tracer):
    family = "perf"

    def __init__(self, name: str, options: Argv, data: Path) -> None:
        self.data = data
        super().__init__(name, [PERF, "record", "-q", "-a", *options, "-B", "-N", "--no-bpf-event",
                                "-o", data, "--", "cat"])

    @classmethod
    def of_stacks(cls, context: Context) -> "PerfRecord":
        return cls("perf record -a -g", ["-g", "-e", "cpu-clock", "-F", SAMPLE_RATE_HZ],
                   context.scratch / "stacks.data")

    @classmethod
    def of_tracepoints(cls, context: Context) -> "PerfRecord":
        """At its cheapest: as a flight recorder, which writes its rings only at the end."""
        tracer = cls("perf record --overwrite", ["--overwrite", "-m", "2M", "-e", RECORDED_EVENTS],
                     context.scratch / "events.data")
        tracer.stride = 2
        return tracer

    def counted(self, load: Load) -> int | None:
        """It has no BPF program, and keeps only its last events. Those must show the load."""
        script = run(PERF, "script", "-F", "comm", "-i", self.data)
        return load.atoms if "workload" in script or "iperf3" in script else 0


def general_peers() -> list[Tracer]:
    """Each peer, doing as much as it can of kworkbpf's default job."""
    return [LibbpfTools("softirqs", "hardirqs"), PerfKwork("irq,softirq,workqueue"),
            Bpftrace(scripts.IRQ + scripts.softirq() + scripts.workqueue())]
