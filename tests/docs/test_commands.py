# SPDX-License-Identifier: GPL-2.0
"""Runs the kworkbpf commands that the docs show, on a terminal, as a reader would."""

import contextlib
import os
import pty
import re
import select
import shlex
import shutil
import termios

import pytest
from harness import ROOT, TIMEOUT_S, Program
from pages import PAGES, code

COMMAND = re.compile(r"\s*(?:\$ )?(?:sudo )?((?:kworkbpf|tools/run)(?: [^[].*?)?)(?: +#.*| &)?")
OTHER_SCREEN = b"\x1b[?1049h"

# Shorter times, and CPUs, cgroups and places that every machine has.
STAND_INS = [
    (r"-d [\d.]+\w*", "-d 100ms"),
    (r"^(?!.* -i )(.*) -I \w+", r"\1 -I 50ms"),
    (r"(timehist .*) -c \d+", r"\1 -c 2 -d 100ms"),
    (r"^(?!.*timehist)(.*) -c \d+", r"\1 -I 50ms -c 2"),
    (r"--when '.*?'", "--when 'count>0'"),
    (r"sleep \d+", "sleep 0.1"),
    (r"-C [\d,-]+", "-C 0"),
    (r"-p (\d+|\$\(pidof \w+\))", "-p 1"),
    (r"--cgroup \S+", "--cgroup /"),
    (r"-o /\S+/", "-o "),
    (r" serve\b", " serve --listen 127.0.0.1:0"),
    (r"SUBCOMMAND", "report"),
    (r"^tools/run", shlex.quote(str(ROOT / "tools/run"))),
]
ENDS_BY_ITSELF = r" (-d|-c|-i|--|--help|check|diff)( |$)"
NOT_TOP = r" (why|report|latency|timehist|profile|serve|-j|-o|--format)( |$)"
CANNOT_RUN = {"/proc/lab": "it needs the lab's kernel module, which only a guest may load"}

COMMANDS = sorted({match[1] for page in PAGES for match in map(COMMAND.fullmatch, code(page))
                   if match})


def why_not(command):
    return next((reason for text, reason in CANNOT_RUN.items() if text in command), None)


def shortened(command):
    for pattern, replacement in STAND_INS:
        command = re.sub(pattern, replacement, command)
    endless = re.search(NOT_TOP, command) and not re.search(ENDS_BY_ITSELF, command)
    return f"{command} -d 100ms" if endless else command


@pytest.fixture(scope="module")
def props(kworkbpf, workload, tmp_path_factory):
    """A directory with the files that the commands speak of."""
    path = tmp_path_factory.mktemp("props")
    (path / "kworkbpf").symlink_to(kworkbpf)
    (path / "load-test").write_text(
        f"#!/bin/sh\nexec {shlex.join(workload.argv('-q', '-R', 5000, 'datagrams', 1000))}\n")
    (path / "load-test").chmod(0o755)
    kworkbpf.run("-j", "-I", "50ms", "--by", "cpu", "-o", "run.json", "--", "./load-test", cwd=path)
    for name in ("before.json", "after.json"):
        shutil.copy(path / "run.json", path / name)
    return path


def type_in(command, directory):
    """Its exit status and all that it showed. The live view is left as soon as it is up."""
    master, slave = pty.openpty()
    termios.tcsetwinsize(slave, (24, 80))
    environment = {**os.environ, "PATH": f"{directory}:{os.environ['PATH']}", "TERM": "xterm"}
    shown = b""
    with Program("bash").start("-o", "pipefail", "-c", command, stdin=slave, stdout=slave,
                               stderr=slave, cwd=directory, env=environment) as shell:
        os.close(slave)
        with open(master, "r+b", buffering=0) as terminal, contextlib.suppress(OSError):
            while select.select([terminal], [], [], TIMEOUT_S)[0]:
                was_up = OTHER_SCREEN in shown
                shown += terminal.read(65536)
                if OTHER_SCREEN in shown and not was_up:
                    terminal.write(b"q")
        return shell.wait(TIMEOUT_S), shown.decode()


@pytest.mark.root
@pytest.mark.parametrize("command", COMMANDS)
def test_command_works(props, tmp_path, command):
    if why_not(command):
        pytest.skip(why_not(command))
    directory = shutil.copytree(props, tmp_path / "home", symlinks=True)
    line = shortened(command)
    written = re.search(r" -o (\S+)", line)
    if written:
        (directory / written[1]).unlink(missing_ok=True)
    status, shown = type_in(line, directory)
    assert status in ((0, 3) if "--fail-if" in line else (0,)), f"{line}\n{shown}"
    assert (directory / written[1]).read_text() if written else shown.strip()


def test_nearly_every_command_is_run():
    assert len(COMMANDS) > 50, "the pages no longer show commands in the form that is looked for"
    assert sum(1 for command in COMMANDS if why_not(command)) <= len(COMMANDS) / 10
