"""Which slot of the model's arrays each feature name has.

A name is known by its fingerprint, a 64-bit hash that is the same in every process and release.
So a word can be looked up straight from the text that it stands in, without making a string.
"""

import os
from collections.abc import Hashable, Iterator
from numbers import Real
from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from streamsvm.features.vector import grown
from streamsvm.store.packing import frozen

if not cython.compiled:
    from cython.cimports.streamsvm.features.vector import prefetch
    from cython.cimports.streamsvm.features.vocabulary import extend, lower_case

FNV_BASIS = 0xCBF29CE484222325
GOLDEN = 0x9E3779B97F4A7C15
AHEAD = 16
LARGE = 2**13


def scramble(key: int) -> int:
    """Spread the bits of a 64-bit key, so that any few of them serve as a hash."""
    key = (key ^ key >> 32) * GOLDEN
    key = (key ^ key >> 29) * GOLDEN
    return key ^ key >> 32


def fingerprint(name: Any) -> int:
    """A string's is FNV-1a: that of its first letters, `extend`ed (see the .pxd) by its last."""
    if type(name) is not str:
        return _fingerprint_of_other(name)
    key, text = FNV_BASIS, name
    for letter in text:
        key = extend(key, ord(letter))
    return key


def caseless_fingerprint(name: Any) -> int:
    """That of the name with all after its first `=` in lower case: `country=SPAIN` is Spain."""
    if not isinstance(name, str):
        return _fingerprint_of_other(name)
    key, text, is_word = FNV_BASIS, name if type(name) is str else str.__str__(name), False
    for letter in text:
        key = extend(key, lower_case(ord(letter)) if is_word else ord(letter))
        is_word |= letter == "="
    return key


def _is_whole(name: object) -> bool:
    return isinstance(name, Real) and name % 1 == 0


def _fingerprint_of_other(name: Any) -> int:
    if isinstance(name, str):
        return fingerprint(str.__str__(name))
    if isinstance(name, tuple):
        key = GOLDEN
        for part in name:
            key = scramble(key ^ fingerprint(part)) + 1
        return key
    if type(name) is int or _is_whole(name):
        try:
            whole: int = int(name)
        except OverflowError:  # past 64 bits
            return scramble(fingerprint(hex(int(name))))
        return scramble(whole)
    whole = hash(name)  # of a name that cannot be saved, or of a float
    return scramble(scramble(whole) + 1)


class Vocabulary:
    """The first `limit` names get a slot each. Later ones share `limit` more slots, by hash."""

    STORED = "names ignores_case"

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.names: list[Hashable] = []
        self.ignores_case = True
        """Whether `field=Word` and `field=WORD` are one name, spelled as it first came."""
        self.salt = int.from_bytes(os.urandom(8)) | 1  # so that no set of names can crowd the index
        self.restored()

    def restored(self) -> None:
        self.names = [name if type(name) is str else frozen(name) for name in self.names]
        self.keys: Any = grown(np.zeros(0, np.uint64), len(self.names) + 1)
        for slot in range(len(self.names)):
            self.keys[slot] = self.key(self.names[slot])
        self._reindex(self.keys)

    def key(self, name: Hashable) -> int:
        """The fingerprint by which a name is known here."""
        return caseless_fingerprint(name) if self.ignores_case else fingerprint(name)

    def _reindex(self, keys: Any) -> None:
        """Take these keys, and make an open-addressed table of slot + 1, at most a quarter full."""
        index, shift = np.zeros(4 * len(keys), np.intc), 63 - len(keys).bit_length()
        self.keys, self.index, self.shift = keys, index, shift
        for slot in range(len(self.names)):
            self.index[self._place(self.keys[slot])] = slot + 1

    def _home(self, key: int) -> int:
        return (key ^ key >> 32) * self.salt >> self.shift

    def _place(self, key: int) -> int:
        """Where `key` is in the index, or the empty place where it would go."""
        at = self._home(key)
        while self.index[at] and self.keys[self.index[at] - 1] != key:
            at = (at + 1) & (len(self.index) - 1)
        return at

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.names)

    def __contains__(self, name: object) -> bool:
        return self.own_slot(self.key(name)) >= 0

    def is_full(self) -> bool:
        return len(self.names) == self.limit

    def is_large(self) -> bool:
        """Whether the model's arrays are past what the processor's nearer caches hold."""
        return len(self.names) > LARGE

    def width(self) -> int:
        """One more than the highest slot that a name can have now."""
        return self.width_with(0)

    def width_with(self, more: int) -> int:
        """What `width` would be after `more` new names."""
        count = len(self.names) + more
        return 2 * self.limit if count >= self.limit else count

    def own_slot(self, key: int) -> int:
        """The slot of a name that has one to itself, or -1."""
        slot: int = self.index[self._place(key)] - 1
        return slot

    def find(self, key: int) -> int:
        """A name's own or shared slot, or -1 if it has yet to be admitted."""
        slot = self.own_slot(key)
        return self.shared_slot(key) if slot < 0 and self.is_full() else slot

    def shared_slot(self, key: int) -> int:
        return self.limit + ((scramble(key) >> 32) * self.limit >> 32)

    def expect(self, key: int) -> None:
        """Start to load what a look-up of this key will need."""
        prefetch(cython.address(self.index[self._home(key)]))

    def find_all(self, keys: Any, count: int, slots: Any) -> None:
        """`find` for C arrays, in one tight loop, where the processor can wait for many at once."""
        for k in range(count):
            if k + 2 * AHEAD < count:
                self.expect(keys[k + 2 * AHEAD])
                prefetch(cython.address(self.keys[0]) + self.index[self._home(keys[k + AHEAD])] - 1)
            slots[k] = self.find(keys[k])

    def admit(self, fresh: dict[int, Hashable]) -> None:
        """Give slots to these new names, by fingerprint: to all that fit or, on error, none."""
        slot = len(self.names)
        names = [name for name in fresh.values()]  # noqa: C416 (compiled, this is the quicker)
        if slot + len(names) > self.limit:
            del names[self.limit - slot :]
        if slot + len(names) > len(self.keys):
            self._reindex(grown(self.keys, slot + len(names)))
        self.names.extend(names)  # the last thing that can fail
        for key in fresh:
            if slot < len(self.names):
                self.keys[slot] = key
                self.index[self._place(key)] = slot + 1
                slot += 1

    def take_in(self, other: "Vocabulary") -> NDArray[np.intp]:
        """Admit the other's names. Returns where each of its slots lies here."""
        self.ignores_case = other.ignores_case
        keys = np.asarray(other.keys)[: len(other.names)].tolist()
        pairs = zip(keys, other.names, strict=True)
        self.admit({key: name for key, name in pairs if self.find(key) < 0})
        own = np.array([self.find(key) for key in keys], np.intp)
        return np.concatenate([own, np.arange(len(own), other.width())])
