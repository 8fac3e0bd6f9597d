"""A waiting record's features as a few bytes each, and back.

They are kept by name, as they came, so any model can learn them. Each is a tag that says how its
value is written, then its name unless that follows the one before, then the value.
"""

from collections.abc import Hashable
from typing import Any

import cython

from streamsvm.errors import RecordError, StateError
from streamsvm.run.plain import plain
from streamsvm.store.packing import frozen, pack, unpack

if not cython.compiled:
    from math import fabs

    from cython.cimports.libc.math import rint

    from streamsvm.records.columns import Column, Numbers
    from streamsvm.records.rows import Rows, Table
    from streamsvm.run.late.buffers import Reader, Writer

END, DECIMAL, FLOAT, WHOLE, TRUE, FALSE, TEXT, OTHER = range(8)
VALUE_BITS, NUMBERED, SPELLED = 15, 16, 32
"""With NUMBERED, the name's number follows the tag; with SPELLED, the name itself."""

MOST_NAMES = 10_000
LARGEST_INT = 2**31 - 1
DECIMALS = 1e4  # a number with up to four decimals takes half the room


class FeatureCodec:
    STORED = "names"

    def __init__(self) -> None:
        self.names: list[Hashable] = []
        self.out = Writer()
        """What `encode` wrote last."""
        self.table: Table | None = None
        self.column_names: list[Hashable] = []
        self.columns: list[Column] = []
        """Those of the latest table, in lists, which are quicker to go through than its dict."""
        self.restored()

    def restored(self) -> None:
        self.names = list(map(frozen, self.names))
        self.numbers = {name: number for number, name in enumerate(self.names)}
        self.expected = 0
        """The number of the name that need not be written."""

    def encode(self, rows: Rows, i: int) -> None:
        self.out.size = self.expected = 0
        try:
            if isinstance(rows, Table):
                self._put_cells(rows, i)
            else:
                for name, value in rows.record(i).items():
                    self._put(name, value)
        except (StateError, RecursionError, UnicodeError) as error:
            raise RecordError(f"the record cannot wait: {error}") from None
        self.out.put_byte(END)

    def _put_cells(self, table: Table, i: int) -> None:
        if table is not self.table:
            self.table, self.column_names = table, list(table.columns)
            self.columns = list(table.columns.values())
        for k in range(len(self.columns)):
            name, column = self.column_names[k], self.columns[k]
            if type(column) is Numbers:
                numbers = column
                if numbers.array[i] == numbers.array[i]:
                    self._put_float(name, numbers.array[i])
                    continue
            self._put(name, column.get(i))

    def _put(self, name: Hashable, value: Any) -> None:
        if type(value) is float:
            self._put_float(name, value)
        elif type(value) is str:
            self._put_tag(name, TEXT)
            self.out.put_text(value)
        elif type(value) is bool:
            self._put_tag(name, TRUE if value else FALSE)
        elif type(value) is int and abs(value) <= LARGEST_INT:
            self._put_tag(name, WHOLE)
            self.out.put_int(value)
        elif value is not None:
            self._put_tag(name, OTHER)
            self.out.put_bytes(pack(plain(value)))

    def _put_float(self, name: Hashable, value: float) -> None:
        scaled = rint(value * DECIMALS)
        if fabs(scaled) <= LARGEST_INT and scaled / DECIMALS == value:
            self._put_tag(name, DECIMAL)
            self.out.put_int(cython.cast(cython.int, scaled))
        else:
            self._put_tag(name, FLOAT)
            self.out.put_float(value)

    def _put_tag(self, name: Hashable, tag: int) -> None:
        number = self._number_of(name)
        if number == self.expected:
            self.out.put_byte(tag)
        elif number >= 0:
            self.out.put_byte(tag | NUMBERED)
            self.out.put_count(number)
        else:
            self.out.put_byte(tag | SPELLED)
            self.out.put_bytes(pack(name))
        self.expected = number + 1

    def _number_of(self, name: Hashable) -> int:
        """-1 for a name that has none, and can have none."""
        if self.expected < len(self.names):
            if self.names[self.expected] is name:
                return self.expected
            if self.names[self.expected] == name:
                self.names[self.expected] = name  # the next row is likely to have this very key
                return self.expected
        if name not in self.numbers and len(self.names) < MOST_NAMES:
            pack(name)  # which refuses one that a checkpoint could not hold
            self.numbers[name] = len(self.names)
            self.names.append(name)
        number: int = self.numbers.get(name, -1)
        return number

    def decode(self, reader: Reader) -> dict[Hashable, Any]:
        record: dict[Hashable, Any] = {}
        number, tag = -1, reader.get_byte()
        while tag != END:
            if tag & SPELLED:
                number, name = -1, frozen(unpack(reader.get_bytes()))
            else:
                number = reader.get_count() if tag & NUMBERED else number + 1
                name = self.names[number]
            record[name] = _value(reader, tag & VALUE_BITS)
            tag = reader.get_byte()
        return record


def _value(reader: Reader, tag: int) -> Any:
    if tag == DECIMAL:
        return reader.get_int() / DECIMALS
    if tag == FLOAT:
        return reader.get_float()
    if tag == TEXT:
        return reader.get_text()
    if tag == WHOLE:
        return reader.get_int()
    if tag == OTHER:
        return unpack(reader.get_bytes())
    return tag == TRUE
