# SPDX-License-Identifier: GPL-2.0
"""Fixtures for tests of the live view."""

import pytest

from cli import generate
from terminal import Terminal


@pytest.fixture
def terminal():
    with Terminal() as opened:
        yield opened


@pytest.fixture
def replay(terminal, kworkbpf):
    """Starts top on some reports. It stays at the first until a key moves it."""
    def start(reports, *args, size=None, ready="replay 1", **variables):
        (terminal.path / "run.json").write_bytes(generate.encode(*reports))
        if size:
            terminal.resize(*size)
        terminal.start(kworkbpf, "top", "-i", "run.json", "-I", "1h", *args, **variables)
        terminal.wait_for(ready)
        return terminal

    return start
