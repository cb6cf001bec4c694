# SPDX-License-Identifier: GPL-2.0
"""What a guest has on its disk, which is an initramfs."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from host import BUILD, ROOT, run

from .cache import locked
from .debian import BASE_SUITE, Archive, library_dirs
from .kernels import Kernel

STATIC_TARGETS = {"amd64": "static", "arm64": "static-arm64"}


@cache
def static_program(arch: str, name: str) -> dict[str, Path]:
    """A program of ours, by its place in a guest."""
    target = STATIC_TARGETS[arch]
    with locked(BUILD / target):
        run("make", f"-j{os.cpu_count()}", "-C", ROOT, "BUILD=build", f"PROGRAM={name}", target)
    return {f"/usr/bin/{name}": BUILD / target / name}


@cache
def debian_program(arch: str, package: str, path: str) -> dict[str, Path]:
    """A program of Debian's and its shared libraries, by their places in a guest."""
    tree = Archive(BASE_SUITE, arch).tree(package, package)
    return with_libraries(tree / path, tree, arch)


def with_libraries(program: Path, tree: Path, arch: str) -> dict[str, Path]:
    """A program and the shared libraries that it needs of this tree, by their places in a guest."""
    files = {f"/usr/bin/{program.name}": program}
    unread = [program]
    while unread:
        elf = run("readelf", "--dynamic", "--program-headers", unread.pop())
        for name in re.findall(r"(?:Shared library: \[|interpreter: )(.+)\]", elf):
            place = os.path.join("/lib", name)
            if place not in files:
                files[place] = next(file for parent in library_dirs(tree, arch)
                                    for file in parent.glob(Path(name).name))
                unread.append(files[place])
    return files


def standard_files(kernel: Kernel) -> dict[str, Path]:
    """kworkbpf, the load generator and the test modules."""
    return {**static_program(kernel.arch, "kworkbpf"), **static_program(kernel.arch, "workload"),
            **{f"/lib/{module.name}": module for module in kernel.module().glob("*.ko")}}


def write_initramfs(kernel: Kernel, files: Mapping[str, Path], scratch: Path) -> Path:
    busybox = Archive(BASE_SUITE, kernel.arch).tree("busybox", "busybox-static")
    contents = {"/init": Path(__file__).with_name("init"), "/bin/busybox": busybox / "bin/busybox",
                **{f"/lib/modules/port/{ko.name}": ko for ko in kernel.files().glob("*.ko")},
                **files}
    root, image = scratch / "root", scratch / "initramfs"
    for name in ("dev", "proc", "run", "sys", "tmp"):
        (root / name).mkdir(parents=True)
    for place, source in contents.items():
        copy = root / place.lstrip("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, copy)
    run("chmod", "-R", "a+rX", root)
    names = "\0".join(str(path.relative_to(root)) for path in sorted(root.rglob("*")))
    subprocess.run(["cpio", "--quiet", "-o0", "-Hnewc", "-R0:0", "-F", image], cwd=root,
                   input=os.fsencode(names + "\0"), check=True)
    return image
