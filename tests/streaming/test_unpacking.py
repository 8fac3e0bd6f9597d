"""The compiled unpacker checks no bounds but its own, so it gets arbitrary bytes here."""

from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st
from kafka import TopicPartition
from kafka.record import MemoryRecordsBuilder

from streamsvm_adapters.errors import LastingFault
from streamsvm_adapters.kafka.client.fetched import FetchedBatches
from streamsvm_adapters.kafka.unpack import unpack

HEADER_BYTES = 61
blobs = st.none() | st.binary(max_size=200)
records = st.lists(st.tuples(st.integers(0, 2**62), blobs, blobs), min_size=1, max_size=8)


def packed(records):
    builder = MemoryRecordsBuilder(magic=2, compression_type=0, batch_size=2**20)
    for record in records:
        builder.append(*record, headers=[("name", b"value")])
    builder.close()
    return bytes(builder.buffer())


def taken(data, offset=0):
    messages = FetchedBatches(TopicPartition("t", 0), offset, data, []).take(100, 2**63)
    return [(message.timestamp, message.key, message.value) for message in messages]


@given(records, st.data())
def test_a_batch_is_read_from_any_offset_and_a_partial_one_is_left(records, data):
    batch = packed(records)
    offset = data.draw(st.integers(0, len(records) - 1))
    assert (
        taken(batch + batch[: data.draw(st.integers(0, len(batch) - 1))], offset)
        == records[offset:]
    )


@given(records, st.data())
def test_a_damaged_batch_never_gives_wrong_records(records, data):
    batch = bytearray(packed(records))
    batch[data.draw(st.integers(8, len(batch) - 1))] ^= data.draw(st.integers(1, 255))
    with suppress(LastingFault):
        assert taken(bytes(batch)) in ([], records)


@given(records, st.integers(0, 1000), st.binary(max_size=30))
def test_arbitrary_records_are_refused_or_read_within_bounds(records, cut, junk):
    data = packed(records)[HEADER_BYTES:][:cut] + junk
    with suppress(ValueError):
        for message in unpack(data, "t", 0, 0, 0, False):
            assert (message.key or b"") in data
            assert (message.value or b"") in data
