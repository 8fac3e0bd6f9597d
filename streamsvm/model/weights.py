"""A weight vector and its running average, at a cost that follows the row and not the model."""

from collections.abc import Iterable
from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from streamsvm.features.alignment import Alignment, SlotMean, padded
from streamsvm.features.vector import grown

if not cython.compiled:
    from math import fabs

    from streamsvm.features.vector import SparseVector
    from streamsvm.model.places import Places

LEAST_SCALE = 1e-4  # the average loses as many digits to cancellation as `scale` has zeros
TINY = 1e-150


class Weights:
    """Shrinking and averaging reach every weight, yet change only scalars:

    the latest iterate is  scale·v,  and the average of iterates is  v_share·v + u_share·u.

    With two classes v and u are indexed by slot, and with many by the class's `places`.
    """

    STORED = "v u scale v_share u_share bias mean_bias places"

    def __init__(self, averaged: bool, places: Any) -> None:
        self.averaged = averaged
        self.places: Places = places
        self.has_far_slots = False
        self.v = np.zeros(1)
        self.u = np.zeros(1)
        self.scale = self.v_share = self.u_share = 1.0
        self.bias = self.mean_bias = 0.0
        self.score = self.mean_score = 0.0
        self.restored()

    def restored(self) -> None:
        self.live: Any = None
        """Under a penalty, the places where v is not 0. Until the first fold, its size is -1."""

    def make_room(self, width: int, entries: int, shrinks: bool) -> None:
        """Allocate all that a step on so many entries can need, in a model of this width."""
        size = width if self.places is None else self.places.make_room(width, entries)
        if size > len(self.v):
            v, u = grown(self.v, size), grown(self.u, size)
            self.v, self.u, self.live = v, u, None
        self.has_far_slots = self.places is not None and width > self.places.direct
        if shrinks and self.live is None:
            self.is_live = np.zeros(len(self.v), np.uint8)
            live = SparseVector()
            live.slots, live.size = np.empty(len(self.v), np.intc), -1
            self.live = live

    def expect(self, upcoming: SparseVector) -> None:
        upcoming.prefetch_from(cython.address(self.v[0]))
        if self.averaged:
            upcoming.prefetch_from(cython.address(self.u[0]))

    def evaluate(self, z: SparseVector) -> None:
        """Set `score` and `mean_score` to w·z + b, for the latest iterate and for the average."""
        if self.has_far_slots:
            self.places.locate(z, False)
            self._evaluate(self.places.placed)
        else:
            self._evaluate(z)

    def _evaluate(self, z: SparseVector) -> None:
        assert z.is_within(min(len(self.v), len(self.u)))
        if self.averaged:
            by_v, by_u = z.dots(cython.address(self.v[0]), cython.address(self.u[0]))
            self.score = self.scale * by_v + self.bias
            self.mean_score = self.v_share * by_v + self.u_share * by_u + self.mean_bias
        else:
            self.score = self.mean_score = self.scale * z.dot(cython.address(self.v[0])) + self.bias

    def shrink(self, factor: float) -> None:
        """w ← factor·w"""
        self.scale *= factor
        if self.scale < LEAST_SCALE:
            self._fold()

    def _fold(self) -> None:
        """Multiply `scale` into v. A strong penalty does this often, so it visits only the `live`
        places, and weights that decay to nothing leave those."""
        if self.live.size < 0:
            self.live.size = 0
            for k in range(len(self.v)):
                if self.v[k] != 0:
                    self.is_live[k] = True
                    self.live.slots[self.live.size] = k
                    self.live.size += 1
        kept = 0
        for k in range(self.live.size):
            place = self.live.slots[k]
            weight = self.scale * self.v[place]
            if fabs(weight) < TINY:
                weight = 0.0
                self.is_live[place] = False
            else:
                self.live.slots[kept] = place
                kept += 1
            if self.averaged:
                self.u[place] += (self.v_share * self.v[place] - weight) / self.u_share
            self.v[place] = weight
        self.live.size = kept
        self.scale = self.v_share = 1.0

    def add(self, amount: float, direction: SparseVector, bias_direction: float) -> None:
        """(w, b) ← (w, b) + amount·(direction, bias_direction), leaving the average as it is."""
        self.bias += amount * bias_direction
        if self.has_far_slots:
            self.places.locate(direction, True)
            self._add(amount / self.scale, self.places.placed)
        else:
            self._add(amount / self.scale, direction)

    def _add(self, to_v: float, direction: SparseVector) -> None:
        assert direction.is_within(min(len(self.v), len(self.u)))
        direction.add_to(cython.address(self.v[0]), to_v)
        if self.averaged:
            direction.add_to(cython.address(self.u[0]), -to_v * self.v_share / self.u_share)
        if self.live is not None and self.live.size >= 0:
            for k in range(direction.size):
                self._enliven(direction.slots[k])

    def _enliven(self, place: int) -> None:
        if not self.is_live[place]:
            self.is_live[place] = True
            self.live.slots[self.live.size] = place
            self.live.size += 1

    def latest_of(self, slot: int) -> float:
        place = slot if self.places is None else self.places.place(slot)
        return self.scale * float(self.v[place])

    def mean_of(self, slot: int) -> float:
        place = slot if self.places is None else self.places.place(slot)
        return self.v_share * float(self.v[place]) + self.u_share * float(self.u[place])

    def put(self, place: int, latest: float, mean: float) -> None:
        """Set one weight, and its average."""
        self.v[place] = latest / self.scale
        if self.averaged:
            self.u[place] = (mean - self.v_share * self.v[place]) / self.u_share
        if self.live is not None and self.live.size >= 0:
            self._enliven(place)

    def average(self, share: float) -> None:
        """average ← (1 − share)·average + share·latest"""
        self.v_share += share * (self.scale - self.v_share)
        self.mean_bias += share * (self.bias - self.mean_bias)
        self.u_share *= 1 - share
        if self.u_share < TINY:  # once in millions of steps
            for place in range(len(self.u)):
                self.u[place] *= self.u_share
            self.u_share = 1.0

    def forget(self, keep: float) -> None:
        """Keep only this share of both w and b, and of their averages."""
        self.bias, self.mean_bias = keep * self.bias, keep * self.mean_bias
        for place in range(len(self.v)):
            self.v[place] *= keep
            self.u[place] *= keep

    def blend(self, share: float) -> tuple[NDArray[np.float64], float]:
        """w by place, and b, at `share` of the way from the latest iterate to the average."""
        of_v = self.scale + share * (self.v_share - self.scale)
        w = of_v * np.asarray(self.v) + share * self.u_share * np.asarray(self.u)
        return w, self.bias + share * (self.mean_bias - self.bias)

    def by_slot(self, by_place: NDArray[np.float64], width: int) -> NDArray[np.float64]:
        if self.places is None:
            return padded(by_place, width)
        return self.places.spread(by_place, width)

    def latest(self, width: int) -> NDArray[np.float64]:
        return self.by_slot(self.scale * np.asarray(self.v), width)

    def mean(self, width: int) -> NDArray[np.float64]:
        v, u = np.asarray(self.v), np.asarray(self.u)
        return self.by_slot(self.v_share * v + self.u_share * u, width)

    def merge(self, width: int, parts: Iterable[tuple["Weights", Alignment, float]]) -> None:
        """Become the mean of the parts, which come with their shares. The bias is merged as the
        weight of one more slot, which every part has met."""
        latest, mean = SlotMean(width + 1), SlotMean(width + 1)
        for part, (slots, says, stretch, shift), share in parts:
            for merged, w, b in (
                (latest, part.latest(len(slots)), part.bias),
                (mean, part.mean(len(slots)), part.mean_bias),
            ):
                values = np.append(w * stretch, b + np.sum(w * shift))
                merged.add(np.append(slots, width), values, np.append(says, share))
        self.assign(latest.result(), mean.result())

    def assign(self, latest: NDArray[np.float64], mean: NDArray[np.float64]) -> None:
        """Become these weights by slot, each of which ends in its bias."""
        width = len(latest) - 1
        self.bias, self.mean_bias = latest[width], mean[width]
        v, u = latest[:width], (mean - latest)[:width]
        if self.places is not None and width > self.places.direct:
            self.places.lay_out((v != 0) | (u != 0))
            v, u = self.places.gather(v), self.places.gather(u)
        self.v, self.u, self.live = v, u, None
        self.scale = self.v_share = self.u_share = 1.0
