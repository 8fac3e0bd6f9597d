"""What a string gives: its category and, if it has several words, each word in lower case.

Tokens are fingerprinted where they stand, without the GIL. `text` points at letters of `width`
bytes each: a Python string's own, or the ASCII in a column of a file.
"""

from collections.abc import Hashable
from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from streamsvm.features.vocabulary import caseless_fingerprint, fingerprint

if not cython.compiled:
    from cython.cimports.streamsvm.features.tokens import is_alnum, is_space, letter_at
    from cython.cimports.streamsvm.features.vocabulary import extend, lower_case

    from streamsvm.features.outline import is_not_as_written, outline
    from streamsvm.features.vocabulary import Vocabulary
    from streamsvm.records.columns import Texts

LONGEST = 100  # a longer string is no category, and a longer word is cut
TOKEN = np.dtype(
    [("key", np.uint64), ("start", np.intc), ("length", np.short), ("is_word", np.short)]
)
IN_WORD = [ord(c.lower()) if c.isalnum() or c == "_" else 0 for c in map(chr, range(128))]
PLAIN_WORD, ASCII, OTHER = 0, 1, 2
"""What a row of text is known to be. One that is merely ASCII may spell a number or a time. The
others are not ASCII, or may not be meant as written, and have no tokens yet."""


def _in_word(letter: int) -> int:
    """A letter, digit or underscore in lower case; 0 for all else."""
    if letter < 128:
        return IN_WORD[letter]
    lower: int = lower_case(letter)
    return lower if is_alnum(letter) else 0


class Tokens:
    """The first `size` entries of `found`, from one string or from many."""

    def __init__(self, ignores_case: bool) -> None:
        self.ignores_case = ignores_case
        self.found: Any = np.empty(1, TOKEN)
        self.size = 0

    def clear(self, strings: int, letters: int) -> None:
        """Start again, with room for the tokens of this many strings and letters in all."""
        self.size = 0
        most = 2 * strings + letters // 2
        if most > len(self.found):
            self.found = np.empty(most, TOKEN)

    def scan(self, prefix: int, text: Any, width: int, start: int, stop: int) -> None:
        """Add the tokens of `text[start:stop]`, after the fingerprint `prefix`."""
        while start < stop and is_space(letter_at(width, text, start)):
            start += 1
        while start < stop and is_space(letter_at(width, text, stop - 1)):
            stop -= 1
        if start == stop:
            return
        if stop - start <= LONGEST:
            key, several = prefix, False
            for at in range(start, stop):
                letter = letter_at(width, text, at)
                key = extend(key, lower_case(letter) if self.ignores_case else letter)
                several |= is_space(letter)
            self._push(key, start, stop, False)
            if not several:
                return
        key, first = prefix, start
        for at in range(start, stop + 1):
            letter = _in_word(letter_at(width, text, at)) if at < stop else 0
            if letter == 0:
                if first < at:
                    self._push(key, first, min(at, first + LONGEST), True)
                key, first = prefix, at + 1
            elif at - first < LONGEST:
                key = extend(key, letter)

    def _push(self, key: int, start: int, stop: int, is_word: bool) -> None:
        token: Any = cython.address(self.found[self.size])
        token.key, token.start, token.length, token.is_word = key, start, stop - start, is_word
        self.size += 1

    def look_up(self, vocabulary: Vocabulary, slots: Any) -> None:
        """Find all slots in one tight loop, where the processor can wait for many at once."""
        for k in range(self.size):
            slots[k] = vocabulary.find(self.found[k].key)

    def spell(self, k: int, text: Any, width: int) -> str:
        letters = []
        for at in range(self.found[k].start, self.found[k].start + self.found[k].length):
            letter = letter_at(width, text, at)
            letters.append(chr(_in_word(letter) if self.found[k].is_word else letter))
        return "".join(letters)


class TokenizedTexts(Texts):
    """A column whose rows in ASCII are cut into the tokens of the field `name`.

    That is done at once and without the GIL, so that a reading thread can do it.
    """

    def __init__(
        self, name: Hashable, offsets: NDArray[Any], data: Any, ignores_case: bool = True
    ) -> None:
        Texts.__init__(self, offsets, data)
        self.name = str(name)
        self.prefix = caseless_fingerprint(f"{name}=") if ignores_case else fingerprint(f"{name}=")
        self.ends = np.zeros(len(offsets), np.intc)
        """Where each row's tokens end, and the next one's begin."""
        self.sorts = np.full(len(offsets), PLAIN_WORD, np.uint8)
        letters = np.asarray(self.data)[self.offsets[0] : self.offsets[len(self)]]
        others = self.offsets[0] + np.flatnonzero(letters > 127)
        np.asarray(self.sorts)[np.searchsorted(self.offsets, others, "right") - 1] = OTHER
        self.tokens = Tokens(ignores_case)
        self.tokens.clear(len(self), len(letters))
        with cython.nogil:
            self._tokenize()

    def _tokenize(self) -> None:
        text = cython.address(self.data[0])
        for i in range(self.offsets.shape[0] - 1):
            start, stop = self.offsets[i], self.offsets[i + 1]
            if self.sorts[i] != OTHER and is_not_as_written(text + start, stop - start):
                self.sorts[i] = OTHER
            if self.sorts[i] != OTHER:
                self.tokens.scan(self.prefix, text, 1, start, stop)
                self.sorts[i] = ASCII if outline(text + start, stop - start) else PLAIN_WORD
            self.ends[i + 1] = self.tokens.size
