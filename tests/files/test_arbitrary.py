"""Whatever the bytes: a clear rejection or a finite model, the same at every batch size."""

import math

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from streamsvm.errors import StreamsvmError
from tests.files.samples import FORMATS, as_jsonl, learn, learn_messages, records, state

pytestmark = pytest.mark.slow

SEEDED = settings(
    max_examples=100,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
ROWS = records(25)
PIECES = [
    *(bytes([byte]) for byte in b"\"\n\r,;\t :|#'{}[]\\-+.e019\0\xff"),
    b'""',
    b"null",
    b"nan",
]
EDITS = st.lists(
    st.tuples(st.integers(0, 10**4), st.integers(0, 3), st.sampled_from([b"", *PIECES])),
    min_size=1,
    max_size=6,
)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=5,
)


def outcome(path, **options):
    try:
        found = learn(path, **options)
    except StreamsvmError:
        return None
    assert all(map(math.isfinite, [*found.scores, *found.run.model.weights.values()]))
    return found.model, found.scores, found.lines


@pytest.mark.parametrize("form", [None, "csv", "jsonl", "parquet", "libsvm", "vw", "recording"])
@SEEDED
@given(content=st.binary() | st.lists(st.sampled_from([b"label", *PIECES])).map(b"".join))
def test_arbitrary_bytes(form, content, save):
    path = save("a", content)
    assert outcome(path, format=form) == outcome(path, format=form, block_size=7)


@pytest.mark.parametrize("form", FORMATS)
@SEEDED
@given(edits=EDITS)
def test_damaged_files(form, edits, save):
    content = bytearray(FORMATS[form](ROWS))
    for place, length, piece in edits:
        start = place * 7919 % len(content)
        content[start : start + length] = piece
    path = save(f"a.{form}", bytes(content))
    assert outcome(path) == outcome(path, block_size=120)


@SEEDED
@given(
    st.lists(st.dictionaries(st.sampled_from([*ROWS[0]]), SCALARS | VALUES, max_size=3), max_size=4)
)
def test_arbitrary_json_is_read_as_messages_are(save, changes):
    start = records(1000)
    content = as_jsonl(start + [ROWS[0] | change for change in changes])
    found = outcome(save("a.jsonl", content), block_size=2000)
    assert found[0] == state(learn_messages(content.splitlines()))
