"""The code blocks of the release's manual, and a shell in which to run them."""

import os
import re
import shlex
import subprocess
import tomllib
from pathlib import Path

from tests.support import COMMAND

MANUAL = tomllib.loads(Path(__file__).with_name("manual.toml").read_text("utf-8"))

_INSTALLING_OR_SERVING = re.compile(r"(?m)^(pip install|python scripts/broker\.py) .*\n")
_ADDRESS = re.compile(r"[\w.]+:\d+")
_MAVEN_PACKAGE = re.compile(r"--packages \S+")


def blocks(page, language):
    return [block["code"] for block in MANUAL[page][language]]


def localised(script, replacements):
    """`script` with the test's own servers, topics and folders in place of the manual's.

    Lines that install streamsvm or start a broker are left out: the test has both.
    """
    script = _INSTALLING_OR_SERVING.sub("", script)
    for theirs, ours in replacements.items():
        assert theirs in script
        script = script.replace(theirs, ours)
    addresses = set(_ADDRESS.findall(_MAVEN_PACKAGE.sub("", script)))
    assert addresses <= set(replacements.values()), "a test may reach only its own servers"
    return script


def start_shell(script, folder, **variables):
    """Start bash in `folder`, with `streamsvm` on its path. It ends at the first failure."""
    programs = folder / ".bin"
    programs.mkdir(exist_ok=True)
    (programs / "streamsvm").write_text(f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')
    (programs / "streamsvm").chmod(0o755)
    environment = os.environ | variables
    environment["PATH"] = f"{programs}{os.pathsep}{environment['PATH']}"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(["bash", "-ec", script], cwd=folder, env=environment, **pipes)


def output_of(process):
    """Wait for a shell to end well."""
    try:
        output, errors = process.communicate(timeout=300)
    finally:
        process.kill()
    assert process.returncode == 0, errors
    return output


def shell(script, folder, **variables):
    return output_of(start_shell(script, folder, **variables))
