"""Keeps a field whose words never come again, such as an order's id, from filling the vocabulary.

Once a field has brought many names, it goes on probation: a new word then gets its name only when
it is seen a second time. If that happens often enough, as with users or products, the probation
ends, until the field has twice as many names.

A field's phrases, which are its whole strings of several words, have a record of their own: titles
seldom come again, although their words do.
"""

from collections.abc import Sequence

import cython
import numpy as np

if not cython.compiled:
    from cython.cimports.streamsvm.features.vector import prefetch

    from streamsvm.features.vocabulary import scramble

FREE_NAMES = 2000
RETURNS_NEEDED = 20
WORDS_PER_RETURN = 100  # at most this many words are withheld for each that comes again
TELLING = 500  # this many withheld words show that a field's words seldom come again
MEMORY = 20_000  # after this many, the counts are halved, so that a field may change its ways
PLACES = 2**16


class Probation:
    """The record of one field's words, or of its phrases."""

    def __init__(self, counts: Sequence[int] = (0, FREE_NAMES, 0, 0)) -> None:
        self.names, self.allowed, self.withheld, self.returned = counts

    def counts(self) -> list[int]:
        return [self.names, self.allowed, self.withheld, self.returned]

    def is_on(self) -> bool:
        return self.names >= self.allowed

    def is_failing(self) -> bool:
        return self.withheld >= TELLING and self.withheld > WORDS_PER_RETURN * self.returned

    def count_withheld(self) -> None:
        self.withheld += 1
        if self.withheld >= MEMORY:
            self.withheld, self.returned = self.withheld // 2, self.returned // 2

    def count_name(self) -> None:
        self.returned += self.is_on()
        self.names += 1
        if self.returned >= RETURNS_NEEDED and not self.is_failing():
            self.allowed, self.withheld, self.returned = 2 * self.names, 0, 0

    def merge(self, base: "Probation", parts: Sequence["Probation"]) -> None:
        """Take the record of the part that came furthest, with the names of all."""
        self.names = base.names + sum([part.names - base.names for part in parts])
        self.allowed, self.withheld, self.returned = max([part.counts()[1:] for part in parts])


class Sightings:
    """The words that were lately withheld. Each has one place, and drives out the one before."""

    STORED = "marks"

    def __init__(self) -> None:
        self.marks = np.zeros(1, np.uint32)
        """Half of each one's fingerprint. The room is taken when it is first needed."""

    def make_room(self) -> None:
        if len(self.marks) < PLACES:
            self.marks = np.zeros(PLACES, np.uint32)

    def expect(self, key: int) -> None:
        prefetch(cython.address(self.marks[scramble(key) & (len(self.marks) - 1)]))

    def has(self, key: int) -> bool:
        mixed = scramble(key)
        found: bool = self.marks[mixed & (len(self.marks) - 1)] == mixed >> 32 | 1
        return found

    def add(self, key: int) -> None:
        mixed = scramble(key)
        self.marks[mixed & (len(self.marks) - 1)] = mixed >> 32 | 1

    def take_in(self, other: "Sightings") -> None:
        if len(other.marks) == PLACES:
            self.make_room()
            self.marks = np.maximum(self.marks, other.marks)
