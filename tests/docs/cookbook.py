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
# A device with a line for each of two ports. Its address puts it after the lab's own.
TWO_LINE_DEVICE = ["-device", "virtio-serial-pci,id=logs,addr=0x10,max_ports=4,vectors=12",
                   *(word for port in "ab" for word in (
                       "-chardev", f"file,id={port},path=/dev/null",
                       "-device", f"virtserialport,bus=logs.0,chardev={port}"))]
PROGRAMS = [("bsdutils", "usr/bin/script"), ("e2fsprogs", "sbin/mke2fs"),
            ("util-linux", "usr/bin/chrt")]
EXAMPLE = re.compile(r"(?<=```console\n)\$ sudo (.*)\n(?:.*\n)*?(?=```)")

# By heading: what the script "stage" calls it, and the CPU on which kworkbpf is out of its way.
TROUBLES = {
    "A kworker at 100 %": ("kworker", 1),
    "One CPU drowns in NET_RX": ("net_rx", 1),
    "A slow NET_RX": ("lookups", 0),
    "An interrupt storm": ("storm", 1),
    "Jitter on an isolated CPU": ("jitter", 0),
    "A latency spike": ("spike", 0),
    "Interrupts off": ("interrupts_off", 0),
    "A stuck workqueue": ("stuck", 0),
    "One container pays for another": ("neighbour", 1),
    "Reclaim": ("reclaim", 0),
    "Journalling": ("journal", 0),
    "Idle wake-ups": ("wakeups", 0),
}


def sections():
    """The page's text, by heading."""
    return {text.partition("\n")[0].lstrip("# "): text
            for text in re.split(r"^(?=## )", PAGE.read_text(), flags=re.M)}


@contextlib.contextmanager
def staging_guest():
    files = {**standard_files(KERNEL), "/usr/bin/stage": ROOT / "tests/docs/stage",
             **static_program(KERNEL.arch, "pour")}
    for package, path in PROGRAMS:
        files |= debian_program(KERNEL.arch, package, path)
    with boot(KERNEL, files, SECOND_SERIAL_PORT + TWO_LINE_DEVICE) as guest:
        guest.sh("stage boot")
        yield guest


def on_screen(guest, cpu, command):
    """What the command leaves on a terminal of 80 columns."""
    line = shlex.quote(f"stty cols 80 rows 24; {command}")
    raw = guest.sh(f"NO_COLOR=1 taskset -c {cpu} script -qec {line} /dev/null")
    return "\n".join(row.rpartition("\r")[2] for row in raw.split("\r\n"))


@contextlib.contextmanager
def staged(guest, trouble, cpu=0):
    guest.sh(f"stage {trouble}")
    try:
        yield
    finally:
        guest.sh(f"taskset -c {cpu} stage calm")


def shortened(command, seconds):
    return f"{command.removesuffix(' -d 5')} -d {seconds}" if seconds else command


def play(guest, heading, seconds=None):
    """The screens that a section's commands give while its trouble lasts."""
    trouble, cpu = TROUBLES[heading]
    with staged(guest, trouble, cpu):
        return [on_screen(guest, cpu, shortened(command, seconds))
                for command in EXAMPLE.findall(sections()[heading])]


def refill(text, screens):
    screens = [re.sub(r"^2\. .*?(?=^Watched)", "[...]\n\n", screen, flags=re.M | re.S)
               for screen in screens]
    return EXAMPLE.sub(lambda example: f"$ sudo {example[1]}\n{screens.pop(0)}", text)


def main():
    with staging_guest() as guest:
        page = [refill(text, play(guest, heading)) if heading in TROUBLES else text
                for heading, text in sections().items()]
    PAGE.write_text("".join(page))


if __name__ == "__main__":
    main()
