# SPDX-License-Identifier: GPL-2.0
"""Builds in chroots of other Debian releases, which only "tools/lab builds" runs."""

import pytest
from guests.chroots import Chroot, build_packages
from guests.guest import boot
from guests.kernels import KERNELS
from guests.rootfs import static_program, with_libraries
from harness import json_lines, total, works

ITEMS = 1234


def test_debian_11_is_told_that_its_libbpf_is_too_old_before_anything_is_installed(tmp_path):
    result = Chroot("bullseye", ("make", "pkg-config")).run("""
        dpkg-query -W >/out/before
        tools/build BUILD=/out || status=$?
        dpkg-query -W >/out/after
        exit ${status-0}""", tmp_path)
    assert result.returncode == 1
    assert result.stdout.startswith("kworkbpf needs libbpf-dev 1.1 or later, and this system "
                                    "offers 0.3"), result.stdout
    assert (tmp_path / "out/before").read_text() == (tmp_path / "out/after").read_text()


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("suite", ["trixie", "sid"])
def test_a_newer_release_builds_without_a_warning_what_runs_on_5_10(suite, compiler, tmp_path):
    chroot = Chroot(suite, build_packages())
    # Not with WERROR, so that one run shows every warning and still tries the binary.
    built = chroot.run(f"tools/build BUILD=/out CC={compiler} all workload", tmp_path)
    assert built.returncode == 0, built.stdout
    print(built.stdout)

    files = {**static_program("amd64", "workload"),
             **with_libraries(tmp_path / "out/kworkbpf", chroot.root(), "amd64")}
    with boot(KERNELS["5.10"], files) as guest:
        check = guest.run("kworkbpf check")
        assert check.status == 0 and "stuck work yes" in " ".join(check.stdout.split()), check
        [report] = json_lines(guest.sh(
            f"kworkbpf report -k all --by source-stack -j -- workload -q fsyncs {ITEMS}"))
    assert total(works(report, "workqueue", "aio_fsync_work")) == ITEMS
    assert built.stdout == "", "the build gave warnings"
