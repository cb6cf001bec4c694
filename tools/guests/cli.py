# SPDX-License-Identifier: GPL-2.0
"""The command line of tools/lab."""

import argparse
import sys
from pathlib import Path

from .debian import TRIPLETS, sysroot
from .guest import TIMEOUT_S, boot
from .host import CACHE, LabError
from .kernels import KERNELS
from .rootfs import standard_files


def added_file(text: str) -> tuple[str, Path]:
    source, _, place = text.partition(":")
    if not Path(source).is_file():
        raise argparse.ArgumentTypeError(f"{source} is not a file")
    return place or f"/usr/bin/{Path(source).name}", Path(source)


def run(args: argparse.Namespace) -> int:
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


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="tools/lab", description="Runs kworkbpf on stock Debian kernels, under QEMU.",
        epilog=f"Kernels: {', '.join(KERNELS)}. Downloads are kept in {CACHE}.")
    commands = top.add_subparsers(required=True, metavar="SUBCOMMAND")

    sub = commands.add_parser("run", help="run a shell command in a guest")
    sub.add_argument("kernel", choices=KERNELS, metavar="KERNEL")
    sub.add_argument("command", metavar="COMMAND")
    sub.add_argument("-f", "--file", action="append", default=[], type=added_file,
                     metavar="FILE[:PLACE]", help="copy a file in; by default to /usr/bin")
    sub.add_argument("--bare", action="store_true", help="leave out kworkbpf and the test module")
    sub.add_argument("--timeout", type=float, default=TIMEOUT_S, metavar="SECONDS")
    sub.set_defaults(action=run)

    sub = commands.add_parser("sysroot", help="print where the libraries for a cross build are")
    sub.add_argument("arch", choices=TRIPLETS)
    sub.set_defaults(action=print_sysroot)
    return top


def main() -> int:
    args = parser().parse_args()
    try:
        return int(args.action(args))
    except LabError as error:
        print(f"lab: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
