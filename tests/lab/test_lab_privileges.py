# SPDX-License-Identifier: GPL-2.0
"""Each setting either works, or says exactly what is missing."""

import pytest
from known import play

CAP_SYS_MODULE, CAP_SYS_ADMIN, CAP_PERFMON, CAP_BPF = 16, 21, 38, 39
LOCKDOWN = "/sys/kernel/security/lockdown"
IN_NAMESPACES = "unshare --pid --mount --fork --mount-proc"
CAPABILITIES = "awk '/^CapPrm/ { print $2 }' /proc/$PPID/status /proc/$$/status"


def as_nobody(*capabilities):
    kept = "".join(f",+{name}" for name in capabilities)
    # By its path: the shell has a setpriv of its own, which cannot change the user.
    return ("/usr/bin/setpriv --reuid 65534 --regid 65534 --clear-groups "
            f"--inh-caps -all{kept} --ambient-caps -all{kept}")


def assert_works(trace):
    assert trace.check("workqueue", "lab_spin")["module"] == "lab"


def assert_refused(lab, before, *words):
    """Both tracing and "check" must name the cause."""
    tracing = lab.run(f"{before} kworkbpf report -d 1ms")
    assert (tracing.status, tracing.stdout) == (1, "")
    assert len(tracing.stderr.splitlines()) <= 2
    check = lab.run(f"{before} kworkbpf check")
    assert check.status == 1
    for word in words:
        assert word in tracing.stderr and word in check.stdout


def test_root_gives_up_capabilities_and_its_command_does_not(lab):
    trace = lab.trace("report", f"{play('spin')}\n{CAPABILITIES}", before=f"{CAPABILITIES};")
    _, caller, tracer, command = (int(mask, 16) for mask in trace.printed.split())
    assert command == caller
    assert not tracer & (1 << CAP_SYS_ADMIN | 1 << CAP_SYS_MODULE)
    assert_works(trace)


def test_cap_bpf_and_cap_perfmon_are_enough(lab):
    trace = lab.trace("report -k all --by source-stack,cgroup", f"{play('spin')}\n{CAPABILITIES}",
                      before=f"ulimit -l unlimited; {as_nobody('bpf', 'perfmon')}")
    assert int(trace.printed.split()[1], 16) == 1 << CAP_BPF | 1 << CAP_PERFMON
    assert_works(trace)
    assert all("lab_write" in row["source_stack"] for row in trace.rows("workqueue", "lab_spin"))


def test_limit_on_locked_memory_is_named_where_it_matters(lab):
    before = f"ulimit -l 64; {as_nobody('bpf', 'perfmon')}"
    if lab.release.startswith("5.10."):
        assert_refused(lab, before, "ulimit -l", "CAP_SYS_RESOURCE")
    else:
        assert_works(lab.trace("report", play("spin"), before))


@pytest.mark.parametrize("kept, missing", [
    ((), ("CAP_BPF", "CAP_PERFMON")), (("bpf",), ("CAP_PERFMON",)), (("perfmon",), ("CAP_BPF",)),
], ids=["none", "bpf", "perfmon"])
def test_missing_capabilities_are_named(lab, kept, missing):
    assert_refused(lab, as_nobody(*kept), *missing)


def test_functions_have_names_under_kptr_restrict(lab):
    try:
        trace = lab.trace("report --by source-stack", play("spin"),
                          before="sysctl -qw kernel.kptr_restrict=2;")
    finally:
        lab.sh("sysctl -qw kernel.kptr_restrict=0")
    assert_works(trace)
    assert "lab_write" in trace.row("workqueue", "lab_spin")["source_stack"]


def test_in_namespaces_it_works_and_shows_the_hosts_pids(lab):
    trace = lab.trace("report --by source", f"echo $$\n{play('spin')}", before=IN_NAMESPACES)
    assert_works(trace)
    # Hundreds of tasks have come before it on the host, and one in its namespace.
    assert trace.row("workqueue", "lab_spin")["source"]["pid"] > 10 * int(trace.printed)


def test_in_a_pid_namespace_the_pid_filter_is_refused(lab):
    result = lab.run(f"{IN_NAMESPACES} kworkbpf report -p 1 -d 1ms")
    assert result.status in (1, 2) and not result.stdout
    assert "pid namespace" in result.stderr


def test_after_unsharing_time_without_a_fork_lines_are_on_the_tracers_own_clock(lab):
    """Up to Linux 6.1 the tracer stays outside, though /proc/self/timens_offsets has the offset."""
    unshare = "/usr/bin/unshare --time --monotonic 100000 --boottime 100000"
    clock = f"{unshare} cut -d' ' -f1 /proc/uptime"
    trace = lab.collect(f"""{clock}
        {unshare} kworkbpf timehist --softirq --slower 0 -d 200ms -j -o /tmp/report
        {clock}""")
    before_s, after_s = map(float, trace.printed.split())
    *atoms, _ = trace.objects
    assert atoms
    for atom in atoms:
        assert before_s < atom["start_s"] < after_s + 0.01


def test_lockdown_allows_it_for_integrity_and_not_for_confidentiality(spare_lab):
    spare_lab.sh(f"echo integrity >{LOCKDOWN}")
    assert_works(spare_lab.trace("report", play("spin")))
    spare_lab.sh(f"echo confidentiality >{LOCKDOWN}")
    assert_refused(spare_lab, "", "lockdown", "confidentiality")
