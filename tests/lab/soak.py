# SPDX-License-Identifier: GPL-2.0
"""Every mode under load, which only "tools/lab soak" runs."""

import os

import pytest
from guests.kernels import KERNELS
from soaking import Soak

EVERY_SPLIT = "cpu,task,cgroup,source,source-cgroup,source-stack"

# Each mode's arguments, and some text that its output must have.
MODES = {
    "timehist": ("timehist --slower 0", "NET_RX"),
    "timehist-stacks": ("timehist --slower 0 -g", "NET_RX"),
    "timehist-all": ("timehist --slower 0 -k all --max-rows 64", "NET_RX"),
    "timehist-all-stacks": ("timehist --slower 0 -k all -g", "NET_RX"),
    "report": ("report", "NET_RX"),
    "report-no-delay": ("report --softirq --no-delay", "NET_RX"),
    "report-all": ("report -k all -I 1s", "timerfd_tmrproc"),
    "latency": ("latency -k all", "NET_RX"),
    "splits": (f"report -k all --by {EVERY_SPLIT} -I 1s", "workload"),
    "few-rows": ("report -k all --by task,source --max-rows 64 -I 100ms", "(other)"),
    "nmi-rows": ("report -k nmi --by task --max-rows 16 -I 10ms", "storm_nmi"),
    "cpu-and-name": ("report -k all -C 1 -n 'NET_*' -I 1s", "NET_RX"),
    "pid": ("report -k all -p $(pidof workload | tr ' ' ,) -I 1s", "timerfd_tmrproc"),
    "cgroup": ("report -k all --cgroup /loads -I 1s", "timerfd_tmrproc"),
    "counters": ("report -k all --counters=cpu-clock -I 1s", "NET_RX"),
    "top": ("top -k all -I 200ms", "NET_RX"),
    "serve": ("serve -k all --by cgroup", "NET_RX"),
    "check": ("check", "softirq"),
}


@pytest.fixture(scope="module", params=os.environ["LAB_KERNELS"].split())
def soak(request):
    with Soak(KERNELS[request.param]) as soak:
        yield soak


@pytest.mark.parametrize("mode", MODES)
def test_the_kernel_survives(soak, mode):
    if mode == "nmi-rows" and soak.kernel.arch != "amd64":
        pytest.skip("only x86 has the nmi class")
    soak.run(*MODES[mode], int(os.environ["LAB_SECONDS"]))
