# SPDX-License-Identifier: GPL-2.0
"""A real Prometheus that scrapes two exporters, with the dashboard and rules of contrib/."""

import http.client
import json
import re
import socket
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlencode

import pytest
import yaml
from harness import ROOT, Program, wait_until
from made_up import US, flight, report, save, work
from scraping import Metrics, prometheus_tool, serving

RULES = ROOT / "contrib/alerts.yml"
DASHBOARD = json.loads((ROOT / "contrib/dashboard.json").read_text())


class Prometheus:
    def __init__(self, port, exporters):
        self.port = port
        self.exporters = exporters

    def get(self, path, **parameters):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)) as client:
            client.request("GET", f"/api/v1/{path}?{urlencode(parameters)}")
            response = client.getresponse()
            assert response.status == 200, response.read()
            return json.load(response)["data"]

    def values(self, query):
        return [float(series["value"][1]) for series in self.get("query", query=query)["result"]]

    def has_scraped(self):
        with suppress(ConnectionError, AssertionError):
            return self.values("sum_over_time(up[1m]) >= bool 3") == [1, 1]


@pytest.fixture(scope="module")
def prometheus(kworkbpf, tmp_path_factory):
    home = tmp_path_factory.mktemp("prometheus")
    with socket.create_server(("127.0.0.1", 0)) as probe, \
            serving(kworkbpf, "serve") as plain, \
            serving(kworkbpf, "serve", "-k", "all", "--by", "source") as full:
        port = probe.getsockname()[1]
        probe.close()
        (home / "config.yml").write_text(json.dumps({
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(RULES)],
            "scrape_configs": [{"job_name": "kworkbpf", "static_configs": [
                {"targets": ["%s:%d" % one.address for one in (plain, full)]}]}]}))
        with open(home / "log", "w") as log, prometheus_tool("prometheus").start(
                "--config.file=config.yml", "--storage.tsdb.path=data",
                f"--web.listen-address=127.0.0.1:{port}", cwd=home, stderr=log):
            server = Prometheus(port, (plain, full))
            wait_until(server.has_scraped, 60)
            yield server


@pytest.mark.root
def test_a_known_load_comes_back_from_promql(prometheus, workload, tmp_path):
    # Others may fsync too, so the exact count is from the exporter that splits by source.
    (tmp_path / "known-load").symlink_to(workload)
    Program(tmp_path / "known-load").run("fsyncs", 20000)
    ours = '{name="aio_fsync_work", source="known-load"}'
    wait_until(lambda: [prometheus.values(f"kworkbpf_{name}{ours}") for name in (
        "work_runs_total", "work_delay_seconds_count")] == [[20000], [20000]])
    wait_until(lambda: prometheus.values(
        'sum by (instance) (kworkbpf_work_runs_total{name="aio_fsync_work"}) >= bool 20000')
        == [1, 1])
    assert prometheus.values("min_over_time(up[5m])") == [1, 1]
    assert prometheus.values("sum(resets(kworkbpf_work_cpu_seconds_total[5m]))") == [0]


@pytest.mark.root
def test_promtool_accepts_live_metrics(prometheus):
    for exporter in prometheus.exporters:
        prometheus_tool("promtool").run("check", "metrics", input=exporter.request()[1])


@pytest.mark.root
@pytest.mark.parametrize("panel", DASHBOARD["panels"], ids=lambda panel: panel["title"])
def test_every_dashboard_query_returns_data(prometheus, panel):
    metric, label = re.fullmatch(r"label_values\((\w+), (\w+)\)",
                                 DASHBOARD["templating"]["list"][1]["query"]).groups()
    instances = prometheus.get(f"label/{label}/values", **{"match[]": metric})
    assert len(instances) == 2 and panel["targets"]
    for target in panel["targets"]:
        query = target["expr"].replace("$instance", "|".join(instances))
        values = prometheus.values(query.replace("$__rate_interval", "1m"))
        assert values and all(value >= 0 for value in values)


@pytest.mark.root
def test_prometheus_evaluates_the_rules(prometheus):
    wait_until(lambda: {rule["health"] for rule in prometheus.get("rules")["groups"][0]["rules"]}
               == {"ok"})


def test_each_alert_fires_when_it_should(kworkbpf, tmp_path):
    cases = Path(__file__).with_name("alerts_test.yml")
    prometheus_tool("promtool").run("check", "rules", "--lint-fatal", RULES)
    prometheus_tool("promtool").run("test", "rules", cases)
    for rule in yaml.safe_load(RULES.read_text())["groups"][0]["rules"]:
        assert f'alertname="{rule["alert"]}"' in cases.read_text()

    # The cases prove nothing unless their series are ones that kworkbpf really writes.
    saved = save(tmp_path / "in.json", report(
        work("softirq", "NET_RX", [US], [US], number=3), work("irq", "eth0", [US], number=41),
        work("irq", "local_timer", [US], [US], number=236),
        work("thread", "kswapd0", [US], number=87),
        in_flight=[flight("fn", "running", US), flight("fn", "pending", US),
                   {**flight("kswapd0", "running", US, number=87), "class": "thread",
                    "queue": None}]))
    real = Metrics(kworkbpf.run("-i", saved, "--format", "prometheus").stdout)
    for case in yaml.safe_load(cases.read_text())["tests"]:
        for series in case["input_series"]:
            assert Metrics(series["series"] + " 0\n").keys() <= real.keys()
