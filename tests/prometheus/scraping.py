# SPDX-License-Identifier: GPL-2.0
"""Running the exporter, reading its text, and Debian's Prometheus."""

import contextlib
import functools
import http.client
import os
import re
import subprocess
import tempfile
from pathlib import Path

from harness import Program

ESCAPES = {"n": "\n", '"': '"', "\\": "\\"}


@functools.cache
def prometheus_tool(name):
    """Installing the package would start a service, so it is only unpacked, into the cache."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "kworkbpf"
    if not (cache / "prometheus").exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as draft:
            subprocess.run(["apt-get", "-qq", "download", "prometheus"], cwd=draft, check=True)
            subprocess.run(["dpkg-deb", "-x", *Path(draft).glob("*.deb"), "root"], cwd=draft,
                           check=True)
            Path(draft, "root/usr/bin").rename(cache / "prometheus")
    return Program(cache / "prometheus" / name)


class Metrics(dict):
    """The text format as {(name, labels): value}. No series may be there twice."""

    def __init__(self, text):
        for line in text.split("\n")[:-1]:
            if line.startswith("#"):
                continue
            name, labels, value = re.fullmatch(r"(\w+)(?:\{(.*)\})? (\S+)", line).groups()
            pairs = frozenset((key, re.sub(r"\\(.)", lambda match: ESCAPES[match[1]], quoted))
                              for key, quoted in re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"',
                                                            labels or ""))
            assert (name, pairs) not in self, line
            self[name, pairs] = float(value)

    def select(self, metric, **labels):
        return [(dict(pairs), value) for (name, pairs), value in self.items()
                if name == "kworkbpf_" + metric and labels.items() <= pairs]

    def sum(self, metric, **labels):
        return sum(value for _, value in self.select(metric, **labels))

    def fallen_since(self, earlier):
        return [key for key in self.keys() & earlier.keys()
                if key[0].endswith(("_total", "_bucket", "_sum", "_count"))
                and self[key] < earlier[key]]


class Exporter:
    def __init__(self, process):
        self.process = process
        line = process.stderr.readline()
        while line and "serving" not in line:
            line = process.stderr.readline()
        host, port = re.search(r"serving http://(.*):(\d+)/metrics", line).groups()
        self.address = (host, int(port))

    def request(self, method="GET", path="/metrics"):
        with contextlib.closing(http.client.HTTPConnection(*self.address, timeout=30)) as client:
            client.request(method, path)
            response = client.getresponse()
            return response, response.read().decode()

    def scrape(self):
        response, text = self.request()
        assert response.status == 200
        return Metrics(text)

    def status(self, field):
        text = Path(f"/proc/{self.process.pid}/status").read_text()
        return re.search(rf"^{field}:\s+(\S+)", text, re.M)[1]


@contextlib.contextmanager
def serving(program, *args, listen="127.0.0.1:0"):
    with program.start(*args, "--listen", listen) as process:
        yield Exporter(process)
        process.terminate()
        assert process.wait(20) == 0, process.stderr.read()
