"""All that can be checked of deploy/ without Docker, Kubernetes or a running systemd."""

import re
import sys
import tomllib
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

from streamsvm_adapters.cli import consume, serve
from streamsvm_adapters.cli.flags import read_options
from streamsvm_adapters.cli.option import options_of
from tests.ops import deployed
from tests.ops.deployed import DEPLOY, output

ALERT_CASES = Path(__file__).with_name("alert_cases.yml")


def options(manifest, monkeypatch):
    (command, *arguments), variables = deployed.daemon(manifest)
    assert command == "consume"
    # The command line passes over variables that it does not know.
    assert set(variables) <= {option.variable for option in options_of(consume.Options).values()}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return read_options(command, consume.Options, arguments)


def test_the_image_is_not_run_as_root_and_is_built_from_all_it_needs():
    image = deployed.dockerfile()
    assert int(image["USER"]) == deployed.pod()["securityContext"]["runAsUser"] > 0
    assert f"--uid {image['USER']}" in image["RUN"]
    project = tomllib.loads((DEPLOY.parent / "pyproject.toml").read_text())["project"]
    context = re.findall(r"^!(.*)", (DEPLOY.parent / ".dockerignore").read_text(), re.MULTILINE)
    assert {project["readme"], "pyproject.toml", "setup.py"} <= set(context)
    assert all((DEPLOY.parent / name).exists() for name in context)
    assert deployed.pod()["containers"][0]["image"] == f"streamsvm:{project['version']}"


def test_compose_publishes_on_loopback_and_mounts_what_exists():
    services = deployed.compose_services().values()
    assert {port["host_ip"] for one in services for port in one.get("ports", ())} == {"127.0.0.1"}
    mounts = [mount for one in services for mount in one.get("volumes", ())]
    assert all(Path(mount["source"]).exists() for mount in mounts if mount["type"] == "bind")


def test_compose_services_find_each_other(monkeypatch):
    services, given = deployed.compose_services(), options("compose", monkeypatch)
    assert f"//{given.brokers[0]}" in services["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
    assert given.topic[0] in services["topic"]["command"]
    assert services["feed"]["environment"].items() <= services["daemon"]["environment"].items()
    assert [mount["target"] for mount in services["daemon"]["volumes"]] == [str(given.state)]
    [job] = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())["scrape_configs"]
    assert job["static_configs"] == [{"targets": [given.http.replace("0.0.0.0", "daemon")]}]


@pytest.mark.parametrize("name", ["kubernetes.yaml", "kubernetes-serve.yaml"])
def test_kubernetes_objects_fit_their_schema(name):
    version = kubernetes_validate.latest_version()
    for document in deployed.kubernetes(name).values():
        kubernetes_validate.validate(document, version, strict=True)
        document["spec"]["misspelt"] = 1
        with pytest.raises(kubernetes_validate.ValidationError):
            kubernetes_validate.validate(document, version, strict=True)


def test_each_replica_reads_its_daemons_state(monkeypatch):
    daemons = deployed.kubernetes()["StatefulSet"]
    pod = deployed.kubernetes("kubernetes-serve.yaml")["Deployment"]["spec"]["template"]["spec"]
    claim = daemons["spec"]["volumeClaimTemplates"][0]["metadata"]["name"]
    [volume], [container] = pod["volumes"], pod["containers"]
    assert (
        volume["persistentVolumeClaim"]["claimName"] == f"{claim}-{daemons['metadata']['name']}-0"
    )
    assert container["image"] == deployed.pod()["containers"][0]["image"]
    unit = deployed.assignments("streamsvm-serve@.service")["ExecStart"]
    for manifest, (command, *arguments) in {
        "kubernetes": container["args"],
        "compose": deployed.compose_services()["replica"]["command"],
        "systemd": unit.split()[1:],
    }.items():
        with monkeypatch.context() as variables:
            state = options(manifest, variables).state
        assert (command, read_options(command, serve.Options, arguments).folder) == ("serve", state)


def test_the_pod_keeps_its_state_on_the_volume_and_listens_on_its_port(monkeypatch):
    given, [container] = options("kubernetes", monkeypatch), deployed.pod()["containers"]
    [claim] = deployed.kubernetes()["StatefulSet"]["spec"]["volumeClaimTemplates"]
    mounts = {mount["name"]: mount["mountPath"] for mount in container["volumeMounts"]}
    assert given.state.is_relative_to(mounts[claim["metadata"]["name"]])
    assert given.http == f"0.0.0.0:{container['ports'][0]['containerPort']}"


@pytest.mark.parametrize("health", ["starting", "idle", "cut_off", "stalled"])
def test_kubernetes_restarts_only_a_stalled_daemon(client, status, health):
    status.health, [container] = health, deployed.pod()["containers"]
    for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
        passed = client.ask("GET", container[probe]["httpGet"]["path"])[0] == 200
        assert passed == (health != "stalled" or probe == "readinessProbe")


@pytest.mark.parametrize("name", ["streamsvm.service", "streamsvm-serve@.service"])
def test_the_systemd_units_are_sound(name, tmp_path, monkeypatch):
    given, unit = options("systemd", monkeypatch), deployed.assignments(name)
    assert given.state == Path("%S", unit["StateDirectory"])
    # systemd insists that the program exists.
    text = (DEPLOY / name).read_text()
    copy = tmp_path / name.replace("@", "@9465")
    copy.write_text(text.replace(unit["ExecStart"].split()[0], sys.executable))
    assert copy.name not in output("systemd-analyze", "verify", copy)


def test_prometheus_accepts_its_configuration():
    assert "rules found" in output(
        "promtool", "check", "config", DEPLOY / "prometheus/prometheus.yml"
    )


def test_each_alert_fires_when_it_should_and_is_documented():
    assert "SUCCESS" in output("promtool", "test", "rules", ALERT_CASES)
    texts = (DEPLOY / "prometheus/alerts.yml", ALERT_CASES, DEPLOY.parent / "docs/deploy.md")
    rules, cases, page = (set(re.findall(r"Streamsvm\w+", path.read_text())) for path in texts)
    assert rules == cases == page
