# SPDX-License-Identifier: GPL-2.0
"""The command line of tools/lab."""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from host import ROOT, Failure

from .cache import LAB_CACHE
from .debian import TRIPLETS, sysroot
from .guest import TIMEOUT_S, boot
from .kernels import KERNELS, QUICK_KERNELS, SOAK_KERNELS
from .matrix import pytest_process, run_matrix
from .rootfs import standard_files


def existing_file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text} is not a file")
    return Path(text).absolute()


def added_file(text: str) -> tuple[str, Path]:
    source, _, place = text.partition(":")
    return place or f"/usr/bin/{Path(source).name}", existing_file(source)


def install_packages(kernels: Iterable[str], *more_lists: str) -> None:
    lists = ["tools/packages.txt", "tests/packages.txt", "tests/lab/packages.txt", *more_lists]
    if any(KERNELS[name].arch == "arm64" for name in kernels):
        lists.append("tools/guests/arm64-packages.txt")
    if subprocess.run([ROOT / "tools/install-packages", *lists], cwd=ROOT).returncode:
        raise Failure("the host lacks packages that the lab needs")


def split_kernels(words: list[str], default: Iterable[str]) -> tuple[list[str], list[str]]:
    """The kernels that these words begin with, and the rest, which are for pytest."""
    count = next((i for i, word in enumerate(words) if word.startswith("-")), len(words))
    for word in words[:count]:
        if word not in KERNELS:
            raise Failure(f"no such kernel: {word}; there are {', '.join(KERNELS)}")
    kernels = list(dict.fromkeys(words[:count] or default))
    install_packages(kernels)
    return kernels, words[count:]


def test(args: argparse.Namespace) -> int:
    kernels, options = split_kernels(args.words, [])  # with none, each test has its default
    return pytest_process(kernels, ["tests/lab", *options]).returncode


def matrix(args: argparse.Namespace) -> int:
    return 0 if run_matrix(*split_kernels(args.words, KERNELS)) else 1


def endure(args: argparse.Namespace) -> int:
    kernels, options = split_kernels(args.words, ["6.12"])
    os.environ["LAB_MINUTES"] = str(args.minutes)
    return pytest_process(kernels, ["tests/lab/endurance.py", "-s", *options]).returncode


def soak(args: argparse.Namespace) -> int:
    kernels, options = split_kernels(args.words, SOAK_KERNELS)
    os.environ["LAB_SECONDS"] = str(args.seconds)
    if args.binary:
        os.environ["LAB_BINARY"] = str(args.binary)
    return pytest_process(kernels, ["tests/lab/soak.py", "-vv", "--tb=short", *options]).returncode


def builds(args: argparse.Namespace) -> int:
    install_packages([], "tools/guests/chroot-packages.txt")
    return pytest_process([], ["tests/lab/builds.py", "-vv", "--tb=short", *args.words]).returncode


def clean(args: argparse.Namespace) -> int:
    if LAB_CACHE.exists():
        shutil.rmtree(LAB_CACHE)
    return 0


def minutes(text: str) -> float:
    if not 1 <= float(text) <= 60:
        raise argparse.ArgumentTypeError("must be from 1 to 60")
    return float(text)


def seconds(text: str) -> int:
    if not 5 <= int(text) <= 600:
        raise argparse.ArgumentTypeError("must be from 5 to 600")
    return int(text)


def run_command(args: argparse.Namespace) -> int:
    install_packages([args.kernel])
    kernel = KERNELS[args.kernel]
    files = {} if args.bare else standard_files(kernel)
    with boot(kernel, files | dict(args.file)) as guest:
        result = guest.run(args.command, args.timeout)
    sys.stdout.write(result.stdout)
    sys.stderr.write(result.stderr)
    return result.status


def print_sysroot(args: argparse.Namespace) -> int:
    print(sysroot(args.arch))
    return 0


def print_module_flags(args: argparse.Namespace) -> int:
    print(shlex.join(KERNELS["6.1"].clang_flags()))
    return 0


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="tools/lab", description="Runs kworkbpf on stock Debian kernels, under QEMU.",
        epilog=f"Kernels: {', '.join(KERNELS)}. Downloads are kept in {LAB_CACHE}.")
    commands = top.add_subparsers(required=True, metavar="SUBCOMMAND")

    sub = commands.add_parser("run", help="run a shell command in a guest")
    sub.add_argument("kernel", choices=KERNELS, metavar="KERNEL")
    sub.add_argument("command", metavar="COMMAND")
    sub.add_argument("-f", "--file", action="append", default=[], type=added_file,
                     metavar="FILE[:PLACE]", help="copy a file in; by default to /usr/bin")
    sub.add_argument("--bare", action="store_true", help="leave out kworkbpf and the test module")
    sub.add_argument("--timeout", type=float, default=TIMEOUT_S, metavar="SECONDS")
    sub.set_defaults(action=run_command)

    for action, default, text in (
            (test, f"{' and '.join(QUICK_KERNELS)}, and 5.10-rt for a short soak",
             "run the guest tests"),
            (matrix, "all", "the same, a kernel for each host CPU at once, and print a matrix"),
            (endure, "6.12", "trace under stress-ng, then start and kill 200 tracers"),
            (soak, " and ".join(SOAK_KERNELS), "run every mode under interrupts and row churn")):
        sub = commands.add_parser(
            action.__name__, help=text, allow_abbrev=False,
            usage="%(prog)s [OPTIONS] [KERNEL...] [PYTEST OPTIONS...]",
            description=f"{text.capitalize()}. The default kernels: {default}.")
        sub.set_defaults(action=action, words=[])
        if action is endure:
            sub.add_argument("--minutes", type=minutes, default=10, help="of stress (default 10)")
        if action is soak:
            sub.add_argument("--seconds", type=seconds, default=15, help="a mode (default 15)")
            sub.add_argument("--binary", type=existing_file, metavar="FILE",
                             help="a static kworkbpf to run in place of this tree's")

    sub = commands.add_parser("builds", usage="%(prog)s [PYTEST OPTIONS...]",
                              help="build on other Debian releases, and run the results on 5.10")
    sub.set_defaults(action=builds, words=[])

    sub = commands.add_parser("clean", help="empty the cache, so that newer kernels are fetched")
    sub.set_defaults(action=clean)

    sub = commands.add_parser("sysroot", help="print where the libraries for a cross build are")
    sub.add_argument("arch", choices=TRIPLETS)
    sub.set_defaults(action=print_sysroot)

    sub = commands.add_parser("module-flags", help="print clang-tidy's flags for the test module")
    sub.set_defaults(action=print_module_flags)
    return top


def main() -> int:
    args, words = parser().parse_known_args()
    if words and "words" not in args:
        parser().error(f"unrecognized arguments: {' '.join(words)}")
    args.words = words
    try:
        return int(args.action(args))
    except Failure as error:
        print(f"lab: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
