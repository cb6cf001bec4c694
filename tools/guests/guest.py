# SPDX-License-Identifier: GPL-2.0
"""One running guest: boots it, and runs shell commands in it."""

import contextlib
import socket
import subprocess
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from host import Failure

from .debian import Archive, loader
from .kernels import Kernel
from .rootfs import write_initramfs

TIMEOUT_S = 300.0
BOOT_TIMEOUT_S = 120.0
BOOT_TRIES = 3
QEMU_CRASH = 'QEMU crashed the guest with "Oops: int3"'

# Deaths that the emulator causes, by their mark on the console.
QEMU_FAULTS = {
    # Even QEMU 10 now and then runs a breakpoint that the kernel has just patched out.
    "Oops: int3": QEMU_CRASH,
    "could not calculate TSC khz": "QEMU was too slow for the guest to calibrate its clock",
}

# QEMU's package, program and options, and the kernel's console, for each architecture.
MACHINES: dict[str, tuple[str, str, list[str], str]] = {
    "amd64": ("qemu-system-x86", "qemu-system-x86_64", [], "ttyS0"),
    "arm64": ("qemu-system-arm", "qemu-system-aarch64",
              ["-M", "virt", "-cpu", "max,pauth-impdef=on,sve=off,sme=off,lpa2=off"], "ttyAMA0"),
}


class Died(Failure):
    def __init__(self, console: str, hung: bool) -> None:
        fault = next((text for mark, text in QEMU_FAULTS.items() if mark in console), None)
        self.is_qemus_fault = fault is not None
        self.hung = hung
        self.cause = fault or ("the guest hung" if hung else "the guest died")
        super().__init__(f"{self.cause}. Its console ends:\n{console[-6000:]}")


@dataclass(frozen=True)
class Result:
    status: int
    stdout: str
    stderr: str


class Guest:
    """The host's end of the requests that the script "init" serves."""

    def __init__(self, kernel: Kernel, port: socket.socket, console: Path) -> None:
        self.kernel = kernel
        self.alive = True
        self._port = port
        self._replies = port.makefile("rb")
        self._console = console
        self._ask(b"", BOOT_TIMEOUT_S)

    def put(self, path: str, data: bytes) -> None:
        self._ask(f"put {len(data)} {path}\n".encode() + data)

    def run(self, script: str, timeout_s: float = TIMEOUT_S) -> Result:
        self.put("/run/script", script.encode())
        status, out_size, err_size = map(int, self._ask(b"run\n", timeout_s).split())
        return Result(status, self._read(out_size), self._read(err_size))

    def sh(self, script: str, timeout_s: float = TIMEOUT_S) -> str:
        """The output of a script in which every command must succeed."""
        result = self.run(f"set -e\n{script}", timeout_s)
        if result.status:
            raise Failure(f"status {result.status} in the guest from: {script}\n{result.stderr}")
        return result.stdout

    def _read(self, size: int) -> str:
        return self._replies.read(size).decode(errors="replace")

    def _ask(self, request: bytes, timeout_s: float = TIMEOUT_S) -> bytes:
        reply, hung = b"", False
        if self.alive:
            self._port.settimeout(timeout_s)
            try:
                self._port.sendall(request)
                reply = self._replies.readline()
            except OSError as error:
                hung = isinstance(error, TimeoutError)
        if not reply:
            self.alive = False
            raise Died(self._console.read_text(errors="replace"), hung)
        return reply


def qemu_command(kernel: Kernel, options: Sequence[str]) -> list[str]:
    package, program, machine, console = MACHINES[kernel.arch]
    # QEMU 7 crashes a guest that patches its own code, as attaching a tracepoint does.
    qemu = Archive("trixie").tree(package, package, "qemu-system-data", "seabios")
    # Many threads on few host CPUs spend their time waiting for each other's locks.
    threads = "single" if kernel.cpus > 2 or "-icount" in options else "multi"
    # Interrupts start on CPU 0, so that the guest still answers while a test holds CPU 1.
    # Emulated clocks other than the TSC are slow to read, and a busy host fails the timer check.
    cmdline = (f"console={console} quiet panic=-1 oops=panic panic_on_warn=1 irqaffinity=0 "
               f"tsc=reliable no_timer_check {kernel.cmdline}")
    return [*loader(qemu), str(qemu / "usr/bin" / program), *machine, *options,
            "-L", str(qemu / "usr/share/qemu"), "-L", str(qemu / "usr/share/seabios"),
            "-accel", f"tcg,thread={threads}", "-smp", str(kernel.cpus), "-m", "1536",
            "-nodefaults", "-nic", "none", "-display", "none", "-no-reboot", "-serial", "stdio",
            "-device", "edu", "-kernel", str(kernel.files() / "vmlinuz"), "-append", cmdline]


@contextlib.contextmanager
def boot_once(kernel: Kernel, files: Mapping[str, Path], options: Sequence[str]) -> Iterator[Guest]:
    ours, theirs = socket.socketpair()
    with ours, theirs, tempfile.TemporaryDirectory(prefix="kworkbpf-lab-") as scratch:
        console = Path(scratch, "console")
        command = ["setpriv", "--pdeathsig", "KILL", *qemu_command(kernel, options),
                   "-initrd", str(write_initramfs(kernel, files, Path(scratch))),
                   "-chardev", f"socket,id=port,fd={theirs.fileno()}",
                   "-device", "virtio-serial-pci,max_ports=2",
                   "-device", "virtserialport,chardev=port"]
        with console.open("w") as log, subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                pass_fds=[theirs.fileno()]) as qemu:
            theirs.close()
            try:
                yield Guest(kernel, ours, console)
            finally:
                qemu.kill()


@contextlib.contextmanager
def boot(kernel: Kernel, files: Mapping[str, Path], options: Sequence[str] = ()) -> Iterator[Guest]:
    """A guest that has these files, under QEMU with these further options."""
    with contextlib.ExitStack() as stack:
        for tries in range(1, BOOT_TRIES + 1):
            try:
                guest = stack.enter_context(boot_once(kernel, files, options))
                break
            except Died as death:
                # Nothing of ours has run yet, so a hang here is not the tracer's.
                if not (death.is_qemus_fault or death.hung) or tries == BOOT_TRIES:
                    raise
                warnings.warn(f"{death.cause} as it booted; booting again")
        yield guest
