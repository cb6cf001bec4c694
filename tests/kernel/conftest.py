# SPDX-License-Identifier: GPL-2.0
"""Fixtures for the tests that trace this machine's own kernel."""

import contextlib
import itertools
import os
import subprocess
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("tracing")

from harness import wait_until  # noqa: E402
from tracing import CPUS, FIRST, LAST, tracing  # noqa: E402


@pytest.fixture
def trace(kworkbpf, public_dir):
    """with trace(ARGUMENTS...) as result: see tracing()."""
    paths = (public_dir / f"{number}.json" for number in itertools.count())
    return lambda *args: tracing(kworkbpf, next(paths), *args)


@pytest.fixture
def load(workload):
    """load(NAME, COUNT) runs a load on one CPU, and gives what it says of itself."""
    def run(*args, cpu=FIRST, **options):
        [summary] = workload.json("-C", cpu, "-P", LAST, *args, **options)
        return summary
    return run


@pytest.fixture
def rivals(workload):
    """rivals(CPUS) keeps a spinning process on each of those CPUs until the test ends."""
    with contextlib.ExitStack() as stack:
        yield lambda cpus: [stack.enter_context(workload.start("-C", cpu, "spin", 600_000))
                            for cpu in cpus]


@pytest.fixture
def two_cpus():
    if len(CPUS) < 2:
        pytest.skip("needs two CPUs")


@pytest.fixture
def mixed_load(workload):
    """Runs loads of every kind at once, on two CPUs."""
    loads = {"datagrams": 60_000, "fsyncs": 100_000, "wakeups": 10_000, "timerfd": 1_000,
             "reads": 1_000, "disk-fsyncs": 20, "keys": 2_000, "timeouts": 500}

    def run():
        processes = [subprocess.Popen(workload.argv("-q", "-C", cpu, name, count))
                     for cpu in (FIRST, LAST) for name, count in loads.items()]
        assert not any([process.wait() for process in processes])
        return {name: 2 * count for name, count in loads.items()}
    return run


@pytest.fixture(scope="session")
def needs_tracepoint():
    """needs_tracepoint(NAME) skips a test if the kernel lacks it."""
    btf = Path("/sys/kernel/btf/vmlinux").read_bytes()

    def check(tracepoint):
        if f"btf_trace_{tracepoint}\0".encode() not in btf:
            pytest.skip(f"this kernel has no {tracepoint} tracepoint")
    return check


class Cgroup:
    def __init__(self, directory, mount):
        self.directory, self.mount = directory, mount
        self.stat = directory.stat()

    @property
    def json(self):
        return {"dev": self.stat.st_dev, "inode": self.stat.st_ino, "name": None,
                "path": f"/{self.directory.relative_to(self.mount)}"}

    def child(self, name):
        (self.directory / name).mkdir()
        return Cgroup(self.directory / name, self.mount)

    def enter(self):
        """For preexec_fn."""
        (self.directory / "cgroup.procs").write_text("0")

    def remove(self):
        wait_until(lambda: "populated 0" in (self.directory / "cgroup.events").read_text())
        for directory, _, _ in os.walk(self.directory, topdown=False):
            os.rmdir(directory)


@pytest.fixture
def cgroup():
    """An empty cgroup of the test's own."""
    mounts = [Path(line.split()[1]) for line in Path("/proc/mounts").read_text().splitlines()
              if line.split()[2] == "cgroup2" and "rw" in line.split()[3].split(",")]
    if not mounts:
        pytest.skip("cgroup2 is not mounted for writing")
    group = Cgroup(Path(tempfile.mkdtemp(prefix="kworkbpf-", dir=mounts[0])), mounts[0])
    yield group
    group.remove()
