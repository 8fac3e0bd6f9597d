"""From messages to records: the one decoder of the daemon, of recordings and of Spark."""

from collections.abc import Iterable, Mapping
from typing import Any

from streamsvm.errors import RecordError, quote
from streamsvm.records.decoding import Decoded, decode_each, parse_json, too_large
from streamsvm.records.values import MAX_RECORD_BYTES
from streamsvm.settings import Rules
from streamsvm_adapters.messages import keys
from streamsvm_adapters.messages.envelopes import Envelopes
from streamsvm_adapters.messages.framing import (
    LAST_MAGIC_BYTE,
    framed_key,
    framed_value,
    schema_id,
    schema_name,
    schemas_named,
)
from streamsvm_adapters.messages.message import Message
from streamsvm_adapters.messages.schemas import GIVEN, SchemaText
from streamsvm_adapters.messages.values import ValueReader
from streamsvm_adapters.wording import plain

Record = dict[str, Any]


class Decoder:
    """Reads JSON, and values of the `schemas`. It fetches nothing itself: its owner asks which
    schemas some messages name, and adds those to the mapping.

    `unknown_advice` ends the error of a message whose schema is not there.
    """

    def __init__(
        self, rules: Rules, schemas: Mapping[str, SchemaText], unknown_advice: str
    ) -> None:
        self._schemas = schemas
        self._unknown_advice = unknown_advice
        self._readers: dict[bytes, ValueReader] = {}
        self._given = _reader(schemas[GIVEN]) if GIVEN in schemas else None
        self._envelopes = Envelopes(rules)
        self._key_role = rules.id if rules.id and keys.is_key_path(rules.id) else None

    def schemas_named(self, messages: list[Message]) -> set[str]:
        """The schemas that it takes to decode these messages, by their framing."""
        return schemas_named(messages, of_keys=self._key_role is not None)

    def decode(self, messages: Iterable[Message]) -> Decoded:
        return decode_each(messages, self.record)

    def record(self, message: Message) -> Record | None:
        """None for a tombstone or a deletion."""
        if message.record is not None:
            return message.record
        record = self.value(framed_value(message) if message.value_schema_id else message.value)
        if self._key_role and record is not None:
            record[self._key_role] = keys.id_in(self._read_key(message), self._key_role)
        return record

    def value(self, framed: bytes | None) -> Record | None:
        """The record in a value whose framing, if it has any, stands in front."""
        if framed is None:
            return None
        is_json = framed and framed[0] > LAST_MAGIC_BYTE and not self._given
        record = parse_json(framed) if is_json else self._read(framed)
        return self._envelopes.open(record) if "op" in record or "payload" in record else record

    def _read(self, framed: bytes) -> Record:
        if len(framed) > MAX_RECORD_BYTES:
            raise too_large()
        if self._given:
            return _read_unframed(framed, self._given)
        if (named := schema_id(framed)) is None:
            return parse_json(framed)
        reader = self._readers.get(named) or self._reader_of(named)
        if reader is None:
            problem = f"it is framed for a schema registry, as schema {schema_name(named)}"
            raise RecordError(f"{problem}{self._unknown_advice}", "unreadable")
        try:
            return _as_record(reader(framed[len(named) :]))
        except ValueError as error:
            problem = f"cannot be read with schema {schema_name(named)}: {plain(error, 200)}"
            raise RecordError(problem, "unreadable") from None

    def _read_key(self, message: Message) -> Any:
        """A key that is an integer of 8 bytes also begins with a zero, but names no schema."""
        framed = framed_key(message)
        if framed and (named := schema_id(framed)) and (reader := self._reader_of(named)):
            try:
                return reader(framed[len(named) :])
            except ValueError:
                pass
        return None if message.key is None else keys.read_unframed(message.key)

    def _reader_of(self, named: bytes) -> ValueReader | None:
        if named not in self._readers and (schema := self._schemas.get(schema_name(named))):
            self._readers[named] = _reader(schema)
        return self._readers.get(named)


def _read_unframed(value: bytes, reader: ValueReader) -> Record:
    """JSON may stand among such values, as late labels often do."""
    if value[:1] == b"{":
        try:
            return parse_json(value)
        except RecordError:
            pass
    try:
        return _as_record(reader(value))
    except ValueError as error:
        advice = "; if it is framed, give --schema-registry instead" if schema_id(value) else ""
        problem = f"cannot be read with --schema: {plain(error, 200)}{advice}"
        raise RecordError(problem, "unreadable") from None


def _as_record(value: Any) -> Record:
    if type(value) is not dict:
        raise ValueError(f"it holds {quote(value)}, and no record")
    return value


def _reader(schema: SchemaText) -> ValueReader:
    """A schema that is not valid is the fault of the messages that name it."""
    schema.require_library()
    try:
        return schema.reader()
    except ValueError as error:
        reason = f"the schema cannot be used: {error}"

    def refuse(raw: bytes) -> Any:
        raise ValueError(reason)

    return refuse
