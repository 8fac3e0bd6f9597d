"""How much of each file has been read. A file is known by its content, not by its name.

So a renamed, copied or compressed file is not learned again, and a new file under an old name is.
"""

import os
from collections import defaultdict
from typing import NamedTuple

from zlib_ng.zlib_ng import crc32  # that of zlib, several times as fast

_OPENING = 2**16
_ENDS = 2**23


class Digest(NamedTuple):
    """Stands for a file's first bytes: its text as far as it was read. Or for a binary file."""

    size: int = 0
    checksum: int = 0
    opening: int = 0
    """The checksum of the very first of them, which rules most other files out at once."""

    def extended(self, data: bytes) -> "Digest":
        opening = crc32(data[: max(_OPENING - self.size, 0)], self.opening)
        return Digest(self.size + len(data), crc32(data, self.checksum), opening)

    @classmethod
    def of_ends(cls, path: str) -> "Digest":
        """Parquet ends with the sizes of all its parts, and Avro repeats a random mark."""
        size = os.path.getsize(path)
        with open(path, "rb") as file:
            digest = cls().extended(file.read(_ENDS))
            file.seek(max(size - _ENDS, 0))
            return digest.extended(file.read())._replace(size=size)


class Mark(NamedTuple):
    """A place in a file."""

    path: str
    digest: Digest
    lines: int
    """The lines, or rows of a binary file, that were read."""
    stamp: list[int] | None = None
    """That of the file, if it was read to its end. While it holds, nothing needs checking."""


class Ledger:
    """Each mark serves one file a round, so that two equal files in one command count as two."""

    def __init__(self, marks: list[Mark]) -> None:
        self._marks = marks
        self._current: int | None = None
        self.begin_round()

    def begin_round(self) -> None:
        self._free = dict(enumerate(self._marks))
        self._by_stamp = defaultdict(list)
        for index, mark in self._free.items():
            self._by_stamp[str(mark.stamp)].append(index)

    def untouched(self, stamp: list[int]) -> int | None:
        """The mark of a file that has not changed since it was read to its end."""
        return next((index for index in self._by_stamp[str(stamp)] if index in self._free), None)

    def candidates(self, start: bytes) -> list[tuple[int, Digest]]:
        """The marks that may be in a file that begins with `start`, the nearest first."""
        sizes = {index: min(mark.digest.size, _OPENING) for index, mark in self._free.items()}
        openings = {size: crc32(start[:size]) for size in set(sizes.values())}
        digests = ((index, mark.digest) for index, mark in self._free.items())
        found = [(i, digest) for i, digest in digests if digest.opening == openings[sizes[i]]]
        return sorted(found, key=lambda one: one[1].size)

    def with_digest(self, digest: Digest) -> int | None:
        """The furthest mark in a file that is known by its ends."""
        found = [index for index, mark in self._free.items() if mark.digest == digest]
        return max(found, key=lambda index: self._free[index].lines, default=None)

    def knows(self, path: str) -> bool:
        return any(mark.path == path for mark in self._free.values())

    def claim(self, index: int | None) -> Mark | None:
        """Turn to the next file, which goes on from that mark or else is new."""
        self._current = index
        return None if index is None else self._free.pop(index)

    def move(self, mark: Mark) -> dict[int, Mark]:
        """Move the current file's mark. Returns it by its index."""
        index = self._current = len(self._marks) if self._current is None else self._current
        self._marks[index : index + 1] = [mark]
        return {index: mark}
