"""Codes for runs of bytes, found without the GIL."""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from cython.cimports.libc.string import memcmp, memcpy, memset
    from cython.cimports.streamsvm.features.vector import prefetch
    from cython.cimports.streamsvm_adapters.files.scanners.lexing import word_at

Pointer = Any

SCRAMBLE = 0x9E3779B97F4A7C15
"""2⁶⁴ divided by the golden ratio."""
ENTRY = np.dtype([("key", np.ulonglong), ("sort", np.intc), ("code", np.intc)])
SHORT = 8  # a token of up to this many bytes fits into its key


class Interner:
    """Numbers distinct tokens in the order in which they first appear. A token is a run of bytes
    in a group, such as a column. Equal runs in two groups are two tokens.

    An entry of `table` tells a short token by itself: its key is its bytes, and its sort is its
    group and size. The key of a longer one is a hash, so its bytes are compared too.
    """

    def __init__(self, tokens: int = 64, size: int = 1024) -> None:
        """With room at first for this many tokens, and for this many bytes of them."""
        self.count = 0
        self.text: Any = np.empty(size + 1, np.uint8)
        self.starts: Any = np.zeros(1, np.longlong)
        self.groups: Any = np.zeros(0, np.intc)
        self.table: Any = np.zeros(0, ENTRY)
        self._make_room(1 << max(tokens - 1, 1).bit_length())

    def since(self, first: int) -> list[str]:
        """The tokens from code `first` on, as text."""
        text: Pointer = cython.cast(cython.p_char, cython.address(self.text[0]))
        tokens = []
        for code in range(first, self.count):
            tokens.append(
                text[self.starts[code] : self.starts[code + 1]].decode("utf-8", "replace")
            )
        return tokens

    def code(self, group: int, token: Pointer, size: int, limit: Pointer) -> int:
        """`limit` is the end of the bytes in which the token stands."""
        return self.code_by_key(_key(token, size, limit), group, token, size)

    def expect(self, group: int, token: Pointer, size: int, limit: Pointer) -> int:
        """The key of a token whose code will soon be asked for. Its entry starts to load."""
        key = _key(token, size, limit)
        prefetch(cython.address(self.table[self._home(key, _sort(group, size))]))
        return key

    def code_by_key(self, key: int, group: int, token: Pointer, size: int) -> int:
        sort = _sort(group, size)
        at = self._home(key, sort)
        while True:
            entry: Pointer = cython.address(self.table[at])
            is_alike = (entry.key == key) & (entry.sort == sort)
            if is_alike and (size <= SHORT or self._spells(entry.code, token, size)):
                code: int = entry.code
                return code
            if entry.sort == 0:
                return self._add(key, group, token, size)
            at = (at + 1) & (self.table.shape[0] - 1)

    def _home(self, key: int, sort: int) -> int:
        mixed = key * SCRAMBLE
        at: int = (mixed ^ mixed >> 32 ^ sort) * SCRAMBLE >> self.shift
        return at

    def _spells(self, code: int, token: Pointer, size: int) -> bool:
        start = self.starts[code]
        if self.starts[code + 1] - start != size:
            return False
        return bool(memcmp(cython.address(self.text[start]), token, size) == 0)

    def _add(self, key: int, group: int, token: Pointer, size: int) -> int:
        code, start = self.count, self.starts[self.count]
        if start + size >= self.text.shape[0]:
            with cython.gil:
                self.text = np.resize(self.text, 2 * (start + size))
        if code == self.groups.shape[0]:
            with cython.gil:
                self._make_room(2 * code)
        memcpy(cython.address(self.text[start]), token, size)
        self.starts[code + 1], self.groups[code] = start + size, group
        self.count += 1
        self._enter(key, _sort(group, size), code)
        return code

    def _enter(self, key: int, sort: int, code: int) -> None:
        at = self._home(key, sort)
        while self.table[at].sort:
            at = (at + 1) & (self.table.shape[0] - 1)
        entry: Pointer = cython.address(self.table[at])
        entry.key, entry.sort, entry.code = key, sort, code

    def _make_room(self, tokens: int) -> None:
        """For this many in all, which is a power of two. The table is at most half full."""
        old, starts, groups = self.table, self.starts, self.groups
        self.starts, self.groups = np.empty(tokens + 1, np.longlong), np.empty(tokens, np.intc)
        self.starts[: self.count + 1] = starts[: self.count + 1]
        self.groups[: self.count] = groups[: self.count]
        self.table, self.shift = np.empty(2 * tokens, ENTRY), 64 - int(tokens).bit_length()
        memset(cython.address(self.table[0]), 0, 2 * tokens * ENTRY.itemsize)
        for at in range(old.shape[0]):
            if old[at].sort:
                self._enter(old[at].key, old[at].sort, old[at].code)


def _sort(group: int, size: int) -> int:
    """Never 0, which stands for an empty entry."""
    return 16 * group + min(size, SHORT + 1) + 1


def _key(token: Pointer, size: int, limit: Pointer) -> int:
    key = 0
    while size > SHORT:
        key = (key ^ word_at(token, limit)) * SCRAMBLE
        key ^= key >> 32
        token += SHORT
        size -= SHORT
    surplus = 4 * (SHORT - size)  # half of the bits that follow the token in its last word
    last: int = word_at(token, limit) << surplus << surplus
    return key ^ last
