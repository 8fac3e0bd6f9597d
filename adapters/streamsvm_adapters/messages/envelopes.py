"""Take a record out of Kafka Connect's JSON envelope, and out of a Debezium change event."""

import base64
from typing import Any

from streamsvm.errors import RecordError, quote
from streamsvm.records.decoding import parse_json
from streamsvm.records.roles import pop_path
from streamsvm.settings import Rules
from streamsvm_adapters.messages.values import COUNTED_TIMES, VARIABLE_SCALE_DECIMAL, decimal

_DECIMAL = "org.apache.kafka.connect.data.Decimal"
_ENVELOPE_FIELDS = frozenset(["schema", "payload"])
_EVENT_FIELDS = frozenset(
    ["before", "after", "op", "source", "transaction", "ts_ms", "ts_us", "ts_ns"]
) | {"updateDescription", "message"}  # of MongoDB's updates, and of PostgreSQL's messages
_WITH_A_ROW = ("c", "r", "u")  # created, read in a snapshot, updated
_WITHOUT = ("d", "t", "m")  # deleted, truncated, a message


class Envelopes:
    """Opens envelopes, but for those that the rules look into, as `--label after.fraud` does."""

    def __init__(self, rules: Rules) -> None:
        roots = {path.partition(".")[0] for path in (rules.label, rules.features) if path}
        self._opens_connect = roots.isdisjoint(_ENVELOPE_FIELDS)
        self._opens_events = roots.isdisjoint(_EVENT_FIELDS)
        self._event_roles = [
            role for role in rules.roles() if role and role.partition(".")[0] in _EVENT_FIELDS
        ]

    def holds_one(self, record: dict[str, Any]) -> bool:
        """Whether `open` would give something other than `record`."""
        return (self._opens_connect and is_connect_envelope(record)) or (
            self._opens_events and _is_change_event(record)
        )

    def open(self, record: dict[str, Any]) -> dict[str, Any] | None:
        """The record within, or the same if it is no envelope. None for a deletion."""
        if "payload" in record and self._opens_connect and is_connect_envelope(record):
            payload = connect_payload(record)
            if payload is None:
                return None
            record = _as_record(payload, "payload")
        if "op" in record and self._opens_events and _is_change_event(record):
            return self._row(record) if record["op"] in _WITH_A_ROW else None
        return record

    def _row(self, event: dict[str, Any]) -> dict[str, Any]:
        """The event's own fields can have a role too, as in `--time source.ts_ms`."""
        row = _as_record(event.get("after"), "after")
        for role in self._event_roles:
            if role.partition(".")[0] not in row:
                row[role] = pop_path(event, role)
        return row


def is_connect_envelope(record: dict[str, Any]) -> bool:
    if record.keys() != _ENVELOPE_FIELDS:
        return False
    schema = record["schema"]
    return schema is None or (isinstance(schema, dict) and "type" in schema)


def connect_payload(envelope: dict[str, Any]) -> Any:
    """The payload, with the decimals and times that its schema declares."""
    try:
        return _typed(envelope["payload"], envelope["schema"] or {})
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        message = f"the payload does not fit its Kafka Connect schema: {error}"
        raise RecordError(message, "unreadable") from None


def _typed(value: Any, schema: dict[str, Any]) -> Any:
    if value is None:
        return None
    kind, name = schema.get("type"), schema.get("name")
    if name in COUNTED_TIMES and isinstance(value, int):
        return COUNTED_TIMES[name](value)
    if name == VARIABLE_SCALE_DECIMAL:
        return decimal(base64.b64decode(value["value"]), int(value["scale"]))
    if name == _DECIMAL and isinstance(value, str):  # a number, under decimal.format=NUMERIC
        return decimal(base64.b64decode(value, validate=True), int(schema["parameters"]["scale"]))
    if kind == "struct":
        for field in schema["fields"]:
            if field["field"] in value and _needs_typing(field):
                value[field["field"]] = _typed(value[field["field"]], field)
    elif kind == "array":
        return [_typed(item, schema["items"]) for item in value]
    elif kind == "map":  # a list of pairs, unless its keys are strings
        entries = value.items() if isinstance(value, dict) else value
        return {str(key): _typed(entry, schema["values"]) for key, entry in entries}
    return None if kind == "bytes" and name != _DECIMAL else value


def _needs_typing(schema: dict[str, Any]) -> bool:
    return "name" in schema or schema["type"] in ("struct", "array", "map", "bytes")


def _is_change_event(record: dict[str, Any]) -> bool:
    return (
        record.get("op") in _WITH_A_ROW + _WITHOUT
        and record.keys() <= _EVENT_FIELDS
        and not record.keys().isdisjoint(("before", "after", "source"))
    )


def _as_record(value: Any, field: str) -> dict[str, Any]:
    """Connectors that have no schema for a document, such as MongoDB's, send its JSON as text."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        return parse_json(value.encode())
    if not isinstance(value, dict):
        raise RecordError(f"{field!r} should hold the record, not {quote(value)}", "unreadable")
    return value
