"""What a string gives: its category and, if it has several words, each word in lower case.

Tokens are fingerprinted where they stand, without the GIL. `text` points at letters of `width`
bytes each: a Python string's own, or the ASCII in a column of a file.
"""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from cython.cimports.streamsvm.features.tokens import is_alnum, is_space, letter_at
    from cython.cimports.streamsvm.features.vocabulary import extend, lower_case

LONGEST = 100  # a longer string is no category, and a longer word is cut
IN_WORD = [ord(c.lower()) if c.isalnum() or c == "_" else 0 for c in map(chr, range(128))]


def _in_word(letter: int) -> int:
    """A letter, digit or underscore in lower case; 0 for all else."""
    if letter < 128:
        return IN_WORD[letter]
    lower: int = lower_case(letter)
    return lower if is_alnum(letter) else 0


class Tokens:
    """The fingerprints of one string's tokens: the first `size` entries of `keys`."""

    def __init__(self, ignores_case: bool) -> None:
        self.ignores_case = ignores_case
        self.keys: Any = np.empty(0, np.uint64)
        self.size = 0
        self.has_phrase = False
        """Whether the first token is the whole of a string of several words."""
        self.start = self.stop = 0
        """Where the string lies, without the spaces around it."""

    def make_room(self, letters: int) -> None:
        """For the tokens of a string of this length."""
        most = 3 + letters // 2
        if most > len(self.keys):
            self.word_ends: Any = np.empty(most, np.intc)
            self.keys = np.empty(most, np.uint64)  # last, as its length tells the room

    def scan(self, prefix: int, text: Any, width: int, start: int, stop: int) -> None:
        """Find the tokens of `text[start:stop]`, after the fingerprint `prefix`."""
        while start < stop and is_space(letter_at(width, text, start)):
            start += 1
        while start < stop and is_space(letter_at(width, text, stop - 1)):
            stop -= 1
        self.size, self.start, self.stop = 0, start, stop
        several = stop - start > LONGEST
        if start < stop and not several:
            key = prefix
            for at in range(start, stop):
                letter = letter_at(width, text, at)
                key = extend(key, lower_case(letter) if self.ignores_case else letter)
                several |= is_space(letter)
            self.keys[0], self.size = key, 1
        self.has_phrase = several and self.size == 1
        if several:
            self._scan_words(prefix, text, width)

    def _scan_words(self, prefix: int, text: Any, width: int) -> None:
        """No processor can foresee where a word ends, so nothing branches on that. The word at hand
        is written down before each letter, and is kept if it turns out to be complete."""
        keys, word_ends = cython.address(self.keys[0]), cython.address(self.word_ends[0])
        key, length, size, stop = prefix, 0, self.size, self.stop
        for at in range(self.start, stop):
            letter = _in_word(letter_at(width, text, at))
            keys[size], word_ends[size] = key, at
            goes_on = letter != 0
            mask = -goes_on  # every bit, or none
            size += (length != 0) > goes_on
            length = (length + 1) & mask
            if length <= LONGEST:
                key = extend(key, letter) & mask | prefix & ~mask
        keys[size], word_ends[size] = key, stop
        self.size = size + (length != 0)

    def spell(self, k: int, text: Any, width: int) -> str:
        letters = []
        if k == 0 and self.stop - self.start <= LONGEST:
            for at in range(self.start, self.stop):
                letters.append(chr(letter_at(width, text, at)))
        else:
            start = stop = self.word_ends[k]
            while start > self.start and _in_word(letter_at(width, text, start - 1)):
                start -= 1
            for at in range(start, min(stop, start + LONGEST)):
                letters.append(chr(_in_word(letter_at(width, text, at))))
        return "".join(letters)
