# SPDX-License-Identifier: GPL-2.0
"""What makes a big machine readable: container names, devices, --top, --tasks and --by none."""

import csv
import json
import re

import pytest
from cli.console import environment, on_terminal
from harness import total
from made_up import MS, US, report, save, work

UID, ID = "3f2a9c1e-0000-4000-8000-000000000001", "87428fc52280" + "a" * 52
SLICE = ("/kubepods.slice/kubepods-burstable.slice/"
         f"kubepods-burstable-pod{UID.replace('-', '_')}.slice")
NET_RX = {"class": "softirq", "name": "NET_RX"}


@pytest.fixture
def show(kworkbpf, tmp_path):
    """show(REPORT, OPTIONS...) is what a pipe gets."""
    return lambda saved, *options: kworkbpf.run(
        "report", "-i", save(tmp_path / "in.json", saved), *options, env=environment()).stdout


def cells(table):
    """The lines of the table that a report has, its heading first, as lists of cells."""
    return [re.split(r"  +", line.strip()) for line in table.split("\n\n")[1].splitlines()]


def in_cgroups(*paths, names=()):
    names = [*names, *[None] * len(paths)]
    return report(*(work("softirq", "NET_RX", [(100 - i) * US],
                         cgroup={"dev": 1, "inode": 10 + i, "path": path, "name": names[i]})
                    for i, path in enumerate(paths)), by=["cgroup"])


@pytest.mark.parametrize("path, name", [
    (f"{SLICE}/cri-containerd-{ID}.scope", "pod3f2a9c1e/87428fc52280"),
    (f"{SLICE}/crio-{ID}.scope/container", "pod3f2a9c1e/87428fc52280/container"),
    (f"{SLICE}/crio-conmon-{ID}.scope", "pod3f2a9c1e/87428fc52280/conmon"),
    (f"{SLICE}/docker-{ID}.scope", "pod3f2a9c1e/87428fc52280"),
    (f"/kubepods/burstable/pod{UID}/{ID}", "pod3f2a9c1e/87428fc52280"),
    (f"/kubepods/pod{UID.replace('-', '')}/crio-{ID}", "pod3f2a9c1e/87428fc52280"),
    (f"/system.slice/containerd.service/kubepods-pod{UID}.slice:cri-containerd:{ID}",
     "pod3f2a9c1e/87428fc52280"),
    (f"/docker/{'b' * 64}/kubepods/pod{UID}/{ID}", "pod3f2a9c1e/87428fc52280"),
    (SLICE, "pod3f2a9c1e"), (f"/docker/{ID}", "87428fc52280"),
    (f"/system.slice/docker-{ID}.scope", "87428fc52280"),
    ("/system.slice/podman.service", None), ("/kubepods", None), (f"/docker/{ID}0", None)])
def test_a_table_has_the_name_and_data_keeps_the_path(show, path, name):
    saved = in_cgroups(path)
    assert cells(show(saved, "-F", "cgroup"))[1] == [name or path]
    cgroup = json.loads(show(saved, "-j"))["works"][0]["cgroup"]
    assert (cgroup["path"], cgroup["name"]) == (path, name)
    [row] = csv.DictReader(show(saved, "--format", "csv").splitlines())
    assert (row["cgroup"], row["cgroup_name"]) == (path, name or "")
    metrics = show(saved, "--format", "prometheus")
    assert f'name="NET_RX",cgroup="{path}"' in metrics
    assert (f'cgroup_info{{cgroup="{path}",cgroup_name="{name}"}} 1' in metrics) == bool(name)


def test_a_restarted_container_differs_from_its_namesake(show):
    saved = in_cgroups(f"{SLICE}/crio-{ID}.scope", f"{SLICE}/crio-{'c' * 64}.scope",
                       names=["shop/web/nginx"] * 2)
    assert cells(show(saved, "-F", "cgroup"))[1:] == [["shop/web/nginx"],
                                                      ["shop/web/nginx:cccccccc"]]


