"""Merging what is kept for each slot, where every model has numbered its features its own way."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Alignment(NamedTuple):
    """How one model's features relate to those of the merged model. One entry for each slot."""

    slots: Array
    """Where it lies in the merged model."""
    says: Array
    """How much this model's value for it counts."""
    stretch: Array | float
    shift: Array | float
    """Its standardised value is about stretch·z + shift, where z is the merged model's."""


class SlotMean:
    """A weighted mean for each slot, gathered model by model. It is 0 where none has a say."""

    def __init__(self, width: int) -> None:
        self.sums, self.says = np.zeros(width), np.zeros(width)

    def add(self, slots: Array, values: Array, says: Array) -> None:
        self.sums += np.bincount(slots, says * values, len(self.sums))
        self.says += np.bincount(slots, says, len(self.sums))

    def result(self) -> Array:
        return self.sums / np.where(self.says > 0, self.says, 1.0)


def padded(values: Any, size: int) -> Array:
    """The first `size` entries. Arrays have spare room, or are yet to grow."""
    array = np.asarray(values)
    if len(array) >= size:
        return array[:size]
    return np.concatenate([array, np.zeros((size - len(array), *array.shape[1:]), array.dtype)])
