"""What an executor does: score and learn one partition's rows, starting from the driver's model."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from pydantic_core import to_json

from streamsvm.errors import SettingsError, StreamsvmError
from streamsvm.protocols import Batch
from streamsvm.records.batch import HEAD_RECORDS, Head
from streamsvm.records.decoding import decode_each
from streamsvm.run.run import Run
from streamsvm.settings import RunSettings
from streamsvm.store.packing import pack, unpack
from streamsvm.store.parts import restore, snapshot
from streamsvm.svm import revive
from streamsvm_adapters import arrow
from streamsvm_adapters.files import FileOptions, FileSource
from streamsvm_adapters.messages.decoder import Decoder
from streamsvm_adapters.messages.framing import schema_id, schema_name
from streamsvm_adapters.messages.schemas import SchemaText
from streamsvm_adapters.spark.part import Part, Reject, packed_fault

_RAW_BYTES = 2**23  # of a partition's rejected rows; later ones keep only their place and reason


@dataclass(frozen=True)
class Layout:
    """How a DataFrame's rows hold records."""

    json: str | None = None
    """The column that holds a record as JSON. Without one, the columns are the record's fields."""
    place: dict[str, str] = field(default_factory=dict)
    """The columns that tell where a row came from, by the name that each is reported under."""
    files: dict[str, Any] | None = None
    """If each row is the path of a file of records, the `FileOptions` to read it with."""
    folders: tuple[str, ...] = ()
    """The folder in which those files were found, below which folders may be named after fields."""


@dataclass(frozen=True)
class Schemas:
    """What the driver has heard of the messages' schemas. Executors never ask the registry."""

    known: dict[str, SchemaText] = field(default_factory=dict)
    asked_for: frozenset[str] | None = None
    """The names that the driver has looked up, or None if it has no registry."""
    unknown_advice: str = ": use `streamsvm spark --topic` with --schema-registry URL"

    def unheard_of(self, values: list[bytes | None]) -> set[str]:
        if self.asked_for is None:
            return set()
        return {schema_name(one) for one in set(map(schema_id, values)) if one} - self.asked_for


class Task:
    """The function for `mapInArrow`, on a frame of `fields` followed by the columns of `place`.

    It gives one row: the packed `Part`, or the fault of an error that no retry would mend.
    """

    def __init__(
        self, run: Run, layout: Layout, fields: list[str], schemas: Schemas | None = None
    ) -> None:
        self._layout, self._fields, self._schemas = layout, fields, schemas or Schemas()
        self._settings = run.settings.part(RunSettings)
        self._stride = run.trainee.history.stride
        self._state = pack([run.model.__getstate__(), snapshot(run.trainee.scorecard.detector)])

    def __call__(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        partition = None
        try:
            for batch in filter(len, batches):
                partition = partition or _Partition(
                    self._run(), self._layout, self._fields, self._schemas
                )
                partition.take(batch)
            if partition is None:
                return
            packed = partition.part().packed()
        except StreamsvmError as error:
            packed = packed_fault(error)
        # `pa.array` would import pandas, which takes longer than learning a million rows.
        buffers = [None, pa.py_buffer(bytes(4) + len(packed).to_bytes(4, "little"))]
        column = pa.Array.from_buffers(pa.binary(), 1, [*buffers, pa.py_buffer(packed)])
        yield pa.RecordBatch.from_arrays([column], ["part"])

    def _run(self) -> Run:
        model, detector = unpack(self._state)
        run = Run(revive(model), RunSettings.of(self._settings))
        restore(run.trainee.scorecard.detector, detector)
        run.trainee.history.stride = self._stride
        return run


class _Partition:
    def __init__(self, run: Run, layout: Layout, fields: list[str], schemas: Schemas) -> None:
        self._run, self._layout, self._fields = run, layout, fields
        self._schemas = schemas
        self._decoder = Decoder(run.settings, schemas.known, schemas.unknown_advice)
        self._wanted_schemas: set[str] = set()
        self._complaint: str | None = None
        self._rejects: list[Reject] = []
        self._room = _RAW_BYTES

    def take(self, batch: pa.RecordBatch) -> None:
        if self._layout.files is None:
            self._take_rows(batch)
        else:
            paths = sorted(path.removeprefix("file:") for path in batch.column(0).to_pylist())
            self._take_files(FileOptions.of({"files": paths, **self._layout.files}))

    def _take_files(self, options: FileOptions) -> None:
        with closing(FileSource(options, folders=self._layout.folders)) as source:
            source.open(None, self._run.schema)
            while (batch := source.read()) is not None:
                self._process(batch, batch.place, batch.raw)

    def _take_rows(self, batch: pa.RecordBatch) -> None:
        first, width = self._run.counts.records, len(self._fields)
        rows = pa.RecordBatch.from_arrays(batch.columns[:width], self._fields)
        places = dict(zip(self._layout.place, batch.columns[width:], strict=True))

        def place(index: int) -> dict[str, Any]:
            named = {name: column[index].as_py() for name, column in places.items()}
            return named or _position(first + index)

        self._process(self._read(rows), place, lambda index: self._raw(rows.slice(index, 1)))

    def _process(
        self,
        batch: Batch,
        place: Callable[[int], dict[str, Any]],
        raw: Callable[[int], bytes | None],
    ) -> None:
        for index, error in self._run.process(batch).errors.items():
            kept = raw(index) if self._room > 0 else None
            self._room -= len(kept or b"")
            self._rejects.append(
                Reject(place=place(index), reason=error.reason, error=str(error), raw=kept)
            )

    def _read(self, rows: pa.RecordBatch) -> Batch:
        if self._layout.json:
            values = rows.column(0).to_pylist()
            self._wanted_schemas |= self._schemas.unheard_of(values)
            # Without them all, the partition only looks for the names, and is then learned again.
            return Batch(*decode_each([] if self._wanted_schemas else values, self._decoder.value))
        if not self._run.counts.records:
            try:
                self._run.check(Head(arrow.table(rows.slice(0, HEAD_RECORDS), self._run.schema)))
            except SettingsError as error:  # the driver decides: one partition may be a few rows
                self._complaint = str(error)
        return Batch(arrow.table(rows, self._run.schema))

    def _raw(self, row: pa.RecordBatch) -> bytes | None:
        if self._layout.json:
            raw: bytes | None = row.column(0)[0].as_py()
            return raw
        return to_json(arrow.table(row, self._run.schema).record(0), fallback=str)

    def part(self) -> Part:
        run = self._run
        return Part(
            run.trainee,
            run.counts,
            self._rejects,
            self._complaint,
            run.view.diagnosis(),
            sorted(self._wanted_schemas),
        )


def _position(index: int) -> dict[str, Any]:
    """The place of a row whose frame does not say where it came from."""
    from pyspark import TaskContext

    task = TaskContext.get()
    return {"spark_partition": task and task.partitionId(), "row": index + 1}
