"""Long columns of numbers, cut across into pieces that each have their own room."""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from cython.cimports.libc.string import memcpy


def cut(columns: list[Any], rows: int) -> list[Any]:
    """For each `rows` entries of the columns, a matrix with a row for each column.

    The columns are doubles, all of one length that is not 0.
    """
    width, length, pieces = len(columns), len(columns[0]), []
    for start in range(0, length, rows):
        pieces.append(np.empty((width, min(rows, length - start))))
    sources = np.array([_address(column) for column in columns], np.uintp)
    targets = np.array([_address(piece[0]) for piece in pieces], np.uintp)
    with cython.nogil:
        for j in range(width):
            source: Any = cython.cast(cython.p_double, sources[j])
            for k in range(targets.shape[0]):
                size = min(rows, length - k * rows)
                target: Any = cython.cast(cython.p_double, targets[k])
                memcpy(target + j * size, source + k * rows, 8 * size)
    return pieces


def _address(numbers: Any) -> Any:
    return cython.cast(cython.size_t, cython.address(numbers[0]))
