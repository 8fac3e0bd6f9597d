"""A state folder that the release's `spark` filled from files, with Spark's own checkpoint."""

import pytest

from tests.released import answers
from tests.released.answers import run
from tests.released.stored import assert_opens_whole, assert_went_on, expected, unpack
from tests.scaling.kit import require_spark

RELEASED = expected("spark-files")["state"]
WRITTEN_AT = "/tmp/streamsvm-format1/spark-files"


@pytest.fixture
def folder(tmp_path):
    """Spark knows a file by its absolute path, so its list of them moves along with the files."""
    unpack("spark-files", tmp_path)
    listed = tmp_path / "state/spark-query/sources/0"
    for entry in listed.glob("[0-9]*"):
        entry.write_text(entry.read_text().replace(WRITTEN_AT, str(tmp_path)))
        (listed / f".{entry.name}.crc").unlink()
    return tmp_path


def test_it_opens_whole(folder):
    assert_opens_whole(answers.of_state(folder), RELEASED["opened"])


@pytest.mark.parametrize("damaged", [False, True], ids=["latest", "previous"])
def test_only_what_the_state_lacks_is_learned(damaged, folder):
    require_spark()
    if damaged:
        (folder / "state/checkpoint").write_bytes(b"cut short")
    run(RELEASED["go_on"], folder)
    assert_went_on(answers.of_state(folder), RELEASED["later"])
