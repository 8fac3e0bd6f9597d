"""How much of each file has been read. A file is known by its content, not by its name.

So a renamed, copied or compressed file is not learned again, and a new file under an old name is.
"""

import zlib
from typing import Any, NamedTuple

OPENING = 2**16
"""How many of a file's first bytes pick the marks that are worth checking in full."""


class Mark(NamedTuple):
    """A place in a file."""

    path: str
    size: int
    """The bytes of text that were read, or all the bytes of a Parquet file."""
    checksum: int
    """Their CRC-32."""
    opening: int
    """That of the first `OPENING` of them."""
    line: int
    """The lines, or Parquet rows, that were read."""
    stamp: list[int] | None = None
    """That of the file, if it was read to its end. While it holds, nothing needs checking."""


class Ledger:
    """The reading thread's view. Each mark serves one file a round, so two equal files are two."""

    def __init__(self, marks: list[Mark]) -> None:
        self.marks = marks
        self._free: set[int] = set()
        self.begin_round()

    def begin_round(self) -> None:
        self._free = set(range(len(self.marks)))
        self._stamps: dict[tuple[int, ...], list[int]] = {}
        for index, mark in enumerate(self.marks):
            self._stamps.setdefault(tuple(mark.stamp or ()), []).append(index)

    def finished(self, stamp: list[int]) -> int | None:
        """The mark of a file that has not been touched since it was read to its end."""
        return next((i for i in self._stamps.get(tuple(stamp), ()) if i in self._free), None)

    def candidates(self, start: bytes) -> list[int]:
        """The marks of files that began with `start`, the furthest first."""
        sizes = {index: min(self.marks[index].size, OPENING) for index in self._free}
        openings = {size: zlib.crc32(start[:size]) for size in set(sizes.values())}
        found = [i for i, size in sizes.items() if self.marks[i].opening == openings[size]]
        return sorted(found, key=lambda i: (-self.marks[i].size, -self.marks[i].line, i))

    def knows(self, path: str) -> bool:
        return any(self.marks[index].path == path for index in self._free)

    def claim(self, index: int) -> Mark:
        self._free.discard(index)
        return self.marks[index]

    def write(self, index: int | None, mark: Mark) -> int:
        """Move a mark, or add one. Returns its index."""
        index = len(self.marks) if index is None else index
        self.marks[index : index + 1] = [mark]
        return index


def load(position: Any) -> list[Mark]:
    return [Mark(**mark) for mark in position or ()]


def dump(marks: list[Mark]) -> list[dict[str, Any]]:
    return [mark._asdict() for mark in marks]
