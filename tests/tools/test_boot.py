# SPDX-License-Identifier: GPL-2.0
"""Which deaths of a guest the lab answers by booting again. A script stands in for QEMU."""

import pytest
from guests import guest
from guests.kernels import KERNELS
from host import Failure

# Each boot takes the next line of the plan: a way to die, or "ready" and a way to die later.
QEMU = r"""
port=$(echo "$*" | grep -oP 'fd=\K\d+')
read -r line <"$0"
sed -i 1d "$0"
echo "$line"
printf 'a long backtrace\n%.0s' {1..1000}
[[ $line != hang ]] || exec sleep 60
[[ $line != ready* ]] || echo ready >&"$port"
"""
INT3 = "Oops: int3: 0000 [#1] SMP NOPTI"


@pytest.fixture
def plan(monkeypatch, tmp_path):
    path = tmp_path / "plan"
    monkeypatch.setattr(guest, "qemu_command", lambda *_: ["bash", "-c", QEMU, path])
    monkeypatch.setattr(guest, "write_initramfs", lambda *_: "initramfs")
    return path


@pytest.mark.parametrize("first, cause", [
    (INT3, "QEMU crashed"), ("hang", "hung"),
    ("tsc: Marking TSC unstable due to could not calculate TSC khz", "calibrate its clock")])
def test_a_boot_that_qemu_spoils_is_retried_and_said(plan, monkeypatch, first, cause):
    monkeypatch.setattr(guest, "BOOT_TIMEOUT_S", 3)
    plan.write_text(f"{first}\nready\n")
    with pytest.warns(UserWarning, match=cause), guest.boot(KERNELS["6.1"], {}) as booted:
        assert booted.alive
    assert plan.read_text() == ""


@pytest.mark.filterwarnings("ignore:QEMU crashed")
@pytest.mark.parametrize("boots", [["Oops: 0002 [#1]"], [f"ready, then {INT3}"], [INT3] * 3],
                         ids=["another crash", "after booting", "every time"])
def test_any_other_death_is_passed_on(plan, boots):
    plan.write_text("\n".join([*boots, "ready\n"]))
    with pytest.raises(Failure, match="console ends"), guest.boot(KERNELS["6.1"], {}) as booted:
        booted.sh("true")
    assert plan.read_text() == "ready\n"
