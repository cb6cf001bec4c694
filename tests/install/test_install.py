# SPDX-License-Identifier: GPL-2.0
"""make install and the Debian package, and the manual page and completions that they hold."""

import os
import re
import shlex
import subprocess

import pytest
from harness import ROOT, Program, works

SUBCOMMANDS = ["why", "top", "report", "latency", "timehist", "profile", "serve", "diff", "check"]
FILES = ["bin/kworkbpf", "lib/systemd/system/kworkbpf.service",
         "share/bash-completion/completions/kworkbpf", "share/kworkbpf/alerts.yml",
         "share/kworkbpf/dashboard.json", "share/man/man1/kworkbpf.1",
         "share/zsh/site-functions/_kworkbpf"]


def run(program, *args, **options):
    return Program(program, timeout=600).run(*args, **options).stdout


def files_in(directory):
    return sorted(str(path.relative_to(directory)) for path in directory.rglob("*")
                  if path.is_file())


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    build = tmp_path_factory.mktemp("package")
    run("make", "-C", ROOT, "deb", f"BUILD={build}")
    return next(build.glob("deb/kworkbpf_*.deb"))


@pytest.fixture(scope="module")
def usr(deb):
    run("dpkg-deb", "-x", deb, deb.parent / "root")
    return deb.parent / "root/usr"


def assert_main_job(program, workload):
    report, = Program(program, cwd="/").json("-j", "--by", "source", "--",
                                             workload, "-q", "fsyncs", 1234)
    assert 1234 in [row["count"] for row in works(report, "workqueue", "aio_fsync_work")]


@pytest.mark.root
def test_the_packaged_program_runs(usr, workload):
    assert_main_job(usr / "bin/kworkbpf", workload)


@pytest.mark.root
@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_the_program_from_a_clone_runs(tmp_path, workload):
    clone, prefix = tmp_path / "clone", tmp_path / "prefix"
    (tmp_path / "gitconfig").write_text("[safe]\ndirectory = *\n")  # root, in a user's checkout
    run("git", "clone", "-q", ROOT.as_uri(), clone,
        env={**os.environ, "GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig")})
    run("make", "-C", clone, f"-j{os.cpu_count()}", "install", f"PREFIX={prefix}")
    run("rm", "-rf", clone)
    assert_main_job(prefix / "bin/kworkbpf", workload)
    unit = prefix / "lib/systemd/system/kworkbpf.service"
    verdict = Program("systemd-analyze").run("verify", "--man=no", unit)
    assert "kworkbpf" not in verdict.stderr


def test_install_and_uninstall_stay_in_destdir(tmp_path):
    stage = tmp_path / "a stage"
    run("make", "-C", ROOT, "install", f"DESTDIR={stage}", "PREFIX=/opt/k")
    assert files_in(stage) == [f"opt/k/{name}" for name in FILES]
    assert "\nExecStart=/opt/k/bin/kworkbpf serve" in (stage / "opt/k" / FILES[1]).read_text()
    run("make", "-C", ROOT, "uninstall", f"DESTDIR={stage}", "PREFIX=/opt/k")
    assert files_in(stage) == []


def test_lintian_accepts_the_package(deb, usr):
    assert run("lintian", "--allow-root", "--fail-on", "error,warning", deb) == ""
    version = run("dpkg-deb", "--field", deb, "Version").strip()
    assert run(usr / "bin/kworkbpf", "--version").split()[1] == version


def test_the_packaged_readme_leads_to_the_pages(usr):
    home = usr / "share/doc/kworkbpf"
    links = re.findall(r"\]\((docs/[\w.]+)", (home / "README.md").read_text())
    assert "docs/top.svg" in links and [link for link in links if not (home / link).exists()] == []


def test_the_package_does_not_start_the_service(deb):
    script = run("dpkg-deb", "--info", deb, "postinst")
    assert "debian-installed 'kworkbpf.service'" in script, "it is enabled only if it was before"
    assert not re.search(r"(=|invoke )(re)?start\b", script)


def options_in(text):
    return set(re.findall(r"^ +(?:-\w, )?(--[a-z-]+)", text, re.M))


def test_the_manual_has_every_option_and_column(usr):
    page = run("man", "-l", usr / "share/man/man1/kworkbpf.1.gz",
               env={**os.environ, "MANWIDTH": "1000", "LC_ALL": "C"})
    assert options_in(page) == options_in(run(usr / "bin/kworkbpf", "--help")) > {"--fail-if"}
    columns = re.findall(r"^  (\S+)", run(usr / "bin/kworkbpf", "--list-fields"), re.M)
    assert set(re.findall(r"^ +(\S+)", page, re.M)) >= {*columns, *SUBCOMMANDS, "delay.p99"}
    assert "@" not in page


def complete_in_bash(usr, line):
    # As readline cuts it up.
    words = [word for word in re.split(r" |(=)", line) if word is not None]
    return run("bash", "-c", f"""
        source /usr/share/bash-completion/bash_completion
        source {usr}/share/bash-completion/completions/kworkbpf
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        COMP_LINE={shlex.quote(line)} COMP_POINT={len(line)}
        _kworkbpf 2>/dev/null
        printf '%s\\n' "${{COMPREPLY[@]}}"
        """, cwd=usr / "share/kworkbpf").split()


def complete_in_zsh(usr, line):
    text = subprocess.run(["zsh", "-f", ROOT / "tests/install/complete.zsh",
                           usr / "share/zsh/vendor-completions", line], cwd=usr / "share/kworkbpf",
                          check=True, capture_output=True, text=True, timeout=60).stdout
    return re.findall(r"<match>(.*?)</match>", text)


SHELLS = pytest.mark.parametrize("complete", [complete_in_bash, complete_in_zsh])


@SHELLS
def test_completion_offers_what_each_subcommand_takes(usr, complete):
    assert set(complete(usr, "kworkbpf ")) == set(SUBCOMMANDS)
    for subcommand in SUBCOMMANDS:
        assert set(complete(usr, f"kworkbpf {subcommand} --")) == options_in(
            run(usr / "bin/kworkbpf", subcommand, "--help"))


@SHELLS
@pytest.mark.parametrize("line, word", [
    ("--format pro", "prometheus"), ("report --format=ht", "html"), ("-k irq,nap", "napi"),
    ("latency -s count,delay.m", "delay.max"), ("-d 5 lat", "latency"),
    ("diff dash", "dashboard.json"), ("-i al", "alerts.yml"), ("-d 1 -- mktem", "mktemp")])
def test_completion_of_arguments(usr, complete, line, word):
    assert {match.split(",")[-1] for match in complete(usr, "kworkbpf " + line)} == {word}
