"""The bytes of a file or a pipe, decompressed, as they become available."""

import io
import os
import select
import stat
import threading
from collections.abc import Callable, Generator, Iterator
from itertools import chain
from typing import Any

from streamsvm.errors import StreamsvmError

STDIN = "-"
TICK = 0.05
"""The seconds between two looks at an input that has nothing new."""

_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd"}
_MAGIC = 5
_PIPE_REFILL = 0.002


class Closed(Exception):
    """The source was closed while its reading thread waited."""


def is_repeatable(path: str) -> bool:
    """Whether `path` names a file that can be read again. Standard input is always new."""
    return path not in (STDIN, "/dev/stdin") and os.path.isfile(path)


class Feed(io.RawIOBase):
    """One input. While `wanted()` is true, the end of a plain file is only a pause."""

    def __init__(self, path: str, size: int, closing: threading.Event) -> None:
        self.name = "standard input" if path == STDIN else path
        self._ahead = b""
        self._file = io.FileIO(0, closefd=False) if path == STDIN else io.FileIO(path)
        self._size, self._closing = size, closing
        self.wanted: Callable[[], bool] | None = None
        self.status = os.fstat(self._file.fileno())
        self._on_disk = stat.S_ISREG(self.status.st_mode)
        self.repeatable = is_repeatable(path)
        self.compression: str | None = None
        self.taken = 0
        self._start, self._content = b"", self._unpacked()

    @property
    def followed(self) -> bool:
        return self.wanted is not None and not self.compression

    def start(self) -> bytes:
        """The content's first few bytes, or more."""
        while len(self._start) < _MAGIC and (chunk := next(self._content, None)) is not None:
            self._start += chunk
        return self._start

    def chunks(self) -> Iterator[bytes]:
        """The content. An empty chunk says that nothing more is there just now."""
        return chain([self._start], self._content)

    def _unpacked(self) -> Generator[bytes, None, None]:
        while len(self._ahead) < _MAGIC and (chunk := self._next()) is not None:
            self._ahead += chunk
        found = (name for magic, name in _COMPRESSIONS.items() if self._ahead.startswith(magic))
        self.compression = next(found, None)
        if self.compression:
            yield from self._decompressed()
        else:
            yield self._ahead
            yield from iter(self._next, None)

    def _decompressed(self) -> Iterator[bytes]:
        import pyarrow

        # From a native file, a whole chunk is inflated without the GIL.
        packed: Any = pyarrow.OSFile(os.fsencode(self.name)) if self.repeatable else self
        try:
            with pyarrow.input_stream(packed, compression=self.compression) as stream:
                while chunk := stream.read(self._size):
                    self.taken = packed.tell() if self.repeatable else self.taken
                    yield chunk
        except OSError as error:
            raise StreamsvmError(
                f"{self.name}: the {self.compression} data is cut short or damaged ({error})"
            ) from None

    def _next(self) -> bytes | None:
        """The next bytes as they are stored: empty after a wait in vain, None at the end."""
        if self._closing.is_set():
            raise Closed
        chunk = self._file.read(self._size) if self._on_disk else self._from_pipe()
        if chunk is None:
            return b""
        self.taken += len(chunk)
        if chunk:
            return chunk
        if self.followed and self.wanted and self.wanted() and not self._shrank():
            self._closing.wait(TICK)
            return b""
        return None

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

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        """The stored bytes, for a decompressor."""
        while not self._ahead and (chunk := self._next()) is not None:
            self._ahead = chunk
        taken, self._ahead = self._ahead[:size], self._ahead[size:]
        return taken

    def close(self) -> None:
        if hasattr(self, "_content"):
            self._content.close()
            self._file.close()
        super().close()
