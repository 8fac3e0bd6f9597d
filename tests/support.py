"""Helpers that tests of several parts share."""

import os
import shutil
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "streamsvm_adapters"]


def require(*programs):
    """Skip the test if a program is missing. In CI, fail it."""
    missing = [program for program in programs if not shutil.which(program)]
    if missing:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"needs {' and '.join(missing)} on the PATH")


def streamsvm(*arguments, **options):
    """Run the command line to its end."""
    options = {"capture_output": True, "text": True, "timeout": 300} | options
    return subprocess.run([*COMMAND, *map(str, arguments)], **options)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
