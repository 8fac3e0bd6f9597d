"""Helpers that tests of several parts share."""

import importlib
import os
import shutil
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "streamsvm_adapters"]

is_quick = False


def skip_if_quick():
    if is_quick:
        pytest.skip("slow, or needs another program: run with --all")


def require(*programs):
    """Skip the test if a program is missing. In CI, fail it."""
    skip_if_quick()
    missing = [program for program in programs if not shutil.which(program)]
    if missing:
        _do_without(f"needs {' and '.join(missing)} on the PATH")


def require_module(name):
    """Import it. If it is missing, do as `require` does."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        _do_without(f"needs {name}, from the `test-all` extra")


def _do_without(reason):
    stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    stop(reason)


def streamsvm(*arguments, **options):
    """Run the command line to its end."""
    options = {"capture_output": True, "text": True, "timeout": 300} | options
    return subprocess.run([*COMMAND, *map(str, arguments)], **options)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
