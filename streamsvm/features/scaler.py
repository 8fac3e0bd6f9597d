"""Running standardisation that neither outliers nor a change of scale can spoil."""

from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from streamsvm.features.vector import grown

if not cython.compiled:
    from math import copysign, fabs, log
    from math import inf as INFINITY

    from cython.cimports.libc.string import memcpy
    from cython.cimports.streamsvm.features.vector import prefetch

    from streamsvm.features.vector import SparseVector

CLIP = 2.0  # where a standardised value's tail begins: 3.2 standard deviations of a normal feature
TAIL = 0.5  # from there it grows as this times log(1 + excess)...
LIMIT = 8.0  # ...up to this
CENTRED_SIZE = 0.5  # mean |z| of a centred feature; that of any other, where not 0, is 1
FIRST_SIZE = 0.6  # |z| in the step that first meets a feature
BLOCK = 32.0  # values between two refreshes of a feature's scaling
MEMORY = 4000.0  # values that its scaling is taken from
MISFIT = 32.0  # a block this many times too large or too small does not fit the scale
HASTE = 0.95  # what is left of its memory after each block that lies in the tails
NEGLIGIBLE = 0.001  # one that spans less than this, in z, restarts the scale
CALM = 1000.0  # rows without a new or wrong scale, after which a sample of the rows will do
SHAPE = CLIP, TAIL, LIMIT, CENTRED_SIZE  # for Python code, which cannot see the C variables above

FIELDS = (
    *("centre", "gain"),  # z = (x − centre)·gain
    *("seen", "total", "total_size", "low", "high"),  # the block of values being gathered
    *("count", "centred", "since"),  # values behind the scaling; the row that opened the block
)
FEATURE = np.dtype([(name, np.float64) for name in FIELDS])


def _clip(value: float, bound: float) -> float:
    return min(bound, max(-bound, value))


def _inverse(scale: float) -> float:
    return 1 / max(scale, 1e-150)  # so that no value times its gain overflows