def test_a_saved_name_stays_text(show):
    saved = in_cgroups(f"/docker/{ID}", names=["<b>'\x1b[31m"])
    assert "\x1b" not in show(saved) and "<b>'" not in show(saved, "--format", "html")


def test_a_terminal_cuts_a_path_from_the_left(kworkbpf, tmp_path):
    path = save(tmp_path / "in.json", in_cgroups(*(f"{'/long' * 30}/{end}" for end in "ab")))
    screen = on_terminal(kworkbpf, 80, "report", "-i", path)
    assert re.findall(r"…\S*/long/(\w) ", screen) == ["a", "b"]


def test_cgroup_depth_sums_and_names_the_pod(show):
    saved = in_cgroups(f"{SLICE}/crio-{ID}.scope", f"{SLICE}/crio-{'c' * 64}.scope", SLICE,
                       "/system.slice", "/", names=["shop/web/nginx"])
    expected = [["shop/web", "3"], ["/system.slice", "1"], ["/", "1"]]
    assert cells(show(saved, "--cgroup-depth", 3, "-F", "cgroup,count"))[1:] == expected
    summed = json.loads(show(saved, "--cgroup-depth", 3, "-j"))
    assert cells(show(summed, "-F", "cgroup,count"))[1:] == expected
    assert cells(show(summed, "--cgroup-depth", 1, "-F", "cgroup,count"))[1] == [
        "/kubepods.slice", "3"]
    assert cells(show(saved, "--by", "none", "-F", "name,count"))[1:] == [["NET_RX", "5"]]


def test_tasks_comm_sums_namesakes_and_reads_back(show):
    saved = report(*(work("sched", comm, [MS], number=pid, task={"pid": pid, "comm": comm})
                     for pid, comm in [(5, "cc1"), (6, "cc1"), (7, "(other)"), (0, "idle")]),
                   by=["task"])
    summed = json.loads(show(saved, "--tasks", "comm", "-j"))
    assert {row["task"]["comm"]: (row["number"], row["task"]["pid"], row["count"])
            for row in summed["works"]} == {
        "cc1": (None, None, 2), "(other)": (None, None, 1), "idle": (0, 0, 1)}
    assert json.loads(show(summed, "-j")) == summed


def crowd():
    return report(work("softirq", "NET_RX", [900 * MS]), work("irq", "eth0", [50 * MS]),
                  *(work("napi", f"veth{i}", [(300 - i) * US], parent=NET_RX) for i in range(300)),
                  *(work("workqueue", f"fn{i}", [US]) for i in range(200)))


def test_top_sums_the_rest_in_a_line(show):
    assert cells(show(crowd(), "--top", 3, "-F", "name,count"))[1:] == [
        ["NET_RX", "1"], ["├─ veth0", "1"], ["└─ (299 more)", "299"], ["eth0", "1"],
        ["(200 more)", "200"]]
    assert "(200 more)" in show(crowd(), "--top", 3, "--format", "html")


def test_top_keeps_the_totals_of_data(show):
    rows = json.loads(show(crowd(), "--top", 3, "-j"))["works"]
    assert [row["name"] for row in rows] == ["NET_RX", "veth0", "eth0", "(other)", "(other)"]
    assert total(rows, "cpu_ns") == total(crowd()["works"], "cpu_ns")


def test_only_a_terminal_gets_a_screenful(kworkbpf, show, tmp_path):
    assert len(cells(show(crowd()))) == 504
    args = ("report", "-i", tmp_path / "in.json")
    screen = on_terminal(kworkbpf, 100, *args)
    assert 20 <= screen.count("\n") < 24 and "eth0" in screen and "(200 more)" in screen
    assert "fn199" in on_terminal(kworkbpf, 100, *args, "--top", "all")


def test_fail_if_sees_the_rows_that_top_leaves_out(kworkbpf, tmp_path):
    kworkbpf.run("-i", save(tmp_path / "in.json", crowd()), "--top", 1, "--fail-if",
                 "fn199:count>0", status=3)


