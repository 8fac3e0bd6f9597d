"""The columns of a table: one value a row."""

from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

if not cython.compiled:
    from cython.cimports.streamsvm.records.columns import decode_utf8


class Column:
    """One value a row. This base class is the column that is absent in every row."""

    def get(self, i: int) -> Any:
        return None

    def __getitem__(self, i: int) -> Any:
        return self.get(i)


class Numbers(Column):
    """NaN is absent, unless `others` has a value in that row, such as a stray word."""

    def __init__(self, array: NDArray[Any], others: "Values | CodedTexts | None" = None) -> None:
        self.array = np.ascontiguousarray(array, np.float64)
        self.others = others
        if others is not None and len(others) != len(array):
            raise ValueError("the numbers and the other values differ in length")

    def __len__(self) -> int:
        return len(self.array)

    def get(self, i: int) -> Any:
        value = self.array[i]
        if value == value:
            return value
        return None if self.others is None else self.others.get(i)


def _checked(codes: Any, count: int) -> Any:
    """As C integers, each of which is -1 or below `count`."""
    checked = np.ascontiguousarray(codes, np.intc)
    signs = 0
    for i in range(len(checked)):  # numpy would give up the GIL, which is slow to get back
        signs |= (checked[i] + 1) | (count - 1 - checked[i])
    if signs < 0:
        raise IndexError("a code has no value")
    return checked


class Values(Column):
    """Any Python values. With `codes`, row i holds `values[codes[i]]`, and -1 is absent."""

    def __init__(self, values: list[Any], codes: NDArray[Any] | None = None) -> None:
        self.values = values
        self.codes = _checked(np.arange(len(values)) if codes is None else codes, len(values))

    def __len__(self) -> int:
        return len(self.codes)

    def get(self, i: int) -> Any:
        code = self.codes[i]
        return self.values[code] if code >= 0 else None


class Texts(Column):
    """Strings as Arrow keeps them: row i is the UTF-8 in `data[offsets[i]:offsets[i + 1]]`."""

    def __init__(self, offsets: Any, data: Any) -> None:
        self.offsets = offsets
        self.data = np.frombuffer(data if data is not None and len(data) else b" ", np.uint8)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def get(self, i: int) -> Any:
        start, stop = self.offsets[i], self.offsets[i + 1]
        if start == stop:
            return None
        letters = cython.address(self.data[start])
        return decode_utf8(letters, stop - start, b"replace")

    def as_list(self) -> list[str]:
        return [self.get(i) or "" for i in range(len(self))]


class CodedTexts(Column):
    """Row i holds the string `dictionary[codes[i]]`, and -1 is absent."""

    def __init__(self, dictionary: Texts, codes: NDArray[Any]) -> None:
        self.dictionary = dictionary
        self.codes = _checked(codes, len(dictionary))

    def __len__(self) -> int:
        return len(self.codes)

    def get(self, i: int) -> Any:
        code = self.codes[i]
        return self.dictionary.get(code) if code >= 0 else None
