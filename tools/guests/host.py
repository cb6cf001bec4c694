# SPDX-License-Identifier: GPL-2.0
"""Running programs on the host, and the cache."""

import contextlib
import fcntl
import hashlib
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

REPO = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kworkbpf" / "lab"


class LabError(Exception):
    """The lab could not do its job, and the text says why."""


def output(*command: str | Path, cwd: Path | None = None) -> str:
    """What a command prints. Its messages are shown only if it fails."""
    try:
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, errors="replace",
                              stdin=subprocess.DEVNULL, env=os.environ | {"LC_ALL": "C"})
    except FileNotFoundError as error:
        raise LabError(f"{command[0]} is not installed") from error
    if done.returncode:
        raise LabError(f"{' '.join(map(str, command))} failed:\n{done.stderr.strip()}")
    return done.stdout


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps labs that run side by side from making the same thing at once."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cached(name: str, recipe: object, fill: Callable[[Path], None]) -> Path:
    """A directory that fill() makes once for each recipe. One left half made is made again."""
    path = CACHE / f"{name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:10]}"
    with locked(path):
        if not (path / ".complete").exists():
            shutil.rmtree(path, ignore_errors=True)
            path.mkdir()
            fill(path)
            (path / ".complete").touch()
    return path
