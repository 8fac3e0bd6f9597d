"""Split a table's lines into records, so that a broken one costs its own line and no other."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from streamsvm.errors import RecordError
from streamsvm.records.values import MAX_RECORD_BYTES
from streamsvm_adapters.files.formats.reading import NotUtf8, too_large
from streamsvm_adapters.files.text import Block

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))


class Record(NamedTuple):
    first: int
    last: int
    """The lines of the block that it spans."""
    cells: list[str] | RecordError


class _Unclosed(Exception):
    """The block ends within quotes."""


class Splitter:
    """With a `width`, each record has that many cells or is an error."""

    def __init__(self, separator: str, width: int | None = None) -> None:
        self.separator, self.width = separator, width
        self._padding = re.compile(rf'(?<!")" +(?={re.escape(separator)}|$)')
        self._fruitless = 0
        """Up to this line, a quote that is open at a line's end is known never to close well."""

    def records(self, block: Block, last: bool = True) -> Iterator[Record]:
        """A blank row has no cells. Unless the block is the `last`, an open quote ends it early."""
        lines = block.data.split(b"\n")[:-1]
        index = 0
        while index < len(lines):
            end = index
            cells: list[str] | RecordError
            try:
                try:
                    cells = self._line(lines[index])
                except _Unclosed:
                    cells, end = self._spanning(lines, index, block.line, last)
                cells = self._fitted(cells)
            except _Unclosed:
                return
            except UnicodeDecodeError:
                cells = NotUtf8()
            except RecordError as error:
                cells = error.with_traceback(None)
            yield Record(index, end, cells)
            index = end + 1

    def _line(self, line: bytes) -> list[str]:
        """Within one line, stray quotes are taken as spreadsheets take them."""
        if len(line) > MAX_RECORD_BYTES:
            raise too_large()
        text = line.decode()
        if '"' not in text:
            return text.split(self.separator)
        cells = next(csv.reader([text + "\n"], delimiter=self.separator, skipinitialspace=True))
        if cells[-1].endswith("\n"):
            raise _Unclosed
        return cells

    def _spanning(
        self, lines: list[bytes], first: int, line: int, last: bool
    ) -> tuple[list[str], int]:
        """A record with line breaks in quotes, and its last line. It must be well formed."""

        def following() -> Iterator[str]:
            size = 0
            for index in range(first, len(lines)):
                size += len(lines[index]) + 1
                if size > MAX_RECORD_BYTES + 1:
                    return
                yield self._padding.sub('"', lines[index].decode()) + "\n"
            if not last:
                raise _Unclosed

        if line + first >= self._fruitless:
            dialect = {"delimiter": self.separator, "skipinitialspace": True, "strict": True}
            reader = csv.reader(following(), **dialect)  # type: ignore[arg-type]
            try:
                return self._fitted(next(reader)), first + reader.line_num - 1
            except (csv.Error, RecordError, UnicodeDecodeError):
                self._fruitless = line + first + reader.line_num - 1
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
