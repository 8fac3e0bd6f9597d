"""ARFF, the format of Weka, MOA and OpenML: a list of attributes, and then dense or sparse rows."""

import re
from typing import Any, NamedTuple

import numpy as np

from streamsvm.errors import RecordError, StreamsvmError, quote
from streamsvm.records.batch import HEAD_RECORDS, Head
from streamsvm.records.decoding import too_large
from streamsvm.records.rows import NonZeros, Records
from streamsvm.records.schema import Schema
from streamsvm.records.values import MAX_FIELDS, MAX_RECORD_BYTES, number
from streamsvm_adapters.files.formats.csv.bulk import BulkReader
from streamsvm_adapters.files.formats.csv.cells import Dialect
from streamsvm_adapters.files.formats.csv.layout import TableLayout
from streamsvm_adapters.files.formats.reading import (
    Context,
    LineBatch,
    NotUtf8,
    Reading,
    batches,
)
from streamsvm_adapters.files.text import Block, Text
from streamsvm_adapters.uses import Use, uses_of

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)")
_VALUE = re.compile(rf"""\s*+((?:\d+\s+)?(?:{_QUOTED})|(?!['"])[^,%]*+)\s*+(,|%.*|$)""")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_NOT_IN_BULK = (b'"', b"%", b"{", b"\t", b"\\", b"''")


class _Attribute(NamedTuple):
    name: str
    levels: list[str]
    """The values of a nominal attribute."""

    def is_coded(self) -> bool:
        """Whether its levels would pass for numbers. With only two, that makes no difference."""
        return len(self.levels) > 2 and any(number(level) is not None for level in self.levels)


def read(text: Text, start: Block, context: Context) -> Reading:
    attributes, skip = _header(text.name, start)
    while text.lines < skip:
        text.skip(text.peek(len(start.data)).first(skip - text.lines))
    body = Block(start.data[start.starts[skip] :], skip + 1).first(HEAD_RECORDS)
    reader = _Reader(_named(attributes, context.schema), body, context)
    return Reading(reader.head, batches(text, context.block_size, reader.careful, reader.in_bulk))


def _header(file: str, start: Block) -> tuple[list[_Attribute], int]:
    """The attributes, and the number of the line that says `@data`."""
    attributes: dict[str, _Attribute] = {}
    for line, raw in enumerate(start, 1):
        text = raw.decode(errors="replace").strip()
        if text.lower().startswith("@data") and attributes:
            return list(attributes.values()), line
        if not text or text.lower().startswith(("%", "@relation")):
            continue
        try:
            attribute = _attribute(text)
            if attributes.setdefault(attribute.name, attribute) is not attribute:
                raise RecordError(f"two attributes are named {quote(attribute.name)}")
            if len(attributes) > MAX_FIELDS:
                raise RecordError(f"there are over {MAX_FIELDS:,} attributes")
        except RecordError as error:
            raise StreamsvmError(f"{file}, line {line}: {error}") from None
    raise StreamsvmError(f"{file} has no line @data within its first 8 MiB")


def _attribute(line: str) -> _Attribute:
    match = _ATTRIBUTE.fullmatch(line)
    if not match:
        raise RecordError(f"{quote(line)} is neither an @attribute nor @data")
    name, kind = _unquoted(match[1]), match[2]
    if kind.lower().startswith("relational"):
        raise RecordError(f"{quote(name)} is relational, and such bags of rows cannot be read")
    levels = _values(kind[1 : kind.rfind("}")]) if kind.startswith("{") else []
    return _Attribute(name, list(map(_unquoted, levels)))


def _named(attributes: list[_Attribute], schema: Schema) -> list[_Attribute]:
    """Under the schema's names. Unless another is named, the last attribute is the label."""
    names = list(schema.spellings(one.name for one in attributes).values())
    label = schema.rules.label
    if label in ("label", "-1") and label not in names and names[-1] not in schema.fields:
        names[-1] = label
    return [one._replace(name=name) for one, name in zip(attributes, names, strict=True)]


