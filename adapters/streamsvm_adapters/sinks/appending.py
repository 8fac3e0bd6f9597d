"""An output file that holds each result once, however often its run is killed and resumed."""

from __future__ import annotations

import logging
import os
import stat
import sys
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from streamsvm.protocols import Position, Sink

if TYPE_CHECKING:
    from streamsvm.protocols import RunView
    from streamsvm.results import Results

STDOUT = Path("-")
_TAIL = 4096

log = logging.getLogger(__name__)


class AppendedFile:
    """Continues a file that its position knows, and replaces any other. `-` is standard output.

    The position has a length and a checksum for each file that was written and still exists.

    Nothing is cut before the first `write`, so a start that fails leaves the file as it was.
    A pipe or a device cannot be cut back, and has no position.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._file: BinaryIO | None = None
        self._length: int | None = None
        self._uncut = False
        self._marks: dict[str, list[int | None]] = {}

    def open(self, position: Position) -> None:
        if self.path in (STDOUT, Path("/dev/stdout")):
            self._file = open(sys.stdout.fileno(), "wb", closefd=False)  # noqa: SIM115
            return
        self._file = self.path.open("ab")
        status = os.fstat(self._file.fileno())
        if stat.S_ISREG(status.st_mode):
            self._length, self._uncut = self._kept(position or {}, status.st_size), True
            self._marks = {
                path: at for path, at in (position or {}).items() if os.path.exists(path)
            }

    def write(self, data: bytes | bytearray) -> None:
        assert self._file
        if self._uncut:
            self._file.truncate(self._length)
            self._uncut = False
        self._file.write(data)
        self._file.flush()  # for those who follow the file
        if self._length is not None:
            self._length += len(data)

    def flush(self) -> Position:
        assert self._file
        if self._length is None:
            return None
        os.fsync(self._file.fileno())
        return self._marks | {str(self.path.resolve()): [self._length, self._tail(self._length)]}

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _kept(self, position: Position, size: int) -> int:
        """How much of the file to keep."""
        own = position.get(str(self.path.resolve()))
        for length, tail in [own] if own else sorted(position.values(), key=lambda at: -at[0]):
            if length <= size and self._tail(length) == tail:  # under any name: it may have moved
                return int(length)
        if own and size:
            log.warning("%s has changed since the checkpoint; adding to its end", self.path)
            return size
        return 0

    def _tail(self, length: int) -> int | None:
        """A checksum of the bytes just before `length`, by which the file is known again."""
        try:
            with self.path.open("rb") as file:
                start = file.seek(max(0, length - _TAIL))
                return zlib.crc32(file.read(length - start))
        except FileNotFoundError:  # moved away while open, as by log rotation
            return None


class FileSink(Sink):
    """A sink that appends lines to a file. A subclass says which."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.file = AppendedFile(path)

    def lines(self, results: Results) -> bytes:
        raise NotImplementedError

    def open(self, position: Position, run: RunView) -> None:
        self.file.open(position)

    def write(self, results: Results) -> None:
        self.file.write(self.lines(results))

    def flush(self) -> Position:
        return self.file.flush()

    def close(self) -> None:
        self.file.close()
