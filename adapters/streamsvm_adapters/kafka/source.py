"""Kafka topics as the run loop's source."""

from streamsvm.errors import RecordError
from streamsvm.protocols import Position, Schema, Source
from streamsvm.records.decoding import parse_json
from streamsvm.records.roles import parse_time, pop_path
from streamsvm_adapters.kafka.client.group import GroupCommitter
from streamsvm_adapters.kafka.offsets import offsets_of
from streamsvm_adapters.kafka.options import ReadingSettings
from streamsvm_adapters.kafka.ordering import Clock, timestamps
from streamsvm_adapters.kafka.reader import TopicReader
from streamsvm_adapters.messages.message import Message, MessageBatch


class KafkaSource(Source):
    """With a `group`, each checkpoint's offsets are also committed to it."""

    name = "kafka"

    def __init__(
        self, options: ReadingSettings, until_end: bool = False, group: str | None = None
    ) -> None:
        self.reader = TopicReader(options, until_end)
        self._options = options
        self._group_name = group
        self._group: GroupCommitter | None = None

    def open(self, position: Position, schema: Schema) -> None:
        self.reader.open(position, _clock(schema.rules.time))
        if self._group_name:
            self._group = GroupCommitter(self._options, self._group_name)

    def read(self) -> MessageBatch | None:
        messages = self.reader.read()
        return None if messages is None else MessageBatch.of(messages)

    def position(self) -> Position:
        self._position = self.reader.position()
        return self._position

    def committed(self) -> None:
        if self._group:
            self._group.offer(offsets_of(self._position, self._options.topics))

    def close(self) -> None:
        self.reader.close()
        if self._group:
            self._group.close()
            self._group = None


def _clock(field: str | None) -> Clock:
    """A message's time is its `field`, or else its timestamp.

    Labels often lack the field. Taken first, they would expire before their records came.
    """
    if field is None:
        return timestamps

    def time_of(message: Message) -> float:
        try:
            return parse_time(pop_path(parse_json(message.value or b""), field))
        except RecordError:
            return message.timestamp / 1000

    return lambda messages: [time_of(message) for message in messages]
