# SPDX-License-Identifier: GPL-2.0
"""-o, and output that cannot be written."""

import contextlib
import fcntl
import os
import resource
import select
import shutil
import signal
import subprocess
import time

import pytest

from generate import encode, reports
from harness import ROOT, Program, json_lines, wait_until

SAMPLE = ROOT / "tests/cli/samples/schema-1.json"


@pytest.fixture
def precious(public_dir):
    path = public_dir / "out" / "old.json"
    path.parent.mkdir()
    path.write_text("precious")
    path.parent.chmod(0o777)
    path.chmod(0o666)
    return path


def assert_intact(path):
    assert path.read_text() == "precious" and os.listdir(path.parent) == [path.name]


@pytest.mark.parametrize("name, cause", [
    ("absent/run.json", "No such file"), (".", "Is a directory"), ("new/", "No such file"),
    ("locked/run.json", "Permission denied"), ("read-only", "Permission denied"),
])
def test_is_checked_before_tracing(unprivileged, public_dir, name, cause):
    (public_dir / "locked").mkdir(0o555)
    (public_dir / "read-only").touch(0o444)
    # Had it got as far as tracing, it would have complained of privileges.
    error = unprivileged.run("-jd", "100", "-o", f"{public_dir}/{name}", status=1).stderr
    assert f"cannot write {public_dir}/{name}: {cause}" in error and error.count("\n") == 1


def test_no_privilege_leaves_the_old_file(unprivileged, precious):
    result = unprivileged.run("-d", "1", "-o", precious, status=1)
    assert "CAP_BPF" in result.stderr and result.stderr.count("\n") <= 2 and result.stdout == ""
    assert_intact(precious)


def test_damage_late_in_the_input_leaves_the_old_file(kworkbpf, precious):
    kworkbpf.run("-i", "-", "-jI1s", "-o", precious, input=SAMPLE.read_text()[:-9], status=1)
    assert_intact(precious)


def test_running_out_of_room_leaves_the_old_file(kworkbpf, precious):
    result = kworkbpf.run("-i", SAMPLE, "-j", "-o", precious, status=1,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99)))
    assert result.stderr == f"kworkbpf: cannot write {precious}: File too large\n"
    assert_intact(precious)


@pytest.mark.parametrize("args", [("-i", SAMPLE), ("-i", SAMPLE, "-jI1s"), ("--help",)],
                         ids=["table", "json", "help"])
def test_full_disk(kworkbpf, args):
    with open("/dev/full", "w") as full:
        error = kworkbpf.run(*args, stdout=full, status=1).stderr
    assert error == "kworkbpf: cannot write standard output: No space left on device\n"


@pytest.mark.parametrize("condition, status", [("count<1", 0), ("count>1", 3)])
def test_closed_pipe_is_quiet_but_hides_no_failure(kworkbpf, condition, status):
    reader, writer = os.pipe()
    os.close(reader)
    result = kworkbpf.run("-i", "-", "-I", "1s", "--fail-if", f"softirq/NET_RX:{condition}",
                          input=encode(*reports(intervals=2)).decode(), stdout=writer,
                          status=status)
    os.close(writer)
    assert bool(result.stderr) == bool(status)


@pytest.fixture
def stalled(kworkbpf, tmp_path):
    """Starts a report that is far larger than its pipe, and waits until the pipe is full."""
    path = tmp_path / "run.json"
    path.write_bytes(encode(*reports(works=200)))
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)

    @contextlib.contextmanager
    def start(blocking=True, **options):
        os.set_blocking(writer, blocking)
        with kworkbpf.start("-i", path, "-j", stdout=writer, **options) as process:
            wait_until(lambda: not select.select([], [writer], [], 0)[1])
            os.close(writer)
            yield process, pipe

    with open(reader) as pipe:
        yield start


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stalled_reader_does_not_hold_up_a_stop(stalled, stop):
    with stalled() as (process, _):
        process.send_signal(stop)
        assert process.wait(20) == 1
        assert process.stderr.read() == (
            "kworkbpf: stopped while nothing was reading standard output, so it is cut short\n")


def test_nor_does_the_message_wait_for_that_reader(stalled):
    with stalled(stderr=subprocess.STDOUT) as (process, _):
        process.terminate()
        assert process.wait(20) == 1


@pytest.mark.parametrize("blocking", [True, False])
def test_a_reader_that_only_paused_gets_everything(stalled, blocking):
    with stalled(blocking) as (process, pipe):
        time.sleep(1.2)
        assert len(json_lines(pipe.read())[0]["works"]) == 200 and process.wait() == 0


def test_replacing_keeps_links_and_modes(kworkbpf, precious):
    link = precious.with_name("link")
    link.symlink_to(precious.name)
    precious.chmod(0o640)
    assert kworkbpf.run("-i", SAMPLE, "-j", "-o", link).stdout == ""
    assert link.is_symlink() and precious.stat().st_mode & 0o777 == 0o640
    assert len(json_lines(precious.read_text())) == 1


def test_input_may_be_the_output(kworkbpf, tmp_path):
    path = shutil.copy(SAMPLE, tmp_path)
    kworkbpf.run("-i", path, "-jI1s", "-o", path)
    assert kworkbpf.run("-i", path).stdout == kworkbpf.run("-i", SAMPLE).stdout


def test_dev_stdout_adds_to_a_log(kworkbpf, precious):
    with precious.open("a") as log:
        kworkbpf.run("-i", SAMPLE, "-o", "/dev/stdout", stdout=log)
    assert precious.read_text().startswith("preciousSaved on")


def test_a_link_to_a_file_that_does_not_exist_yet(kworkbpf, tmp_path):
    (tmp_path / "link").symlink_to("new.json")
    kworkbpf.run("-i", "-", "-jo", tmp_path / "link", input="damaged", status=1)
    assert os.listdir(tmp_path) == ["link"]
    kworkbpf.run("-i", SAMPLE, "-jo", tmp_path / "link")
    assert (tmp_path / "link").is_symlink() and json_lines((tmp_path / "new.json").read_text())


# Makes $LINK a link to $TARGET just after the first stat() of it has found nothing.
LATE_LINK = """
#include <fcntl.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int stat(const char *path, struct stat *status)
{
    int result = fstatat(AT_FDCWD, path, status, 0), error = errno;

    if (!strcmp(path, getenv("LINK")))
        symlink(getenv("TARGET"), path);
    errno = error;
    return result;
}
"""


@pytest.mark.root
def test_a_link_that_the_kernel_would_not_follow_is_not_followed(kworkbpf, precious, tmp_path):
    """nosymfollow stands in for fs.protected_symlinks, which is set for the whole machine."""
    library, folder = tmp_path / "late_link.so", tmp_path / "mount"
    folder.mkdir()
    Program("cc").run("-shared", "-fPIC", "-xc", "-o", library, "-", input=LATE_LINK)
    result = Program("unshare").run(
        "--mount", "sh", "-c", 'mount -t tmpfs -o nosymfollow none "$0" && exec env "$@"', folder,
        f"LD_PRELOAD={library}", f"LINK={folder}/out", f"TARGET={precious}",
        kworkbpf, "-i", SAMPLE, "-o", folder / "out", status=None)
    assert_intact(precious)
    assert result.returncode == 1 and "symbolic links" in result.stderr


def test_having_no_descriptor_for_signals_is_an_error(kworkbpf):
    """To carry on would leave a process that Ctrl-C and SIGTERM cannot end."""
    result = Program("prlimit").run("--nofile=4", kworkbpf, "-i", SAMPLE, status=1)
    assert result.stderr == "kworkbpf: cannot watch for signals: Too many open files\n"
