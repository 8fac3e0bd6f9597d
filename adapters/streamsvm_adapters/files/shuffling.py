"""The records of all the files in one random order, for files that are sorted by their label."""

import logging
import pickle
import random
import sqlite3
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from streamsvm.errors import Reason, RecordError, StreamsvmError
from streamsvm.records.batch import Batch, Head, Samples
from streamsvm.records.columns import Values
from streamsvm.records.rows import Records
from streamsvm.records.schema import Schema
from streamsvm_adapters.files.formats.reading import Context
from streamsvm_adapters.files.ledger import Mark
from streamsvm_adapters.files.sequence import Delivery, ShuffledPlace

Item = TypeVar("Item")

log = logging.getLogger(__name__)


def shuffled(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """The items in an order that depends only on their number, about `size` bytes at a time.

    They wait in a temporary database, which sorts them in little memory.
    """
    rng = random.Random(0)
    try:
        with closing(sqlite3.connect("")) as database:
            database.execute("CREATE TABLE items (rank REAL, item BLOB)")
            ranked = ((rng.random(), pickle.dumps(item)) for item in items)
            database.executemany("INSERT INTO items VALUES (?, ?)", ranked)
            group, taken = [], 0
            for (stored,) in database.execute("SELECT item FROM items ORDER BY rank, rowid"):
                group.append(pickle.loads(stored))
                taken += len(stored)
                if taken >= size:
                    yield group
                    group, taken = [], 0
            yield from [group] if group else []
    except sqlite3.OperationalError as error:
        advice = "set TMPDIR to a folder with more room"
        raise StreamsvmError(f"cannot shuffle: {error}; {advice}") from None


class _Row(NamedTuple):
    features: Any
    roles: list[Any]
    """The label, weight, id and time."""
    place: dict[str, Any]
    raw: bytes | None
    error: tuple[str, Reason] | None


@dataclass(kw_only=True)
class ShuffledBatch(Batch):
    sources: list[_Row]

    def place(self, index: int) -> dict[str, Any]:
        return self.sources[index].place

    def raw(self, index: int) -> bytes | None:
        return self.sources[index].raw


class Shuffle:
    """The files count as read only after the last record. Until then, the place is a count."""

    def __init__(self, ordered: Iterable[Delivery], context: Context) -> None:
        self._ordered, self._context = ordered, context
        self._marks: dict[int, Mark] = {}
        self._head: Head | None = None
        self._total = 0

    def deliveries(self, earlier: ShuffledPlace | None) -> Generator[Delivery, None, None]:
        place = None
        for rows in shuffled(self._rows(), self._context.block_size // 4):
            place = place or self._start(earlier)
            passed = earlier.rows if earlier and earlier.files == place.files else 0
            fresh = rows[max(passed - place.rows, 0) :]
            place = place._replace(rows=place.rows + len(rows))
            if fresh:
                yield Delivery(self._batch(fresh), {}, place.rows / self._total, place)
        yield Delivery(None, self._marks, 1.0)

    def _start(self, earlier: ShuffledPlace | None) -> ShuffledPlace:
        digests = [mark.digest for mark in self._marks.values()]
        place = ShuffledPlace(zlib.crc32(repr((self._total, digests)).encode()), 0)
        if earlier and earlier.files == place.files:
            log.info("going on after %d shuffled records that were read earlier", earlier.rows)
        elif earlier:
            log.warning("the files are not those of the unfinished shuffle, so it starts anew")
        return place

    def _rows(self) -> Iterator[_Row]:
        for delivery in self._ordered:
            self._marks |= delivery.marks
            if batch := delivery.batch:
                self._head = self._head or batch.head
                self._total += len(batch)
                yield from _rows_of(batch, self._context.schema)

    def _batch(self, rows: list[_Row]) -> Batch:
        labels, *others = (
            list(values) for values in zip(*(row.roles for row in rows), strict=True)
        )
        weights, ids, times = (
            Values(values) if role or any(value is not None for value in values) else None
            for values, role in zip(others, self._context.schema.rules.roles()[1:], strict=True)
        )
        features = Records([row.features for row in rows])
        samples = Samples(features, Values(labels), weights, ids, times, from_records=True)
        errors = {index: RecordError(*row.error) for index, row in enumerate(rows) if row.error}
        head, self._head = self._head, None
        return ShuffledBatch(samples, errors, head=head, sources=rows)


def _rows_of(batch: Batch, schema: Schema) -> Iterator[_Row]:
    errors = dict(batch.errors)
    samples = schema.split(batch.rows, errors)
    columns = (samples.labels, samples.weights, samples.ids, samples.times)
    for index in range(len(batch)):
        roles = [None if column is None else column[index] for column in columns]
        error = (str(errors[index]), errors[index].reason) if index in errors else None
        features = {} if error else samples.features.record(index)
        yield _Row(features, roles, batch.place(index), batch.raw(index), error)
