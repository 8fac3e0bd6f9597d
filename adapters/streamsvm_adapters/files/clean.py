"""The quick way through a table: pyarrow, for the blocks on which it cannot go wrong."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from streamsvm.kinds import MAX_RECORD_BYTES, MISSING
from streamsvm.rows import Column, Numbers, Table, Values
from streamsvm_adapters.arrow import codes, floats
from streamsvm_adapters.files.layout import Layout
from streamsvm_adapters.files.reading import LineBatch
from streamsvm_adapters.files.text import Block

_QUOTE, _LINE_FEED = b'"\n'
_THREADS = 2
_WORDS = pa.dictionary(pa.int32(), pa.string())


class CleanBlocks:
    """Reads the `numbers` as floats, and the other columns as dictionary-coded text."""

    def __init__(self, layout: Layout, numbers: list[str]) -> None:
        self._layout = layout
        marks = [layout.marks[name] for name in numbers]
        mark = max(".,", key=marks.count) if layout.separator != "," else "."
        self._numbers = {name for name in numbers if (layout.marks[name] or ".") == mark}
        self._places = [str(place) for place in range(len(layout.header))]
        # Columns that are left out are read too: they must be text, and may make a row not blank.
        types = dict.fromkeys(self._places, pa.string())
        for name, place in layout.columns.items():
            types[str(place)] = pa.float64() if name in self._numbers else _WORDS
        self._convert = csv.ConvertOptions(
            column_types=types, null_values=sorted(MISSING), decimal_point=mark
        )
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
        share = max(len(block.data) // _THREADS, 2 * int(sizes.max())) + 2
        reading = csv.ReadOptions(column_names=self._places, block_size=share)
        spanning = bool((firsts != lasts).any())
        parsing = csv.ParseOptions(delimiter=self._layout.separator, newlines_in_values=spanning)
        try:
            parsed = csv.read_csv(pa.py_buffer(block.data), reading, parsing, self._convert)
        except pa.ArrowInvalid:
            return None
        if len(parsed) != len(firsts):
            return None
        if any(cell.strip() for place in self._spare for cell in parsed[place].to_pylist()):
            return None
        parsed = parsed.combine_chunks()
        columns = {
            name: self._column(name, parsed.column(place).chunk(0))
            for name, place in self._layout.columns.items()
        }
        if _may_hold_no_record(columns, len(parsed)):
            return None
        return LineBatch(Table(columns, len(parsed)), block=block, firsts=firsts, lasts=lasts)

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
        cells = self._layout.respelled(name, array.dictionary.to_pylist())
        return Values(cells, codes(array.indices))


def _may_hold_no_record(columns: dict[str, Column], length: int) -> bool:
    """Whether some row could be bare separators, or the header again."""
    suspects = np.arange(length)
    for name, column in sorted(columns.items(), key=lambda item: isinstance(item[1], Values)):
        if isinstance(column, Numbers):
            suspects = suspects[np.isnan(np.asarray(column.array)[suspects])]
        elif isinstance(column, Values):
            empty = np.array([value.strip() in ("", name) for value in column.values])
            suspects = suspects[empty[np.asarray(column.codes)[suspects]]]
        if not len(suspects):
            return False
    return True
