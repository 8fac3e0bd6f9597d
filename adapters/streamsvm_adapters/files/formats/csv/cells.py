"""Split a table's lines into records, so that a broken one costs its own line and no other."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from streamsvm.errors import RecordError
from streamsvm.records.decoding import too_large
from streamsvm.records.values import MAX_RECORD_BYTES
from streamsvm_adapters.files.formats.reading import NotUtf8
from streamsvm_adapters.files.text import Block


class Dialect(NamedTuple):
    """How a table's cells are set apart."""

    separator: str
    aligned: bool = False
    """Whether the separator is any run of spaces, as in a table of fixed widths."""
    backslashes: bool = False
    """Whether a backslash within quotes escapes a quote, as Spark writes it."""
    quote: str = '"'

    def unquoted(self, text: str) -> str:
        """What the text between a cell's quotes stands for."""
        if not (self.backslashes and "\\" in text):
            return text.replace(2 * self.quote, self.quote)
        escaped = rf"\\([\\{self.quote}])|{self.quote}({self.quote})"
        return re.sub(escaped, r"\1\2", text)


class Record(NamedTuple):
    first: int
    last: int
    """The lines of the block that it spans."""
    cells: list[str] | RecordError


class _Unclosed(Exception):
    """The text ends within quotes."""


class Splitter:
    """With `widths`, each record has as many cells as the first says, or is an error. Up to the
    second, a row may have more, which are dropped.

    The standard library's reader would need its limit on a cell's size raised for the whole
    process, so the cells are found by patterns.
    """

    def __init__(self, dialect: Dialect, widths: tuple[int, int] | None = None) -> None:
        self._dialect, self._widths = dialect, widths
        mark, quote = re.escape(dialect.separator), dialect.quote
        after = "" if dialect.separator == " " else " *+"
        before = " *+" if dialect.aligned else after
        plain = rf"[^{quote}\\]++|\\.?" if dialect.backslashes else f"[^{quote}]++"
        within = f"(?:{plain}|{quote}{quote})*+"
        self._cells = re.compile(
            f"{mark}{before}(?:{quote}({within}){quote}|({quote}))?([^{mark}]*)"
        )
        """Each one's part within quotes, or else a quote that is left open, and the rest."""
        well_formed = f"{before}(?:{quote}{within}{quote}{after}|(?!{quote})[^{mark}]*+)"
        self._ends = re.compile(f"(?:{well_formed}{mark})*+{well_formed}")
        self._goes_on = re.compile(f"(?:{well_formed}{mark})*+{before}{quote}{within}")
        self._fruitless = 0
        """Up to this line, a quote that is open at a line's end is known never to close well."""

    @cached_property
    def _escaping(self) -> "Splitter":
        return Splitter(self._dialect._replace(backslashes=True))

    def needs_backslashes(self, line: str) -> bool:
        """Whether this line is well formed only if a backslash escapes a quote."""
        return (
            f"\\{self._dialect.quote}" in line
            and not self._ends.fullmatch(line)
            and bool(self._escaping._ends.fullmatch(line))
        )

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
        dialect = self._dialect
        text = text.strip(" ") if dialect.aligned else text
        if dialect.quote not in text:
            cells = text.split(dialect.separator)
            return [cell for cell in cells if cell] if dialect.aligned else cells
        if self.needs_backslashes(text):
            return self._escaping._split(record)
        found = self._cells.findall(dialect.separator + text)
        if any(left_open for _, left_open, _ in found):
            raise _Unclosed
        return [dialect.unquoted(within) + rest for within, _, rest in found]

    def _spanning(self, block: Block, first: int, last: bool) -> tuple[list[str], int]:
        """A record with line breaks in quotes, and its last line. It must be well formed."""
        if block.line + first >= self._fruitless:
            size = 0
            for end in range(first, len(block)):
                line = block.lines(end, end)
                size += len(line) + 1
                # Every line but the first begins within quotes.
                text = self._dialect.quote * (end > first) + line.decode(errors="replace")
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
        if self._widths is None:
            return cells
        least, most = self._widths
        if len(cells) < least or any(map(str.strip, cells[most:])):
            message = f"the table has {most:,} columns, but this row {len(cells):,}"
            raise RecordError(message, "unreadable")
        return cells[:least]
