# SPDX-License-Identifier: GPL-2.0
"""What the kernel says about a process and the BPF objects that it holds."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Runs:
    """A BPF program's statistics, which move only while they are switched on."""

    tracepoints: set[str]  # not known for a program that is attached through a perf event
    count: int
    time_ns: int


def fields(text: str) -> dict[str, str]:
    return dict(re.findall(r"^(\w+):\s*(\S*)", text, re.MULTILINE))


def status(pid: int) -> dict[str, str]:
    return fields(Path(f"/proc/{pid}/status").read_text())


def descriptors(pid: int) -> Iterator[dict[str, str]]:
    for path in Path(f"/proc/{pid}/fdinfo").iterdir():
        with contextlib.suppress(FileNotFoundError):
            yield fields(path.read_text())


def programs(pids: Iterable[int]) -> dict[str, Runs]:
    held = [info for pid in pids for info in descriptors(pid)]
    tracepoints = defaultdict(set)
    for link in (info for info in held if "tp_name" in info):
        tracepoints[link["prog_id"]].add(link["tp_name"])
    return {info["prog_id"]: Runs(tracepoints[info["prog_id"]], int(info["run_cnt"]),
                                  int(info["run_time_ns"]))
            for info in held if "run_cnt" in info}


def net_counter(pid: int, name: str) -> int:
    """A counter of the process's network namespace, such as "Udp:InDatagrams"."""
    group, key = name.split(":")
    text = Path(f"/proc/{pid}/net", "netstat" if group.endswith("Ext") else "snmp").read_text()
    keys, values = (line.split() for line in text.splitlines() if line.startswith(f"{group}:"))
    return int(values[keys.index(key)])


def cpu_ns(pid: int) -> int:
    return sum(int((task / "schedstat").read_text().split()[0])
               for task in Path(f"/proc/{pid}/task").iterdir())


def total_mb(resident_kb: int, fdinfos: Iterable[dict[str, str]], smaps: str) -> float:
    """Resident pages, shared libraries included, and BPF maps and programs, each counted once."""
    objects = {(info.get("map_id"), info.get("prog_id")): int(info["memlock"])
               for info in fdinfos if "memlock" in info}
    mapped_kb = re.findall(r"anon_inode:bpf-map\n(?:.*\n)*?Rss: +(\d+)", smaps)
    return (1024 * (resident_kb - sum(map(int, mapped_kb))) + sum(objects.values())) / 1e6


def memory_mb(pid: int) -> float:
    return total_mb(int(status(pid)["VmRSS"]), descriptors(pid),
                    Path(f"/proc/{pid}/smaps").read_text())


def recent_peak_mb(pid: int) -> float:
    """The same, with the most pages that were resident since the last call."""
    resident_kb = int(status(pid)["VmHWM"])
    Path(f"/proc/{pid}/clear_refs").write_text("5")
    return total_mb(resident_kb, descriptors(pid), Path(f"/proc/{pid}/smaps").read_text())
