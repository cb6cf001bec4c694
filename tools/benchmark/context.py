# SPDX-License-Identifier: GPL-2.0
"""What every section is given, and the ways in which they all run programs."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

Argv = Sequence[str | int | Path]


@dataclass(frozen=True)
class Context:
    binary: Path
    other: Path | None  # a second kworkbpf to compare with
    tracers: frozenset[str]
    effort: float  # scales the number of rounds
    cpus: tuple[int, int]  # loads run on the first
    scratch: Path

    def rounds(self, usual: int) -> int:
        return max(3, round(usual * self.effort))

    def with_cpus_swapped(self) -> "Context":
        return replace(self, cpus=(self.cpus[1], self.cpus[0]))


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@contextlib.contextmanager
def spawn(argv: Argv, **options: Any) -> Iterator["subprocess.Popen[str]"]:
    """A process with pipes for input and output, which is killed at the end of the block."""
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, **options}
    with subprocess.Popen([str(arg) for arg in argv], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def ask(process: "subprocess.Popen[str]") -> str:
    """Sends an empty line, and gives the line that comes back: none if the process has ended."""
    assert process.stdin and process.stdout
    with contextlib.suppress(BrokenPipeError):
        os.write(process.stdin.fileno(), b"\n")
    return process.stdout.readline()
