# SPDX-License-Identifier: GPL-2.0
"""Directories that are made once, and kept between runs."""

import contextlib
import fcntl
import hashlib
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from host import CACHE

LAB_CACHE = CACHE / "lab"


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps labs that run side by side from making the same thing at once."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cached(name: str, recipe: object, fill: Callable[[Path], None]) -> Path:
    """A directory that fill() makes once for each recipe. One left half made is made again."""
    path = LAB_CACHE / f"{name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:10]}"
    with locked(path):
        if not (path / ".complete").exists():
            shutil.rmtree(path, ignore_errors=True)
            path.mkdir()
            fill(path)
            (path / ".complete").touch()
    return path
