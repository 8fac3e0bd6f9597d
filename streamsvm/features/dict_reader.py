"""The quick way into an encoder for the dicts that a program passes one at a time.

A program mostly asks for a row's answer and then teaches that very row. So the reader can tell
whether a dict is the one that the encoder still holds.
"""

import sys
from collections.abc import Hashable, Mapping
from typing import Any

import cython
import numpy as np

from streamsvm.records import values as record_values

if not cython.compiled:
    from math import fabs

    from cython.cimports.streamsvm.features.dict_reader import float_of
    from cython.cimports.streamsvm.features.vector import prefetch

    from streamsvm.features.encoder import Encoder, _plain_number

LARGEST = record_values.LARGEST
FEWEST_PLACES, MOST_PLACES = 2**10, 2**18
SPARSENESS = 32  # places for each name, as two names that share one keep each other out of it
NO_HASH = -1  # which Python gives to no object
HAS_WIDE_HASHES = sys.hash_info.width >= 64  # so that, like fingerprints, they tell names apart


class DictReader:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self.names: list[Any] = []
        self.values: list[Any] = []
        self.hashes = np.zeros(1, np.longlong)
        """Those of the last dict. A name that is no string has the hash NO_HASH."""
        self.size = -1
        """How many it had, or -1 if one of its values may have changed since."""
        self._make_table(FEWEST_PLACES)

    def _make_table(self, places: int) -> None:
        """Pairs of a string's hash, which Python has at hand, and that name's slot + 1. A name
        that is not in its place is looked up, and then takes it."""
        self.table, self.mask = np.zeros(2 * places, np.longlong), places - 1

    def read(self, x: Mapping[Any, Any]) -> None:
        self.size = -1
        if type(x) is dict:
            self._encode(self._take_apart(x))
        else:
            self.encoder.read(x, False)

    def _take_apart(self, x: dict[Any, Any]) -> int:
        """A pass of its own, so that the names' places can all be loaded at once."""
        if len(x) > len(self.names):
            self._make_room(len(x))
        k = 0
        for name, value in x.items():
            self.names[k] = name
            self.values[k] = value
            key = hash(name) if type(name) is str and HAS_WIDE_HASHES else NO_HASH
            prefetch(cython.address(self.table[2 * (key & self.mask)]))
            self.hashes[k] = key
            k += 1
        return k

    def _make_room(self, size: int) -> None:
        self.hashes, self.values = np.zeros(size, np.longlong), [None] * size
        self.names = [None] * size  # last, as its length tells the room

    def _encode(self, size: int) -> None:
        row, is_fixed = self.encoder.row, True
        self.encoder.begin(False)
        row.make_room(size)
        for k in range(size):
            value = self.values[k]
            amount = float_of(value) if type(value) is float else _plain_number(value)
            slot = self._slot(k) if fabs(amount) <= LARGEST else -1
            if slot >= 0:
                row.slots[row.size], row.values[row.size] = slot, amount
                row.size += 1
            else:
                self.encoder.add(self.names[k], value)
                row.reserve(size)
                is_fixed &= value is None or isinstance(value, (str, float, int))
        self.size = size if is_fixed else -1

    def _slot(self, k: int) -> int:
        at = 2 * (self.hashes[k] & self.mask)
        if self.table[at] == self.hashes[k] and self.table[at + 1]:
            slot: int = self.table[at + 1] - 1
            return slot
        return self._look_up(self.names[k], self.hashes[k])

    def _look_up(self, name: Hashable, key: int) -> int:
        slot = self.encoder.number_slot(name)
        if key != NO_HASH:
            if SPARSENESS * slot > self.mask and self.mask + 1 < MOST_PLACES:
                self._make_table(4 * (self.mask + 1))
            at = 2 * (key & self.mask)
            self.table[at], self.table[at + 1] = key, slot + 1
        return slot

    def has_read(self, x: Mapping[Any, Any]) -> bool:
        """Whether the last dict had these very names and values."""
        return type(x) is dict and self._has_items(x)

    def _has_items(self, x: dict[Any, Any]) -> bool:
        if len(x) != self.size:
            return False
        for k, (name, value) in enumerate(x.items()):
            if self.names[k] is not name or self.values[k] is not value:
                return False
        return True
