"""A bare `pytest` is quick: it skips the tests that are marked slow, and those that `require`
another program. With `--all`, or where tests are named, it skips neither."""

import pytest
from hypothesis import settings

from tests import support

pytest_plugins = ["tests.broker_fixture"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    about = "also run the slow tests, and those that need Kafka, Spark, Prometheus or a browser"
    parser.addoption("--all", action="store_true", help=about)


def pytest_configure(config):
    support.is_quick = not (config.option.all or config.option.file_or_dir)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if item.get_closest_marker("slow"):
        support.skip_if_quick()


def pytest_terminal_summary(terminalreporter):
    if support.is_quick:
        terminalreporter.write_line(
            "Slow tests, and those that need other programs, run with --all."
        )
