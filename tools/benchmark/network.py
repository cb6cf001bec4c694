# SPDX-License-Identifier: GPL-2.0
"""The section that measures what an operator would see: iperf3's figures under each tracer."""

import contextlib
import json
from collections.abc import Callable, Iterator

from host import Failure, run

from .context import Context, spawn
from .hooks import by_default
from .loads import FAR_ADDRESS, FAR_NETNS, Load
from .results import Figure, Result
from .rounds import Comparison
from .tracers import general_peers

SEGMENT_BYTES = 65536
RUNS = 4  # in a round, which takes the one that was least disturbed


class Iperf(Load):
    """Client and server share a CPU, so that no idle time can hide what a tracer adds."""

    @contextlib.contextmanager
    def opened(self, context: Context) -> Iterator[Callable[[], float]]:
        pinned = ["taskset", "-c", str(context.cpus[0]), "iperf3"]
        port = str(5201 + ("-u" in self.argv))
        with spawn(["nsenter", f"--net={FAR_NETNS}", *pinned, "-s", "-p", port, "-i", 0,
                    "--forceflush"]) as server:
            def run_ns() -> float:
                if not any("Server listening" in line for line in server.stdout or ()):
                    raise Failure("the iperf3 server ended")
                report = json.loads(run(*pinned, "-c", FAR_ADDRESS, "-p", port, "-J", *self.argv))
                return float(report["end"]["sum_sent"]["seconds"]) * 1e9 / self.count

            yield lambda: min(run_ns() for _ in range(RUNS))


THROUGHPUT = Iperf("iperf3 TCP throughput", ["-n", 1000 * SEGMENT_BYTES], 1000, "softirq", "NET_RX")
PACKETS = Iperf("iperf3 64-byte packet rate", ["-u", "-l", 64, "-b", 0, "-k", 4000], 4000,
                "softirq", "NET_RX")


def end_to_end(context: Context) -> Iterator[Result]:
    """Loss of iperf3's throughput and packet rate"""
    both = [THROUGHPUT, PACKETS]
    peers = general_peers()
    for peer in peers:
        peer.stride = 2
    comparison = Comparison(context, both, by_default(context) + peers, 16)
    for load in both:
        untraced_ns = Figure.median(comparison.untraced_ns[load.label], "ns").value

        def loss(added: Figure) -> Figure:
            traced_ns = untraced_ns + added.value
            return Figure(100 * added.value / traced_ns, "%", 100 * added.error / traced_ns)

        for result in comparison.results(load, {}):
            yield Result(f"{load.label}, lost", loss(result.ours), result.against,
                         loss(result.theirs))
