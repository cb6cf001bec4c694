# SPDX-License-Identifier: GPL-2.0
"""The loads, the atoms that each causes, and the network that some of them cross."""

import contextlib
import json
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from host import BUILD, Failure, run

from .context import Argv, Context, ask, spawn

FAR_NETNS = Path("/run/netns/far")
FAR_ADDRESS = "192.0.2.2"


@dataclass(frozen=True)
class Load:
    label: str
    argv: Argv  # for tests/workload, less the count
    count: int  # operations in a round
    work_class: str | None  # of the atoms, if a report shows them
    name: str | None = None  # of their work; None for any
    atoms_each: int = 1
    copies: int = 1  # each on a CPU of its own
    # If given, the load is too slow to time from outside: the kernel times these programs.
    tracepoints: tuple[str, ...] = ()
    unit: ClassVar[str] = "ns"

    def cost(self, traced_ns: float, untraced_ns: float) -> float:
        return traced_ns - untraced_ns

    @property
    def atoms(self) -> int:
        return self.count * self.atoms_each * self.copies

    def doubled(self) -> "Load":
        return replace(self, label=f"{self.label}, two CPUs at once", copies=2)

    @contextlib.contextmanager
    def opened(self, context: Context) -> Iterator[Callable[[], float]]:
        """Gives a function that does a round, and returns the time for each atom in ns."""
        with contextlib.ExitStack() as stack:
            processes = [
                stack.enter_context(spawn([BUILD / "workload", "-r", "-C", cpu, "-P",
                                           context.cpus[1], *self.argv, self.count]))
                for cpu in context.cpus[:self.copies]]

            def do_round() -> float:
                for process in processes[1:]:
                    print(file=process.stdin, flush=True)
                lines = [ask(processes[0])]
                lines += [process.stdout.readline() for process in processes[1:] if process.stdout]
                if not all(lines):
                    raise Failure(f"the load for {self.label} ended")
                return statistics.fmean(json.loads(line)["each_ns"] / self.atoms_each
                                        for line in lines)

            yield do_round


def pair(prefix: str, start: str = "entry", end: str = "exit") -> tuple[str, ...]:
    return f"{prefix}_{start}", f"{prefix}_{end}"


WORK_HOOKS = ("workqueue_queue_work", *pair("workqueue_execute", "start", "end"))

SOFTIRQ = Load("softirq", ["datagrams"], 6400, "softirq", "NET_RX")
WORK = Load("work item", ["fsyncs"], 12800, "workqueue", "aio_fsync_work")
SWITCH = Load("context switch", ["yields"], 6400, None, atoms_each=2)
DEVICE_IRQ = Load("device interrupt", ["reads"], 300, "irq", tracepoints=pair("irq_handler"))
TIMER_IRQ = Load("timer interrupt", ["timerfd"], 200, "irq", "local_timer",
                 tracepoints=pair("local_timer"))

TCP = Load("softirq, TCP over veth", ["-n", FAR_NETNS, "-a", FAR_ADDRESS, "segments"], 3200,
           "softirq", "NET_RX")
BACKLOG = replace(WORK, label="work item, 4,096 pending", argv=["backlog"], count=40960)
UNBOUND = Load("work item, unbound queue", ["keys"], 800, "workqueue", "flush_to_ldisc",
               tracepoints=WORK_HOOKS)

TIMER = Load("timer", ["timeouts"], 256, "timer", "process_timeout",
             tracepoints=pair("timer_expire"))
HRTIMER = Load("hrtimer", ["timerfd"], 200, "hrtimer", "timerfd_tmrproc",
               tracepoints=pair("hrtimer_expire"))
TASKLET = Load("tasklet", ["datagrams"], 3200, "tasklet",
               tracepoints=pair("tasklet"))
NAPI = replace(SOFTIRQ, label="napi poll, with its softirq", work_class="napi", name=None)
IPI = Load("ipi", ["membarriers"], 800, "ipi", "ipi_mb",
           tracepoints=("csd_queue_cpu", *pair("csd_function")))
KTHREAD = Load("kthread item", ["grace-periods"], 200, "kthread",
               tracepoints=("sched_kthread_work_queue_work",
                            *pair("sched_kthread_work_execute", "start", "end")))
SCHED = Load("task woken and run", ["wakeups"], 3200, "sched", "workload", atoms_each=2)


def make_rows(context: Context) -> None:
    """Gives a tracer something of each default class to hold, on two CPUs."""
    for load in SOFTIRQ, WORK, DEVICE_IRQ:
        with load.doubled().opened(context) as do_round:
            do_round()


def set_up_network() -> None:
    """In the benchmark's own namespace: loopback, and a veth to a second namespace."""
    FAR_NETNS.parent.mkdir(exist_ok=True)
    run("mount", "-t", "tmpfs", "none", FAR_NETNS.parent)
    for command in ("link set lo up", "netns add far",
                    "link add near type veth peer name far netns far",
                    "address add 192.0.2.1/24 dev near", "link set near up",
                    f"-n far address add {FAR_ADDRESS}/24 dev far", "-n far link set far up"):
        run("ip", *command.split())


@contextlib.contextmanager
def loopback_through_tasklet() -> Iterator[None]:
    """An ifb device hands on each packet from a tasklet."""
    run(*"ip link add detour up type ifb".split())
    run(*"tc qdisc add dev lo ingress".split())
    try:
        run(*"tc filter add dev lo parent ffff: u32 match u32 0 0".split(),
            *"action mirred egress redirect dev detour".split())
        yield
    finally:
        run(*"tc qdisc del dev lo ingress".split())
        run(*"ip link del detour".split())
