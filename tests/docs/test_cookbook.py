# SPDX-License-Identifier: GPL-2.0
"""Each of the cookbook's commands names the culprit that was staged, and so does the page."""

import re

import pytest
from cookbook import EXAMPLE, TROUBLES, play, sections

# What the first finding must say, on one line.
CULPRITS = {
    "kworker": r"\(workqueue flush_to_ldisc\).* by the process log-shipper:\d+",
    "net_rx": r"\(softirq NET_RX\).* queue backlog.* from the process web:\d+",
    "lookups": r"\(softirq NET_RX\).* of that is in udp4_lib_lookup2",
    "storm": r"CPU 0 .*\(irq ttyS1:3\)",
    "jitter": r"refresh_vm_stats.* by the process monitor:\d+",
    "spike": r"task trader:\d+ was ready.* backup:\d+ had the CPU",
    "interrupts_off": r"timer interrupt came .* sensor:\d+ was running, in .*lab_interrupts_off",
    "stuck": r"lab_hang \[lab\] began at least .* waiting in lab_stuck_here",
    "neighbour": r"(?=.*cleanup_net).* /pods/ci-runner",
    "reclaim": r"\(thread kswapd0:\d+\).* of that is in ",
    "journal": r"jbd2/loop0-8",
    "wakeups": r"hrtimer_wakeup .*?applet:\d+ ",
}


def assert_names_the_culprit(heading, screen):
    first = " ".join(screen.partition("\n2. ")[0].split())
    assert re.search(CULPRITS[TROUBLES[heading][0]], first), screen
    # A command is never broken.
    assert all(len(line) <= 80 or "kworkbpf " in line for line in screen.splitlines()), screen


@pytest.mark.parametrize("heading", TROUBLES)
def test_command_names_the_culprit(guest, heading):
    [screen] = play(guest, heading, 3)
    assert_names_the_culprit(heading, screen)


@pytest.mark.parametrize("heading", TROUBLES)
def test_page_names_the_culprit(heading):
    assert_names_the_culprit(heading, EXAMPLE.search(sections()[heading])[0])
