"""Where the daemon's results go: topics, and a recording of what it consumed."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

import msgspec

from streamsvm.protocols import Position, RunView, Sink
from streamsvm.results import Results
from streamsvm_adapters.kafka.batch import MessageBatch
from streamsvm_adapters.kafka.client.outbox import Outbox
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


class TopicSink(Sink):
    """A sink that sends JSON messages. Those since the last checkpoint repeat after a crash."""

    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox

    def open(self, position: Position, run: RunView) -> None:
        self._outbox.open()

    def send(self, key: bytes | None, fields: dict[str, Any]) -> None:
        value = msgspec.json.encode(fields)
        if len(value) > _MOST_BYTES:
            cut = {name: text[:_CUT_TO] for name, text in fields.items() if isinstance(text, str)}
            value = msgspec.json.encode(fields | cut | {"truncated": True})
        self._outbox.send(key and key[:_MOST_KEY_BYTES], value)

    def flush(self) -> None:
        self._outbox.flush()

    def close(self) -> None:
        self._outbox.close()


class PredictionsTopic(TopicSink):
    """The answer for every scored record, under the record's key."""

    name = "predictions_topic"

    def write(self, results: Results) -> None:
        messages = _messages(results)
        for index, prediction in results.predictions():
            key = messages[index].key
            fields = {**prediction, **results.batch.place(index), "key": _text(key)}
            if results.ids is not None:
                fields["id"] = results.ids[index]
            self.send(key, fields)


class DeadLetterTopic(TopicSink):
    """Every rejected record, with its place and reason, under its key if that is known."""

    name = "dead_letter_topic"

    def write(self, results: Results) -> None:
        batch = results.batch
        for index, error in results.errors.items():
            key = batch.messages[index].key if isinstance(batch, MessageBatch) else None
            self.send(key, dead_letter(batch, index, error))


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


def _text(key: bytes | None) -> str | None:
    return None if key is None else key.decode(errors="backslashreplace")
