# SPDX-License-Identifier: GPL-2.0
"""The section that measures how memory grows with the number of CPUs, in the lab's guests."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from guests.guest import Guest, boot
from guests.kernels import KERNELS, Kernel
from guests.rootfs import static_program, with_libraries

from . import procfs
from .context import Context, progress
from .footprint import MODES, limit_mb, with_mode
from .results import Figure, Result

SMALL, LARGE = KERNELS["6.12"], KERNELS["6.12-64cpus"]

# Run as kworkbpf's command. It makes rows on every CPU, waits until they have been read, and
# prints the files that procfs.memory_mb() reads on the host.
PROBE = """
for cpu in $(seq 0 $(($(nproc) - 1))); do
    workload -q -C $cpu datagrams 64
    workload -q -C $cpu fsyncs 64
done
sleep 2.5
cd /proc/$PPID
for file in status smaps fdinfo/*; do cat $file; echo ---; done
"""


def held_mb(guest: Guest, mode: str) -> float:
    printed = guest.sh(f"kworkbpf {MODES[mode][0]} -o /dev/null -- sh -c {shlex.quote(PROBE)}")
    status, smaps, *descriptors = printed.split("\n---\n")
    return procfs.total_mb(int(procfs.fields(status)["VmRSS"]), map(procfs.fields, descriptors),
                           smaps)


def each_mode_mb(context: Context, kernel: Kernel) -> list[float]:
    files = {**static_program(kernel.arch, "workload"),
             **with_libraries(context.binary, Path("/"), kernel.arch),
             "/usr/bin/kworkbpf": context.binary}
    with boot(kernel, files) as guest:
        figures = [held_mb(guest, mode) for mode in MODES]
    progress(f"  {kernel.cpus} CPUs: {', '.join(f'{mb:.1f} MB' for mb in figures)}")
    return figures


def per_cpu(context: Context) -> Iterator[Result]:
    """Memory for each further CPU"""
    for mode, small_mb, large_mb in zip(MODES, each_mode_mb(context, SMALL),
                                        each_mode_mb(context, LARGE)):
        each_mb = (large_mb - small_mb) / (LARGE.cpus - SMALL.cpus)
        yield Result.limited(with_mode("memory for each further CPU", mode), Figure(each_mb, "MB"),
                             limit_mb(mode, 1) - limit_mb(mode, 0))
