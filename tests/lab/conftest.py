# SPDX-License-Identifier: GPL-2.0
"""Each test here runs on each kernel in $LAB_KERNELS, which tools/lab sets."""

import os
import warnings

import pytest
from _pytest.runner import runtestprotocol

pytest.register_assert_rewrite("counts", "known")

from guests.guest import QEMU_CRASH  # noqa: E402
from guests.kernels import KERNELS, QUICK_KERNELS  # noqa: E402
from host import Unavailable  # noqa: E402
from known import Lab  # noqa: E402


def pytest_runtest_protocol(item, nextitem):
    """A test during which QEMU itself crashed the guest is run once more, on a new one."""
    if "tests/lab/" not in item.nodeid:
        return None
    item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    reports = runtestprotocol(item, log=False, nextitem=nextitem)
    if any(report.failed and f"Died: {QEMU_CRASH}" in report.longreprtext for report in reports):
        warnings.warn(f"{QEMU_CRASH}; running the test again")
        reports = runtestprotocol(item, log=False, nextitem=nextitem)
    for report in reports:
        item.ihook.pytest_runtest_logreport(report=report)
    item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
    return True


@pytest.fixture(scope="session", params=os.environ.get("LAB_KERNELS", "").split() or QUICK_KERNELS)
def session_lab(request, record_testsuite_property):
    with Lab(KERNELS[request.param]) as lab:
        try:
            lab.revive()
        except Unavailable as error:
            pytest.skip(str(error))
        record_testsuite_property("release", lab.release)
        yield lab


@pytest.fixture
def lab(session_lab):
    """A guest with the test module loaded. One boot serves every test, unless a test spoils it."""
    session_lab.revive()
    return session_lab


@pytest.fixture
def spare_lab(lab):
    """The same, for a test that changes the guest for good."""
    yield lab
    lab.close()
