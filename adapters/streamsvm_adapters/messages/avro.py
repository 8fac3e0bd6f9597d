"""Avro values as records. fastavro decodes them."""

import json
from collections.abc import Iterator, Mapping
from io import BytesIO
from typing import Any

import fastavro
from fastavro import _read_py

from streamsvm_adapters.messages.values import (
    COUNTED_TIMES,
    VARIABLE_SCALE_DECIMAL,
    Converter,
    ValueReader,
    decimal,
    plain_value,
)

NamedTypes = Mapping[str, Any]


def reader(text: str, references: Mapping[str, str]) -> ValueReader:
    """Reads one value that was written with this schema."""
    named: dict[str, Any] = {}
    try:
        for reference in references.values():
            _parse(reference, named)
        schema = _parse(text, named)
    except Exception as error:  # fastavro has no one class for them
        raise ValueError(f"not an Avro schema: {type(error).__name__}: {error}") from None
    # Only a record keeps the named types at hand, and is not parsed again for every message.
    if wrapped := not (isinstance(schema, dict) and schema["type"] == "record"):
        field = {"name": "value", "type": schema}
        schema = _parse(json.dumps({"type": "record", "name": "_", "fields": [field]}), named)
    _refuse_endless_arrays(schema, named)
    # The compiled reader follows any depth of nesting, until the process runs out of stack.
    read = _read_py.schemaless_reader if _is_recursive(named) else fastavro.schemaless_reader
    convert = _Converters(named).of(schema)

    def read_value(raw: bytes) -> Any:
        stream = BytesIO(raw)
        try:
            record: Any = read(stream, schema)
            if convert:
                record = convert(record)
        except Exception as error:
            raise ValueError(f"{type(error).__name__}: {error}".rstrip(": ")) from None
        if stream.tell() < len(raw):
            raise ValueError("bytes are left over")
        return record["value"] if wrapped else record

    return read_value


def is_safe_to_compile(schema: Any) -> bool:
    """Whether fastavro's compiled reader may read values of this parsed record schema, which
    would crash on deep nesting. Raises for a schema that no reader should be given."""
    _refuse_endless_arrays(schema, schema["__named_schemas"])
    return not _is_recursive(schema["__named_schemas"])


def converter(schema: Any) -> Converter:
    """Makes what fastavro has read with this parsed schema plain, in place."""
    named = schema.get("__named_schemas", {}) if isinstance(schema, dict) else {}
    return _Converters(named).of(schema) or (lambda value: value)


def _parse(text: str, named: dict[str, Any]) -> Any:
    return fastavro.parse_schema(json.loads(text), named, _ignore_default_error=True)


class _Converters:
    """Visits only those parts of a value that are not plain already."""

    def __init__(self, named: NamedTypes) -> None:
        self._named = named
        self._of_records: dict[str, Converter | None] = {}

    def of(self, schema: Any) -> Converter | None:
        """None if there is nothing to convert."""
        if isinstance(schema, list):
            return self._of_union([branch for branch in schema if branch != "null"])
        if isinstance(schema, str):
            return self.of(self._named.get(schema, {"type": schema}))
        kind = schema["type"]
        counted = COUNTED_TIMES.get(schema.get("logicalType") or schema.get("connect.name"))
        if counted and kind in ("int", "long"):
            return counted
        if "logicalType" in schema or kind in ("bytes", "fixed"):
            return plain_value
        if kind == "record":
            return self._of_record(schema)
        if kind == "array" and (of_item := self.of(schema["items"])):
            return lambda items: [of_item(item) for item in items]
        if kind == "map" and (of_entry := self.of(schema["values"])):
            return lambda entries: {key: of_entry(entry) for key, entry in entries.items()}
        return None

    def _of_union(self, branches: list[Any]) -> Converter | None:
        converters = [convert for branch in branches if (convert := self.of(branch))]
        if not converters:
            return None
        if len(branches) > 1:  # fastavro does not tell which branch it read
            return plain_value
        return lambda value: None if value is None else converters[0](value)

    def _of_record(self, schema: Any) -> Converter | None:
        name = schema["name"]
        if name == VARIABLE_SCALE_DECIMAL:
            return lambda record: decimal(record["value"], record["scale"])
        if name in self._of_records:
            return self._of_records[name]
        fields: list[tuple[str, Converter]] = []

        def convert(record: dict[str, Any]) -> dict[str, Any]:
            for field, of_field in fields:
                record[field] = of_field(record[field])
            return record

        self._of_records[name] = convert  # for a field of the record's own type
        fields += [(one["name"], c) for one in schema["fields"] if (c := self.of(one["type"]))]
        self._of_records[name] = convert if fields else None
        return self._of_records[name]


def _parts(schema: Any) -> Iterator[Any]:
    """A type and all that are written within it."""
    yield schema
    if isinstance(schema, dict):
        inner = [field["type"] for field in schema.get("fields", ())]
        schema = inner + [schema[key] for key in ("items", "values") if key in schema]
    for part in schema if isinstance(schema, list) else ():
        yield from _parts(part)


def _is_recursive(named: NamedTypes) -> bool:
    """A type is defined before it is named, so a circle always leads back to an enclosing type."""
    return any(name in _parts(definition) for name, definition in named.items())


def _refuse_endless_arrays(schema: Any, named: NamedTypes) -> None:
    """Where an item takes no bytes, a message of ten bytes can hold billions."""

    def is_empty(part: Any, within: frozenset[str]) -> bool:
        part = named.get(part, {"type": part}) if isinstance(part, str) else part
        if isinstance(part, list) or part.get("name") in within:
            return False
        if part["type"] == "record":
            return all(is_empty(one["type"], within | {part["name"]}) for one in part["fields"])
        return bool(part["type"] == "null" or part.get("size") == 0)

    for part in _parts([schema, *named.values()]):
        if isinstance(part, dict) and "items" in part and is_empty(part["items"], frozenset()):
            raise ValueError("it has an array whose items hold nothing")
