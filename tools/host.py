# SPDX-License-Identifier: GPL-2.0
"""What the benchmark and the lab share: where things are, and running a program."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kworkbpf"


class Failure(Exception):
    """The job could not be done, and the text says why."""


class Unavailable(Failure):
    """This machine cannot do the job at all, so a test of it is skipped."""


def run(*argv: str | int | Path, cwd: Path | None = None) -> str:
    """What a command prints. Its messages are shown only if it fails."""
    words = [str(arg) for arg in argv]
    try:
        done = subprocess.run(words, cwd=cwd, capture_output=True, text=True, errors="replace",
                              stdin=subprocess.DEVNULL, env=os.environ | {"LC_ALL": "C"})
    except FileNotFoundError as error:
        raise Failure(f"{words[0]} is not installed") from error
    if done.returncode:
        raise Failure(f"{' '.join(words)} failed:\n{(done.stderr or done.stdout).strip()}")
    return done.stdout
