"""The bytes of a file or a pipe, decompressed, as they become available."""

import io
import os
import select
import stat
import threading
from collections.abc import Callable, Generator, Iterator
from itertools import chain
from typing import Self

from streamsvm.errors import StreamsvmError
from streamsvm_adapters.files.compression import FAULTS, MAGIC_BYTES, compression_of, unpacked

STDIN = "-"
TICK = 0.05
"""The seconds between two looks at an input that has nothing new."""

_PIPE_REFILL = 0.002
_NEAR = 2**15


class Closed(Exception):
    """The source was closed while its reading thread waited."""


def is_repeatable(path: str) -> bool:
    """Whether `path` names a file that can be read again. Standard input is always new."""
    return path not in (STDIN, "/dev/stdin") and os.path.isfile(path)


class _Pipe(io.RawIOBase):
    """Chunks as the file that a decompressor reads."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._ahead = filter(None, chunks), b""

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        ahead = self._ahead or next(self._chunks, b"")
        self._ahead = ahead[size:]
        return ahead[:size]


class Content:
    """One input. While `wanted()` is true, the end of a plain file is only a pause."""

    def __init__(self, path: str, size: int, closing: threading.Event) -> None:
        self.name = "standard input" if path == STDIN else path
        self._file = io.FileIO(0, closefd=False) if path == STDIN else io.FileIO(path)
        self._size, self._closing = size, closing
        self.wanted: Callable[[], bool] | None = None
        self.status = os.fstat(self._file.fileno())
        self._on_disk = stat.S_ISREG(self.status.st_mode)
        self.repeatable = is_repeatable(path)
        self.compression: str | None = None
        self.inner_name = self.name
        """That of the file within an archive, once `start` has been called."""
        self.taken = 0
        self._start, self._chunks = b"", self._unpacked()

    @property
    def followed(self) -> bool:
        return self.wanted is not None and not self.compression

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._chunks.close()
        self._file.close()

    def start(self) -> bytes:
        """The content's first few bytes, or more."""
        self._start = self._start or _opening(self._chunks)
        return self._start

    def chunks(self) -> Iterator[bytes]:
        """The content. An empty chunk says that nothing more is there just now."""
        return chain([self.start()], self._chunks)

    def _unpacked(self) -> Generator[bytes, None, None]:
        stored = iter(self._next, None)
        start = _opening(stored)
        self.compression = compression_of(start)
        chunks = chain([start], stored)
        yield from self._decompressed(chunks, self.compression) if self.compression else chunks

    def _decompressed(self, chunks: Iterator[bytes], compression: str) -> Iterator[bytes]:
        import pyarrow

        packed = pyarrow.OSFile(os.fsencode(self.name)) if self.repeatable else _Pipe(chunks)
        try:
            with packed, unpacked(self.name, packed, compression) as (stream, self.inner_name):
                while chunk := stream.read(self._size):
                    if self.repeatable:
                        self._check_open()
                        self.taken = packed.tell()
                    yield chunk
        except StreamsvmError:
            raise
        except FAULTS as error:
            raise StreamsvmError(
                f"{self.name}: the {compression} data is cut short or damaged ({error})"
            ) from None

    def _check_open(self) -> None:
        if self._closing.is_set():
            raise Closed

    def _next(self) -> bytes | None:
        """The next bytes as they are stored: empty after a wait in vain, None at the end."""
        self._check_open()
        chunk = self._from_disk() if self._on_disk else self._from_pipe()
        if chunk is None:
            return b""
        self.taken += len(chunk)
        if chunk:
            return chunk
        if self.followed and self.wanted and self.wanted() and not self._shrank():
            self._closing.wait(TICK)
            return b""
        return None

    def _from_disk(self) -> bytes:
        """On to a line's end if one is near, so that a text's chunk is a block as it stands."""
        following = os.pread(self._file.fileno(), _NEAR, self.taken + self._size - 1)
        return self._file.read(self._size + max(following.find(b"\n"), 0))

    def _from_pipe(self) -> bytes | None:
        """A pipe holds little, so gather from it for as long as it is promptly refilled."""
        gathered, wait = bytearray(), TICK
        while len(gathered) < self._size and select.select([self._file], [], [], wait)[0]:
            part = self._file.read(2**16)
            gathered += part
            if len(part) < 2**12:
                return bytes(gathered)
            wait = _PIPE_REFILL
        return bytes(gathered) or None

    def _shrank(self) -> bool:
        return os.fstat(self._file.fileno()).st_size < self.taken


def _opening(chunks: Iterator[bytes]) -> bytes:
    """Take enough of `chunks` to hold any magic number."""
    start = b""
    while len(start) < MAGIC_BYTES and (chunk := next(chunks, None)) is not None:
        start += chunk
        if not chunk and b"\n" in start:  # a live input may begin with one short line
            break
    return start
