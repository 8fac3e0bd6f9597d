"""The join without a model: its samples are handed out as river's `(x, y)`."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from streamsvm.errors import RecordError, quote
from streamsvm.model.labels import Labels
from streamsvm.records.batch import Batch, Samples
from streamsvm.records.rows import Records
from streamsvm.records.schema import Schema
from streamsvm.run.late.agenda import Pupil
from streamsvm.run.late.entries import Entry
from streamsvm.run.late.fields import FeatureFields
from streamsvm.run.late.keys import SORTS, Keys
from streamsvm.run.late.pending import Pending
from streamsvm.settings import Waiting

Pair = tuple[dict[Any, Any], Any]

LABEL, RECORD, SAMPLE = SORTS


class _Collector(Pupil):
    def __init__(self) -> None:
        self.pairs: list[Pair] = []
        self.counts: Counter[Any] = Counter()
        self.codes: dict[Any, int] = {}

    def learn(self, entry: Entry, label: Any, weight: float) -> bool:
        self.pairs.append((entry.features, label))
        self.counts[label] += 1
        return True

    def correct(self, entry: Entry, old_label: Any, label: Any, weight: float) -> bool:
        return self.learn(entry, label, weight)

    def learned(self) -> Iterable[tuple[int, float]]:
        return [(self.codes[label], count) for label, count in self.counts.items()]


class JoinedPairs:
    def __init__(self, schema: Schema, waiting: Waiting, labels: Labels) -> None:
        self._schema = schema
        self._fields, self._collector = FeatureFields(), _Collector()
        self._pending = Pending(waiting, True)  # which takes any labels
        self._pending.entries.open()
        self._pending.begin(self._collector, self._code(labels.read(waiting.expired_label)))

    def _code(self, label: Any) -> int:
        if isinstance(label, (list, dict)):
            raise RecordError(f"{quote(label)} cannot be a label", "label")
        self._collector.codes[label] = self._pending.code_of(label, -1)
        return self._collector.codes[label]

    def begin(self, batch: Batch, samples: Samples) -> None:
        self._keys = Keys(batch, samples, self._schema.rules)
        self._pending.entries.write()

    def take(self, i: int, pair: Pair) -> list[Pair]:
        """Take in row i, and return the samples that have become due."""
        (x, y), keys, pending = pair, self._keys, self._pending
        key, time, sort = keys.id(i), keys.time(i), self._sort_of(i, pair)
        if key is None and sort != SAMPLE:
            raise keys.no_id()
        if time == time:
            pending.show_time(time, keys.origin(i), sort)
        if sort != LABEL:
            self._fields.note(x, self._schema, sort == RECORD, self._collector.counts.total())
        if key is None:
            self._collector.pairs.append(pair)
        elif sort == LABEL:
            pending.add_label(key, self._code(y), 1)
        else:
            pending.add_record(key, Records([x]), 0, False, [], self._code(y), 1)
        return self._due()

    def _sort_of(self, i: int, pair: Pair) -> int:
        x, y = pair
        if y is None:
            return RECORD
        is_sample = not self._keys.is_label(i) and self._fields.is_sample(x, self._schema, None)
        return SAMPLE if is_sample else LABEL

    def finish(self) -> list[Pair]:
        """The labelled records that are still held."""
        self._pending.release_all()
        self._pending.entries.close()
        return self._due()

    def _due(self) -> list[Pair]:
        pairs, self._collector.pairs = self._collector.pairs, []
        return pairs
