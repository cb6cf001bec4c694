# SPDX-License-Identifier: GPL-2.0
"""Debian packages of any suite and architecture, unpacked into the cache and never installed."""

import os
import re
import shlex
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from host import Unavailable, run

from .cache import LAB_CACHE, cached, locked

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
TRIPLETS = {"amd64": "x86_64-linux-gnu", "arm64": "aarch64-linux-gnu"}
BASE_SUITE = "bookworm"  # of the guests' programs, and of the libraries for arm64


@cache
def mirror(label: str) -> str:
    """Where apt gets the archive with this label: "Debian" or "Debian-Security"."""
    if chosen := os.environ.get("DEBIAN_MIRROR"):
        return chosen.rstrip("/") + label.lower().removeprefix("debian")
    found = run("apt-get", "indextargets", "--format", "$(REPO_URI)", f"Label: {label}").split()
    if not found:
        raise Unavailable(f"apt knows no {label} mirror: run apt-get update, or set DEBIAN_MIRROR")
    return found[0]


@dataclass(frozen=True)
class Archive:
    """One suite for one architecture, as an apt that has nothing installed sees it."""

    suite: str
    arch: str = "amd64"

    @property
    def state(self) -> Path:
        return LAB_CACHE / "apt" / f"{self.suite}-{self.arch}"

    def apt(self, *args: str, cwd: Path | None = None) -> str:
        settings = {
            "Dir::State": self.state,
            "Dir::State::status": os.devnull,
            "Dir::Cache": self.state,
            "Dir::Cache::pkgcache": "pkgcache.bin",
            "Dir::Etc::SourceList": self.state / "sources.list",
            "Dir::Etc::SourceParts": os.devnull,
            "APT::Architecture": self.arch,
            "APT::Architectures": self.arch,
            "APT::Install-Recommends": "false",
            "Acquire::Languages": "none",
            "Acquire::Retries": "3",
        }
        options = [f"-o{name}={value}" for name, value in settings.items()]
        with locked(self.state):
            return run("apt-get", "-q", *options, *args, cwd=cwd)

    @cache
    def update(self) -> None:
        sources = {self.suite: mirror("Debian")}
        if self.suite == BASE_SUITE:
            sources[f"{self.suite}-security"] = mirror("Debian-Security")
        (self.state / "lists" / "partial").mkdir(parents=True, exist_ok=True)
        with locked(self.state):
            (self.state / "sources.list").write_text("".join(
                f"deb [signed-by={KEYRING}] {uri} {suite} main\n"
                for suite, uri in sources.items()))
        self.apt("update", "--error-on=any")

    def resolve(self, *packages: str, only: str = "") -> list[str]:
        """These packages and all that they need, or those of them whose names match."""
        self.update()
        names = re.findall(r"^Inst (\S+)", self.apt("install", "--simulate", *packages), re.M)
        return [name for name in names if re.match(only, name)]

    def unpack(self, packages: list[str], into: Path) -> None:
        print(f"lab: fetching {into.name} from {self.suite}", file=sys.stderr)
        self.update()
        with tempfile.TemporaryDirectory(dir=LAB_CACHE) as debs, ThreadPoolExecutor(2) as pool:
            self.apt("download", *packages, cwd=Path(debs))
            list(pool.map(lambda deb: run("dpkg-deb", "-x", deb, into), Path(debs).iterdir()))

    def tree(self, name: str, *packages: str) -> Path:
        """A directory that holds these packages, with the libraries that they need."""
        def fill(path: Path) -> None:
            self.unpack(self.resolve(*packages, only=f"lib|zlib|({'|'.join(packages)})$"), path)
            for link in [link for link in path.rglob("*") if link.is_symlink()]:
                if (target := link.readlink()).is_absolute():
                    link.unlink()
                    link.symlink_to(os.path.relpath(path / target.relative_to("/"), link.parent))

        return cached(f"{name}-{self.arch}", (self, packages), fill)


def library_dirs(tree: Path, arch: str) -> list[Path]:
    return [tree / parent / TRIPLETS[arch] for parent in ("lib", "usr/lib")]


def loader(tree: Path) -> list[str]:
    """What to put before a program of this tree, whose C library may be newer than the host's."""
    dirs = library_dirs(tree, "amd64")
    ld_so = next(path for parent in dirs for path in parent.glob("ld-linux-x86-64.so.2"))
    return [str(ld_so), "--library-path", ":".join(map(str, dirs))]


def wrap_in_loader(program: Path, tree: Path) -> None:
    """The same, for a program that something else will start."""
    real = program.rename(f"{program}.elf")
    program.write_text(f'#!/bin/sh\nexec {shlex.join([*loader(tree), str(real)])} "$@"\n')
    program.chmod(0o755)


def sysroot(arch: str) -> Path:
    """The static libraries that kworkbpf links."""
    return Archive(BASE_SUITE, arch).tree("sysroot", "libbpf-dev", "libjson-c-dev", "libcap-dev",
                                          "libncurses-dev", "libevent-dev", "libzstd-dev",
                                          "linux-libc-dev", "libc6-dev", "uthash-dev")
