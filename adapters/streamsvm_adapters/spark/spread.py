"""Have Spark's partitions learn a micro-batch, in such a way that their models can be merged."""

import logging
from collections import Counter
from typing import Any

import numpy as np
from pyspark.sql import DataFrame, functions, types

from streamsvm.errors import SettingsError, quote
from streamsvm.run.run import Run
from streamsvm_adapters.registry.supply import SchemaSupply
from streamsvm_adapters.spark import files
from streamsvm_adapters.spark.part import Part
from streamsvm_adapters.spark.partition import Layout, Schemas, Task

_LOPSIDED = 0.25  # the share of a partition's labels that would have to change to match the rest
_ARROW_BYTES = "spark.sql.execution.arrow.maxBytesPerBatch"
_ARROW_ROWS = "spark.sql.execution.arrow.maxRecordsPerBatch"
_NO_LIMIT, _CELLS_A_BATCH = 2**31 - 1, 2**18
_OF_FIXED_SIZE = (types.NumericType, types.BooleanType, types.DatetimeType)

log = logging.getLogger(__name__)


class Spreader:
    """Where partitions spell the labels differently, hold different classes or lack a schema, the
    driver sees to it and has the micro-batch learned again from the same model.
    """

    def __init__(self, run: Run, layout: Layout, supply: SchemaSupply | None = None) -> None:
        self._run, self._layout = run, layout
        self._mixing = False
        self._supply = supply
        self._wanted_schemas: set[str] = set()

    def parts(self, frame: DataFrame) -> list[Part]:
        """What each partition that has rows made of them, in partition order.

        Raises `Outage` while the schema registry is down, and can then be called again.
        """
        while True:
            parts = self._attempt(frame)
            if wanted := {name for part in parts for name in part.wanted_schemas}:
                self._wanted_schemas |= wanted
                continue
            if self._settle_spelling(parts):
                continue
            if self._mixing or not _lopsided(parts):
                self._check_labels(parts)
                self._wanted_schemas.clear()
                return parts
            self._mixing = True
            log.info("the partitions differ in their classes: shuffling rows from now on")

    def _attempt(self, frame: DataFrame) -> list[Part]:
        layout, schemas = self._layout, self._schemas()
        if self._mixing and layout.files is not None:
            frame, layout = files.opened(frame, layout)
        frame, fields = _arranged(frame, layout, self._run.settings.ignore)
        if self._mixing and layout.files is None:
            # Dealing in turn, unlike by chance, gives a retried task the same rows.
            frame = frame.repartition(frame.sparkSession.sparkContext.defaultParallelism)
            frame = frame.sortWithinPartitions(functions.rand(0))
        _size_arrow_batches(frame, len(fields))
        rows = frame.mapInArrow(Task(self._run, layout, fields, schemas), "part binary").collect()
        return [Part.unpacked(row.part, self._run.settings.window) for row in rows]

    def _schemas(self) -> Schemas:
        if (supply := self._supply) is None:
            return Schemas()
        supply.fetch(self._wanted_schemas)
        asked_for = frozenset([*supply.schemas, *self._wanted_schemas])
        return Schemas(
            supply.schemas, asked_for if supply.has_registry else None, supply.unknown_advice
        )

    def _settle_spelling(self, parts: list[Part]) -> bool:
        """The first negative label fixes the spelling, and each partition has its own first."""
        negatives: Counter[tuple[Any, ...]] = Counter()
        for part in parts:
            labels = part.trainee.learner.labels
            if labels.spelled and not labels.many:
                negatives[tuple(labels.classes)] += int(labels.counts[0])
        if len(negatives) > 1:
            self._run.trainee.learner.labels.spell(list(negatives.most_common(1)[0][0]))
        return len(negatives) > 1

    def _check_labels(self, parts: list[Part]) -> None:
        """Stop a new model before rows whose labels it cannot learn, as `replay` does."""
        largest = max(parts, key=lambda part: part.counts.records, default=None)
        if largest and largest.complaint and not self._run.trainee.learner.step.t:
            raise SettingsError(largest.complaint)


def _arranged(
    frame: DataFrame, layout: Layout, ignored: tuple[str, ...]
) -> tuple[DataFrame, list[str]]:
    """The record's columns and then its place's, and the names of the first."""
    from pyspark.ml.functions import vector_to_array

    names, places = frame.columns, list(layout.place.values())
    ignored = ignored if layout.files is None else ()
    fields = [layout.json] if layout.json else [n for n in names if n not in (*places, *ignored)]
    for name in (*fields, *places):
        if names.count(name) != 1:
            raise SettingsError(f"one column must be named {quote(name)}, among {quote(names)}")
    # Spark would read a dot in a name as a step into a struct.
    frame = frame.toDF(*(f"c{index}" for index in range(len(names))))
    columns = []
    for name in (*fields, *places):
        field = frame.schema[names.index(name)]
        column = frame[field.name]
        if name == layout.json:
            column = column.cast("binary")
        elif field.dataType.simpleString() == "vector":
            column = vector_to_array(column)
        elif name in places and field.dataType.simpleString() not in ("int", "bigint"):
            column = column.cast("string")
        columns.append(column.alias(field.name))
    return frame.select(columns), fields


def _size_arrow_batches(frame: DataFrame, fields: int) -> None:
    """Spark adds up the sizes of all columns after every row, which takes as long as converting
    them. Where the fields have fixed sizes, a limit on rows does as well. A micro-batch's session
    is the query's own, so no other query is affected."""
    if all(isinstance(one.dataType, _OF_FIXED_SIZE) for one in frame.schema.fields[:fields]):
        frame.sparkSession.conf.set(_ARROW_BYTES, _NO_LIMIT)
        frame.sparkSession.conf.set(_ARROW_ROWS, _CELLS_A_BATCH // max(len(frame.columns), 20) + 1)


def _lopsided(parts: list[Part]) -> bool:
    """Whether a partition's classes differ from the whole's by far more than chance, as in a
    topic that is keyed by label. A model that sees one class learns nothing."""
    tallies = []
    for part in parts:
        labels, judged = part.trainee.learner.labels, part.trainee.scorecard.overall
        classes = labels.classes if labels.many else (0, 1)
        counts = np.sum(judged.confusion, axis=1).tolist()
        tallies.append(+Counter(dict(zip(classes, counts, strict=False))))
    whole = sum(tallies, Counter[Any]())
    shares = np.array(list(whole.values())) / max(whole.total(), 1)
    for tally in filter(None, tallies):
        own = np.array([tally[label] for label in whole]) / tally.total()
        if abs(own - shares).sum() / 2 > _LOPSIDED + np.sqrt(len(whole) / tally.total()):
            return True
    return False
