"""The bulk reader of tables: pyarrow, for the blocks on which it cannot go wrong."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv
from streamsvm.records.table import Table

from streamsvm.kinds import Kind
from streamsvm.records.columns import Column, Numbers, Values
from streamsvm.records.values import MAX_RECORD_BYTES, MISSING
from streamsvm_adapters.arrow import codes, column, floats
from streamsvm_adapters.files.formats.csv.layout import TableLayout
from streamsvm_adapters.files.formats.reading import LineBatch
from streamsvm_adapters.files.text import Block

_QUOTE, _LINE_FEED = b'"\n'
_SHARES, _COLUMN_BYTES = 8, 4096
"""pyarrow's threads take a block in this many shares, unless a column would get fewer bytes."""
_WORDS = pa.dictionary(pa.int32(), pa.string())


class CleanBlocks:
    """Reads the `numbers` as floats, the `strings` as text, and the others dictionary-coded."""

    def __init__(self, layout: TableLayout, numbers: list[str], strings: set[str]) -> None:
        self._layout, self._strings = layout, strings
        spellings = {name: layout.spellings[name] for name in numbers}
        marks = [spelling.mark for spelling in spellings.values()]
        mark = max(".,", key=marks.count) if layout.separator != "," else "."
        self._numbers = {
            name for name, own in spellings.items() if (own.mark or ".") == mark and not own.unit
        }
        self._places = [str(place) for place in range(len(layout.header))]
        # Columns that are left out are read too: they must be text, and may make a row not blank.
        types = dict.fromkeys(self._places, pa.string())
        for name, place in layout.columns.items():
            if name not in strings:
                types[str(place)] = pa.float64() if name in self._numbers else _WORDS
        # Looking for every spelling of a missing value takes time, so that waits for a need.
        self._conversions = [
            csv.ConvertOptions(column_types=types, null_values=spellings, decimal_point=mark)
            for spellings in ([""], sorted(MISSING))
        ]
        self._spare = self._places[max(i for i, name in enumerate(layout.header) if name) + 1 :]

    def read(self, block: Block) -> LineBatch | None:
        lasts = self._record_ends(block)
        if lasts is None or not len(lasts) or block.data.startswith(b"\xef\xbb\xbf"):
            return None
        block = block.first(lasts[-1] + 1)
        firsts = np.concatenate(([0], lasts[:-1] + 1))
        sizes = block.starts[lasts + 1] - block.starts[firsts] - 1
        firsts, lasts = firsts[sizes > 0], lasts[sizes > 0]
        if not 0 < sizes.max() <= MAX_RECORD_BYTES:
            return None
        parsed = self._parsed(block.data, int(sizes.max()), bool((firsts != lasts).any()))
        if parsed is None or len(parsed) != len(firsts):
            return None
        if any(cell.strip() for place in self._spare for cell in parsed[place].to_pylist()):
            return None
        columns = {
            name: self._column(name, parsed.column(place).chunk(0))
            for name, place in self._layout.columns.items()
        }
        return LineBatch(Table(columns, len(parsed)), block=block, firsts=firsts, lasts=lasts)

    def _parsed(self, data: bytes, longest: int, spanning: bool) -> pa.Table | None:
        share = max(len(data) // _SHARES, 2 * longest, len(self._places) * _COLUMN_BYTES) + 2
        reading = csv.ReadOptions(column_names=self._places, block_size=share)
        parsing = csv.ParseOptions(delimiter=self._layout.separator, newlines_in_values=spanning)
        for tried, converting in enumerate(self._conversions):
            with suppress(pa.ArrowInvalid):
                parsed = csv.read_csv(pa.py_buffer(data), reading, parsing, converting)
                del self._conversions[:tried]
                return parsed.combine_chunks()
        return None

    def _record_ends(self, block: Block) -> NDArray[np.intp] | None:
        """The lines that end outside quotes. None unless quotes only enclose whole cells."""
        if b'"' not in block.data:
            return np.arange(len(block))
        data = np.frombuffer(block.data, np.uint8)
        quotes = np.flatnonzero(data == _QUOTE)
        is_edge = np.zeros(256, bool)
        is_edge[[_QUOTE, _LINE_FEED, ord(self._layout.separator)]] = True
        # Before the first byte comes, by wrapping round, the block's last line feed.
        if not (is_edge[data[quotes[::2] - 1]].all() and is_edge[data[quotes[1::2] + 1]].all()):
            return None
        return np.flatnonzero(np.searchsorted(quotes, block.starts[1:]) % 2 == 0)

    def _column(self, name: str, array: pa.Array) -> Column:
        if name in self._numbers:
            return Numbers(floats(array))
        if name in self._strings:
            return column(name, array, Kind.STRING)
        cells = self._layout.respelled(name, array.dictionary.to_pylist())
        return Values(cells, codes(array.indices))
