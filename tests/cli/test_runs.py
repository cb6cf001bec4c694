# SPDX-License-Identifier: GPL-2.0
"""Live runs: what starts and ends them, and the command that they may run."""

import contextlib
import csv
import json
import os
import pty
import re
import select
import signal
import subprocess
import termios
import time
from pathlib import Path

import pytest

from console import environment, on_terminal
from harness import Program, json_lines, total, wait_until, works

pytestmark = pytest.mark.root

SAYS_READY = ["--", "sh", "-c", "echo $$ >&2; exec sleep 100"]


def test_a_saved_run_reads_back_the_same(kworkbpf, unprivileged, workload, public_dir):
    path = public_dir / "run.json"
    kworkbpf.run("-k", "all", "--by", "cpu,task,cgroup,source,source-cgroup,source-stack", "-jo",
                 path, "--counters=cpu-clock", "--", workload, "-q", "datagrams", 1000, umask=0o022)
    [live], [again] = json_lines(path.read_text()), unprivileged.json("-i", path, "-j")
    assert total(works(live, "softirq", "NET_RX")) >= 1000
    assert again == live


def test_a_name_that_finds_nothing_points_to_the_other_classes(kworkbpf):
    search = ["-d", "10ms", "-n", "hrtimer_wakeup"]
    assert "-k all" in kworkbpf.run(*search).stdout
    assert "-k all" not in kworkbpf.run(*search, "--irq").stdout


def test_count_of_intervals_that_follow_each_other(kworkbpf):
    reports = kworkbpf.json("-j", "-I", "50ms", "-c", "4")
    assert len(reports) == 4
    for before, after in zip(reports, reports[1:]):
        assert before["start_s"] + before["elapsed_ns"] / 1e9 == \
            pytest.approx(after["start_s"], abs=2e-6)


def test_duration_with_a_countdown_that_is_erased(kworkbpf):
    notice, _, table = on_terminal(kworkbpf, 80, "-d", "300ms", NO_COLOR="1").rpartition("\r")
    assert re.match("Tracing, [01] s left", notice) and notice.split("\r")[-1].isspace()
    assert float(table.split()[0]) >= 0.3


@pytest.mark.parametrize("subcommand, last", [("report", "report"), ("timehist", "end")])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_gives_the_summary_and_reaches_the_command(kworkbpf, subcommand, last, number):
    with kworkbpf.start(subcommand, "-j", *SAYS_READY,
                        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        child = int(process.stderr.readline())
        process.send_signal(number)
        output, errors = process.communicate(timeout=60)
    assert (process.returncode, errors, json_lines(output)[-1]["type"]) == (0, "", last)
    assert not Path(f"/proc/{child}").exists()


def test_nohup_is_respected(kworkbpf):
    with kworkbpf.start("-j", "-I", "20ms",
                        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGHUP)
        assert all(process.stdout.readline() for _ in range(10))


@pytest.mark.parametrize("script, status", [("exit 0", 0), ("exit 7", 7), ("kill -9 $$", 137)])
def test_the_command_passes_on_its_status(kworkbpf, tmp_path, script, status):
    result = kworkbpf.run("-jo", tmp_path / "run.json", "--", "sh", "-c", f"cat; {script}",
                          input="its own", status=status)
    assert result.stdout == "its own" and json.loads((tmp_path / "run.json").read_text())


def test_duration_ends_the_command(kworkbpf):
    result = kworkbpf.run("-d", "100ms", "--", "sleep", "1000", timeout=60)
    assert float(result.stdout.split()[0]) >= 0.1


def test_the_command_inherits_nothing_of_ours(kworkbpf, tmp_path):
    command = ["sh", "-c", "ls /proc/$$/fd; exec grep -E '^(SigBlk|Cap)' /proc/self/status"]
    assert kworkbpf.run("-o", tmp_path / "out", "--", *command).stdout == \
        subprocess.run(command, capture_output=True, text=True).stdout
    kworkbpf.run("--", "sh", "-c", "kill -PIPE $$", status=128 + signal.SIGPIPE)


def test_a_command_that_does_not_exist_leaves_the_old_file(kworkbpf, tmp_path):
    (tmp_path / "old").write_text("precious")
    result = kworkbpf.run("-o", tmp_path / "old", "--", "no-such-command", status=1)
    assert result.stderr == "kworkbpf: cannot run no-such-command: No such file or directory\n"
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_being_killed_leaves_the_old_file(kworkbpf, tmp_path):
    (tmp_path / "old").write_text("precious")
    with kworkbpf.start("-o", tmp_path / "old", *SAYS_READY) as process:
        child = int(process.stderr.readline())
    os.kill(child, signal.SIGKILL)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_intervals_reach_the_file_as_they_end(kworkbpf, tmp_path):
    path = tmp_path / "run.json"
    with kworkbpf.start("-j", "-I", "20ms", "-o", path):
        wait_until(lambda: path.exists() and path.read_text().count("\n") >= 3)


@pytest.mark.parametrize("args", [("-I", "20ms"), ("timehist", "--slower", "1h")], ids=" ".join)
def test_a_closed_pipe_ends_it_quietly(kworkbpf, args):
    with kworkbpf.start(*args) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0, "")


