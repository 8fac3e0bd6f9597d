"""From the hash of an id to the entries that may have it, in about 12 bytes of memory each.

A slot holds 32 bits of the hash, which are never all zero, above the low 32 bits of the entry's
number. The ids themselves are on disk. Nothing is removed: the slots of forgotten entries are left
out when a table is rebuilt. There are many tables, so that rebuilding one takes little time and
little spare memory.
"""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from cython.cimports.streamsvm.features.vector import prefetch

TABLES = 256
FULLEST, AFTER_REBUILDING = 0.8, 0.55
LOW_BITS = 2**32 - 1
AHEAD = 16


def _number_in(slot: int, end: int) -> int:
    """The highest number under `end` with the slot's low bits."""
    return end - 1 - ((end - 1 - slot) & LOW_BITS)


class _Table:
    """Open addressing, with linear probing."""

    def __init__(self, entries: int) -> None:
        self.slots = np.zeros(int(entries / AFTER_REBUILDING) + 16, np.uint64)
        self.room = int(FULLEST * len(self.slots))

    def home(self, hashed: int) -> int:
        return hashed * len(self.slots) >> 32

    def after(self, at: int) -> int:
        return at + 1 if at + 1 < len(self.slots) else 0

    def add(self, slot: int) -> None:
        at = self.home(slot >> 32)
        while self.slots[at]:
            at = self.after(at)
        self.slots[at] = slot
        self.room -= 1

    def rebuilt(self, first: int, end: int) -> "_Table":
        """A table with room to spare, of the entries from `first` on."""
        kept = 0
        for at in range(len(self.slots)):
            kept += self.slots[at] != 0 and _number_in(self.slots[at], end) >= first
        table = _Table(kept)
        for at in range(len(self.slots)):
            if self.slots[at] != 0 and _number_in(self.slots[at], end) >= first:
                table.add(self.slots[at])
        return table


class IdIndex:
    def __init__(self, entries: int) -> None:
        self.tables = [_Table(entries // TABLES) for _ in range(TABLES)]

    def add(self, hashed: int, number: int, first: int) -> None:
        """Add the newest entry. Those before `first` are forgotten."""
        table = self.tables[hashed % TABLES]
        if table.room == 0:
            table = table.rebuilt(first, number)
            self.tables[hashed % TABLES] = table
        table.add(hashed << 32 | number & LOW_BITS)

    def add_many(self, hashes: Any, number: int, first: int) -> None:
        """Add entries that are numbered from `number` on."""
        for k in range(len(hashes)):
            if k + AHEAD < len(hashes):
                self.expect(hashes[k + AHEAD])
            self.add(hashes[k], number + k, first)

    def expect(self, hashed: int) -> None:
        """Start to load the memory that a search for this hash will read."""
        table = self.tables[hashed % TABLES]
        prefetch(cython.address(table.slots[table.home(hashed)]))

    def newest(self, hashed: int, before: int, end: int) -> int:
        """The highest number under `before` with this hash, or -1. `end` is past all numbers."""
        table, found = self.tables[hashed % TABLES], -1
        at = table.home(hashed)
        while table.slots[at]:
            if table.slots[at] >> 32 == hashed:
                number = _number_in(table.slots[at], end)
                if found < number < before:
                    found = number
            at = table.after(at)
        return found
