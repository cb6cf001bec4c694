# SPDX-License-Identifier: GPL-2.0
"""A few seconds of the soak, in the modes whose hooks hand the most to user space."""

import os

import pytest
from guests.kernels import KERNELS
from host import Unavailable
from soaking import Soak


@pytest.fixture(scope="module", params=os.environ.get("LAB_KERNELS", "").split() or ["5.10-rt"])
def soak(request):
    if not request.param.endswith("-rt"):
        pytest.skip("the short soak looks for locks that sleep on PREEMPT_RT")
    with Soak(KERNELS[request.param]) as soak:
        try:
            soak.revive()
        except Unavailable as error:
            pytest.skip(str(error))
        yield soak


@pytest.mark.parametrize("mode, seconds", [("timehist", 3), ("nmi-rows", 2)])
def test_the_kernel_survives(soak, mode, seconds):
    soak.run(mode, seconds)
