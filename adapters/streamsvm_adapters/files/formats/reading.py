"""What the readers of all formats are given, and what they give."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamsvm.errors import RecordError
from streamsvm.records.batch import Batch, Head
from streamsvm.records.schema import Schema
from streamsvm.records.values import MAX_RECORD_BYTES
from streamsvm_adapters.files.options import FileOptions
from streamsvm_adapters.files.scanners.lexing import longest_line
from streamsvm_adapters.files.text import ENCODING_ADVICE, Block, Text, is_utf8

BLOCK_SIZE = 4 * 2**20
MOST_ROWS = 2**16
_PIECES_PER_BLOCK = 128


@dataclass(frozen=True)
class Context:
    options: FileOptions
    schema: Schema
    block_size: int = BLOCK_SIZE
    """About how many bytes make a batch."""
    numbers_as_text: bool = False
    """Whether a table's cells are wanted as text, even those that spell numbers."""
    folders: tuple[str, ...] = ()
    """Those in which the files were found, if they were listed by someone else."""


@dataclass(kw_only=True)
class LineBatch(Batch):
    """The records of a block of text."""

    block: Block
    firsts: NDArray[np.intp] | None = None
    """The line of the block on which each row starts, unless row i is line i."""
    lasts: NDArray[np.intp] | None = None
    """The line on which each row ends, if some span several."""
    file: str = ""

    def _first(self, index: int) -> int:
        return index if self.firsts is None else int(self.firsts[index])

    def place(self, index: int) -> dict[str, Any]:
        return {"file": self.file, "line": self.block.line + self._first(index)}

    def raw(self, index: int) -> bytes | None:
        first = self._first(index)
        last = first if self.lasts is None else self.lasts[index]
        return self.block.lines(first, last)

    def reject_other_encodings(self) -> None:
        """Reject the rows that are not UTF-8, for that reason."""
        for index in () if self.block.is_utf8() else range(len(self)):
            if not is_utf8(self.raw(index) or b""):
                self.errors[index] = NotUtf8()


@dataclass(kw_only=True)
class RowBatch(Batch):
    """Records of a binary format, which are placed by their number."""

    file: str
    first: int
    """How many of the file's rows come before it."""
    share: float
    """About how much of the file has been read with it."""

    def place(self, index: int) -> dict[str, Any]:
        return {"file": self.file, "row": self.first + index + 1}


class Reading(NamedTuple):
    """What a reader makes of a text."""

    head: Head | None
    batches: Iterator[LineBatch]
    """From where the text stands, which may be past its head."""


def batches(
    text: Text,
    size: int,
    careful: Callable[[Block], LineBatch],
    quick: Callable[[Block], LineBatch | None] | None = None,
    piece: int | None = None,
) -> Iterator[LineBatch]:
    """Read the rest of `text`: `careful` a `piece` at a time, or `quick` up to `size` bytes.

    `quick` takes only a block that is well formed, and gives what `careful` would. After a refusal
    the blocks are small and then grow again, so that a bad row slows only its neighbours.
    """
    piece = piece or max(size // _PIECES_PER_BLOCK, 1)
    step = size if quick else piece
    while block := text.peek(step).first(MOST_ROWS):
        batch = quick(block) if quick and longest_line(block.starts) <= MAX_RECORD_BYTES else None
        if batch is None:
            batch = careful(block if step <= piece else text.peek(piece))
            step = piece
        else:
            step = min(2 * step, size)
        if len(block) == MOST_ROWS:
            step = min(step, len(block.data))
        batch.file = text.name
        text.skip(batch.block)
        yield batch


def filled_lines(block: Block) -> tuple[NDArray[np.intp], list[bytes]]:
    """The lines that are not blank, and the index of each."""
    lines = {index: line for index, line in enumerate(block) if line and not line.isspace()}
    return np.fromiter(lines, np.intp), list(lines.values())


class NotUtf8(RecordError):
    def __init__(self) -> None:
        super().__init__(f"not UTF-8; {ENCODING_ADVICE}", "unreadable")
