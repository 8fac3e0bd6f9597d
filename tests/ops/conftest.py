import pytest

from streamsvm_adapters.http.monitor import Monitor
from streamsvm_adapters.http.status import Status
from tests.ops.serving import Client, trained


@pytest.fixture
def status():
    return Status("learning", {("payments", 0): 7, ("payments", 1): 0}, 12.5, 3.0)


@pytest.fixture
def run():
    return trained(numeric=["amount"])


@pytest.fixture
def monitor(run, status):
    with Monitor("127.0.0.1:0", lambda: status) as listening:
        listening.open(None, run.view)
        yield listening


@pytest.fixture
def client(monitor):
    with Client(monitor.address) as connected:
        yield connected
