"""What an executor does: score and learn one partition's rows, starting from the driver's model."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, TypedDict

import pyarrow as pa
from pydantic_core import to_json

from streamsvm.errors import Reason, SettingsError, StreamsvmError
from streamsvm.kinds import Kind
from streamsvm.protocols import Batch
from streamsvm.records.decoding import parse_messages
from streamsvm.records.values import SURVEYED
from streamsvm.run.run import Run
from streamsvm.settings import RunSettings
from streamsvm.store.packing import pack, unpack
from streamsvm.store.parts import restore, snapshot
from streamsvm_adapters import arrow
from streamsvm_adapters.files import FileOptions, FileSource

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


class Reject(TypedDict):
    place: dict[str, Any]
    reason: Reason
    error: str
    raw: bytes | None


class Part(TypedDict):
    """What a partition sends back."""

    model: dict[str, Any]
    run: dict[str, Any]
    """The snapshot of a run that has counted only this partition's rows."""
    rejects: list[Reject]
    complaint: str | None
    """What the survey of a table's first rows found wrong with their labels."""
    doubt: str | None
    """Why nothing was learned."""


def learned(part: Part) -> int:
    return int(part["model"]["learner"]["step"]["t"] - part["run"]["first_version"])


class Task:
    """The function for `mapInArrow`, on a frame of `fields` followed by the columns of `place`.

    It gives one row: the packed `Part`, or the `fault` of an error that no retry would mend.
    """

    def __init__(self, run: Run, layout: Layout, fields: list[str]) -> None:
        self._layout, self._fields = layout, fields
        self._settings = run.settings.part(RunSettings)
        self._stride = run.stride
        self._state = pack([snapshot(run.learner), snapshot(run.detector)])

    def __call__(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        partition = None
        try:
            for batch in filter(len, batches):
                partition = partition or _Partition(self._run(), self._layout, self._fields)
                partition.take(batch)
            if partition is None:
                return
            packed = pack(partition.part())
        except StreamsvmError as error:
            packed = pack({"fault": str(error), "in_settings": type(error) is SettingsError})
        # `pa.array` would import pandas, which takes longer than learning a million rows.
        buffers = [None, pa.py_buffer(bytes(4) + len(packed).to_bytes(4, "little"))]
        column = pa.Array.from_buffers(pa.binary(), 1, [*buffers, pa.py_buffer(packed)])
        yield pa.RecordBatch.from_arrays([column], ["part"])

    def _run(self) -> Run:
        run = Run.of(RunSettings.of(self._settings))
        learner, detector = unpack(self._state)
        restore(run.learner, learner)
        restore(run.detector, detector)
        run.first_version, run.stride = run.learner.step.t, self._stride
        return run


class _Partition:
    def __init__(self, run: Run, layout: Layout, fields: list[str]) -> None:
        self._run, self._layout, self._fields = run, layout, fields
        self._kinds: dict[Any, Kind] | None = None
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
        with closing(FileSource(options)) as source:
            source.open(None, self._run)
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
            return Batch(*parse_messages(rows.column(0).to_pylist()))
        if self._kinds is None:
            self._kinds = dict.fromkeys(self._run.settings.ignore, Kind.IGNORED)
            try:
                self._kinds |= self._run.survey(arrow.table(rows.slice(0, SURVEYED), self._kinds))
            except SettingsError as error:  # the driver decides: one partition may be a few rows
                self._complaint = str(error)
        return Batch(arrow.table(rows, self._kinds))

    def _raw(self, row: pa.RecordBatch) -> bytes | None:
        if self._layout.json:
            raw: bytes | None = row.column(0)[0].as_py()
            return raw
        return to_json(arrow.table(row, self._kinds).record(0), fallback=str)

    def part(self) -> Part:
        return Part(
            model=self._run.model.__getstate__(),
            run=snapshot(self._run),
            rejects=self._rejects,
            complaint=self._complaint,
            doubt=self._run.diagnosis(),
        )


def _position(index: int) -> dict[str, Any]:
    """The place of a row whose frame does not say where it came from."""
    from pyspark import TaskContext

    task = TaskContext.get()
    return {"spark_partition": task and task.partitionId(), "row": index + 1}
