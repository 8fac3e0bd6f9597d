"""The compose file's pipeline without containers: feed, broker, daemon and Prometheus."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from urllib.parse import urlencode

import pytest
import yaml

from scripts.broker import free_port
from tests.ops import deployed
from tests.ops.deployed import DEPLOY
from tests.ops.serving import Client
from tests.streaming.kit import Daemon, Topic, eventually
from tests.support import COMMAND, require


@pytest.fixture(scope="module")
def stack():
    with ExitStack() as stack:
        yield stack


def start(stack, *command, **options):
    """A process that is killed at the end, with its children."""
    process = stack.enter_context(subprocess.Popen(command, start_new_session=True, **options))
    stack.callback(os.killpg, process.pid, signal.SIGKILL)


@pytest.fixture(scope="module")
def daemon(stack, broker, tmp_path_factory):
    """It learns from the compose file's own feed command."""
    *shell, script = deployed.compose_services()["feed"]["entrypoint"]
    script = script.replace("python /", f"{sys.executable} compose/")
    script = script.replace("| streamsvm", f"| {' '.join(COMMAND)}")
    topic = Topic(broker, 3)
    variables = {"STREAMSVM_BROKERS": broker.address, "STREAMSVM_TOPIC": topic.name}
    start(stack, *shell, script, cwd=DEPLOY, env=os.environ | variables)
    challenger = deployed.daemon("compose")[1]["STREAMSVM_CHALLENGER"]
    daemon = Daemon(topic, tmp_path_factory.mktemp("trial") / "state", "--challenger", challenger)
    stack.callback(daemon.kill)
    daemon.has_read(1000)
    return daemon


@pytest.fixture(scope="module")
def target(daemon):
    return daemon.says(r"http://(\S+)")[1]


@pytest.fixture(scope="module")
def prometheus(stack, target, tmp_path_factory):
    """Asks a Prometheus that has scraped the daemon a few times."""
    require("prometheus")
    folder, address = tmp_path_factory.mktemp("prometheus"), f"127.0.0.1:{free_port()}"
    config = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "500ms", "evaluation_interval": "500ms"}
    config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
    config["scrape_configs"][0]["static_configs"] = [{"targets": [target]}]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", "--log.level=error"]
    start(stack, "prometheus", *flags, f"--web.listen-address={address}", cwd=folder)

    def ask(path, **parameters):
        with Client(address) as client:
            status, text = client.ask("GET", f"/api/v1/{path}?{urlencode(parameters)}")
        assert status == 200, text
        return json.loads(text)["data"]

    def scraped():
        with suppress(ConnectionError, AssertionError):  # while it starts
            return ask("query", query="sum_over_time(up[1m]) >= 3")["result"]

    eventually(scraped)
    return ask


def test_the_sample_feed_can_be_learned(daemon):
    assert daemon.metric("rejected_total") == 0
    assert daemon.metric("rolling_accuracy") > daemon.metric("rolling_baseline_accuracy") + 0.1
    risky = {"amount": 150, "account_age_days": 10, "channel": "web"}
    assert json.loads(daemon.get("/predict", json.dumps(risky).encode()))["label"] is True


def test_every_dashboard_query_finds_data(prometheus, target):
    board = deployed.dashboard()
    metric, label = re.findall(r"\((\w+), (\w+)\)", board["templating"]["list"][1]["query"])[0]
    assert prometheus(f"label/{label}/values", **{"match[]": metric}) == [target]

    queries = [query["expr"] for panel in board["panels"] for query in panel["targets"]]
    # No drift has happened yet, so its marks are asked for without their threshold.
    queries += [mark["expr"].removesuffix(" > 0") for mark in board["annotations"]["list"]]
    for query in queries:
        filled = query.replace("$instance", target).replace("$__rate_interval", "1m")
        values = [series["value"][1] for series in prometheus("query", query=filled)["result"]]
        assert values, query
        assert "NaN" not in values, query


def test_alerts_use_real_metrics_and_are_quiet_on_a_sound_daemon(prometheus):
    def evaluated():
        rules = prometheus("rules")["groups"][0]["rules"]
        return all(rule["health"] == "ok" for rule in rules) and rules

    for rule in eventually(evaluated):
        assert rule["state"] == "inactive", rule
        for selector in re.findall(r"streamsvm_\w+(?:{.*?})?", rule["query"]):
            assert prometheus("query", query=selector)["result"], selector
