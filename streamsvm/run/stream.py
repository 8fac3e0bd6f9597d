"""The two ways between a source and river's `(x, y)` pairs."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from copy import copy
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from streamsvm.errors import RecordError
from streamsvm.model.labels import Labels
from streamsvm.protocols import Batch, Records, Schema, Source
from streamsvm.records.batch import Samples
from streamsvm.records.columns import Values
from streamsvm.records.values import is_missing, typed
from streamsvm.run.late.pairs import JoinedPairs, Pair
from streamsvm.settings import Parameters, Rules, Waiting

BATCH = 1000


@dataclass
class Stream:
    """A source and the rules for its records. Iterating gives river's `(x, y)`; a record that
    breaks the rules raises. With an `id`, they are the joined samples, in the order of learning."""

    source: Source
    rules: Rules
    waiting: Waiting = field(default_factory=Waiting.model_construct)

    def __iter__(self) -> Iterator[Pair]:
        schema, labels = Schema(self.rules), Labels(Parameters.of({}), many=False)
        joined = JoinedPairs(schema, self.waiting, labels) if self.rules.id else None
        with closing(self.source):
            self.source.open(None, schema)
            while (batch := self.source.read()) is not None:
                errors = dict(batch.errors)
                samples = schema.split(batch.rows, errors)
                if joined:
                    joined.begin(batch, samples)
                for i in range(len(batch)):
                    try:
                        if i in errors:
                            raise errors[i]
                        if (record := samples.features.record(i)) is not None:
                            pair = typed(record, schema.kinds), labels.read(samples.labels[i])
                            yield from joined.take(i, pair) if joined else [pair]
                    except RecordError as error:
                        raise RecordError(f"{batch.place(i)}: {error}", error.reason) from None
        if joined:
            yield from joined.finish()


class Pairs(Source):
    """A source over `(x, y)` or `(x, y, {"w": weight})`, as river's streams yield them."""

    name = "pairs"

    def __init__(self, pairs: Iterable[Sequence[Any]]) -> None:
        self.pairs = iter(pairs)

    def read(self) -> Batch | None:
        xs, ys, weights = [], [], []
        for x, y, *more in islice(self.pairs, BATCH):
            xs.append(copy(x))  # a generator may fill one dict again and again
            ys.append(y)
            weight = more[0].get("w") if more else None
            weights.append(1.0 if weight is None or is_missing(weight) else weight)
        samples = Samples(Records(xs), Values(ys), Values(weights), exact_labels=True)
        return Batch(samples) if xs else None
