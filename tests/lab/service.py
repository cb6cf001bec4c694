# SPDX-License-Identifier: GPL-2.0
"""The systemd unit, in a guest whose first process is systemd. tools/test does not run this."""

import tarfile

from guests.debian import BASE_SUITE, Archive
from guests.guest import boot
from guests.kernels import KERNELS
from guests.rootfs import static_program
from harness import ROOT

POD_UID, CONTAINER_ID = "3f2a9c1e-0000-4000-8000-000000000001", "87428fc52280" + "0" * 52

# A sandbox cannot be made on the initramfs itself, so the system moves to a tmpfs first.
INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mkdir /new && mount -t tmpfs -o mode=755 root /new && cd /new
tar xf /systemd.tar
cp -a /lib /usr /lab-init /etc . && cp /bin/busybox bin/
mkdir -p proc sys dev run tmp var/tmp
echo root:x:0:0::/:/bin/sh >etc/passwd
echo 0123456789abcdef0123456789abcdef >etc/machine-id
exec switch_root /new /lib/systemd/systemd --unit=lab.service
"""
LAB_UNIT = "[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=/lab-init\n"

SCRIPT = f"""
pod=/sys/fs/cgroup/kubepods/pod{POD_UID}
mkdir -p $pod/{CONTAINER_ID} /var/log/containers
touch /var/log/containers/web_shop_nginx-{CONTAINER_ID}.log
echo 'ARGS="--by cgroup"' >/etc/default/kworkbpf
systemctl start kworkbpf
scrape() {{ wget -qO /tmp/metrics http://127.0.0.1:9759/metrics; }}
until scrape 2>/dev/null; do systemctl -q is-active kworkbpf || exit 1; sleep 1; done
sh -c "echo 0 >$pod/{CONTAINER_ID}/cgroup.procs; workload -q datagrams 100; workload -q fsyncs 7"
scrape
grep -E '^(Uid|CapPrm|Seccomp):' /proc/$(systemctl show --value -p MainPID kworkbpf)/status
systemctl stop kworkbpf
systemctl show -p Result -p NRestarts kworkbpf
grep -E '_(runs_total|info|squeezed_total)' /tmp/metrics
"""


def test_the_unit_serves_metrics_from_its_sandbox(tmp_path):
    with tarfile.open(tmp_path / "systemd.tar", "w") as archive:
        archive.add(Archive(BASE_SUITE).tree("systemd", "systemd", "mount"), ".")
    (tmp_path / "init").write_text(INIT)
    (tmp_path / "init").chmod(0o755)
    (tmp_path / "lab.service").write_text(LAB_UNIT)
    (tmp_path / "empty").touch()
    files = {**static_program("amd64", "kworkbpf"), **static_program("amd64", "workload"),
             "/init": tmp_path / "init", "/lab-init": ROOT / "tools/guests/init",
             "/systemd.tar": tmp_path / "systemd.tar", "/etc/default/kworkbpf": tmp_path / "empty",
             "/etc/systemd/system/lab.service": tmp_path / "lab.service",
             "/etc/systemd/system/kworkbpf.service": ROOT / "contrib/kworkbpf.service"}
    with boot(KERNELS["6.1"], files) as guest:
        result = guest.run(f"set -e\n{SCRIPT}")
        assert not result.status, result.stderr + guest.run("journalctl -u kworkbpf").stdout
    lines = result.stdout.splitlines()
    uid, capabilities, seccomp = (line.split()[1] for line in lines[:3])
    cap_bpf = 39
    assert (uid != "0", int(capabilities, 16), seccomp) == (True, 1 << cap_bpf, "2")
    assert {"Result=success", "NRestarts=0"} <= set(lines)
    assert sum(int(line.split()[-1]) for line in lines if '"aio_fsync_work"' in line) == 7
    for text in ('cgroup_name="shop/web/nginx"', "kworkbpf_net_rx_squeezed_total"):
        assert text in result.stdout
