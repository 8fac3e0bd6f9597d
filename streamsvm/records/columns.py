"""The columns of a table: one value a row."""

from collections.abc import Hashable
from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

if not cython.compiled:
    from streamsvm.features.tokens import Tokens
    from streamsvm.features.vocabulary import fingerprint


class Column:
    """One value a row. This base class is the column that is absent in every row."""

    def get(self, i: int) -> Any:
        return None

    def __getitem__(self, i: int) -> Any:
        return self.get(i)


class Numbers(Column):
    """NaN is absent."""

    def __init__(self, array: NDArray[Any]) -> None:
        self.array = np.asarray(array, np.float64)

    def __len__(self) -> int:
        return len(self.array)

    def get(self, i: int) -> Any:
        value = self.array[i]
        return value if value == value else None


class Values(Column):
    """Any Python values. With `codes`, row i holds `values[codes[i]]`, and -1 is absent."""

    def __init__(self, values: list[Any], codes: NDArray[Any] | None = None) -> None:
        self.values = values
        self.codes = np.asarray(np.arange(len(values)) if codes is None else codes, np.intc)
        if len(self.codes) and np.max(self.codes) >= len(values):
            raise IndexError("a code has no value")

    def __len__(self) -> int:
        return len(self.codes)

    def get(self, i: int) -> Any:
        code = self.codes[i]
        return self.values[code] if code >= 0 else None


class Texts(Column):
    """Strings as Arrow keeps them: row i is the UTF-8 in `data[offsets[i]:offsets[i + 1]]`.

    They are cut into tokens at once and without the GIL, so that a reading thread can do it.
    """

    def __init__(self, name: Hashable, offsets: NDArray[Any], data: Any) -> None:
        self.offsets = offsets
        self.data = np.frombuffer(data or b" ", np.uint8)
        self.ends = np.zeros(len(offsets), np.intc)
        """Where each row's tokens end, and the next one's begin."""
        self.is_ascii = np.ones(len(offsets), np.uint8)
        self.tokens = Tokens()
        self.prefix = 0
        self.tokenize(name)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def get(self, i: int) -> Any:
        return (
            bytes(self.data[self.offsets[i] : self.offsets[i + 1]]).decode(errors="replace") or None
        )

    def tokenize(self, name: Hashable) -> None:
        """Find the tokens of the rows in ASCII, as those of the field `name`."""
        prefix = fingerprint(f"{name}=")
        if prefix != self.prefix:
            self.prefix = prefix
            letters = np.asarray(self.data)[self.offsets[0] : self.offsets[len(self)]]
            self.tokens.clear(len(self), len(letters))
            others = self.offsets[0] + np.flatnonzero(letters > 127)
            np.asarray(self.is_ascii)[np.searchsorted(self.offsets, others, "right") - 1] = False
            text = cython.address(self.data[0])
            with cython.nogil:
                for i in range(self.offsets.shape[0] - 1):
                    if self.is_ascii[i]:
                        self.tokens.scan(prefix, text, 1, self.offsets[i], self.offsets[i + 1])
                    self.ends[i + 1] = self.tokens.size
