# SPDX-License-Identifier: GPL-2.0
"""--when."""

import pytest
from made_up import MS, report, save, work

PERCENTS = [10, 70, 20, 60, 5]


@pytest.fixture
def saved(tmp_path):
    return save(tmp_path / "in.json", *(
        report(work("softirq", "NET_RX", [10 * MS] * percent, number=3)) for percent in PERCENTS))


@pytest.mark.parametrize("conditions, counts", [
    (["NET_RX:percent>50"], [70, 60]), ([" net_rx : Percent > 65 % ", "count<6"], [70, 5]),
    (["percent>90"], [])])
def test_only_the_intervals_in_which_it_holds_are_written(kworkbpf, saved, conditions, counts):
    whens = [f"--when={condition}" for condition in conditions]
    written = kworkbpf.json("-i", saved, "-I", "1s", "-j", *whens)
    assert [each["works"][0]["count"] for each in written] == counts


def test_what_it_wrote_can_be_read_back(kworkbpf, saved, tmp_path):
    kworkbpf.run("-i", saved, "-I", "1s", "--when", "percent>50", "-jo", tmp_path / "spikes")
    [merged] = kworkbpf.json("-ji", tmp_path / "spikes")
    assert (merged["works"][0]["count"], merged["elapsed_ns"]) == (130, 2000 * MS)


@pytest.mark.parametrize("format_name", ["json", "html"])
def test_an_earlier_file_does_not_pass_for_this_runs(kworkbpf, saved, tmp_path, format_name):
    (tmp_path / "out").write_text("earlier")
    kworkbpf.run("-i", saved, "--when", "percent>90", "--format", format_name,
                 "-o", tmp_path / "out")
    assert (tmp_path / "out").read_text() == ""


def test_fail_if_also_sees_the_intervals_that_are_not_written(kworkbpf, saved):
    kworkbpf.run("-i", saved, "-I", "1s", "--when", "percent>50", "--fail-if", "count=5", status=3)


def test_mistakes_are_named(kworkbpf, saved):
    assert "--when" in kworkbpf.run("-i", saved, "--when", "percent>", status=2).stderr
    assert "matched no work" in kworkbpf.run("-i", saved, "--when", "NET_RZ:count>1").stderr
