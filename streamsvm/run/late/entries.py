"""All that came with an id, numbered in order of arrival, and how far each has got.

Three logs hold it: the entries themselves, the hashes of their ids, and the changes of their
stages. A start reads only the last two, which are small, to rebuild the index and the stages.
"""

from collections.abc import Callable
from typing import Any

import cython
import numpy as np

from streamsvm.errors import RecordError, quote
from streamsvm.store.database import Database

if not cython.compiled:
    from cython.cimports.streamsvm.features.vocabulary import extend

    from streamsvm.features.vocabulary import scramble
    from streamsvm.run.late.buffers import Reader, Writer
    from streamsvm.run.late.features import FeatureCodec
    from streamsvm.run.late.index import IdIndex
    from streamsvm.run.late.log import Log

WAITING, HELD, HELD_WITH_WEIGHT, EARLY_LABEL, WEIGHT, GONE, LEARNED = range(7)
"""The stages. A held record has its label, and is not yet old enough to be learned. If that label
had a weight, an entry of the stage WEIGHT keeps it. The stages from LEARNED on also tell the age
at which the record was learned."""

DROPPED_AT_ONCE = 4000  # entries
HAS_FEATURES, FROM_RECORD, HAS_WEIGHT, HAS_ATTACHMENT = 1, 2, 4, 8


class Entry:
    """An entry's contents, apart from its id and its stamp."""

    def __init__(self) -> None:
        self.number = 0
        self.weight = 1.0
        self.from_record = False
        """Whether the features come from a message or a file, and so may nest."""
        self.served: list[float] = []
        """What the model answered, in its own form."""
        self.features: dict[Any, Any] = {}
        self.attachment: bytes | None = None
        """Whatever else the record was handed in with."""


