import pytest

from tests.files.samples import BLOCK_SIZES, learn


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def replayed(save):
    """Replays a file at every block size, and checks that nothing depends on it."""

    def replayed(name, content, **settings):
        path = save(name, content)
        first, *others = (learn(path, block_size=size, **settings) for size in BLOCK_SIZES)
        for other in others:
            assert (other.model, other.scores, other.lines) == (
                first.model,
                first.scores,
                first.lines,
            )
        return others[-1]

    return replayed


@pytest.fixture
def only_in_bulk(monkeypatch):
    """Fails the test if a block of CSV or JSON Lines is read record by record."""
    for slow_way in ("csv.reader._careful", "jsonlines._records"):
        target = f"streamsvm_adapters.files.formats.{slow_way}"
        monkeypatch.setattr(target, lambda *_: pytest.fail("read record by record"))
