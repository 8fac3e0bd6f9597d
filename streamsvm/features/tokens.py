"""What a string gives: its category and, if it has several words, each word in lower case.

Tokens are fingerprinted where they stand, without the GIL. `text` points at letters of `width`
bytes each: a Python string's own, or the ASCII in a column of a file.
"""

from collections.abc import Hashable
from typing import Any

import cython
import numpy as np

from streamsvm.features.vocabulary import caseless_fingerprint, fingerprint

if not cython.compiled:
    from cython.cimports.streamsvm.features.tokens import is_alnum, is_space, letter_at
    from cython.cimports.streamsvm.features.vocabulary import extend, lower_case

    from streamsvm.features.outline import is_not_as_written, outline
    from streamsvm.features.vocabulary import Vocabulary
    from streamsvm.records.columns import Texts

LONGEST = 100  # a longer string is no category, and a longer word is cut
SPAN = np.dtype([("start", np.intc), ("length", np.short), ("is_word", np.short)])
WORTH_THE_WAIT = 2**14  # fewer letters take less time to cut than the GIL takes to come back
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


def _is_ascii(text: Any, size: int) -> bool:
    bits = 0
    for at in range(size):
        bits |= text[at]
    return bits < 128


class Tokens:
    """The first `size` entries of `keys` and `spans`, from one string or from many."""

    def __init__(self, ignores_case: bool, room: int = 1) -> None:
        self.ignores_case = ignores_case
        self.keys: Any = np.empty(room, np.uint64)
        self.spans: Any = np.empty(room, SPAN)
        self.size = 0

    def has_room(self, letters: int) -> bool:
        """Whether the tokens of one more string of this length will fit."""
        return bool(self.size + 2 + letters // 2 <= self.keys.shape[0])

    def reserve(self, letters: int) -> None:
        if not self.has_room(letters):
            room = 2 * self.size + 2 + letters // 2
            self.spans = np.resize(self.spans, room)
            self.keys = np.resize(self.keys, room)  # last, as its length tells the room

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
        self.keys[self.size] = key
        span: Any = cython.address(self.spans[self.size])
        span.start, span.length, span.is_word = start, stop - start, is_word
        self.size += 1

    def look_up(self, vocabulary: Vocabulary, slots: Any) -> None:
        vocabulary.find_all(cython.address(self.keys[0]), self.size, slots)

    def spell(self, k: int, text: Any, width: int) -> str:
        letters = []
        for at in range(self.spans[k].start, self.spans[k].start + self.spans[k].length):
            letter = letter_at(width, text, at)
            letters.append(chr(_in_word(letter) if self.spans[k].is_word else letter))
        return "".join(letters)


class TokenizedTexts(Texts):
    """A column whose rows in ASCII are cut into the tokens of the field `name`.

    That is done at once and without the GIL, so that a reading thread can do it.
    """

    def __init__(self, name: Hashable, offsets: Any, data: Any, ignores_case: bool = True) -> None:
        Texts.__init__(self, offsets, data)
        self.name = str(name)
        self.prefix = caseless_fingerprint(f"{name}=") if ignores_case else fingerprint(f"{name}=")
        self.ends = np.empty(len(offsets), np.intc)
        """Where each row's tokens end, and the next one's begin."""
        self.sorts = np.empty(len(offsets), np.uint8)
        letters = self.offsets[len(self)] - self.offsets[0]
        self.tokens = Tokens(ignores_case, len(offsets) + letters // 4 + LONGEST)
        if letters < WORTH_THE_WAIT:
            self._tokenize()
        else:
            with cython.nogil:
                self._tokenize()

    def _tokenize(self) -> int:
        text = cython.address(self.data[0])
        self.ends[0] = 0
        for i in range(self.offsets.shape[0] - 1):
            start, stop = self.offsets[i], self.offsets[i + 1]
            size = stop - start
            if not _is_ascii(text + start, size) or is_not_as_written(text + start, size):
                self.sorts[i] = OTHER
            else:
                if not self.tokens.has_room(size):
                    with cython.gil:
                        self.tokens.reserve(size)
                self.tokens.scan(self.prefix, text, 1, start, stop)
                self.sorts[i] = ASCII if outline(text + start, size) else PLAIN_WORD
            self.ends[i + 1] = self.tokens.size
        return 0
