# SPDX-License-Identifier: GPL-2.0
"""The exporter's HTTP server, with clients that behave and clients that do not."""

import contextlib
import gzip
import http.client
import os
import resource
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import ROOT, Program, wait_until
from made_up import US, report, save, work
from scraping import Exporter, serving

REQUEST = b"GET /metrics HTTP/1.1\r\nHost: test\r\n\r\n"
NR_WORKS = 2000


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Its metrics are larger than a socket's buffers."""
    return save(tmp_path_factory.mktemp("serve") / "in.json",
                report(*(work("workqueue", f"function_{i}", [US], [US], queue="events_unbound")
                         for i in range(NR_WORKS))))


@pytest.fixture
def exporter(kworkbpf, saved):
    with serving(kworkbpf, "serve", "-i", saved) as running:
        yield running
        assert f'"function_{NR_WORKS - 1}"' in running.request()[1]


def connect(exporter):
    return socket.create_connection(exporter.address, timeout=10)


def descriptors(exporter):
    return len(os.listdir(f"/proc/{exporter.process.pid}/fd"))


def test_paths_and_methods(exporter):
    response, _ = exporter.request(path="/metrics?name=value")
    assert response.getheader("Content-Type") == "text/plain; version=0.0.4; charset=utf-8"
    assert "metrics" in exporter.request(path="/")[1]
    assert exporter.request(path="/../etc/passwd")[0].status == 404
    assert exporter.request("DELETE")[0].status in (405, 501)
    with connect(exporter) as client:
        client.sendall(b"HEAD /metrics HTTP/1.0\r\n\r\n")
        answer = client.makefile("rb").read()
    assert b" 200 " in answer and answer.endswith(b"\r\n\r\n")


@pytest.mark.parametrize("request_bytes", [
    b"\x16\x03\x01\x02\x00\xff\xfe\r\n\r\n", b"GET\r\n\r\n", b"GET /metrics HTTP/x\r\n\r\n",
    b"GET /metrics HTTP/1.1\r\nno colon\r\n\r\n",
    b"GET /metrics HTTP/1.1\r\nContent-Length: -1\r\n\r\n",
    b"GET /metrics HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n"])
def test_a_malformed_request_is_refused(exporter, request_bytes):
    with connect(exporter) as client:
        client.sendall(request_bytes)
        assert client.recv(100).split()[1] in (b"400", b"413")


@pytest.mark.parametrize("start, filler", [
    (b"GET /", b"a"), (b"GET /metrics HTTP/1.1\r\n", b"a: b\r\n"),
    (b"GET /metrics HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n", b"0"),
    (b"", REQUEST)], ids=["path", "headers", "chunk", "pipeline"])
def test_an_endless_request_is_cut_off(exporter, start, filler):
    with connect(exporter) as client, pytest.raises(ConnectionError):
        client.sendall(start + filler * (50_000_000 // len(filler)))


def test_slow_clients_neither_stall_it_nor_pile_up(exporter):
    before = descriptors(exporter)
    with contextlib.ExitStack() as stack:
        for _ in range(500):
            stack.enter_context(connect(exporter)).sendall(REQUEST[:20])
        assert exporter.request()[0].status == 200
        assert descriptors(exporter) <= before + 130
    wait_until(lambda: descriptors(exporter) <= before)


def cpu_ticks(exporter):
    with open(f"/proc/{exporter.process.pid}/stat") as stat:
        return sum(map(int, stat.read().rpartition(")")[2].split()[11:13]))


@pytest.mark.parametrize("limit, lowered, live", [
    (60, False, False), (60, True, False), pytest.param(150, False, True, marks=pytest.mark.root)])
def test_idle_clients_cannot_use_up_its_descriptors(kworkbpf, saved, limit, lowered, live):
    source = [] if live else ["-i", saved]
    with serving(Program("prlimit"), f"--nofile={1024 if lowered else limit}", kworkbpf, "serve",
                 *source) as running, contextlib.ExitStack() as stack:
        resource.prlimit(running.process.pid, resource.RLIMIT_NOFILE, (limit, limit))
        for _ in range(120):
            stack.enter_context(connect(running))
        assert running.request()[0].status == 200
        assert descriptors(running) <= limit - 10
        before = cpu_ticks(running)
        time.sleep(1)
        assert cpu_ticks(running) - before < os.sysconf("SC_CLK_TCK") / 10
        if lowered:
            assert "Too many open files" in running.process.stderr.readline()


def test_answers_that_are_never_read_do_not_pile_up(exporter):
    answer_kb = len(exporter.request()[1]) // 1024
    before_kb = int(exporter.status("VmRSS"))
    with contextlib.ExitStack() as stack:
        for _ in range(60):
            client = stack.enter_context(connect(exporter))
            client.sendall(REQUEST)
            assert client.recv(4) == b"HTTP"
        assert int(exporter.status("VmRSS")) - before_kb < 25 * answer_kb


@pytest.mark.parametrize("header, packed", [
    ("gzip", True), ("br, GZIP ; q=0.5", True), ("gzip;q=0.0", False), ("identity", False)])
def test_it_compresses_for_a_client_that_asks(exporter, header, packed):
    with contextlib.closing(http.client.HTTPConnection(*exporter.address, timeout=30)) as client:
        client.request("GET", "/metrics", headers={"Accept-Encoding": header})
        response = client.getresponse()
        body = response.read()
    text = exporter.request()[1].encode()
    assert response.getheader("Content-Encoding") == ("gzip" if packed else None)
    assert (gzip.decompress(body) if packed else body) == text
    assert (len(body) < len(text) / 10) == packed


def test_scrapes_at_once_get_the_same(exporter):
    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(lambda _: exporter.request()[1], range(12)))) == 1