def test_by_device_sums_lines_and_shows_their_spread(show):
    saved = report(work("softirq", "BLOCK", [US]), *(
        work("irq", f"nvme{disk}q{queue}", [US] * (7 if (disk, queue) == (1, 0) else 1),
             on=queue % 2, number=30 + 4 * disk + queue, device=f"nvme{disk}", driver="nvme")
        for disk in range(2) for queue in range(4)))
    fields = ("-F", "name,driver,count,lines,line-share,cpu-share")
    expected = [["nvme1", "nvme", "10", "4", "70.0", "80.0"],
                ["nvme0", "nvme", "4", "4", "25.0", "50.0"], ["BLOCK", "-", "1", "-", "-", "100.0"]]
    assert cells(show(saved, "--by", "device", *fields))[1:] == expected
    assert cells(show(json.loads(show(saved, "--by", "device", "-j")), *fields))[1:] == expected
    assert len(cells(show(saved, "-n", "nvme1"))[1:]) == 4


def test_net_rx_has_the_kernels_counts_for_each_cpu(show):
    saved = report(*(work("softirq", "NET_RX", [US], on=cpu, cpu=cpu) for cpu in (0, 1)),
                   by=["cpu"])
    fields = ("-F", "squeezed,dropped")
    assert cells(show(saved, *fields))[1:] == [["-", "-"]] * 2
    saved["softnet"] = [{"cpu": 0, "squeezed": 2, "dropped": 0},
                        {"cpu": 1, "squeezed": 80, "dropped": 5}]
    assert cells(show(saved, *fields))[1:] == [["2", "0"], ["80", "5"]]
    assert cells(show(saved, "--by", "none", *fields))[1:] == [["82", "5"]]
    assert cells(show(saved, "--by", "none", "-C", 1, *fields))[1:] == [["80", "5"]]
    assert "budget): 80 on CPU 1, 2 on CPU 0." in show(saved)
    [row] = json.loads(show(saved, "--by", "none", "-j"))["works"]
    assert (row["squeezed"], [share["squeezed"] for share in row["per_cpu"]]) == (82, [2, 80])
    assert 'net_rx_dropped_total{cpu="1"} 5' in show(saved, "--format", "prometheus")


def test_the_acpi_line_opens_into_its_events(show):
    saved = {**report(work("irq", "acpi", [US] * 9, number=9)),
             "gpes": [{"gpe": 23, "count": 2}, {"gpe": 110, "count": 7}]}
    assert "7 from gpe6E, 2 from gpe17." in show(saved)


def test_wakeups_are_unknown_in_a_file_that_lacks_them(show):
    assert cells(show(report(work("irq", "eth0", [US])), "-F", "wakeups"))[1] == ["-"]
    assert cells(show(report(work("irq", "eth0", [US], wakeups=1)), "-F", "wakeups"))[1] == ["1"]


def test_a_storm_of_calls_leads_to_the_sender(show):
    assert "kworkbpf -k ipi --by source --tasks tid" in show(
        report(work("irq", "call_function_single", [MS], number=251)))


@pytest.mark.parametrize("columns", [80, 120, 300])
def test_no_heading_is_repeated_and_no_column_is_empty(kworkbpf, tmp_path, columns):
    saved = report(work("sched", "cc1", [MS], [US], number=5, task={"pid": 5, "comm": "cc1"},
                        source=None), by=["task", "source"])
    saved["works"][0]["run"]["max_task"] = {"pid": 6, "comm": "make"}
    headings, row = cells(on_terminal(kworkbpf, columns, "report", "-i",
                                      save(tmp_path / "in.json", saved)))
    assert len(set(headings)) == len(headings) and "-" not in row


@pytest.mark.parametrize("options, cause", [
    (["--by", "none,cpu"], "cannot be combined"), (["--top", "0"], "--top"),
    (["--top", "3", "--format", "prometheus"], "no order"), (["--tasks", "uid"], "comm, pid, tid"),
    (["--cgroup-depth", "2"], "--by cgroup"), (["--softirq", "--by", "device"], "--irq")])
def test_wrong_usage_names_its_cause(kworkbpf, options, cause):
    assert cause in kworkbpf.run("report", *options, status=2).stderr
