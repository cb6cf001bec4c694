# SPDX-License-Identifier: GPL-2.0
"""Minimal installations of other Debian releases, in which to build this tree."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from host import ROOT, Unavailable, run

from .cache import cached
from .debian import KEYRING, mirror

# How the host's apt reaches its mirror, and which dates it accepts from it.
APT_SETTINGS = ("Acquire::http", "Acquire::https", "Acquire::Check-Date",
                "Acquire::Check-Valid-Until")

# The overlay takes whatever the script writes, so the cached installation stays as it was made.
ENTER = """
base=$1 scratch=$2 source=$3 script=$4
cd "$scratch"
mkdir -p changes work root out
mount -t overlay -o "lowerdir=$base,upperdir=changes,workdir=work" overlay root
mkdir -p root/source root/out
mount --bind -o ro "$source" root/source
mount --bind out root/out
mount --rbind /dev root/dev
mount -t proc proc root/proc
exec chroot root env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin sh -ec "cd /source; $script"
"""


def build_packages() -> tuple[str, ...]:
    return tuple(line.split()[0] for line in (ROOT / "tools/packages.txt").read_text().splitlines()
                 if line.strip() and not line.startswith("#"))


@dataclass(frozen=True)
class Chroot:
    suite: str
    packages: tuple[str, ...] = ()

    def root(self) -> Path:
        if os.geteuid() != 0:
            raise Unavailable("a chroot needs root")
        return cached(f"chroot-{self.suite}", self, self._install) / "root"

    def run(self, script: str, scratch: Path) -> subprocess.CompletedProcess[str]:
        """Runs a script in this tree, which is read-only. Its /out is scratch/out."""
        return subprocess.run(
            ["unshare", "--mount", "sh", "-ec", ENTER, "sh", self.root(), scratch, ROOT, script],
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def _install(self, path: Path) -> None:
        print(f"lab: installing {self.suite} in {path}", file=sys.stderr)
        settings = path / "apt.conf"
        settings.write_text(run("apt-config", "dump", *APT_SETTINGS))
        run("mmdebstrap", "--variant=apt", f"--keyring={KEYRING}", f"--aptopt={settings}",
            *(f"--include={package}" for package in self.packages),
            self.suite, path / "root", f"deb {mirror('Debian')} {self.suite} main")
