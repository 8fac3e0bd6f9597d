"""What a string gives: its category and, if it has several words, each word in lower case.

Tokens are fingerprinted where they stand, without the GIL. `text` points at letters of `width`
bytes each: a Python string's own, or the ASCII in a column of a file.
"""

from typing import TYPE_CHECKING, Any

import cython
import numpy as np

if not cython.compiled:
    from cython.cimports.streamsvm.features.tokens import is_alnum, is_space, letter_at
    from cython.cimports.streamsvm.features.vocabulary import extend, lower_case

LONGEST = 100  # a longer string is no category, and a longer word is cut
LOWER: list[int] = [lower_case(letter) for letter in range(256)]
IN_WORD = [LOWER[letter] if is_alnum(letter) or letter == ord("_") else 0 for letter in range(256)]


def _in_word(letter: int) -> int:
    """A letter, digit or underscore in lower case; 0 for all else."""
    if letter < 256:
        return IN_WORD[letter]
    lower: int = lower_case(letter)
    return lower if is_alnum(letter) else 0


class Tokens:
    """The fingerprints of one string's tokens: the first `size` entries of `keys`."""

    if TYPE_CHECKING:
        after: Any

    def __init__(self, ignores_case: bool) -> None:
        self.ignores_case = ignores_case
        self.keys: Any = np.empty(0, np.uint64)
        self.size = self.words = 0
        self.has_phrase = False
        """Whether the first token is the whole of a string of several words."""
        self.start = self.stop = 0
        """Where the string lies, without the spaces around it."""

    def make_room(self, letters: int) -> None:
        """For the tokens of a string of this length."""
        most = 3 + letters // 2
        if most > len(self.keys):
            self.letters: Any = np.empty(2 * most + 8, np.uintc)
            """Those of a string of several words, as they count in a word."""
            self.edges: Any = np.empty(2 * most, np.intc)
            """Where each word starts and stops among those."""
            self.keys = np.empty(most, np.uint64)  # last, as its length tells the room

    def scan(self, prefix: int, text: Any, width: int, start: int, stop: int) -> None:
        """Find the tokens of `text[start:stop]`, after the fingerprint `prefix`."""
        while start < stop and is_space(letter_at(width, text, start)):
            start += 1
        while start < stop and is_space(letter_at(width, text, stop - 1)):
            stop -= 1
        self.size, self.start, self.stop = 0, start, stop
        is_category = start < stop <= start + LONGEST
        key, at = prefix, start
        while is_category and at < stop and not is_space(letter_at(width, text, at)):
            key = extend(key, self._in_category(letter_at(width, text, at)))
            at += 1
        self.size, self.has_phrase = is_category, is_category and at < stop
        if at < stop:
            if width == 1 and is_category:  # so that the loop is compiled for each usual case
                key = self._find_words(prefix, text, 1, True)
            elif width == 1:
                self._find_words(prefix, text, 1, False)
            else:
                key = self._find_words(prefix, text, width, is_category)
            self._add_words(prefix)
        if is_category:
            self.keys[0] = key

    def _in_category(self, letter: int) -> int:
        lower: int = LOWER[letter] if letter < 256 else lower_case(letter)
        return lower if self.ignores_case else letter

    def _find_words(self, prefix: int, text: Any, width: int, is_category: bool) -> int:
        """No processor can foresee where a word ends, so nothing branches on that. Each place is
        written down, and is kept if it turns out to be an edge.

        Returns the category's fingerprint, which is worked out along the way.
        """
        edges, letters = cython.address(self.edges[0]), cython.address(self.letters[0])
        key, start, length = prefix, self.start, self.stop - self.start
        count = within = 0
        for at in range(length):
            written = letter_at(width, text, start + at)
            key = extend(key, self._in_category(written)) if is_category else key
            letters[at] = letter = _in_word(written)
            edges[count] = at
            count += within ^ (letter != 0)
            within = letter != 0
        edges[count] = length
        self.words = (count + 1) // 2
        return key

    def _add_words(self, prefix: int) -> None:
        """For the same reason, every word is first taken to have eight letters."""
        after = cython.address(self.after[0])  # the fingerprint after each of those
        for word in range(self.words):
            letters: Any = cython.address(self.letters[self.edges[2 * word]])
            length, key = self._length(word), prefix
            for at in range(8):
                after[at] = key = extend(key, letters[at])
            for at in range(8, length):
                key = extend(key, letters[at])
            self.keys[self.size + word] = after[length - 1] if length <= 8 else key
        self.size += self.words

    def _length(self, word: int) -> int:
        length: int = self.edges[2 * word + 1] - self.edges[2 * word]
        return min(length, LONGEST)

    def spell(self, k: int, text: Any, width: int) -> str:
        letters = []
        word = k - (self.stop - self.start <= LONGEST)
        if word < 0:
            for at in range(self.start, self.stop):
                letters.append(chr(letter_at(width, text, at)))
        else:
            for at in range(self.edges[2 * word], self.edges[2 * word] + self._length(word)):
                letters.append(chr(self.letters[at]))
        return "".join(letters)
