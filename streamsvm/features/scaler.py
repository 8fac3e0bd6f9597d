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
SHORTEST_WATCH = 64.0  # values of a feature that all count after its scale was new...
LONGEST_WATCH = 1000.0  # ...and at most, after a scale that had lasted turned out wrong
STRETCH = 32  # entries that are standardised together
SHAPE = CLIP, TAIL, LIMIT, CENTRED_SIZE  # for Python code, which cannot see the C variables above

INDICATOR, WATCHED, SETTLED = -1, 0, 1  # an indicator is settled, and its values stay as they are

FIELDS = (
    *("centre", "gain"),  # z = (x − centre)·gain
    *("seen", "total", "total_size", "low", "high"),  # the block of values being gathered
    *("count", "centred", "since"),  # values behind the scaling; the row that opened the block
    "watch",  # values to come, after which only those of the audited rows count
)
FEATURE = np.dtype([(name, np.float64) for name in FIELDS])


def _clip(value: float, bound: float) -> float:
    return min(bound, max(-bound, value))


def _inverse(scale: float) -> float:
    return 1 / max(scale, 1e-150)  # so that no value times its gain overflows


def _state(f: Any) -> int:
    if f.watch > 0 or f.count == 0:
        return WATCHED
    return INDICATOR if f.centre == 0 and f.gain == 1 else SETTLED


