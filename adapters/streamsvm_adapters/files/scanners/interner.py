"""Codes for runs of bytes, found without the GIL."""

from typing import TYPE_CHECKING, Any

import cython
import numpy as np

if not cython.compiled:
    from cython.cimports.libc.string import memcmp, memcpy, memset
    from cython.cimports.streamsvm.features.vector import prefetch
    from cython.cimports.streamsvm_adapters.files.scanners.interner import AT_ONCE, SHORT, packed
    from cython.cimports.streamsvm_adapters.files.scanners.lexing import likely, word_at

Pointer = Any

SCRAMBLE = 0x9E3779B97F4A7C15
"""2⁶⁴ divided by the golden ratio."""
ENTRY = np.dtype([("key", np.ulonglong), ("sort", np.intc), ("code", np.intc)])


class Interner:
    """Numbers distinct tokens in the order in which they first appear. A token is a run of bytes
    in a group, such as a namespace. Equal runs in two groups are two tokens.

    An entry of `table` tells a short token by itself: its key is its bytes, and its sort is its
    group and size. The key of a longer one is a hash, so its bytes are compared too.
    """

    if TYPE_CHECKING:
        keys: Any
        homes: Any

    def __init__(self, tokens: int = 64, size: int = 1024) -> None:
        """With room at first to look up this many tokens, and to keep this many bytes of them."""
        self.count = 0
        self.oldest = 0
        """How many tokens came before `start_anew`. Their entries count as empty."""
        self.text: Any = np.empty(size + SHORT, np.uint8)
        room = max(tokens, size // 16) + 1
        self.starts: Any = np.empty(room + 1, np.intc)
        """Where each token starts in `text`, and then where the last one ends."""
        self.groups: Any = np.empty(room, np.intc)
        self.starts[0] = 0
        self.table: Any = np.zeros(0, ENTRY)
        self._make_table(2 << max(tokens - 1, 1).bit_length())

    def since(self, first: int) -> list[str]:
        """The tokens from code `first` on, as text."""
        text: Pointer = cython.cast(cython.p_char, cython.address(self.text[0]))
        tokens = []
        for code in range(first, self.count):
            tokens.append(
                text[self.starts[code] : self.starts[code + 1]].decode("utf-8", "replace")
            )
        return tokens

    def start_anew(self) -> None:
        """Give codes from 0 again. The tokens so far keep their text, but are no longer found."""
        self.oldest = self.count

    def code(self, group: int, start: Pointer, size: int, limit: Pointer) -> int:
        """`limit` is the end of the bytes in which the token stands."""
        token = packed(start, size, limit) if size else 0
        return self._code_by_key(_key(token, size), group, token, size)

    def give_codes(self, tokens: Pointer, sizes: Pointer, groups: Pointer, count: int) -> int:
        """Replace the size of each `packed` token by its code. A negative size stays. Without
        `groups`, all are in group 0.

        They are looked up many at a time, so that their waits for memory overlap.
        """
        keys, homes = cython.address(self.keys[0]), cython.address(self.homes[0])
        while count > 0:
            table: Pointer = cython.address(self.table[0])
            shift, oldest, now = self.shift, self.oldest, min(count, AT_ONCE)
            for k in range(now):
                keys[k] = key = _key(tokens[k], sizes[k])
                homes[k] = home = _home(key, groups[k] if groups else 0, shift)
                prefetch(table + home)
            for k in range(now):
                # If the table has grown meanwhile, this is merely a poor place to look first.
                entry: Pointer = cython.address(self.table[homes[k]])
                key, size, group = keys[k], sizes[k], groups[k] if groups else 0
                is_alike = entry.key == key and entry.sort == _sort(group, size)
                if likely(is_alike and entry.code >= oldest and 0 <= size <= SHORT):
                    sizes[k] = entry.code - oldest
                elif size >= 0:
                    sizes[k] = self._code_by_key(key, group, tokens[k], size)
            tokens, sizes, count = tokens + now, sizes + now, count - now
            groups += now if groups else 0
        return 0

    def _code_by_key(self, key: int, group: int, token: int, size: int) -> int:
        sort, at = _sort(group, size), _home(key, group, self.shift)
        entry: Pointer = cython.address(self.table[at])
        while entry.code >= self.oldest:
            is_alike = (entry.key == key) & (entry.sort == sort)
            if is_alike and (size <= SHORT or self._spells(entry.code, _bytes_of(token), size)):
                code: int = entry.code - self.oldest
                return code
            at = (at + 1) & (self.table.shape[0] - 1)
            entry = cython.address(self.table[at])
        code = self.add(group, token, size)
        entry.key, entry.sort, entry.code = key, sort, self.oldest + code
        if 2 * code > self.table.shape[0]:
            with cython.gil:
                self._make_table(2 * self.table.shape[0])
        return code

    def _spells(self, code: int, start: Pointer, size: int) -> bool:
        at = self.starts[code]
        if self.starts[code + 1] - at != size:
            return False
        return bool(memcmp(cython.address(self.text[at]), start, size) == 0)

    def add(self, group: int, token: int, size: int) -> int:
        """A new code for a `packed` token, whether it has one or not. No look-up finds it."""
        at = self.starts[self.count]
        if at + size + SHORT > self.text.shape[0] or self.count == self.groups.shape[0]:
            with cython.gil:
                self._make_room(at + size + SHORT)
        if size <= SHORT:
            memcpy(cython.address(self.text[at]), cython.address(token), SHORT)
        else:
            memcpy(cython.address(self.text[at]), _bytes_of(token), size)
        self.starts[self.count + 1], self.groups[self.count] = at + size, group
        self.count += 1
        return self.count - 1 - self.oldest

    def _make_room(self, letters: int) -> None:
        """For one more token, and for this many letters in all."""
        if letters > self.text.shape[0]:
            self.text = np.resize(self.text, 2 * letters)
        if self.count == self.groups.shape[0]:
            self.starts = np.resize(self.starts, 4 * self.count + 1)
            self.groups = np.resize(self.groups, 4 * self.count)

    def _make_table(self, size: int) -> None:
        """Of a size that is a power of two."""
        old = self.table
        self.table, self.shift = np.empty(size, ENTRY), 65 - int(size).bit_length()
        memset(cython.address(self.table[0]), -1, size * ENTRY.itemsize)
        for k in range(old.shape[0]):
            if old[k].code >= self.oldest:
                at = _home(old[k].key, old[k].sort >> 4, self.shift)
                while self.table[at].code >= 0:
                    at = (at + 1) & (size - 1)
                self.table[at] = old[k]


def _home(key: int, group: int, shift: int) -> int:
    mixed = key * SCRAMBLE
    at: int = (mixed ^ mixed >> 32 ^ group) * SCRAMBLE >> shift
    return at


def _sort(group: int, size: int) -> int:
    return 16 * group + min(size, SHORT + 1)


def _bytes_of(long_token: int) -> Pointer:
    return cython.cast(cython.p_uchar, long_token)


def _key(token: int, size: int) -> int:
    if likely(size <= SHORT):
        return token
    key, p = size, _bytes_of(token)
    last = p + size - SHORT
    while p < last:
        key = (key ^ word_at(p, p + SHORT)) * SCRAMBLE
        key ^= key >> 32
        p += SHORT
    ending: int = word_at(last, last + SHORT)
    return key ^ ending
