"""Split a table's lines into records, so that a broken one costs its own line and no other."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from streamsvm.errors import RecordError
from streamsvm.records.values import MAX_RECORD_BYTES
from streamsvm_adapters.files.formats.reading import NotUtf8, too_large
from streamsvm_adapters.files.text import Block

_WITHIN_QUOTES = '(?:[^"]++|"")*+'


class Record(NamedTuple):
    first: int
    last: int
    """The lines of the block that it spans."""
    cells: list[str] | RecordError


class _Unclosed(Exception):
    """The text ends within quotes."""


def unquoted(text: str) -> str:
    """What the text between a cell's quotes stands for."""
    return text.replace('""', '"')


class Splitter:
    """With a `width`, each record has that many cells or is an error.

    The standard library's reader would need its limit on a cell's size raised for the whole
    process, so the cells are found by patterns.
    """

    def __init__(self, separator: str, width: int | None = None) -> None:
        self.separator, self.width = separator, width
        mark, spaces = re.escape(separator), "" if separator == " " else " *+"
        self._cells = re.compile(f'{mark}{spaces}(?:"({_WITHIN_QUOTES})"|("))?([^{mark}]*)')
        """Each one's part within quotes, or else a quote that is left open, and the rest."""
        well_formed = f'{spaces}(?:"{_WITHIN_QUOTES}"{spaces}|(?!")[^{mark}]*+)'
        self._ends = re.compile(f"(?:{well_formed}{mark})*+{well_formed}")
        self._goes_on = re.compile(f'(?:{well_formed}{mark})*+{spaces}"{_WITHIN_QUOTES}')
        self._fruitless = 0
        """Up to this line, a quote that is open at a line's end is known never to close well."""

    def records(self, block: Block, last: bool = True) -> Iterator[Record]:
        """A blank row has no cells. Unless the block is the `last`, an open quote ends it early."""
        index = 0
        while index < len(block):
            end = index
            cells: list[str] | RecordError
            try:
                try:
                    cells = self._split(block.lines(index, index))
                except _Unclosed:
                    cells, end = self._spanning(block, index, last)
                cells = self._fitted(cells)
            except _Unclosed:
                return
            except UnicodeDecodeError:
                cells = NotUtf8()
            except RecordError as error:
                cells = error.with_traceback(None)
            yield Record(index, end, cells)
            index = end + 1

    def _split(self, record: bytes) -> list[str]:
        """Stray quotes are taken as spreadsheets take them."""
        if len(record) > MAX_RECORD_BYTES:
            raise too_large()
        text = record.decode()
        if '"' not in text:
            return text.split(self.separator)
        cells = self._cells.findall(self.separator + text)
        if any(left_open for _, left_open, _ in cells):
            raise _Unclosed
        return [unquoted(within) + rest for within, _, rest in cells]

    def _spanning(self, block: Block, first: int, last: bool) -> tuple[list[str], int]:
        """A record with line breaks in quotes, and its last line. It must be well formed."""
        if block.line + first >= self._fruitless:
            size = 0
            for end in range(first, len(block)):
                line = block.lines(end, end)
                size += len(line) + 1
                # Every line but the first begins within quotes.
                text = '"' * (end > first) + line.decode(errors="replace")
                if size > MAX_RECORD_BYTES + 1 or not self._goes_on.fullmatch(text):
                    break
            else:
                if not last:
                    raise _Unclosed
            if self._ends.fullmatch(text):
                with suppress(RecordError, UnicodeDecodeError):
                    return self._fitted(self._split(block.lines(first, end))), end
            self._fruitless = block.line + end
        raise RecordError("a quote is not closed", "unreadable")

    def _fitted(self, cells: list[str]) -> list[str]:
        if not any(map(str.strip, cells)):
            return []
        if self.width is None:
            return cells
        if len(cells) < self.width or any(map(str.strip, cells[self.width :])):
            message = f"the table has {self.width:,} columns, but this row {len(cells):,}"
            raise RecordError(message, "unreadable")
        return cells[: self.width]
