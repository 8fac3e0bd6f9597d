"""A column of strings that is cut into tokens before any model sees it."""

from collections.abc import Hashable
from typing import Any

import cython
import numpy as np

from streamsvm.features.vocabulary import caseless_fingerprint, fingerprint

if not cython.compiled:
    from cython.cimports.streamsvm.features.vector import prefetch

    from streamsvm.features.outline import is_not_as_written, outline
    from streamsvm.features.tokens import Tokens
    from streamsvm.features.vocabulary import GOLDEN
    from streamsvm.records.columns import Texts

PLAIN_WORD, ASCII, OTHER = 0, 1, 2
"""What a row of text is known to be. One that is merely ASCII may spell a number or a time. The
others are not ASCII, or may not be meant as written, and have no tokens yet."""
WORTH_THE_WAIT = 2**14  # fewer letters take less time to cut than the GIL takes to come back
MOST_RECENT = 2**16
RECENT = np.dtype([("key", np.uint64), ("code", np.intc), ("row", np.intc)])


def _is_ascii(text: Any, size: int) -> bool:
    bits = 0
    for at in range(size):
        bits |= text[at]
    return bits < 128


class TokenizedTexts(Texts):
    """A column whose rows in ASCII are cut into the tokens of the field `name`.

    That is done at once and without the GIL, so that a reading thread can do it. Row i has the
    tokens `codes[ends[i]:ends[i + 1]]`, each once. A code is a place among the first `count` of
    `keys`. A common word has few such places, so a model has far fewer words to look up than the
    rows have.
    """

    def __init__(self, name: Hashable, offsets: Any, data: Any, ignores_case: bool = True) -> None:
        Texts.__init__(self, offsets, data)
        self.name = str(name)
        self.prefix = caseless_fingerprint(f"{name}=") if ignores_case else fingerprint(f"{name}=")
        rows = len(self)
        letters, longest = self.offsets[rows] - self.offsets[0], self._longest()
        self.ends, self.sorts = np.empty(rows + 1, np.intc), np.empty(rows + 1, np.uint8)
        self.has_phrase = np.empty(rows + 1, np.uint8)
        most = 2 * rows + letters // 2 + 1
        self.codes: Any = np.empty(most, np.intc)
        self.keys: Any = np.empty(most, np.uint64)
        self.count = 0
        tokens = Tokens(ignores_case)
        tokens.make_room(longest)
        bits = int(max(min(letters // 4, MOST_RECENT - 1), longest + 2)).bit_length()
        self.recent: Any = np.empty(1 << bits, RECENT)
        """The codes of recent words, by hash. There is room to spare for those of any one row."""
        self.shift = 64 - bits
        if letters < WORTH_THE_WAIT:
            self._tokenize(tokens)
        else:
            with cython.nogil:
                self._tokenize(tokens)
        self.recent = None
        # While the batch waits for its turn, it holds only what it needs.
        self.codes = self.codes[: self.ends[rows] + 1].copy()
        self.keys = self.keys[: self.count + 1].copy()

    def _longest(self) -> int:
        longest = 0
        for i in range(self.offsets.shape[0] - 1):
            longest = max(longest, self.offsets[i + 1] - self.offsets[i])
        return longest

    def _tokenize(self, tokens: Tokens) -> None:
        text = cython.address(self.data[0])
        for at in range(self.recent.shape[0]):
            self.recent[at].row = -1
        self.ends[0] = 0
        for i in range(self.offsets.shape[0] - 1):
            start, stop = self.offsets[i], self.offsets[i + 1]
            size = stop - start
            if not _is_ascii(text + start, size) or is_not_as_written(text + start, size):
                self.sorts[i], self.has_phrase[i], self.ends[i + 1] = OTHER, False, self.ends[i]
            else:
                tokens.scan(self.prefix, text, 1, start, stop)
                self.sorts[i] = ASCII if outline(text + start, size) else PLAIN_WORD
                self.has_phrase[i] = tokens.has_phrase
                self.ends[i + 1] = self._add_row(i, cython.address(tokens.keys[0]), tokens.size)

    def _add_row(self, row: int, keys: Any, size: int) -> int:
        """Give codes to a row's tokens, and return where they end."""
        end: int = self.ends[row]
        count = self.count
        if size == 1:  # most such rows are the entries of a dictionary, and do not come again
            self.codes[end], self.keys[count], self.count = count, keys[0], count + 1
            return end + 1
        for k in range(size):
            prefetch(cython.address(self.recent[keys[k] * GOLDEN >> self.shift]))
        for k in range(size):
            key = keys[k]
            at = key * GOLDEN >> self.shift
            # A word drives out another, unless that one is in this row too.
            while (self.recent[at].row == row) & (self.recent[at].key != key):
                at = (at + 1) & (self.recent.shape[0] - 1)
            entry: Any = cython.address(self.recent[at])
            # No processor can foresee which words are new, so nothing branches on that.
            is_new = (entry.row < 0) | (entry.key != key)
            entry.key = self.keys[count] = key
            entry.code = self.codes[end] = count & -is_new | entry.code & is_new - 1
            count += is_new
            end += entry.row != row
            entry.row = row
        self.count = count
        return end