class Scaler:
    """Scales each feature by its mean absolute size. One that is in nearly every row and varies
    is also centred; centring the others would make absence mean something else.

    A feature is watched in every row while its scale is new or wrong. Then it is settled.
    """

    STORED = "table rows audited_rows"

    def __init__(self, has_tails: bool) -> None:
        self.tail = TAIL if has_tails else 0.0
        self.recentrings = 0
        """How often the set of centred features may have changed."""
        self.table: NDArray[Any] = np.zeros((1, len(FIELDS)))
        self.rows = self.audited_rows = 0.0
        """How many have been observed."""
        self.restored()

    def restored(self) -> None:
        self._take(self.table)
        self.recentrings += 1
        self.width = 0
        self.watched = -int(np.count_nonzero(self.states))
        """How many of the `width` features are not settled."""

    def _take(self, table: NDArray[Any]) -> None:
        """What every row needs of a feature is also kept apart, in as little room as can be.

        Indicators all share the first of the `centres` and `gains`. The others follow it by slot.
        """
        named = table.view(FEATURE).ravel()
        centres, gains = np.append(0.0, named["centre"]), np.append(1.0, named["gain"])
        states = np.empty(len(table), np.byte)
        self.features: Any = named  # the last thing that can fail
        self.table, self.centres, self.gains, self.states = table, centres, gains, states
        for slot in range(len(states)):
            states[slot] = _state(cython.address(self.features[slot]))

    def named(self) -> NDArray[Any]:
        """The table, with its columns by name."""
        return self.table.view(FEATURE).ravel()

    def make_room(self, width: int) -> None:
        if width > len(self.features):
            self._take(grown(self.table, width))

    def widen(self, width: int) -> None:
        """Take note that there are now this many features, for which there is room."""
        self.watched += width - self.width
        self.width = width

    def _place(self, slot: int) -> int:
        """Where a feature's centre and gain are read."""
        place: int = 1 + (slot | self.states[slot] >> 7)  # which is -1 for an indicator, else 0
        return place

    def standardise(self, x: SparseVector, z: SparseVector) -> None:
        """Fill `z`. A feature that was never observed gives 0."""
        z.follow(x)
        start = 0
        while start < x.size:  # in stretches, as one value in a tail slows all of its stretch
            self._standardise(x, z, start, min(start + STRETCH, x.size))
            start += STRETCH

    def _standardise(self, x: SparseVector, z: SparseVector, start: int, stop: int) -> None:
        dense, bound, signs, bits = x.dense, CLIP, 0, 0
        for k in range(start, stop):
            at = 1 + k if dense else self._place(x.slots[k])
            z.values[k] = (x.values[k] - self.centres[at]) * self.gains[at]
            room = bound - fabs(z.values[k])
            memcpy(cython.address(bits), cython.address(room), 8)
            signs |= bits  # unlike a comparison, this is vectorised
        for k in range(start, stop if signs < 0 else start):
            if fabs(z.values[k]) > bound:
                z.values[k] = self._bent(z.values[k])

    def _bent(self, value: float) -> float:
        return copysign(min(LIMIT, CLIP + self.tail * log(1 + fabs(value) - CLIP)), value)

    def expect(self, upcoming: SparseVector, are_numbers: bool) -> None:
        """Start to load what rows with these slots will need."""
        states: Any = cython.address(self.states[0])
        for k in range(upcoming.size):
            prefetch(states + upcoming.slots[k])
        for k in range(upcoming.size if are_numbers else 0):
            slot = max(upcoming.slots[k], 0)
            prefetch(cython.address(self.centres[self._place(slot)]))
            prefetch(cython.address(self.gains[self._place(slot)]))
            self._expect_block(slot * (self.states[slot] == WATCHED))

    def _expect_block(self, slot: int) -> None:
        prefetch(cython.address(self.features[slot].seen))
        prefetch(cython.address(self.features[slot].count))

    def observe(self, x: SparseVector, z: SparseVector, is_audited: bool) -> bool:
        """Add a row to the statistics. Returns whether it gave `z` a feature's first value."""
        slots, values = cython.address(x.slots[0]), cython.address(x.values[0])
        states, introduced = cython.address(self.states[0]), False
        for k in range(x.size if is_audited and not x.dense else 0):
            if z.values[k] != 1:  # a sparse row's statistics lie far apart
                self._expect_block(slots[k])
        for k in range(x.size):
            slot = slots[k]
            if states[slot] != WATCHED and not is_audited:
                continue
            value, scaled = values[k], _clip(z.values[k], CLIP)
            if (value == 0 or scaled == 1) and self.centres[self._place(slot)] == 0:
                continue  # as good as absent, or an indicator, whose scale is exact already
            f: Any = cython.address(self.features[slot])
            if f.count == 0:
                f.count, f.gain = 1, _inverse(fabs(value))
                f.watch = 0 if value == 1 else SHORTEST_WATCH
                f.low = f.high = value
                self._publish(slot, f)
                z.values[k], introduced = copysign(FIRST_SIZE, value), True
                continue
            f.seen += 1
            f.total += scaled
            f.total_size += fabs(scaled)
            f.low, f.high = min(f.low, value), max(f.high, value)
            if f.seen >= min(f.count, BLOCK):
                self._refresh(f)
                self._publish(slot, f)
                f.seen = f.total = f.total_size = 0
                f.low, f.high, f.since = INFINITY, -INFINITY, self._clock(f)
        self.rows += 1
        self.audited_rows += is_audited
        return introduced

    def _clock(self, f: Any) -> float:
        """The rows that count for this feature."""
        return self.rows if f.watch > 0 else self.audited_rows

    def _publish(self, slot: int, f: Any) -> None:
        """Copy what every row needs of this feature."""
        self.recentrings += (f.centre == 0) != (self.centres[1 + slot] == 0)
        self.watched += (f.watch > 0) - (self.states[slot] == WATCHED)
        self.centres[1 + slot], self.gains[1 + slot] = f.centre, f.gain
        self.states[slot] = _state(f)

    def _fade(self, f: Any) -> None:
        """A centred feature that stays 0 for as long as it has been known is a sparse one."""
        f.count -= f.seen
        if f.count < 1:
            f.count, f.gain = 1, _inverse(fabs(f.centre) + CENTRED_SIZE / f.gain)
            f.centre = f.centred = 0

    def _refresh(self, f: Any) -> None:
        """Move the scaling towards the block's, or restart from the block if it is far off."""
        presence = f.seen / max(self._clock(f) - f.since, 1.0)
        f.watch = max(0.0, f.watch - f.seen)
        if f.high == f.low == 0:
            self._fade(f)
            return
        half_range = (f.high - f.low) / 2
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
            f.count, f.gain, f.watch = 2, _inverse(reach), max(f.watch, SHORTEST_WATCH)
            f.centre = f.low + half_range if f.centred else 0.0
            return
        is_misfit = saturated or f.total_size * MISFIT < f.seen
        if is_misfit or fabs(f.total) * f.centred > CENTRED_SIZE * f.seen:  # or it is moving away
            f.watch = min(LONGEST_WATCH, max(f.watch, f.count, SHORTEST_WATCH))
        if is_misfit:
            f.count *= HASTE if saturated else 0.5  # forget faster while the scale does not fit
        f.count = min(f.count + f.seen, MEMORY)
        if f.centred:
            f.centre += f.total / (f.count * f.gain)
        excess = f.total_size / (CENTRED_SIZE if f.centred else 1.0) - f.seen
        f.gain = _inverse((1 + excess / f.count) / f.gain)
