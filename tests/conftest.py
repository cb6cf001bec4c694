# SPDX-License-Identifier: GPL-2.0
"""Fixtures for every test of the real binary. Plain helpers are in harness.py."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness", "recordings")

from harness import ROOT, Program, make  # noqa: E402


def pytest_runtest_setup(item):
    if item.get_closest_marker("root") and os.geteuid() != 0:
        pytest.skip("needs root to load BPF programs")


@pytest.fixture(scope="session")
def kworkbpf():
    """The binary under test: $KWORKBPF, or else build/kworkbpf, brought up to date."""
    if "KWORKBPF" in os.environ:
        return Program(Path(os.environ["KWORKBPF"]).resolve())
    make("all")
    return Program(ROOT / "build/kworkbpf")


@pytest.fixture(scope="session")
def workload():
    """The load generator of tests/workload."""
    make("workload")
    return Program(ROOT / "build/workload")


@pytest.fixture
def public_dir():
    """A directory that any user can reach and write to, as tmp_path is not."""
    with tempfile.TemporaryDirectory(prefix="kworkbpf-") as path:
        os.chmod(path, 0o1777)
        yield Path(path)


@pytest.fixture
def unprivileged(kworkbpf, public_dir):
    """The binary under test, run by a user with no privilege."""
    if os.geteuid() != 0:
        return kworkbpf
    copy = Path(shutil.copy(kworkbpf, public_dir))
    return Program(copy, user=65534, group=65534, extra_groups=[], cwd=public_dir)
