"""One real Kafka broker for the whole test session."""

import pytest

from scripts.broker import Broker
from tests.support import require


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    require("java", "mvn")
    with Broker(tmp_path_factory.mktemp("broker")) as running:
        yield running
