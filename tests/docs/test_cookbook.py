# SPDX-License-Identifier: GPL-2.0
"""Each of the cookbook's commands names the culprit that was staged, and so does the page."""

import re

import pytest
from cookbook import EXAMPLE, TROUBLES, play, sections, staging_guest
from host import Unavailable

FIRST_ROW = r"^(?:CLASS|NAME) .*\n"

CULPRITS = {
    "kworker": FIRST_ROW + r"flush_to_ldisc .* log-shipper:\d+ ",
    "net_rx": r"^softirq +NET_RX +0 +web:\d+ .*\nnapi +`- backlog ",
    "storm": FIRST_ROW + r"irq +ttyS1:3 +0 ",
    "jitter": r"refresh_vm_stats .* monitor:\d+ ",
    "stuck": r"^Still running: lab_hang \[lab\] \(lab\), for at least (?s:.*) lab_stuck_here <- ",
    "neighbour": r"cleanup_net .* /pods/ci-runner ",
}


@pytest.fixture(scope="module")
def guest():
    try:
        with staging_guest() as booted:
            yield booted
    except Unavailable as error:
        pytest.skip(str(error))


def assert_names_the_culprit(heading, screen):
    assert re.search(CULPRITS[TROUBLES[heading][0]], screen, re.M), screen
    assert max(map(len, screen.splitlines()[1:])) <= 80, screen


@pytest.mark.parametrize("heading", TROUBLES)
def test_command_names_the_culprit(guest, heading):
    [screen] = play(guest, heading)
    assert_names_the_culprit(heading, screen)


@pytest.mark.parametrize("heading", TROUBLES)
def test_page_names_the_culprit(heading):
    assert_names_the_culprit(heading, EXAMPLE.search(sections()[heading])[0])
