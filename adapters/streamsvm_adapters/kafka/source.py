"""Kafka topics as the run loop's source."""

from streamsvm.errors import RecordError
from streamsvm.protocols import Position, Schema, Source
from streamsvm.records.roles import parse_time, pop_path
from streamsvm_adapters.kafka.batch import MessageBatch
from streamsvm_adapters.kafka.client.cluster import Cluster
from streamsvm_adapters.kafka.client.group import GroupCommitter
from streamsvm_adapters.kafka.offsets import offsets_of
from streamsvm_adapters.kafka.options import ReadingSettings
from streamsvm_adapters.kafka.ordering import timestamps
from streamsvm_adapters.kafka.reader import TopicReader
from streamsvm_adapters.kafka.tables import MessageTables
from streamsvm_adapters.messages.message import Message
from streamsvm_adapters.messages.schemas import GIVEN
from streamsvm_adapters.registry.supply import SchemaSupply


class KafkaSource(Source):
    """With a `group`, each checkpoint's offsets are also committed to it."""

    name = "kafka"

    def __init__(
        self,
        cluster: Cluster,
        options: ReadingSettings,
        until_end: bool = False,
        group: str | None = None,
    ) -> None:
        self.reader = TopicReader(cluster, options, until_end)
        self.supply = SchemaSupply(options)
        self._cluster, self._options = cluster, options
        self._group_name = group
        self._group: GroupCommitter | None = None

    @property
    def connected(self) -> bool:
        """Whether the brokers and the schema registry answer. Safe to ask from any thread."""
        return self.reader.connected and not self.supply.cut_off

    def open(self, position: Position, schema: Schema) -> None:
        self._decoder, self._time_field = self.supply.decoder(schema.rules), schema.rules.time
        self._tables = MessageTables(schema)
        self.reader.open(position, self._prepare)
        if self._group_name:
            self._group = GroupCommitter(self._cluster, self._group_name)

    def read(self) -> MessageBatch | None:
        messages = self.reader.read()
        if messages is None:
            return None
        times = [message.timestamp / 1000 for message in messages]
        table = None if GIVEN in self.supply.schemas else self._tables.table(messages)
        if table is not None:
            return MessageBatch(table, {}, times, messages)
        return MessageBatch(*self._decoder.decode(messages), times, messages)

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

    def _prepare(self, messages: list[Message]) -> list[float]:
        """Schemas are fetched before a message is handed out, so an outage moves no offset."""
        if self.supply.has_registry:
            self.supply.fetch(self._decoder.schemas_named(messages))
        if self._time_field is None or not self.reader.merges:
            return timestamps(messages)
        return [self._time_of(message, self._time_field) for message in messages]

    def _time_of(self, message: Message, field: str) -> float:
        """Its `field`, or else its timestamp.

        Labels often lack the field. Taken first, they would expire before their records came.
        """
        if self._tables.have_fitted and (time := self._tables.time_of(message)) is not None:
            return time
        try:
            record = message.record = self._decoder.record(message)
            return parse_time(record and (record.get(field) or pop_path(record.copy(), field)))
        except RecordError:
            return message.timestamp / 1000
