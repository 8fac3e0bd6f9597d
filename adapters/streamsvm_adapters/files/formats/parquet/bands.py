"""Very many columns of numbers in one row group, decoded a band of columns at a time.

A column that is being decoded holds its dictionary and a page. A thousand such columns at once
would take much memory, and would drive each other out of the processor's cache.
"""

import math
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from streamsvm.errors import StreamsvmError
from streamsvm_adapters import arrow
from streamsvm_adapters.files.scanners.cutting import cut

Decode = Callable[[list[str], int], Iterator[pa.RecordBatch]]
"""Gives these columns of the row group, so many rows at a time."""

VALUES_AT_ONCE = 2**20
MOST_VALUES = 2**24
"""More than these wait in a temporary file."""


class _Stored(NamedTuple):
    """A piece in the temporary file."""

    place: int
    shape: tuple[int, ...]


class Bands:
    """The first `length` rows of a row group that has `group_length`, in parts of `rows` rows."""

    def __init__(
        self, columns: list[str], decode: Decode, group_length: int, length: int, rows: int
    ) -> None:
        self._decode, self._rows = decode, rows
        width = max(VALUES_AT_ONCE // group_length, 1)
        self._bands = [columns[start : start + width] for start in range(0, len(columns), width)]
        self._decoded = 0
        self._parts: deque[list[NDArray[np.float64] | _Stored]] = deque(
            [] for _ in range(math.ceil(length / rows))
        )
        """Each part's piece of each band."""
        self._is_large = length * len(columns) > MOST_VALUES
        self._file: IO[bytes] | None = None

    def prepare(self, share: float) -> None:
        """Decode until this share of the bands is ready."""
        while self._decoded < int(share * len(self._bands)):
            pieces = self._pieces(self._bands[self._decoded])
            for part, piece in zip(self._parts, pieces, strict=False):
                part.append(self._stored(piece) if self._is_large else piece)
            self._decoded += 1

    def take(self) -> list[NDArray[np.float64]]:
        """The columns of the next part, which is then forgotten."""
        self.prepare(1.0)
        return [column for piece in self._parts.popleft() for column in self._loaded(piece)]

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _pieces(self, band: list[str]) -> Iterator[NDArray[np.float64]]:
        """Each is a copy, so that its room is free as soon as its own part is learned."""
        parts_at_once = min(max(VALUES_AT_ONCE // self._rows, 1), len(self._parts))
        for batch in self._decode(band, parts_at_once * self._rows):
            yield from cut(arrow.numbers(batch), self._rows)

    def _stored(self, piece: NDArray[np.float64]) -> _Stored:
        try:
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115 (see `close`)
            stored = _Stored(self._file.tell(), piece.shape)
            self._file.write(piece.data)
            self._file.flush()
        except OSError as error:
            advice = "set TMPDIR to a folder with more room"
            raise StreamsvmError(f"cannot decode a wide row group: {error}; {advice}") from None
        return stored

    def _loaded(self, piece: NDArray[np.float64] | _Stored) -> NDArray[np.float64]:
        if not isinstance(piece, _Stored):
            return piece
        assert self._file
        self._file.seek(piece.place)
        return np.frombuffer(self._file.read(8 * math.prod(piece.shape))).reshape(piece.shape)