def test_a_full_disk_ends_it(kworkbpf):
    error = kworkbpf.run("-I", "20ms", "-o", "/dev/full", status=1).stderr
    assert error == "kworkbpf: cannot write /dev/full: No space left on device\n"


def test_an_unknown_counter_is_wrong_usage(kworkbpf):
    assert "bicycles" in kworkbpf.run("--counters=bicycles", "-d", "1", status=2).stderr


def test_a_kernel_without_btf(kworkbpf):
    hide = 'mount -t tmpfs none /sys/kernel/btf && exec "$0" -d 1'
    result = Program("unshare").run("--mount", "sh", "-c", hide, kworkbpf, status=1)
    assert "CONFIG_DEBUG_INFO_BTF" in result.stderr and result.stderr.count("\n") <= 2


@pytest.mark.parametrize("form", ["json", "csv"])
@pytest.mark.parametrize("args", [("-I", "5ms", "-k", "all"), ("timehist", "--slower", "0")],
                         ids=" ".join)
def test_a_file_that_is_truncated_meanwhile_stays_readable(kworkbpf, tmp_path, args, form):
    path = tmp_path / "out"
    with kworkbpf.start(*args, "--format", form, "-o", path) as process:
        for _ in range(3):
            wait_until(lambda: path.exists() and path.read_bytes().count(b"\n") >= 3)
            os.truncate(path, 0)
        wait_until(lambda: path.read_bytes().count(b"\n") >= 3)
        process.terminate()
        assert process.wait(60) == 0
    assert b"\0" not in path.read_bytes()
    if form == "json":
        kworkbpf.run("timehist" if "timehist" in args else "report", "-i", path)
    else:
        heading, *rows = csv.reader(path.read_text().splitlines())
        assert heading[0] == "start_s" and heading not in rows
        assert {len(row) for row in rows} == {len(heading)}


def is_watching_signals(process):
    with contextlib.suppress(FileNotFoundError):
        return any("signalfd" in os.readlink(fd)
                   for fd in Path(f"/proc/{process.pid}/fd").iterdir())


@contextlib.contextmanager
def pseudo_terminal():
    master, slave = pty.openpty()
    try:
        yield master, slave
    finally:
        os.close(master)
        os.close(slave)


@pytest.mark.parametrize("args", [
    ("report",), ("latency", "-I", "20ms"), ("timehist", "--slower", "1h"), ("top", "-I", "100ms"),
    ("serve", "--listen", "0")], ids=" ".join)
def test_sigterm_ends_it_on_a_terminal_that_is_stopped(kworkbpf, args):
    with pseudo_terminal() as (master, slave):
        modes = termios.tcgetattr(slave)
        os.write(master, b"\x13")
        wait_until(lambda: not select.select([], [slave], [], 0)[1])
        with kworkbpf.start(*args, stdin=slave, stdout=slave, stderr=slave,
                            env=environment()) as process:
            wait_until(lambda: is_watching_signals(process))
            time.sleep(0.5)
            process.terminate()
            assert process.wait(15) == 0
        assert termios.tcgetattr(slave) == modes


@pytest.mark.parametrize("subcommand, status", [("report", 1), ("top", 0)])
def test_sigterm_ends_it_on_a_terminal_that_nobody_reads(kworkbpf, subcommand, status):
    with pseudo_terminal() as (_, slave):
        modes = termios.tcgetattr(slave)
        os.set_blocking(slave, False)
        for _ in range(3):  # the kernel makes some more room a moment after it is full
            with contextlib.suppress(BlockingIOError):
                while os.write(slave, b"x"):
                    pass
            time.sleep(0.1)
        os.set_blocking(slave, True)
        with kworkbpf.start(subcommand, stdin=slave, stdout=slave, stderr=slave,
                            env=environment()) as process:
            wait_until(lambda: is_watching_signals(process))
            process.terminate()
            assert process.wait(20) == status
        assert termios.tcgetattr(slave) == modes
