"""A weight vector and its running average, at a cost that follows the row and not the model."""

import cython
import numpy as np
from numpy.typing import NDArray

from streamsvm.features.vector import grown

if not cython.compiled:
    from math import fabs

    from streamsvm.features.vector import Row

LEAST_SCALE = 1e-4  # the average loses as many digits to cancellation as `scale` has zeros
TINY = 1e-150


class Weights:
    """Shrinking and averaging reach every weight, yet change only scalars:

    the latest iterate is  scale·v,  and the average of iterates is  v_share·v + u_share·u.
    """

    STORED = "v u scale v_share u_share bias mean_bias"

    def __init__(self, averaged: bool) -> None:
        self.averaged = averaged
        self.v = np.zeros(1)
        self.u = np.zeros(1)
        self.scale = self.v_share = self.u_share = 1.0
        self.bias = self.mean_bias = 0.0
        self.score = self.mean_score = 0.0
        self.restored()

    def restored(self) -> None:
        self.live: Row | None = None

    def fit(self, width: int) -> None:
        if width > len(self.v):
            self.v = grown(self.v, width)
            self.u = grown(self.u, width)
            self.live = None

    def evaluate(self, z: Row) -> None:
        """Set `score` and `mean_score` to w·z + b, for the latest iterate and for the average."""
        by_v = z.dot(cython.address(self.v[0]))
        self.score = self.mean_score = self.scale * by_v + self.bias
        if self.averaged:
            by_u = z.dot(cython.address(self.u[0]))
            self.mean_score = self.v_share * by_v + self.u_share * by_u + self.mean_bias

    def shrink(self, factor: float) -> None:
        """w ← factor·w"""
        self.scale *= factor
        if self.scale < LEAST_SCALE:
            self._fold()

    def _fold(self) -> None:
        """Multiply `scale` into v. A strong penalty does this often, so from the first time on
        the slots where v is not 0 are listed, and weights that decay to nothing leave the list."""
        if self.live is None:
            self.is_live = (np.asarray(self.v) != 0).view(np.uint8)
            self.live = Row()
            self.live.size = int(np.count_nonzero(self.is_live))
            self.live.slots = grown(np.flatnonzero(self.is_live).astype(np.intc), len(self.v))
        kept = 0
        for k in range(self.live.size):
            slot = self.live.slots[k]
            weight = self.scale * self.v[slot]
            if fabs(weight) < TINY:
                weight = 0.0
                self.is_live[slot] = False
            else:
                self.live.slots[kept] = slot
                kept += 1
            if self.averaged:
                self.u[slot] += (self.v_share * self.v[slot] - weight) / self.u_share
            self.v[slot] = weight
        self.live.size = kept
        self.scale = self.v_share = 1.0

    def add(self, amount: float, direction: Row, bias_direction: float) -> None:
        """(w, b) ← (w, b) + amount·(direction, bias_direction), leaving the average as it is."""
        to_v = amount / self.scale
        direction.add_to(cython.address(self.v[0]), to_v)
        if self.averaged:
            direction.add_to(cython.address(self.u[0]), -to_v * self.v_share / self.u_share)
        self.bias += amount * bias_direction
        if self.live is not None:
            for k in range(direction.size):
                slot = direction.slots[k]
                if not self.is_live[slot]:
                    self.is_live[slot] = True
                    self.live.slots[self.live.size] = slot
                    self.live.size += 1

    def average(self, share: float) -> None:
        """average ← (1 − share)·average + share·latest"""
        self.v_share += share * (self.scale - self.v_share)
        self.mean_bias += share * (self.bias - self.mean_bias)
        self.u_share *= 1 - share
        if self.u_share < TINY:  # once in millions of steps
            for slot in range(len(self.u)):
                self.u[slot] *= self.u_share
            self.u_share = 1.0

    def blend(self, share: float) -> tuple[NDArray[np.float64], float]:
        """w and b, at `share` of the way from the latest iterate to the average."""
        of_v = self.scale + share * (self.v_share - self.scale)
        w = of_v * np.asarray(self.v) + share * self.u_share * np.asarray(self.u)
        return w, self.bias + share * (self.mean_bias - self.bias)
