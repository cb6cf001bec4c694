# SPDX-License-Identifier: GPL-2.0
"""What every section is given, and the ways in which they all run programs."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "kworkbpf"

Argv = Sequence[str | int | Path]


class Failure(Exception):
    """A measurement could not be made."""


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


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def run(*argv: str | int | Path) -> str:
    result = subprocess.run([str(arg) for arg in argv], capture_output=True, text=True)
    if result.returncode:
        raise Failure(f"{argv[0]} failed: {(result.stderr or result.stdout).strip()[-500:]}")
    return result.stdout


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
