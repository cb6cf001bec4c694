# SPDX-License-Identifier: GPL-2.0
"""What the build does on systems unlike this one, whose parts are stood in for by scripts."""

import os
import shutil

import pytest
from harness import ROOT, Program

BROKEN_WRAPPER = "echo 'WARNING: bpftool not found for kernel 6.8.0-1009-aws' >&2; exit 2"
needs_mounts = pytest.mark.skipif(os.geteuid() != 0, reason="needs root for a mount namespace")
needs_dpkg = pytest.mark.skipif(not shutil.which("dpkg"), reason="this system has no dpkg")


def write_script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def run_after(mounts, tmp_path, *command, status=0):
    """Runs the command with tmp_path/bin first in its PATH, in a mount namespace of its own."""
    return Program("unshare").run(
        "--mount", "sh", "-ec", f'{mounts}\nexec "$@"', "sh", *command, status=status, cwd=tmp_path,
        env={**os.environ, "PATH": f"{tmp_path}/bin:{os.environ['PATH']}"})


def make_skeleton_on_ubuntu(tmp_path, status):
    write_script(tmp_path / "bin/bpftool", BROKEN_WRAPPER)
    write_script(tmp_path / "bin/clang", 'while [ "$1" != -o ]; do shift; done; touch "$2"')
    write_script(tmp_path / "lib/linux-tools/6.8.0-90-generic/bpftool", "exit 127")
    return run_after("""
        [ ! -e /usr/sbin/bpftool ] || mount --bind bin/bpftool /usr/sbin/bpftool
        [ ! -e /usr/lib/linux-tools ] || mount -t tmpfs none /usr/lib/linux-tools
        mount -t overlay -o lowerdir=lib:/usr/lib overlay /usr/lib""", tmp_path,
                     "make", "-C", ROOT, f"BUILD={tmp_path}", tmp_path / "gen/kworkbpf.skel.h",
                     status=status)


@needs_mounts
def test_another_kernels_bpftool_is_used_when_the_wrapper_fails(tmp_path):
    write_script(tmp_path / "lib/linux-tools/6.8.0-31-generic/bpftool", 'echo "31 did $1 $2"')
    make_skeleton_on_ubuntu(tmp_path, status=0)
    assert "31 did gen skeleton" in (tmp_path / "gen/kworkbpf.skel.h").read_text()


@needs_mounts
def test_make_says_when_no_bpftool_runs(tmp_path):
    assert "needs bpftool" in make_skeleton_on_ubuntu(tmp_path, status=2).stderr


def test_make_names_an_old_libbpf_before_it_compiles(tmp_path):
    (tmp_path / "libbpf.pc").write_text("Name: libbpf\nDescription: old\nVersion: 0.5.0\n")
    result = Program("make").run("-C", ROOT, "-j2", f"BUILD={tmp_path}", status=2,
                                 env={**os.environ, "PKG_CONFIG_PATH": str(tmp_path)})
    assert "needs libbpf 1.1 or later, and pkg-config finds 0.5.0" in result.stderr
    assert not list(tmp_path.rglob("*.o"))


def install_on(tmp_path, os_release, libbpf, status=0):
    """What install-packages says on an empty system, and the packages that it asks apt for."""
    (tmp_path / "os-release").write_text(os_release)
    (tmp_path / "installed").touch()
    write_script(tmp_path / "bin/dpkg-query", "")
    write_script(tmp_path / "bin/apt-cache", f"echo '  Candidate: {libbpf}'")
    write_script(tmp_path / "bin/apt-get", 'case $* in *install*) echo "$*" >installed; esac')
    result = run_after("mount --bind os-release /etc/os-release", tmp_path,
                       ROOT / "tools/install-packages", ROOT / "tools/packages.txt", status=status)
    return result.stderr, set((tmp_path / "installed").read_text().split())


@needs_mounts
@needs_dpkg
@pytest.mark.parametrize("os_release, package", [
    ("ID=debian\n", "bpftool"), ("ID=raspbian\nID_LIKE=debian\n", "bpftool"),
    ("ID=ubuntu\nID_LIKE=debian\n", "linux-tools-generic"),
    ('ID=linuxmint\nID_LIKE="ubuntu debian"\n', "linux-tools-generic")],
    ids=["Debian", "like Debian", "Ubuntu", "like Ubuntu"])
def test_bpftool_comes_from_the_package_that_the_system_has(tmp_path, os_release, package):
    _, installed = install_on(tmp_path, os_release, "1:1.3.0-2build2")
    assert installed & {"bpftool", "linux-tools-generic", "libbpf-dev"} == {package, "libbpf-dev"}


@needs_mounts
@needs_dpkg
def test_nothing_is_installed_where_libbpf_is_too_old(tmp_path):
    said, installed = install_on(tmp_path, "ID=ubuntu\n", "1:0.5.0-1ubuntu22.04.1", status=1)
    assert "needs libbpf-dev 1.1 or later, and this system offers 0.5.0" in said
    assert not installed
