"""The files in deploy/, as their tools read them."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import yaml

from tests.support import require

DEPLOY = Path(__file__).parents[2] / "deploy"


def output(*command):
    """What a program prints. It must succeed."""
    require(command[0])
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def dockerfile():
    """The last use of each instruction."""
    return dict(re.findall(r"^([A-Z]+) (.*)", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE))


def compose_services():
    plugin = ["docker", "compose"]
    found = shutil.which("docker") and subprocess.run([*plugin, "version"], capture_output=True)
    compose = plugin if found and found.returncode == 0 else ["docker-compose"]
    text = output(*compose, "-f", DEPLOY / "compose.yaml", "config", "--format", "json")
    return json.loads(text)["services"]


def kubernetes(name="kubernetes.yaml"):
    documents = yaml.safe_load_all((DEPLOY / name).read_text())
    return {document["kind"]: document for document in documents}


def pod():
    return kubernetes()["StatefulSet"]["spec"]["template"]["spec"]


def assignments(name):
    return dict(re.findall(r"^(\w+)=(.*)", (DEPLOY / name).read_text(), re.MULTILINE))


def daemon(manifest):
    """The arguments and the variables that a manifest starts `streamsvm` with."""
    if manifest == "compose":
        return json.loads(dockerfile()["CMD"]), compose_services()["daemon"]["environment"]
    if manifest == "kubernetes":
        [container] = pod()["containers"]
        return container["args"], {one["name"]: one.get("value", "") for one in container["env"]}
    command = shlex.split(assignments("streamsvm.service")["ExecStart"])
    return command[1:], assignments("streamsvm.env")


def dashboard():
    return json.loads((DEPLOY / "grafana/dashboard.json").read_text())
