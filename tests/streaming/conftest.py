from functools import partial

import pytest

from scripts.registry import Registry
from tests.streaming.kit import Daemon, Topic


@pytest.fixture
def state(tmp_path):
    return tmp_path / "state"


@pytest.fixture
def new_topic(broker):
    return partial(Topic, broker)


@pytest.fixture
def topic(new_topic):
    return new_topic()


@pytest.fixture
def registry():
    with Registry() as running:
        yield running


@pytest.fixture
def start():
    """Starts daemons, and leaves none behind."""
    daemons = []

    def start(*arguments, **options):
        daemons.append(Daemon(*arguments, **options))
        return daemons[-1]

    yield start
    for daemon in daemons:
        daemon.kill()