def test_a_cut_file_is_served_as_far_as_it_is_whole(kworkbpf, tmp_path):
    path = save(tmp_path / "cut.json", *[report(work("irq", "eth0", [US]))] * 3)
    path.write_bytes(path.read_bytes()[:-100])
    damage = kworkbpf.run("report", "-i", path, status=1).stderr
    with kworkbpf.start("serve", "-i", path, "--listen", "127.0.0.1:0") as process:
        assert process.stderr.readline() == damage
        assert Exporter(process).scrape().sum("work_runs_total") == 2
        process.terminate()
        assert process.wait(20) == 1


def test_it_stops_after_a_duration(kworkbpf, saved):
    result = kworkbpf.run("serve", "-i", saved, "--listen", "0", "-d", "50ms", timeout=20)
    assert "serving" in result.stderr and not result.stdout


@pytest.mark.parametrize("listen", ["0", ":0", "127.0.0.1:0", " 127.0.0.1:0\r\n"])
def test_it_stays_on_loopback(kworkbpf, saved, listen):
    with serving(kworkbpf, "serve", "-i", saved, listen=listen) as running:
        assert running.address[0] == "127.0.0.1"


@pytest.mark.parametrize("listen", ["127.0.0.1", "127.0.0.1:", ":65536", ":-1", "::1", "[::1]"])
def test_a_bad_address_is_wrong_usage(kworkbpf, listen):
    assert "ADDR:PORT" in kworkbpf.run("serve", "--listen", listen, status=2).stderr


def test_a_port_in_use_is_named(kworkbpf, exporter):
    address = "%s:%d" % exporter.address
    error = kworkbpf.run("serve", "--listen", address, status=1).stderr
    assert address in error and "in use" in error


@pytest.mark.root
def test_it_keeps_only_the_capability_to_read_its_maps(kworkbpf):
    cap_bpf = 39
    with serving(kworkbpf, "serve") as running:
        assert int(running.status("CapPrm"), 16) == 1 << cap_bpf


@pytest.mark.root
def test_live_scrapes_do_not_disturb_each_other(kworkbpf, workload):
    def count(metrics):
        return metrics.sum("work_runs_total", name="aio_fsync_work", source=f"workload:{load.pid}")

    with serving(kworkbpf, "serve", "--by", "source", "--tasks", "pid") as running, \
            workload.start("fsyncs", 50000) as load:
        def scrape_throughout(_):
            last = running.scrape()
            while load.poll() is None:
                last, earlier = running.scrape(), last
                assert not last.fallen_since(earlier)

        with ThreadPoolExecutor(3) as pool:
            list(pool.map(scrape_throughout, range(3)))
        wait_until(lambda: count(running.scrape()) >= 50000)
        assert count(running.scrape()) == 50000


@pytest.mark.root
def test_the_units_capabilities_are_enough(unprivileged, workload):
    unit = dict(line.split("=", 1) for line in (ROOT / "contrib/kworkbpf.service").open()
                if "=" in line)
    caps = ",".join("+" + name[len("CAP_"):].lower()
                    for name in unit["AmbientCapabilities"].split())
    with serving(Program("setpriv"), "--reuid=65534", "--regid=65534", "--clear-groups",
                 "--no-new-privs", f"--bounding-set=-all,{caps}", f"--inh-caps={caps}",
                 f"--ambient-caps={caps}", unprivileged, "serve") as running:
        workload.run("fsyncs", 100)
        wait_until(lambda: running.scrape().sum("work_runs_total", name="aio_fsync_work") >= 100)
