"""Data frames, arrays and sparse matrices in, and answers out in the caller's own kind."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from streamsvm.errors import RecordError, quote
from streamsvm.records.columns import Column, Numbers, Values
from streamsvm.records.rows import Matrix, Records, Rows, Sparse, Table
from streamsvm.records.times import is_time
from streamsvm.records.values import number

if TYPE_CHECKING:
    import narwhals as nw

_WIDEST = 2**24
"""A sparse matrix may have more columns, but only those in use are then numbered."""


def rows_of(X: Any) -> Rows:
    """The columns of an array or a sparse matrix are named 0, 1, 2, …"""
    if hasattr(X, "tocsr"):
        return _sparse_rows(X.tocsr())
    if (frame := _as_frame(X)) is not None:
        return _frame_rows(frame)
    if isinstance(X, Sequence) and all(isinstance(x, dict) for x in X):
        return Records(list(X))
    array = X if isinstance(X, np.ndarray) else np.array(X, object)
    if array.ndim != 2:
        raise RecordError(f"X must be a data frame or have two dimensions, not {quote(X)}")
    if array.dtype.kind in "biuf":
        return _numbers(
            range(array.shape[1]), np.ma.filled(array.astype(float, copy=False), np.nan)
        )
    return Table({j: Values(column) for j, column in enumerate(array.T.tolist())}, len(array))


def _as_frame(X: Any) -> Any:
    """None if it is no data frame."""
    import narwhals as nw  # late, as no command needs it

    return nw.from_native(X, eager_only=True) if nw.dependencies.is_into_dataframe(X) else None


def _sparse_rows(csr: Any) -> Rows:
    """scipy checks little of a matrix that is made from its arrays, and compiled loops nothing."""
    if csr.ndim != 2:
        raise RecordError(f"X must have two dimensions, not {csr.ndim}")
    indptr, indices = csr.indptr, csr.indices
    entries = min(len(indices), len(csr.data))
    if len(indptr) != csr.shape[0] + 1 or (np.diff(indptr, prepend=0, append=entries) < 0).any():
        raise RecordError("X is no sound sparse matrix: its indptr does not fit its entries")
    # Seen without their sign, negative indices are the largest.
    if indices.view(f"u{indices.itemsize}").max(initial=0) >= max(csr.shape[1], 1):
        raise RecordError(f"X has a column index that is negative or past {csr.shape[1] - 1:,}")
    if not csr.has_canonical_format:
        csr = csr.copy()
        csr.sum_duplicates()
    if csr.shape[1] <= _WIDEST:
        return Sparse(None, csr.indptr, csr.indices, csr.data, csr.shape[1])
    in_use, numbered = np.unique(csr.indices, return_inverse=True)
    return Sparse(in_use.tolist(), csr.indptr, numbered, csr.data)


def _numbers(names: Sequence[Any], array: NDArray[Any]) -> Rows:
    is_by_column = array.strides[0] == array.itemsize  # as a data frame is, or a slice of one
    if is_by_column and len(array) > 1000:  # not worth a transposed copy
        return Table(dict(zip(names, map(Numbers, np.asarray(array).T), strict=True)), len(array))
    return Matrix(names, array)


def _frame_rows(frame: nw.DataFrame[Any]) -> Rows:
    if frame.implementation.is_pandas_like():  # which is slow to hand out columns one by one
        native = frame.to_native()
        if all(dtype.kind in "biuf" for dtype in set(native.dtypes)):
            return _numbers(frame.columns, native.to_numpy(float, na_value=np.nan))
    return Table({series.name: _column(series) for series in frame.iter_columns()}, len(frame))


def _column(series: nw.Series[Any]) -> Column:
    import narwhals as nw

    if series.dtype.is_numeric():
        return Numbers(series.cast(nw.Float64).to_numpy())
    return Values(series.to_list())


def categorical_columns(X: Any, rows: Rows) -> list[Any]:
    """The columns whose type says that they are categories, though their values would not."""
    if not isinstance(rows, Table) or (frame := _as_frame(X)) is None:
        return []
    import narwhals as nw

    others = (frame.get_column(name) for name, one in rows.columns.items() if type(one) is Values)
    return [
        series.name
        for series in others
        if series.dtype in (nw.Categorical, nw.Enum)
        and not all(map(_is_word, series.drop_nulls().unique().to_list()))
    ]


def _is_word(value: Any) -> bool:
    return isinstance(value, str) and number(value) is None and not is_time(value)


def column_of(values: Any, length: int, what: str) -> Values:
    """Labels or weights: a series, an array, a list, or a frame or array of one column."""
    values = np.asarray(values) if hasattr(values, "__array__") else list(values)
    if len(values) != length:
        raise RecordError(f"X has {length:,} rows, but {what} has {len(values):,}")
    if isinstance(values, list):
        return Values(values)
    if values.ndim != 1:
        if values.shape[1:] != (1,):
            raise RecordError(f"{what} must be one column, but its shape is {values.shape}")
        values = values[:, 0]
    if values.dtype.kind in "biuf" and length:
        low, high = values.min(), values.max()
        is_high = values == high
        if (is_high | (values == low)).all():  # as labels mostly are
            return Values([low.item(), high.item()], is_high)
    return Values(values.tolist())


def series_like(X: Any, values: NDArray[Any]) -> Any:
    if (frame := _as_frame(X)) is None:
        return values
    from river.utils import dataframe

    plain = values.tolist() if values.dtype.kind in "OU" else values
    return dataframe.to_native_series(plain, name=None, like=frame)


def frame_like(X: Any, table: NDArray[Any], columns: list[Any]) -> Any:
    if (frame := _as_frame(X)) is None:
        return table
    from river.utils import dataframe

    named = dict(zip(columns, table.T, strict=True))
    return dataframe.to_native_frame(named, like=frame)
