import pytest

from tests.lifecycle.kit import Replica


@pytest.fixture
def state(tmp_path):
    return tmp_path / "state"


@pytest.fixture
def serve():
    """Starts replicas, and kills those that are left at the end."""
    started = []

    def start(path, *flags):
        started.append(Replica(path, *flags))
        return started[-1]

    yield start
    for replica in started:
        replica.kill()
