"""Where the daemon's results go: topics, and a recording of what it consumed."""

import logging
from collections.abc import Mapping, Sequence
from itertools import repeat
from operator import attrgetter
from pathlib import Path
from typing import Any, cast

import msgspec
import numpy as np

from streamsvm.protocols import Position, RunView, Sink
from streamsvm.results import Results
from streamsvm_adapters.kafka.batch import MessageBatch
from streamsvm_adapters.kafka.client.outbox import Outbox
from streamsvm_adapters.kafka.pack import Blobs
from streamsvm_adapters.messages.message import Message
from streamsvm_adapters.messages.recording import Recorder
from streamsvm_adapters.messages.schemas import SchemaText
from streamsvm_adapters.sinks.appending import FileSink
from streamsvm_adapters.sinks.rejects import dead_letter

# Brokers take 1 MB by default, and no record may be able to stop the daemon by its size.
_MOST_BYTES = 2**19
_MOST_KEY_BYTES = 2**14
_CUT_TO = 2**14

log = logging.getLogger(__name__)


class _Answer(msgspec.Struct, gc=False):
    """A prediction, and which message it is for."""

    label: Any
    score: float
    probability: float
    model_version: int
    topic: str
    partition: int
    offset: int
    key: str | None
    id: Any


class TopicSink(Sink):
    """A sink that sends JSON messages. Those since the last checkpoint repeat after a crash."""

    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox

    def open(self, position: Position, run: RunView) -> None:
        self._outbox.open()

    def send(self, keys: list[bytes | None], contents: Sequence[Any]) -> None:
        """Each content is a dict or a struct."""
        if contents:
            values = list(map(msgspec.json.encode, contents))
            if max(map(len, values)) > _MOST_BYTES:
                values = [_cut(value) if len(value) > _MOST_BYTES else value for value in values]
            self._outbox.send([key and key[:_MOST_KEY_BYTES] for key in keys], cast(Blobs, values))

    def flush(self) -> None:
        self._outbox.flush()

    def close(self) -> None:
        self._outbox.close()


class PredictionsTopic(TopicSink):
    """The answer for every scored record, under the record's key."""

    name = "predictions_topic"

    def write(self, results: Results) -> None:
        scored = np.flatnonzero(results.versions >= 0)
        columns = (results.labels, results.scores, results.probabilities, results.versions)
        all_messages, ids = _messages(results), results.ids
        messages = [all_messages[index] for index in scored.tolist()]
        keys = [message.key for message in messages]
        answers = map(
            _Answer,
            *(column[scored].tolist() for column in columns),
            *(map(attrgetter(name), messages) for name in ("topic", "partition", "offset")),
            [None if key is None else key.decode("utf-8", "backslashreplace") for key in keys],
            repeat(msgspec.UNSET) if ids is None else map(ids.get, scored.tolist()),
        )
        self.send(keys, list(answers))


class DeadLetterTopic(TopicSink):
    """Every rejected record, with its place and reason, under its key if that is known."""

    name = "dead_letter_topic"

    def write(self, results: Results) -> None:
        batch = results.batch
        for index, error in results.errors.items():
            key = batch.messages[index].key if isinstance(batch, MessageBatch) else None
            self.send([key], [dead_letter(batch, index, error)])


class MetricsTopic(TopicSink):
    """Sends the reports that it is given."""

    name = "metrics_topic"


class RecordingFile(FileSink):
    """Every consumed message, once and in the order of learning."""

    name = "recording"

    def __init__(self, path: Path, schemas: Mapping[str, SchemaText]) -> None:
        super().__init__(path)
        self._schemas = schemas

    def open(self, position: Position, run: RunView) -> None:
        of_files = dict(position or {})
        recorded = of_files.pop("records", 0)
        super().open(of_files, run)
        self._records = run.summary().records
        self._recorder = Recorder(self._schemas)  # anew, as lines with schemas may be cut off
        if missed := self._records - recorded:
            log.warning(
                "%s will lack %s earlier records, so its replay will not give this model",
                self.file.path,
                f"{missed:,}",
            )

    def lines(self, results: Results) -> bytes:
        self._records += len(results.batch)
        return self._recorder.lines(_messages(results))

    def flush(self) -> Position:
        position = super().flush()
        return position and position | {"records": self._records}


def _messages(results: Results) -> list[Message]:
    return cast(MessageBatch, results.batch).messages if len(results.batch) else []


def _cut(value: bytes) -> bytes:
    fields = msgspec.json.decode(value)
    cut = {name: text[:_CUT_TO] for name, text in fields.items() if isinstance(text, str)}
    return msgspec.json.encode(fields | cut | {"truncated": True})
