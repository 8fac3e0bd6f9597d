"""One partition's share of a fetch response, kept packed until it is needed."""

import struct
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple

from kafka import TopicPartition, codec
from kafka.record.util import calc_crc32c

from streamsvm_adapters.errors import LastingFault
from streamsvm_adapters.kafka.unpack import unpack
from streamsvm_adapters.messages.message import Message

_FRAME = struct.Struct(">qi")  # the first offset, and the length of what follows
_HEADER = struct.Struct(">qiibIhiqqq10x")
_CHECKED_FROM = 21
_CODEC, _BROKER_TIME, _TRANSACTIONAL, _MARKER = 0x07, 0x08, 0x10, 0x20
_DECOMPRESS: dict[int, Callable[[bytes], bytes]] = {
    0: bytes,
    1: codec.gzip_decode,
    2: codec.snappy_decode,
    3: codec.lz4_decode,
    4: codec.zstd_decode,
}


class _Header(NamedTuple):
    base_offset: int
    length: int
    leader_epoch: int
    magic: int
    crc: int
    attributes: int
    last_offset_delta: int
    first_time: int
    latest_time: int
    producer: int

    @property
    def end(self) -> int:
        return self.base_offset + self.last_offset_delta + 1


class FetchedBatches:
    """Record batches, to be taken from `offset` on. `aborted` lists the transactions to drop."""

    def __init__(self, partition: TopicPartition, offset: int, data: bytes, aborted: Any) -> None:
        self.partition = partition
        self.offset = offset
        self.batches = deque(_split(data))
        self._to_abort = deque(aborted)
        self._aborting: set[int] = set()

    def take(self, count: int, end: float) -> list[Message]:
        """Whole batches before offset `end`, until they make `count` messages.

        All that comes before a damaged batch is handed out before the error is raised.
        """
        messages: list[Message] = []
        while self.batches and len(messages) < count and self.offset < end:
            header, batch = self.batches[0]
            try:
                if header.base_offset < end:
                    messages += self._open(header, batch)
            except Exception as error:  # each codec has errors of its own
                if messages:
                    break
                topic, number = self.partition
                raise LastingFault(
                    f"cannot read topic {topic}, partition {number}, offsets {self.offset} to "
                    f"{header.end - 1}: {error}. "
                    f"To pass over them, add --skip-to {topic}:{number}={header.end}"
                ) from None
            self.offset = int(min(max(self.offset, header.end), end))
            self.batches.popleft()
        return messages

    def _open(self, header: _Header, batch: bytes) -> list[Message]:
        if header.magic != 2:
            raise ValueError("they are damaged, or in a format from before Kafka 0.11")
        if calc_crc32c(batch[_CHECKED_FROM:]) != header.crc:
            raise ValueError("their checksum is wrong")
        if header.attributes & (_TRANSACTIONAL | _MARKER) and not self._committed(header):
            return []
        records = _DECOMPRESS[header.attributes & _CODEC](batch[_HEADER.size :])
        one_time = bool(header.attributes & _BROKER_TIME)
        time = header.latest_time if one_time else header.first_time
        topic, number = self.partition
        messages = unpack(records, topic, number, header.base_offset, time, one_time)
        if header.base_offset < self.offset:
            del messages[: bisect_left(messages, self.offset, key=attrgetter("offset"))]
        return messages

    def _committed(self, header: _Header) -> bool:
        """An aborted transaction runs from its first offset to its producer's next marker."""
        while self._to_abort and self._to_abort[0].first_offset < header.end:
            self._aborting.add(self._to_abort.popleft().producer_id)
        if header.attributes & _MARKER:
            self._aborting.discard(header.producer)
            return False
        return header.producer not in self._aborting


def _split(data: bytes) -> Iterator[tuple[_Header, bytes]]:
    """The whole batches. A response may end in part of one, which the next fetch brings again."""
    start = 0
    while start + _FRAME.size <= len(data):
        offset, length = _FRAME.unpack_from(data, start)
        stop = start + _FRAME.size + length
        if stop > len(data):
            return
        batch = data[start:stop] if length > 0 else b""
        header = _Header._make(_HEADER.unpack_from(batch.ljust(_HEADER.size, b"\0")))
        if header.magic != 2:
            yield header._replace(base_offset=offset, last_offset_delta=0, leader_epoch=-1), batch
            return
        yield header, batch
        start = stop
