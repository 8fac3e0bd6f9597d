"""Sparse formats leave out their zeros. Most need no putting back, as they add nothing to a score.
The zero of a centred feature does: left out, it would be taken for the feature's mean."""

import cython
import numpy as np

if not cython.compiled:
    from streamsvm.features.scaler import Scaler
    from streamsvm.features.vector import SparseVector


class Zeros:
    def __init__(self, scaler: Scaler) -> None:
        self.scaler = scaler
        self.centred = np.zeros(0, np.intc)
        """The slots with a centre, as of this count of the scaler's `recentrings`."""
        self.recentrings = -1
        self.seen_in = np.zeros(1, np.longlong)
        self.rows = 0

    def put_back(self, row: SparseVector) -> None:
        """Give the row a 0 for each centred feature that it lacks."""
        if self.recentrings != self.scaler.recentrings:
            self._list_centred()
        if len(self.centred):
            self._complete(row)

    def _complete(self, row: SparseVector) -> None:
        row.reserve(len(self.centred))
        self.rows += 1
        beyond = len(self.seen_in) - 1
        for k in range(row.size):
            self.seen_in[min(row.slots[k], beyond)] = self.rows
        for k in range(len(self.centred)):
            if self.seen_in[self.centred[k]] != self.rows:
                row.append(self.centred[k], 0.0)

    def _list_centred(self) -> None:
        centred = np.flatnonzero(self.scaler.centres[1:]).astype(np.intc)
        self.seen_in = np.zeros(centred.max(initial=0) + 2, np.longlong)
        self.centred = centred
        self.recentrings = self.scaler.recentrings
