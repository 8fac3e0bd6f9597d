"""The shapes in which a batch of rows arrives. Each has its own quick way into the encoder."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamsvm.records.columns import Column


class Rows:
    """A batch of rows of features."""

    length: int

    def __len__(self) -> int:
        return self.length

    def record(self, i: int) -> Any:
        """Row i as a dict."""
        raise NotImplementedError


class Records(Rows):
    """A dict a row. None is a tombstone."""

    def __init__(self, records: list[Any]) -> None:
        self.records = records
        self.length = len(records)

    def record(self, i: int) -> Any:
        return self.records[i]


class Table(Rows):
    """Named columns."""

    def __init__(self, columns: dict[Any, Any], length: int) -> None:
        if any(len(column) != length for column in columns.values()):
            raise ValueError("the columns differ in length")
        self.columns: dict[Any, Column] = columns
        self.length = length

    def record(self, i: int) -> Any:
        return _present(self.columns, [column.get(i) for column in self.columns.values()])


class Matrix(Rows):
    """Dense numbers, in which NaN is absent."""

    def __init__(self, names: Sequence[Hashable], block: NDArray[Any]) -> None:
        self.names = names
        self.block = np.ascontiguousarray(block, np.float64)
        self.length = len(block)

    def record(self, i: int) -> Any:
        return _present(self.names, self.block[i].tolist())


class NonZeros(dict[Hashable, Any]):
    """A row of a sparse format, as a dict: what it leaves out is 0, and not missing."""


class Sparse(Rows):
    """Compressed sparse rows. Without `names`, there are `width` columns, named by their index.

    Look-ups are cached from batch to batch for as long as `names` is the same, growing, list.
    """

    def __init__(
        self,
        names: list[Any] | None,
        indptr: NDArray[Any],
        indices: NDArray[Any],
        values: NDArray[Any],
        width: int = 0,
    ) -> None:
        self.names = names
        self.indptr = np.ascontiguousarray(indptr, np.longlong)
        self.indices = np.ascontiguousarray(indices, np.intc)
        self.values = np.ascontiguousarray(values, np.float64)
        self.length = len(indptr) - 1
        self.width = width if names is None else len(names)

    def record(self, i: int) -> Any:
        entries = slice(self.indptr[i], self.indptr[i + 1])
        columns = self.indices[entries].tolist()
        names = columns if self.names is None else [self.names[column] for column in columns]
        return NonZeros(_present(names, self.values[entries].tolist()))


def _present(names: Any, values: list[Any]) -> dict[Hashable, Any]:
    pairs = zip(names, values, strict=True)
    return {name: value for name, value in pairs if value is not None and value == value}
