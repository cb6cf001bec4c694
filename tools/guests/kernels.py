# SPDX-License-Identifier: GPL-2.0
"""The kernels of the matrix: where each comes from, and building the test module for it."""

import lzma
import platform
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from host import ROOT, Unavailable, run

from .cache import cached
from .debian import TRIPLETS, Archive, wrap_in_loader

# The driver of the port that the host talks through. Some are built in.
PORT_MODULES = ("virtio", "virtio_ring", "virtio_pci_modern_dev", "virtio_pci_legacy_dev",
                "virtio_pci", "virtio_console")
# For tests that need a journalling filesystem.
DISK_MODULES = ("loop", "ext4", "jbd2", "mbcache", "crc16", "crc32c_generic")
KEPT_MODULES = PORT_MODULES + DISK_MODULES


@dataclass(frozen=True)
class Kernel:
    archive: Archive
    flavour: str  # what follows "linux-image-" in the name of its metapackage
    cmdline: str = ""
    cpus: int = 2

    @property
    def arch(self) -> str:
        return self.archive.arch

    def files(self) -> Path:
        """A directory with vmlinuz, the kept modules, and headers/ to build against."""
        if platform.machine() != "x86_64":
            raise Unavailable("the lab's QEMU and kernel build tools are for x86-64 hosts")
        return cached(f"linux-{self.archive.suite}-{self.flavour}", KEPT_MODULES, self._fetch)

    def module(self, folder: str = "module") -> Path:
        """A directory with the test modules of this folder of tests/lab, built for this kernel."""
        sources = sorted((ROOT / "tests/lab" / folder).iterdir())
        headers = (self.files() / "headers").resolve()

        def build(path: Path) -> None:
            for source in sources:
                shutil.copy(source, path)
            # The headers describe the compiler that built the kernel, which may be newer.
            run("make", "-j2", "-C", headers, f"M={path}", f"CC={TRIPLETS[self.arch]}-gcc",
                f"CROSS_COMPILE={TRIPLETS[self.arch]}-", "CONFIG_DEBUG_INFO_BTF_MODULES=",
                "CONFIG_CC_HAS_MIN_FUNCTION_ALIGNMENT=", "KCFLAGS=-Wno-attributes", "modules")

        return cached("module", (headers, [source.read_bytes() for source in sources]), build)

    def clang_flags(self) -> list[str]:
        """What clang-tidy needs to read the test module against this x86 kernel's headers."""
        headers = self.files() / "headers"
        common = next(self.files().glob("usr/src/linux-headers-*-common"))
        return ["-std=gnu11", "-nostdinc", "-w", "-D__KERNEL__", "-DMODULE", "-DCC_USING_FENTRY",
                '-DKBUILD_MODNAME="lab"',
                *(f"-include{common}/include/linux/{name}.h"
                  for name in ("kconfig", "compiler_types")),
                *(f"-isystem{tree}/{arch}include/{part}"
                  for part in ("", "generated", "uapi", "generated/uapi")
                  for arch in ("arch/x86/", "") for tree in (common, headers))]

    def _fetch(self, path: Path) -> None:
        self._keep_image(path)
        self._keep_headers(path)

    def _keep_image(self, path: Path) -> None:
        packages = self.archive.resolve(f"linux-image-{self.flavour}",
                                        only=r"linux-(image|binary|modules)-\d")
        self.archive.unpack(packages, path)
        next(file for file in path.rglob("vmlinuz*")
             if not file.is_symlink()).rename(path / "vmlinuz")
        for name in KEPT_MODULES:
            for file in path.rglob(f"{name}.ko*"):
                data = file.read_bytes()
                (path / f"{name}.ko").write_bytes(
                    lzma.decompress(data) if file.suffix == ".xz" else data)
        for unpacked in [entry for entry in path.iterdir() if entry.is_dir()]:
            shutil.rmtree(unpacked)

    def _keep_headers(self, path: Path) -> None:
        packages = self.archive.resolve(f"linux-headers-{self.flavour}",
                                        only=r"linux-(headers|kbuild|base)-\d")
        kbuild = next(name for name in packages if name.startswith("linux-kbuild"))
        native = Archive(self.archive.suite)
        self.archive.unpack([name for name in packages if name != kbuild], path)
        native.unpack(native.resolve(kbuild, only="lib|zlib|linux-kbuild"), path)
        # Debian's modpost and objtool only start the "real" one for the target.
        for name in ("fixdep", "genksyms", "modpost.real-*", "objtool.real-*"):
            for tool in list((path / "usr/lib" / kbuild).rglob(name)):
                if tool.is_file():
                    wrap_in_loader(tool, path)
        headers = next(path.glob(f"usr/src/linux-headers-*-{self.arch}"))
        makefile = headers / "Makefile"
        makefile.write_text(makefile.read_text().replace("/usr/src", f"{path}/usr/src"))
        (path / "headers").symlink_to(headers)


_6_1 = Kernel(Archive("bookworm"), "amd64")
_6_12 = Kernel(Archive("bookworm"), "6.12-amd64")
_NEWEST = Kernel(Archive("sid"), "amd64")

KERNELS = {
    "5.10": Kernel(Archive("bullseye"), "amd64"),
    "5.10-rt": Kernel(Archive("bullseye"), "rt-amd64"),
    "6.1": _6_1,
    "6.1-rt": Kernel(Archive("bookworm"), "rt-amd64"),
    "6.12": _6_12,
    "6.12-rt": Kernel(Archive("bookworm"), "6.12-rt-amd64"),
    "newest": _NEWEST,
    "arm64": Kernel(Archive("bookworm", "arm64"), "6.12-cloud-arm64"),
    "6.1-preempt": replace(_6_1, cmdline="preempt=full"),
    "newest-preempt": replace(_NEWEST, cmdline="preempt=full"),
    "6.12-threadirqs": replace(_6_12, cmdline="threadirqs"),
    "6.12-64cpus": replace(_6_12, cpus=64),
    "6.1-possible": replace(_6_1, cmdline="possible_cpus=256"),
}
QUICK_KERNELS = ("6.1", "6.12-rt")
SOAK_KERNELS = ("5.10-rt", "6.1-rt")