class _Reader:
    def __init__(self, attributes: list[_Attribute], body: Block, context: Context) -> None:
        self._names = [one.name for one in attributes]
        uses = uses_of(self._names, context.schema)
        coded = [one.name for one in attributes if one.is_coded() and uses[one.name] is Use.FEATURE]
        uses |= dict.fromkeys(coded, Use.CATEGORY)
        self._omitted = {
            place: one.levels[0] if one.levels else "0"
            for place, one in enumerate(attributes)
            if uses[one.name] is not Use.FEATURE or (one.levels and number(one.levels[0]) != 0)
        }
        """What a sparse row means by leaving an attribute out, unless that is the number 0."""

        first = self.careful(body)
        self.head = Head(first.rows, categorical=coded) if len(first.errors) < len(first) else None
        self._closing_comma = body.data.rstrip().endswith(b",")  # as MOA writes its rows
        layout = TableLayout(
            Dialect(",", quote="'"),
            header=self._names + [""] * self._closing_comma,
            columns={name: place for place, name in enumerate(self._names)},
            uses=uses,
            skip=0,
            head=[],
            spellings={},
        )
        self._bulk = BulkReader(layout, context.numbers_as_text)

    def in_bulk(self, block: Block) -> LineBatch | None:
        """Dense rows with no comments or escapes are a table with single quotes."""
        if any(sign in block.data for sign in _NOT_IN_BULK):
            return None
        batch = self._bulk.read(block)
        if batch is None or np.any(batch.firsts != batch.lasts):
            return None
        if self._closing_comma and batch.block.data.count(b",\n") != len(batch):
            return None
        return batch

    def careful(self, block: Block) -> LineBatch:
        lines = {i: line for i, line in enumerate(block) if line.lstrip()[:1] not in b"%"}
        records: list[dict[str, Any]] = []
        errors = {}
        for line in lines.values():
            try:
                records.append(self._record(line))
            except RecordError as error:
                errors[len(records)] = error.with_traceback(None)
                records.append({})
        return LineBatch(Records(records), errors, block=block, firsts=np.fromiter(lines, np.intp))

    def _record(self, line: bytes) -> dict[str, Any]:
        if len(line) > MAX_RECORD_BYTES:
            raise too_large()
        try:
            text = line.decode().strip()
        except UnicodeDecodeError:
            raise NotUtf8 from None
        if text.startswith("{"):
            return self._sparse(text)
        values, width = _values(text), len(self._names)
        if len(values) < width or any(values[width:]):
            message = f"there are {width:,} attributes, but this row has {len(values):,} values"
            raise RecordError(message, "unreadable")
        return dict(zip(self._names, map(_unquoted, values), strict=False))

    def _sparse(self, text: str) -> dict[Any, Any]:
        """`{index value, index value}`"""
        inside, brace, rest = text[1:].rpartition("}")
        if not brace or rest.lstrip()[:1] not in "%":
            raise RecordError("a sparse row must end with its }", "unreadable")
        cells = dict(self._omitted)
        for entry in filter(None, _values(inside)):
            match = re.fullmatch(r"([0-9]{1,9})\s+(.*[^}])", entry)
            if not match or int(match[1]) >= len(self._names):
                raise RecordError(f"{quote(entry)} is no attribute's index and value", "unreadable")
            cells[int(match[1])] = _unquoted(match[2])
        return NonZeros((self._names[place], cells[place]) for place in sorted(cells))


def _values(text: str) -> list[str]:
    """The values between commas and before any comment, still in their quotes."""
    values, at = [], 0
    while match := _VALUE.match(text, at):
        values.append(match[1].rstrip())
        if match[2] != ",":
            return values
        at = match.end()
    raise RecordError("a quote is not closed", "unreadable")


def _unquoted(value: str) -> str:
    if not value.startswith(("'", '"')):
        return value
    return re.sub(r"\\(.)", lambda escape: _ESCAPED.get(escape[1], escape[1]), value[1:-1])
