# SPDX-License-Identifier: GPL-2.0
"""Every mode under load, which only "tools/lab soak" runs."""

import os

import pytest
from guests.kernels import KERNELS
from soaking import MODES, Soak


@pytest.fixture(scope="module", params=os.environ["LAB_KERNELS"].split())
def soak(request):
    with Soak(KERNELS[request.param]) as soak:
        yield soak


@pytest.mark.parametrize("mode", MODES)
def test_the_kernel_survives(soak, mode):
    if mode == "nmi-rows" and soak.kernel.arch != "amd64":
        pytest.skip("only x86 has the nmi class")
    soak.run(mode, int(os.environ["LAB_SECONDS"]))
