"""Protobuf messages as records. The protobuf library decodes them."""

import base64
import importlib
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import lru_cache
from operator import attrgetter
from typing import Any

from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass

from streamsvm_adapters.messages.framing import split_message_indexes
from streamsvm_adapters.messages.values import (
    Converter,
    ValueReader,
    decimal,
    plain_value,
    timestamp,
)

_WRAPPERS = ("Double", "Float", "Int64", "UInt64", "Int32", "UInt32", "Bool", "String", "Bytes")
_NANOS = 10**9


def _sorted(value: Any) -> Any:
    """The library gives a map's entries in an order that differs from one process to the next."""
    if isinstance(value, dict):
        return {key: _sorted(value[key]) for key in sorted(value)}
    return [_sorted(item) for item in value] if isinstance(value, list) else value


_WELL_KNOWN: dict[str, Converter] = {
    **{f"google.protobuf.{name}Value": lambda m: plain_value(m.value) for name in _WRAPPERS},
    **{
        f"google.protobuf.{name}": lambda m: _sorted(json_format.MessageToDict(m))
        for name in ("Struct", "Value", "ListValue")
    },
    "google.protobuf.Timestamp": lambda m: timestamp(m.seconds * _NANOS + m.nanos, _NANOS),
    "google.protobuf.Duration": lambda m: (m.seconds * _NANOS + m.nanos) / _NANOS,
    "google.type.Date": lambda m: f"{m.year:04}-{m.month:02}-{m.day:02}",
    "google.type.TimeOfDay": lambda m: f"{m.hours:02}:{m.minutes:02}:{m.seconds:02}",
    "google.type.Decimal": lambda m: plain_value(Decimal(m.value or 0)),
    "google.type.Money": lambda m: {
        "currency_code": m.currency_code,
        "amount": (m.units * _NANOS + m.nanos) / _NANOS,
    },
    "confluent.type.Decimal": lambda m: decimal(m.value, m.scale),
}


def reader(text: str, references: Mapping[str, str], message: str | None) -> ValueReader:
    """Reads values of the type `message`, or else of the type that each begins by saying."""
    pool = DescriptorPool()
    try:
        for name, reference in references.items():
            _add(pool, _file(name, reference))
        _add(pool, file := _file("main schema", text))
        named = message and _message_reader(pool.FindMessageTypeByName(message))
    except (DecodeError, KeyError, TypeError) as error:
        raise ValueError(f"not a Protobuf schema: {error}") from None

    @lru_cache(maxsize=1000)
    def reader_at(indexes: tuple[int, ...]) -> ValueReader:
        names, types = [file.package] if file.package else [], file.message_type
        for index in indexes:
            if not 0 <= index < len(types):
                raise ValueError(f"the schema has no message type at {list(indexes)}")
            names.append(types[index].name)
            types = types[index].nested_type
        return _message_reader(pool.FindMessageTypeByName(".".join(names)))

    def read_value(raw: bytes) -> Any:
        indexes, rest = split_message_indexes(raw)
        return reader_at(indexes)(rest)

    return named or read_value


def _file(name: str, text: str) -> FileDescriptorProto:
    file = FileDescriptorProto.FromString(base64.b64decode(text, validate=True))
    file.name = name  # as those that import it know it
    return file


def _add(pool: DescriptorPool, file: FileDescriptorProto) -> None:
    for name in file.dependency:
        try:
            pool.FindFileByName(name)
        except KeyError:
            _add(pool, _built_in(name))
    pool.Add(file)


def _built_in(name: str) -> FileDescriptorProto:
    """A file that a registry takes for granted, and lists among no schema's references."""
    if re.fullmatch(r"google/(protobuf|type)/[a-z_]+\.proto", name):
        try:
            module = importlib.import_module(name.replace("/", ".").removesuffix(".proto") + "_pb2")
        except ImportError:
            raise ValueError(f"it imports {name}, which is not installed") from None
        return FileDescriptorProto.FromString(module.DESCRIPTOR.serialized_pb)
    if name == "confluent/meta.proto":  # only annotations, which change no value
        return FileDescriptorProto(name=name)
    if re.fullmatch(r"confluent/types?/decimal\.proto", name):
        file = FileDescriptorProto(name=name, package="confluent.type", syntax="proto3")
        fields = file.message_type.add(name="Decimal").field
        optional = FieldDescriptorProto.LABEL_OPTIONAL
        fields.add(name="value", number=1, label=optional, type=FieldDescriptorProto.TYPE_BYTES)
        fields.add(name="scale", number=3, label=optional, type=FieldDescriptorProto.TYPE_INT32)
        return file
    raise ValueError(f"it imports {name}, which is not among its references")


def _message_reader(descriptor: Any) -> ValueReader:
    parse, convert = GetMessageClass(descriptor).FromString, _Converters().of_message(descriptor)

    def read_value(raw: bytes) -> Any:
        try:
            return convert(parse(raw))
        except (DecodeError, ArithmeticError, json_format.Error) as error:
            raise ValueError(str(error)) from None

    return read_value


class _Converters:
    """The library's own `MessageToDict` is five times slower, and leaves out zeros and `false`."""

    def __init__(self) -> None:
        self._of_messages = dict(_WELL_KNOWN)

    def of_message(self, descriptor: Any) -> Converter:
        """A field that is not set is None if the schema can tell that, and otherwise its zero."""
        if descriptor.full_name in self._of_messages:
            return self._of_messages[descriptor.full_name]
        names = [field.name for field in descriptor.fields]
        optional = [field.name for field in descriptor.fields if field.has_presence]
        values_of = _getter(names)
        special: list[tuple[str, Converter]] = []

        def convert(message: Any) -> dict[str, Any]:
            record = dict(zip(names, values_of(message), strict=False))
            for name in optional:
                if not message.HasField(name):
                    record[name] = None
            for name, of_field in special:
                if (value := record[name]) is not None:
                    record[name] = of_field(value)
            return record

        self._of_messages[descriptor.full_name] = convert  # for a field of its own type
        special += [(one.name, c) for one in descriptor.fields if (c := self._of_field(one))]
        return convert

    def _of_field(self, field: Any) -> Converter | None:
        """None if the field's value is plain already."""
        if field.message_type and field.message_type.GetOptions().map_entry:
            of_entry = self._of_value(field.message_type.fields_by_name["value"]) or plain_value
            return lambda entries: {str(key): of_entry(entries[key]) for key in sorted(entries)}
        of_value = self._of_value(field)
        if field.is_repeated:
            return (lambda items: [of_value(item) for item in items]) if of_value else list
        return of_value

    def _of_value(self, field: Any) -> Converter | None:
        if field.message_type:
            return self.of_message(field.message_type)
        if field.enum_type:
            names = {value.number: value.name for value in reversed(field.enum_type.values)}
            return lambda number: names.get(number) or f"unknown {number}"
        return plain_value if field.type == FieldDescriptor.TYPE_BYTES else None


def _getter(names: list[str]) -> Callable[[Any], Any]:
    """Gives a message's values in one call."""
    if len(names) > 1:
        return attrgetter(*names)
    return lambda message: [getattr(message, name) for name in names]
