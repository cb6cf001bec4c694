# SPDX-License-Identifier: GPL-2.0
"""top on the running kernel. Loads are known amounts, so totals on the screen are exact."""

import os
import re
import signal
from pathlib import Path

import pytest

from harness import json_lines, total, wait_until, works

pytestmark = pytest.mark.root

LAST_CPU = max(os.sched_getaffinity(0))


@pytest.fixture
def live(terminal, kworkbpf):
    def start(*args):
        terminal.resize(160, 40)
        terminal.start(kworkbpf, *args).wait_for(r"last \d")
        return terminal

    return start


@pytest.fixture
def load(workload):
    """Runs a load under a name that nothing else on the machine has, and gives that task."""
    def run(top, *args):
        name = top.path / top.path.name
        if not name.exists():
            name.symlink_to(workload)
        with type(workload)(name).start("-q", "-C", LAST_CPU, *args) as process:
            assert process.wait() == 0
        return f"{name.name}:{process.pid}"

    return run


def test_the_bare_command_shows_a_load_on_its_cpu(live, workload):
    with workload.start("-q", "-C", LAST_CPU, "datagrams", 10**9):
        top = live("--irq", "--softirq", "-I", "200ms")
        top.wait_for(r"softirq +NET_RX +\S+ +[\d.]+[kM] +[1-9]\d*\.\d")
        top.wait_for(rf"\b{LAST_CPU} ■|Busiest CPU {LAST_CPU} ")
        assert "workqueue" not in top.text()
    top.press("q")
    assert top.status() == 0


def test_the_first_figures_do_not_wait_for_the_period(live):
    top = live("top", "-I", "1h")
    top.press("?")
    top.wait_for("More keys")


def test_the_total_is_exact_across_a_pause_and_is_saved(live, load):
    top = live("top", "-I", "100ms", "--by", "source", "-F", "name,source,count,percent")
    top.press("t", "Space")
    top.wait_for("PAUSED")
    task = load(top, "fsyncs", 30000)
    top.type("/aio_fsync\n")
    top.wait_for("/aio_fsync")
    assert task not in top.text()
    top.press("Space")
    top.wait_for(f"aio_fsync_work .* {task} +30000 ")

    top.press("w", "C-u")
    top.type("saved.json\n")
    top.wait_for("Saved saved.json")
    [saved] = json_lines((top.path / "saved.json").read_text())
    assert total(row for row in works(saved, name="aio_fsync_work")
                 if (row["source"] or {}).get("comm") == top.path.name) == 30000

    top.press("z")
    top.wait_for_no(f"{task} +30000 ")


def test_turning_a_class_on_starts_tracing_it(live, load):
    top = live("top", "--softirq", "-I", "100ms")
    top.press("t", "3")
    top.wait_for(r"workqueue (<?\d)")
    load(top, "fsyncs", 1000)
    top.type("/aio_fsync\n")
    top.wait_for(r"workqueue +aio_fsync_work")


def test_a_key_traces_who_raised_it(live, load):
    top = live("top", "--workqueue", "-I", "100ms")
    load(top, "fsyncs", 1)
    top.type("t/aio_fsync\n")
    top.wait_for_rows("aio_fsync_work")
    top.press("Enter")
    top.wait_for("Press b to trace")
    top.press("b")
    top.wait_for_no("Press b to trace")
    task = load(top, "fsyncs", 50000)
    top.wait_for(rf"(?s)Raised by.*{task} +■")
    top.wait_for("Displaced")


def test_a_timer_hangs_under_its_interrupt(live, load):
    top = live("top", "-k", "irq,softirq,hrtimer", "-I", "100ms")
    load(top, "timerfd", 100)
    top.type("t/timerfd_tmrproc\n")
    top.wait_for(r"irq .*\n hrtimer +└─ timerfd_tmrproc")


def test_an_interrupt_has_its_affinity(live, load):
    def counts():
        lines = re.findall(r"(?m)^ *(\d+):((?: +\d+)+) ", Path("/proc/interrupts").read_text())
        return {number: sum(map(int, counts.split())) for number, counts in lines}

    top = live("top", "--irq", "-I", "100ms")
    before = counts()
    load(top, "reads", 500)
    rise, number = max((count - before.get(line, 0), line) for line, count in counts().items())
    if rise < 100:
        pytest.skip("the disk under /var/tmp raises no interrupts")
    top.type(f"t/*:{number}\n")
    top.wait_for_rows("irq")
    top.press("Enter")
    allowed = Path(f"/proc/irq/{number}/smp_affinity_list").read_text().strip()
    top.wait_for(f"Affinity: {allowed}(, in effect|$)")


def test_a_hostile_task_name_stays_text(live, workload, tmp_path):
    name = tmp_path / os.fsdecode(b"\x1b[2J\xff\x07")
    name.symlink_to(workload)
    top = live("top", "--sched", "-I", "100ms")
    with type(workload)(name).start("-q", "spin", 10**6) as process:
        top.type(f"/:{process.pid}\n")
        top.wait_for(rf"sched +\\x1b\[2J\\xff\\x07:{process.pid}")


@pytest.mark.parametrize("args, status", [
    (["-I", "50ms", "-c", "3"], 0), (["-d", "200ms"], 0), (["--", "sh", "-c", "exit 7"], 7)],
    ids=str)
def test_it_can_end_by_itself(terminal, kworkbpf, args, status):
    assert terminal.start(kworkbpf, "top", *args).status() == status
    wait_until(lambda: not terminal.state()["other_screen"])


def test_off_a_terminal_it_prints_intervals_until_stopped(kworkbpf):
    with kworkbpf.start("top", "-I", "50ms") as top:
        seen = 0
        for line in top.stdout:
            assert "\x1b" not in line
            seen += "Kernel work" in line
            if seen == 2:
                break
        top.send_signal(signal.SIGINT)
        top.stdout.read()
        assert (seen, top.wait()) == (2, 0)


def test_without_privilege_it_says_so_on_the_plain_screen(terminal, unprivileged):
    terminal.start("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", unprivileged)
    assert terminal.status() == 1
    terminal.wait_for("CAP_BPF")
