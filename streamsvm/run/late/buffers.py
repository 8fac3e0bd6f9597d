"""Numbers and texts as bytes, in the machine's own byte order."""

from typing import Any

import cython
import numpy as np

from streamsvm.features.vector import grown

if not cython.compiled:
    from cython.cimports.libc.string import memcmp, memcpy
    from cython.cimports.streamsvm.run.late.buffers import bytes_at, is_ascii, text_at, utf8_of


class Writer:
    """Bytes that grow at their end."""

    def __init__(self) -> None:
        self.data = np.zeros(64, np.int8)
        self.size = 0

    def put(self, source: Any, size: int) -> None:
        """Add `size` bytes from a C pointer."""
        if self.size + size >= len(self.data):
            self._grow(self.size + size + 1)
        memcpy(cython.address(self.data[self.size]), source, size)
        self.size += size

    def _grow(self, size: int) -> None:
        self.data = grown(self.data, size)

    def put_byte(self, value: int) -> None:
        self.put(cython.address(value), 1)

    def put_int(self, value: int) -> None:
        self.put(cython.address(value), 4)

    def put_long(self, value: int) -> None:
        self.put(cython.address(value), 8)

    def put_float(self, value: float) -> None:
        self.put(cython.address(value), 8)

    def put_count(self, value: int) -> None:
        """Seven bits a byte, so that a small count takes one."""
        while value >= 128:
            self.put_byte(value & 127 | 128)
            value >>= 7
        self.put_byte(value)

    def put_sized(self, source: Any, size: int) -> None:
        self.put_count(size)
        self.put(source, size)

    def put_bytes(self, value: bytes) -> None:
        letters = value
        self.put_sized(letters, len(value))

    def put_text(self, value: str) -> None:
        size = 0
        letters = utf8_of(value, cython.address(size))
        self.put_sized(letters, size)

    def extend(self, other: "Writer") -> None:
        self.put(cython.address(other.data[0]), other.size)

    def assign(self, value: bytes) -> None:
        letters = value
        self.size = 0
        self.put(letters, len(value))

    def to_bytes(self) -> bytes:
        value: bytes = bytes_at(cython.address(self.data[0]), self.size)
        return value


class Reader:
    """Reads back what a `Writer` wrote. The bytes must have passed their checksum."""

    def __init__(self) -> None:
        self.start(b"")

    def start(self, data: bytes) -> None:
        self.data = data
        self.letters = data
        self.at = 0

    def get(self, target: Any, size: int) -> None:
        memcpy(target, cython.address(self.letters[self.at]), size)
        self.at += size

    def get_byte(self) -> int:
        self.at += 1
        return self.letters[self.at - 1]

    def get_int(self) -> int:
        value = 0
        self.get(cython.address(value), 4)
        return value

    def get_float(self) -> float:
        value = 0.0
        self.get(cython.address(value), 8)
        return value

    def get_count(self) -> int:
        value, shift, byte = 0, 0, 128
        while byte >= 128:
            byte = self.get_byte()
            value |= (byte & 127) << shift
            shift += 7
        return value

    def skip_sized(self) -> int:
        """Returns how many bytes were skipped after their count."""
        size = self.get_count()
        self.at += size
        return size

    def get_bytes(self) -> bytes:
        size = self.skip_sized()
        value: bytes = bytes_at(cython.address(self.letters[self.at - size]), size)
        return value

    def get_text(self) -> str:
        size = self.skip_sized()
        value: str = text_at(cython.address(self.letters[self.at - size]), size)
        return value

    def has_text(self, value: str) -> bool:
        """Whether `get_text` would give this."""
        if not is_ascii(value):
            return self.get_text() == value
        size = 0
        letters = utf8_of(value, cython.address(size))
        if self.skip_sized() != size:
            return False
        is_same: bool = memcmp(cython.address(self.letters[self.at - size]), letters, size) == 0
        return is_same