class Entries:
    """Those from `first` to `end` are remembered. Call `open` before anything else."""

    STORED = "first end changes codec"

    def __init__(self) -> None:
        self.first = self.end = self.changes = self.dropped = 0
        self.codec = FeatureCodec()
        self.open_database: Callable[[], Database] = Database
        """A state folder puts its own in place of the temporary one."""
        self.is_checkpointed = False
        self.database: Any = None
        self.scratch, self.entry = Writer(), Entry()

    def open(self) -> None:
        """Cut the logs back to this state, and read the index and the stages from them."""
        database = self.open_database()
        self.salt = database.salt()
        self.contents = Log(database, "entries", 0, self.end, self.end)
        self.hashes = Log(database, "hashes", 4, self.end, self.end)
        self.journal = Log(database, "changes", 8, self.changes, self.end)
        self.index = IdIndex(self.end - self.first)
        self._make_stages()
        self._read_hashes()
        self._read_changes(database.first_block("changes", self.first))
        self.database = database

    def close(self) -> None:
        """Drop what has not been committed, and free the memory."""
        if self.database is not None:
            self.database.close()
            self.index = IdIndex(0)

    def _make_stages(self) -> None:
        size = (self.end - self.first) * 5 // 4 + 1000
        self.stages, self.labels = np.zeros(size, np.uint8), np.zeros(size, np.uint16)
        self.base = self.first

    def _read_hashes(self) -> None:
        number = self.first
        while number < self.end:
            block = self.hashes.block(number)
            hashes = np.frombuffer(block.data, np.uint32)[number - block.first :]
            self.index.add_many(hashes, number, self.first)
            number = block.end

    def _read_changes(self, number: int | None) -> None:
        while number is not None and number < self.changes:
            block = self.journal.block(number)
            self._repeat_changes(np.frombuffer(block.data, np.uint64))
            number = block.end

    def _repeat_changes(self, changes: Any) -> None:
        for k in range(len(changes)):
            number = changes[k] >> 24
            if self.first <= number < self.end:
                self.stages[number - self.base] = changes[k] >> 16 & 0xFF
                self.labels[number - self.base] = changes[k] & 0xFFFF

    def stage(self, number: int) -> int:
        stage: int = self.stages[number - self.base]
        return stage

    def label(self, number: int) -> int:
        """The code of its label, or 0."""
        label: int = self.labels[number - self.base]
        return label

    def change(self, number: int, stage: int, label: int) -> None:
        self.stages[number - self.base], self.labels[number - self.base] = stage, label
        self.journal.open_item(8, self.end)
        self.journal.tail.put_long(number << 24 | stage << 16 | label)
        self.changes += 1

    def hash_of(self, key: str) -> int:
        hashed = self.salt
        for letter in key:
            hashed = extend(hashed, ord(letter))
        return scramble(hashed) >> 32 or 1

    def expect(self, key: str) -> None:
        """Hear that this id is about to be looked for."""
        self.index.expect(self.hash_of(key))

    def find(self, key: str) -> int:
        """The number of the newest entry with this id, or -1."""
        hashed, number = self.hash_of(key), self.end
        while True:
            number = self.index.newest(hashed, number, self.end)
            if number < self.first:
                return -1
            if self.stage(number) != GONE and self.contents.item(number).has_text(key):
                return number

    def append(
        self,
        key: str,
        stamp: float,
        weight: float,
        served: list[float] | None,
        from_record: bool,
        attachment: bytes | None = None,
    ) -> int:
        """Add a WAITING entry, and return its number. With `served`, it is a record whose features
        are those that the codec encoded last."""
        out = self.scratch
        out.size = 0
        try:
            out.put_text(key)
        except UnicodeError:
            raise RecordError(f"{quote(key)} cannot be an id", "id") from None
        out.put_float(stamp)
        flags = HAS_FEATURES * (served is not None) | FROM_RECORD * from_record
        out.put_byte(flags | HAS_WEIGHT * (weight != 1) | HAS_ATTACHMENT * (attachment is not None))
        if weight != 1:
            out.put_float(weight)
        if attachment is not None:
            out.put_bytes(attachment)
        if served is not None:
            out.put_count(len(served))
            for value in served:
                out.put_float(value)
            out.extend(self.codec.out)
        return self._enter(self.hash_of(key), out)

    def _enter(self, hashed: int, contents: Writer) -> int:
        if self.end - self.base == len(self.stages):
            self._move_stages()
        self.index.add(hashed, self.end, self.first)
        self.end += 1
        self.contents.open_item(contents.size + 2, self.end)  # its size takes about 2 bytes
        self.contents.tail.put_count(contents.size)
        self.contents.tail.extend(contents)
        self.hashes.open_item(4, self.end)
        self.hashes.tail.put_int(hashed)
        return self.end - 1

    def _move_stages(self) -> None:
        stages = np.asarray(self.stages)[self.first - self.base :]
        labels = np.asarray(self.labels)[self.first - self.base :]
        self._make_stages()
        np.asarray(self.stages)[: len(stages)] = stages
        np.asarray(self.labels)[: len(labels)] = labels

    def _past_id(self, number: int) -> Reader:
        reader = self.contents.item(number)
        reader.skip_sized()
        return reader

    def stamp(self, number: int) -> float:
        return self._past_id(number).get_float()

    def read(self, number: int) -> Entry:
        """What is returned holds until the next call."""
        reader, entry = self._past_id(number), self.entry
        entry.number = number
        reader.get_float()
        flags = reader.get_byte()
        entry.weight = reader.get_float() if flags & HAS_WEIGHT else 1.0
        entry.attachment = reader.get_bytes() if flags & HAS_ATTACHMENT else None
        entry.from_record = flags & FROM_RECORD != 0
        if flags & HAS_FEATURES:
            entry.served = [reader.get_float() for _ in range(reader.get_count())]
            entry.features = self.codec.decode(reader)
        return entry

    def write(self) -> None:
        """Hand the full blocks to the database. Unless a checkpoint may yet need what is
        forgotten, its room is used again."""
        for log in (self.contents, self.hashes, self.journal):
            log.write_full_blocks()
        if not self.is_checkpointed and self.first > self.dropped + DROPPED_AT_ONCE:
            self.drop_before(self.first)

    def commit(self) -> None:
        """Make everything durable, before a checkpoint refers to it."""
        for log in (self.contents, self.hashes, self.journal):
            log.write_all()
        self.database.commit()

    def drop_before(self, number: int, spared_entries: int = 0, spared_changes: int = 0) -> None:
        """Free the disk of earlier entries, but for that many at the logs' beginnings."""
        self.dropped = number
        self.contents.drop_before(number, spared_entries)
        self.hashes.drop_before(number, spared_entries)
        self.journal.drop_before(number, spared_changes)
        self.database.commit()
