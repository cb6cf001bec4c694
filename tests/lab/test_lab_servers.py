# SPDX-License-Identifier: GPL-2.0
"""What needs a machine of its own: devices, an idle CPU, NET_RX's budget, and a full table."""

from harness import total
from known import assert_within, play

SOFTNET = "cat /proc/net/softnet_stat; echo"

# With a budget of one packet, NET_RX runs out of it at every packet.
SQUEEZE = f"""
    {SOFTNET}
    workload -q -C 1 datagrams 200
    {SOFTNET}
    /usr/bin/chrt -f 1 workload -q -C 1 -R 500 naps 200
"""


def small_budget(lab):
    def trace():
        budget = lab.sh("cat /proc/sys/net/core/netdev_budget").strip()
        lab.sh("echo 1 >/proc/sys/net/core/netdev_budget")
        try:
            before = lab.sh(SOFTNET)
            traced = lab.trace("report -k irq,softirq,hrtimer", SQUEEZE)
            return traced, before + traced.printed + lab.sh(SOFTNET)
        finally:
            lab.sh(f"echo {budget} >/proc/sys/net/core/netdev_budget")
    return lab.once("small budget", trace)


def test_squeezes_are_the_kernels_own_count(lab):
    trace, readings = small_budget(lab)
    first, start, *_, end, last = (int(reading.splitlines()[1].split()[2], 16)
                                   for reading in readings.strip().split("\n\n"))
    [share] = [each for each in trace.row("softirq", "NET_RX")["per_cpu"] if each["cpu"] == 1]
    assert end - start >= 200
    assert_within(share["squeezed"], (end - start, last - first))


def test_a_timer_that_wakes_an_idle_cpu_counts_wakeups(lab):
    """On PREEMPT_RT, only a real-time task's timer runs in the interrupt itself."""
    trace, _ = small_budget(lab)
    woken = total(trace.rows("hrtimer", "hrtimer_wakeup"), "wakeups")
    assert 0 < woken <= total(trace.rows("hrtimer", "hrtimer_wakeup"))
    assert woken <= total(trace.rows("irq"), "wakeups") < total(trace.rows("irq"))


def test_what_n_names_has_a_row_after_a_flood_of_others(lab):
    trace = lab.trace("report -n lab_spin --max-rows 2000",
                      f"{play('many')}\nsleep 1\n{play('spin')}")
    assert trace.row("workqueue", "lab_spin")["count"] == 5