class Scaler:
    """Scales each feature by its mean absolute size. One that is in nearly every row and varies
    is also centred; centring the others would make absence mean something else.
    """

    STORED = "table rows calm"

    def __init__(self, has_tails: bool) -> None:
        self.tail = TAIL if has_tails else 0.0
        self.recentrings = 0
        """How often the set of centred features may have changed."""
        self.table: NDArray[Any] = np.zeros((1, len(FIELDS)))
        self.rows = self.calm = 0.0
        """Rows observed in all, and since a scale was last new or wrong."""
        self.restored()

    def restored(self) -> None:
        self._take(self.table)
        self.recentrings += 1
        self.width = 0
        self.unmet = -int(np.count_nonzero(self.gains))
        """How many of the `width` features have no scale yet."""
        self._note_if_settled()

    def _take(self, table: NDArray[Any]) -> None:
        """The two columns that every row needs are also kept apart, where they lie close."""
        named = table.view(FEATURE).ravel()
        centres, gains = named["centre"].copy(), named["gain"].copy()
        self.features: Any = named  # the last thing that can fail
        self.table, self.centres, self.gains = table, centres, gains

    def named(self) -> NDArray[Any]:
        """The table, with its columns by name."""
        return self.table.view(FEATURE).ravel()

    def make_room(self, width: int) -> None:
        if width > len(self.features):
            self._take(grown(self.table, width))

    def widen(self, width: int) -> None:
        """Take note that there are now this many features, for which there is room."""
        self.unmet += width - self.width
        self.width = width
        self._note_if_settled()

    def _at(self, slot: int) -> Any:
        return cython.address(self.features[slot])

    def standardise(self, x: SparseVector, z: SparseVector) -> None:
        """Fill `z`. A feature that was never observed gives 0."""
        z.follow(x)
        dense, bound, signs, bits = x.dense, CLIP, 0, 0
        for k in range(x.size):
            slot = k if dense else x.slots[k]
            z.values[k] = (x.values[k] - self.centres[slot]) * self.gains[slot]
            room = bound - fabs(z.values[k])
            memcpy(cython.address(bits), cython.address(room), 8)
            signs |= bits  # unlike a comparison, this is vectorised
        for k in range(x.size if signs < 0 else 0):
            size = fabs(z.values[k])
            if size > bound:
                size = min(LIMIT, bound + self.tail * log(1 + size - bound))
                z.values[k] = copysign(size, z.values[k])

    def _note_if_settled(self) -> None:
        self.is_settled = self.calm >= CALM and self.unmet == 0
        """Whether every feature has a scale, and none has been wrong lately."""

    def observe(self, x: SparseVector, z: SparseVector) -> bool:
        """Add a row to the statistics. Returns whether it gave `z` a feature's first value."""
        introduced = False
        for k in range(0 if x.dense else x.size):  # a sparse row's statistics lie far apart
            if z.values[k] != 1:
                prefetch(cython.address(self._at(x.slots[k]).centre))
                prefetch(cython.address(self._at(x.slots[k]).count))
        for k in range(x.size):
            value, scaled = x.values[k], _clip(z.values[k], CLIP)
            if (value == 0 or scaled == 1) and self.centres[x.slots[k]] == 0:
                continue  # as good as absent, or an indicator, whose scale is exact already
            f = self._at(x.slots[k])
            if f.count == 0:
                f.count, f.gain = 1, _inverse(fabs(value))
                self.gains[x.slots[k]] = f.gain
                self.unmet -= 1
                self.calm = 0
                f.low = f.high = value
                z.values[k] = copysign(FIRST_SIZE, value)
                introduced = True
                continue
            f.seen += 1
            f.total += scaled
            f.total_size += fabs(scaled)
            f.low, f.high = min(f.low, value), max(f.high, value)
            if f.seen >= min(f.count, BLOCK):
                self._refresh(f)
                self.recentrings += (f.centre == 0) != (self.centres[x.slots[k]] == 0)
                self.centres[x.slots[k]], self.gains[x.slots[k]] = f.centre, f.gain
                f.seen = f.total = f.total_size = 0
                f.low, f.high, f.since = INFINITY, -INFINITY, self.rows
        self.rows += 1
        self.calm += 1
        self._note_if_settled()
        return introduced

    def _fade(self, f: Any) -> None:
        """A centred feature that stays 0 for as long as it has been known is a sparse one."""
        f.count -= f.seen
        if f.count < 1:
            f.count, f.gain = 1, _inverse(fabs(f.centre) + CENTRED_SIZE / f.gain)
            f.centre = f.centred = 0

    def _refresh(self, f: Any) -> None:
        """Move the scaling towards the block's, or restart from the block if it is far off."""
        if f.high == f.low == 0:
            self._fade(f)
            return
        half_range = (f.high - f.low) / 2
        presence = f.seen / max(self.rows - f.since, 1.0)
        if f.centred:
            switch = presence < 0.5
        else:
            switch = presence >= 0.9 and half_range > 0 and (f.seen >= 8 or self.rows < 16)
        if switch:
            f.centred = 1 - f.centred
        reach = half_range if f.centred else max(f.high, -f.low)
        if reach == 0:  # a constant stretch says nothing about spread
            return
        farthest = max(f.high - f.centre, f.centre - f.low) * f.gain
        saturated = f.total_size > 0.75 * CLIP * f.seen
        if switch or reach * f.gain < NEGLIGIBLE or (saturated and farthest > MISFIT):
            f.count, f.gain = 2, _inverse(reach)
            self.calm = 0
            f.centre = f.low + half_range if f.centred else 0.0
            return
        if saturated or f.total_size * MISFIT < f.seen:
            f.count *= HASTE if saturated else 0.5  # forget faster while the scale does not fit
            self.calm = 0
        f.count = min(f.count + f.seen, MEMORY)
        if f.centred:
            f.centre += f.total / (f.count * f.gain)
        excess = f.total_size / (CENTRED_SIZE if f.centred else 1.0) - f.seen
        f.gain = _inverse((1 + excess / f.count) / f.gain)
