# SPDX-License-Identifier: GPL-2.0
"""The selected row's profile, on the key f."""

import pytest
from cli.test_profile import cleaning, receiving
from harness import wait_until
from made_up import US, report, work


def test_a_saved_profile_is_in_the_detail(replay):
    top = replay([report(receiving(), cleaning())], size=(120, 40))
    top.press("f")
    top.wait_for(r"CPU time, 1.0 s in 500 samples")
    top.wait_for(r" 81%  lookup2 <- lookup <- udp_rcv")


def test_a_file_without_profiles_says_how_to_get_them(replay):
    top = replay([report(work("softirq", "NET_RX", [US]))])
    top.press("f")
    top.wait_for("the file has no profiles")


@pytest.mark.root
def test_the_key_starts_sampling_and_stops_it_again(terminal, kworkbpf, workload):
    terminal.resize(160, 40)
    with workload.start("-q", "datagrams", 10**9):
        top = terminal.start(kworkbpf, "top", "-n", "NET_RX", "-I", "200ms")
        top.wait_for(r"softirq +NET_RX")
        top.press("f")
        top.wait_for(r"CPU time, .* in [1-9]\d+ samples")
        top.press("f")
        wait_until(lambda: "samples" not in top.text())
