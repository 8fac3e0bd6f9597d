"""Tells a stream that is sorted by its label, which flatters the metrics and spoils the model."""

from collections import Counter
from typing import Any

import numpy as np

from streamsvm.errors import quote
from streamsvm.model.labels import Labels
from streamsvm.records.columns import Column, Values

_RUNS_PER_CLASS = 3  # a few sorted files in a row are as bad as one
_SAMPLES_PER_RUN = 5  # outside the commonest class; with fewer, the order may be chance


class Sortedness:
    """Follows the runs of equal labels, until there are too many for a sorted stream."""

    def __init__(self) -> None:
        self._counts: Counter[Any] = Counter()
        self._runs = 0
        self._last: Any = None
        self._is_mixed = False

    def note(self, column: Column, labels: Labels) -> None:
        if self._is_mixed or not isinstance(column, Values):
            return
        codes = np.asarray(column.codes)
        starts = np.flatnonzero(np.diff(codes, prepend=-2))
        for start, length in zip(starts, np.diff(starts, append=len(codes)), strict=True):
            label = labels.read(column[int(start)])
            if label is not None and labels.accepts(label):
                self._counts[label] += length
                self._runs += label != self._last
                self._last = label
                if self._runs > _RUNS_PER_CLASS * (len(self._counts) + 2):
                    self._is_mixed = True
                    return

    def warning(self) -> str | None:
        others = self._counts.total() - max(self._counts.values(), default=0)
        if self._is_mixed or not others or others < _SAMPLES_PER_RUN * self._runs:
            return None
        return (
            "the records are sorted by their label. The metrics are too good, since the last label "
            f"tells the next, and the model leans to answering {quote(self._last)}. "
            "Learn a new model with --shuffle"
        )
