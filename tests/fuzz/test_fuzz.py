# SPDX-License-Identifier: GPL-2.0
"""A short, seeded run of each fuzzer. For a long one, set FUZZ_SECONDS."""

import os
import re
import shutil
import subprocess

import pytest

from harness import ROOT, make

RUNS = {"values": 50000, "options": 15000, "saved": 2000}
SEEDS = {
    "values": ["1.5 ms", "2m", "0,2-5, 8191"],
    "options": ["latency -k irq,softirq -C 0-1 -n eth0 -s max,-count -F +p999 -I 1s -c 2 -- ls",
                "timehist --slower delay:5ms -g -p 1,2 --cgroup /a --format csv -d 2m",
                "--by cpu,task --counters=cycles,cs -F name,cs --fail-if x", "diff a -- b"],
    "saved": [],
}


@pytest.fixture(scope="module")
def dictionary(kworkbpf, tmp_path_factory):
    """The words of the help, and of the saved samples."""
    text = kworkbpf.run("--help").stdout + kworkbpf.run("--list-fields").stdout
    text += "".join(path.read_text() for path in (ROOT / "tests/cli/samples").iterdir())
    words = set(re.findall(r"[a-z-][a-z0-9_.-]+", text)) | {str(2**64 - 1), "1e308"}
    path = tmp_path_factory.mktemp("fuzz") / "words"
    path.write_text("".join(f'"{word}"\n' for word in sorted(words)))
    make("fuzzers")
    return path


@pytest.mark.parametrize("name", RUNS)
def test_fuzz(dictionary, tmp_path, name):
    corpus = tmp_path / "corpus"
    corpus.mkdir()
    for index, seed in enumerate(SEEDS[name]):
        (corpus / str(index)).write_text(seed)
    if name == "saved":
        shutil.copytree(ROOT / "tests/cli/samples", corpus, dirs_exist_ok=True)
    seconds = os.environ.get("FUZZ_SECONDS")
    length = [f"-max_total_time={seconds}"] if seconds else [f"-runs={RUNS[name]}", "-seed=1"]
    result = subprocess.run([ROOT / "build/checked/tests/fuzz" / name, *length, "-timeout=60",
                             f"-dict={dictionary}", "-close_fd_mask=3", "-verbosity=0",
                             "-print_final_stats=1", corpus],
                            cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, f"the input is in {tmp_path}\n{result.stderr}"
    runs = int(re.search(r"number_of_executed_units: (\d+)", result.stderr)[1])
    assert seconds or runs >= RUNS[name]
    print(f"{name}: {runs} inputs")
