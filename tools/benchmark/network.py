# SPDX-License-Identifier: GPL-2.0
"""The section that measures what an operator would see: iperf3's figures under each tracer."""

import contextlib
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from host import Failure

from . import procfs
from .context import Argv, Context, spawn
from .hooks import by_default
from .loads import FAR_ADDRESS, FAR_NETNS, Load
from .results import Result
from .rounds import Comparison
from .tracers import RECORDER, Kworkbpf, PerfRecord, Tracer, general_peers

SLICE_S = 0.002
STALL_S = 10


@dataclass(frozen=True, kw_only=True)
class Iperf(Load):
    """One long run, which is paused between rounds and timed by what the server's side receives."""

    port: int  # on CPU 0; the copy on another CPU adds that CPU's number
    counter: str
    step: int  # how far an operation moves the counter
    unit = "%"

    def cost(self, traced_ns: float, untraced_ns: float) -> float:
        return 100 * (1 - untraced_ns / traced_ns)

    def slices_ns(self, server_pid: int) -> Iterator[float]:
        """An operation's time in each short slice of a round."""
        def read() -> tuple[float, int]:
            return procfs.net_counter(server_pid, self.counter) / self.step, time.monotonic_ns()

        done, then_ns = read()
        goal = done + self.count
        while done < goal:
            time.sleep(SLICE_S)
            total, now_ns = read()
            if total > done:
                yield (now_ns - then_ns) / (total - done)
                done, then_ns = total, now_ns
            elif now_ns - then_ns > STALL_S * 1e9:
                raise Failure(f"nothing arrives for {self.label}")

    @contextlib.contextmanager
    def opened(self, context: Context) -> Iterator[Callable[[], float]]:
        # Both share a CPU, so that no idle time can hide what a tracer adds. The server goes first,
        # or the rate would depend on how long the scheduler happens to let the client run ahead.
        cpu = context.cpus[0]
        iperf = f"taskset -c {cpu} iperf3 -i 0 -p {self.port + cpu}".split()
        with spawn(["nsenter", f"--net={FAR_NETNS}", "nice", "-n", -20, *iperf, "-s",
                    "--forceflush"], stderr=subprocess.DEVNULL) as server:
            if not any("Server listening" in line for line in server.stdout or ()):
                raise Failure("the iperf3 server did not start")
            with spawn([*iperf, "-c", FAR_ADDRESS, "-t", 0, *self.argv]) as client:
                def do_round() -> float:
                    client.send_signal(signal.SIGCONT)
                    times_ns = sorted(self.slices_ns(server.pid))
                    client.send_signal(signal.SIGSTOP)
                    return times_ns[len(times_ns) // 20]

                do_round()
                yield do_round


# The congestion control is named because BBR, where it is the default, varies the rate on purpose.
THROUGHPUT = Iperf("iperf3 TCP throughput", ["-C", "cubic"], 7000, "softirq", "NET_RX", port=5000,
                   counter="IpExt:InOctets", step=65536)
PACKETS = Iperf("iperf3 64-byte packet rate", ["-u", "-l", 64, "-b", 0], 10000, "softirq", "NET_RX",
                port=15000, counter="Udp:InDatagrams", step=1)


def end_to_end(context: Context) -> Iterator[Result]:
    """Loss of iperf3's throughput and packet rate"""
    peers = general_peers()
    for peer in peers:
        peer.stride //= 2
    stacks, events = PerfRecord.of_stacks(context), PerfRecord.of_tracepoints(context)
    modes: dict[str, tuple[Argv, list[Tracer]]] = {
        "profile": (["profile"], [stacks]), "recorder": (RECORDER, [events]),
        "why": (["why"], peers[1:])}
    others = [Kworkbpf(name, context.binary, arguments) for name, (arguments, _) in modes.items()]
    for tracer in *others, stacks:
        tracer.stride = 2
    comparison = Comparison(context, [THROUGHPUT, PACKETS],
                            [*by_default(context), *peers, stacks, events, *others], 16)
    for load in THROUGHPUT, PACKETS:
        yield from comparison.results(load, {}, ", lost",
                                      against=["floor", *(peer.name for peer in peers)])
        for name, (_, rivals) in modes.items():
            yield from comparison.results(load, {}, f", lost to {name}", name,
                                          [rival.name for rival in rivals])
