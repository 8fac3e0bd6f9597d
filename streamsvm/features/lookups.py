"""The slots that one batch's reader has found, kept for the next. One that is not known is -1."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamsvm.features.vector import grown

MOST_DICTIONARIES = 1000


class Lookups:
    def __init__(self) -> None:
        self._names: object = None
        self._by_column = np.full(1, -1, np.intc)
        self._dictionaries: dict[Hashable, tuple[object, NDArray[Any]]] = {}

    def of_columns(self, names: object, count: int) -> NDArray[Any]:
        """Where sparse batches keep the slots of `count` columns, while their names stay these."""
        if names is not self._names:
            self._by_column, self._names = np.full(1, -1, np.intc), names
        if count > len(self._by_column):
            self._by_column = grown(self._by_column + 1, count) - 1
        return self._by_column

    def of_dictionary(self, field: Hashable, dictionary: object) -> NDArray[Any] | None:
        """The slots of its words, if the field's last batch had this very one."""
        last, slots = self._dictionaries.get(field, (None, None))
        return slots if last is dictionary else None

    def keep_dictionary(self, field: Hashable, dictionary: object, slots: NDArray[Any]) -> None:
        if len(self._dictionaries) == MOST_DICTIONARIES:
            self._dictionaries.clear()
        self._dictionaries[field] = dictionary, slots
