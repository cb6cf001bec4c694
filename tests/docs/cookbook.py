# SPDX-License-Identifier: GPL-2.0
"""Runs the cookbook's commands in a guest. As a script, it writes their output into the page."""

import contextlib
import re
import shlex
from dataclasses import replace

from guests.guest import boot
from guests.kernels import KERNELS
from guests.rootfs import debian_program, standard_files, static_program
from harness import ROOT

PAGE = ROOT / "docs/cookbook.md"
KERNEL = replace(KERNELS["6.12"], cmdline="isolcpus=1 nohz_full=1")
SECOND_SERIAL_PORT = ["-chardev", "null,id=sink", "-device", "isa-serial,chardev=sink,index=1"]
EXAMPLE = re.compile(r"(?<=```console\n)\$ sudo (.*)\n(?:.*\n)*?(?=```)")

# By heading: what the script "stage" calls it, and the CPU on which kworkbpf is out of its way.
TROUBLES = {
    "A kworker at 100 %": ("kworker", 1),
    "One CPU drowns in NET_RX": ("net_rx", 1),
    "An interrupt storm": ("storm", 1),
    "Jitter on an isolated CPU": ("jitter", 0),
    "A stuck workqueue": ("stuck", 0),
    "One container pays for another": ("neighbour", 1),
}


def sections():
    """The page's text, by heading."""
    return {text.partition("\n")[0].lstrip("# "): text
            for text in re.split(r"^(?=## )", PAGE.read_text(), flags=re.M)}


@contextlib.contextmanager
def staging_guest():
    files = {**standard_files(KERNEL), "/usr/bin/stage": ROOT / "tests/docs/stage",
             **static_program(KERNEL.arch, "pour"),
             **debian_program(KERNEL.arch, "bsdutils", "usr/bin/script")}
    with boot(KERNEL, files, SECOND_SERIAL_PORT) as guest:
        guest.sh("stage boot")
        yield guest


def on_screen(guest, cpu, command):
    """What the command leaves on a terminal of 80 columns."""
    line = shlex.quote(f"stty cols 80 rows 24; {command}")
    raw = guest.sh(f"NO_COLOR=1 taskset -c {cpu} script -qec {line} /dev/null")
    return "\n".join(row.rpartition("\r")[2] for row in raw.split("\r\n"))


def play(guest, heading):
    """The screens that a section's commands give while its trouble lasts."""
    trouble, cpu = TROUBLES[heading]
    guest.sh(f"stage {trouble}")
    try:
        return [on_screen(guest, cpu, command) for command in EXAMPLE.findall(sections()[heading])]
    finally:
        guest.sh(f"taskset -c {cpu} stage calm")


def refill(text, screens):
    return EXAMPLE.sub(lambda example: f"$ sudo {example[1]}\n{screens.pop(0)}", text)


def main():
    with staging_guest() as guest:
        page = [refill(text, play(guest, heading)) if heading in TROUBLES else text
                for heading, text in sections().items()]
    PAGE.write_text("".join(page))


if __name__ == "__main__":
    main()
