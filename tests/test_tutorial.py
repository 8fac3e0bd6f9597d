"""The tutorial's commands print what it shows. `python -m tests.test_tutorial` rewrites that."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from scripts.broker import Broker
from tests.support import require

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs/tutorial.md"
COMMAND = re.compile(r"(?m)^\$ ((?:.*\\\n)*.*)\n(?:(?!\$ |```).*\n)*")
FRACTION = r"[-+]?\d+\.\d+"


def page_as_run(folder):
    """It has a broker of its own, since it names its topics."""
    (folder / "examples").symlink_to(ROOT / "examples")
    for name in ("tutorial", "kafka"):
        (folder / name).mkdir()
    with Broker(folder / "kafka") as broker:
        variables = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "STREAMSVM_BROKERS": broker.address,
            "STREAMSVM_HTTP": "off",  # its usual port may be taken
            "STREAMSVM_CHECKPOINT_SECONDS": "1h",  # or a slow machine would keep more versions
        }

        def with_output(match):
            place = {"cwd": folder / "tutorial", "env": variables, "timeout": 300}
            done = subprocess.run(match[1], shell=True, capture_output=True, text=True, **place)
            assert done.returncode == 0, done.stderr
            assert not re.search("(?m)^error|Traceback", done.stderr), done.stderr
            return f"$ {match[1]}\n{done.stdout}"

        return COMMAND.sub(with_output, PAGE.read_text("utf-8"))


def test_the_tutorial_prints_what_it_shows(tmp_path):
    require("java", "mvn")
    shown, printed = (
        re.sub(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", "SAVED", page)
        for page in (PAGE.read_text("utf-8"), page_as_run(tmp_path))
    )
    # Another system's exp and log may move a last digit.
    assert re.sub(FRACTION, "#", printed).split() == re.sub(FRACTION, "#", shown).split()
    ours, theirs = ([*map(float, re.findall(FRACTION, page))] for page in (printed, shown))
    assert ours == pytest.approx(theirs, rel=0.01, abs=0.002)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        PAGE.write_text(page_as_run(Path(scratch)), "utf-8")
