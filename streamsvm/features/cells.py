"""What the cells of one column give one encoder. Each sort of column has its own short cut."""

from collections.abc import Hashable
from typing import Any

import cython
import numpy as np

from streamsvm.records import values as limits

if not cython.compiled:
    from math import fabs

    from cython.cimports.streamsvm.features.vector import prefetch

    from streamsvm.features.encoder import UNNAMED, Encoder
    from streamsvm.features.fields import UNCOUNTED, TextField
    from streamsvm.features.texts import ASCII, PLAIN_WORD, TokenizedTexts
    from streamsvm.features.vector import SparseVector, are_ordinary
    from streamsvm.records.columns import CodedTexts, Numbers, Texts, Values

Pointer = Any

LARGEST = limits.LARGEST
AHEAD = 128
ABSENT, UNUSUAL = -1, -2
"""In place of a slot: the cell gives nothing; it gives anything but one known feature."""


def cells_of(encoder: Encoder, name: Hashable, column: Any) -> "Cells":
    if isinstance(column, Numbers):
        return _NumberCells(encoder, name, column)
    if isinstance(column, Texts):
        return _TextCells(encoder, name, column)
    if isinstance(column, CodedTexts):
        distinct = _TextCells(encoder, name, column.dictionary)
        encoder.lookups.keep_dictionary(name, distinct.texts, np.asarray(distinct.slots))
        return _CodedCells(distinct, len(column.dictionary), column.codes)
    if isinstance(column, Values):
        listed = _ListedCells(encoder, name, column.values)
        return _CodedCells(listed, len(column.values), column.codes)
    return Cells(encoder, name)


class Cells:
    """This base class is for a column that is absent in every row."""

    def __init__(self, encoder: Encoder, name: Hashable) -> None:
        self.encoder = encoder
        self.name = name
        self.only_slot = -1
        """The slot of all the cells that were last filled in, if they are known to have one."""

    def slot(self, i: int) -> int:
        """That of the one known feature to which cell i gives the value 1."""
        return ABSENT

    def encode(self, i: int) -> None:
        """Add cell i, which is unusual, to the encoder's row."""

    def foresee(self, i: int) -> None:
        """Start to load what that will need."""

    def fill(self, first: int, count: int, slots: Pointer, values: Pointer, step: int) -> bool:
        """Write the slots and values of `count` cells into the same column of a tile as last time,
        `step` entries apart. Returns whether each of them has a slot."""
        signs = 0
        for k in range(count):
            slots[k * step], values[k * step] = self.slot(first + k), 1.0
            signs |= slots[k * step]
        return signs >= 0


class _ListedCells(Cells):
    def __init__(self, encoder: Encoder, name: Hashable, listed: list[Any]) -> None:
        Cells.__init__(self, encoder, name)
        self.listed = listed

    def slot(self, i: int) -> int:
        return UNUSUAL

    def encode(self, i: int) -> None:
        self.encoder.add(self.name, self.listed[i])


class _NumberCells(Cells):
    def __init__(self, encoder: Encoder, name: Hashable, column: Numbers) -> None:
        Cells.__init__(self, encoder, name)
        self.column = column
        self.others = None if column.others is None else cells_of(encoder, name, column.others)
        self.key, self.own_slot = encoder.vocabulary.key(name), -1
        self.slots_in_tile = 0
        """How many rows of the tile have `own_slot` already."""

    def encode(self, i: int) -> None:
        value = self.column.array[i]
        if value == value:
            self.encoder.add(self.name, value)
        elif self.others is not None:
            self.others.encode(i)

    def fill(self, first: int, count: int, slots: Pointer, values: Pointer, step: int) -> bool:
        if self.own_slot < 0:
            self.own_slot = self.encoder.vocabulary.own_slot(self.key)
        numbers: Pointer = cython.address(self.column.array[first])
        for k in range(count):
            values[k * step] = numbers[k]
        is_plain = self.own_slot >= 0 and are_ordinary(numbers, count)
        for k in range(0, count, 8):  # the next tile loads while this one is learned
            prefetch(numbers + count + k)
        if not (is_plain and self.slots_in_tile >= count):
            self._fill_slots(first, count, slots, values, step)
            self.slots_in_tile = count if is_plain else 0
        self.only_slot = self.own_slot if is_plain else -1
        return is_plain

    def _fill_slots(
        self, first: int, count: int, slots: Pointer, values: Pointer, step: int
    ) -> None:
        own = self.own_slot if self.own_slot >= 0 else UNUSUAL
        for k in range(count):
            value = values[k * step]
            slot = UNUSUAL if fabs(value) > LARGEST else own
            slots[k * step] = slot if value == value else ABSENT
            if self.others is not None and value != value:
                slots[k * step], values[k * step] = self.others.slot(first + k), 1.0


class _CodedCells(Cells):
    """Each cell is one of `count` distinct ones. What such a one adds to a row is remembered, once
    that can no longer change."""

    def __init__(self, distinct: Cells, count: int, codes: Any) -> None:
        Cells.__init__(self, distinct.encoder, distinct.name)
        self.distinct, self.codes = distinct, codes
        self.memo = SparseVector() if 3 * count <= 2 * len(codes) else None
        """None where the cells repeat too seldom to be worth remembering."""
        self.spans = np.empty((count, 2), np.intc)
        """Where each code's entries start and stop in the memo."""
        self.slots = np.empty(count + 1, np.intc)
        """The slot of each code, from -1 on."""
        self.ones_in_tile = 0
        self._take_slots()

    def _take_slots(self) -> None:
        self.slots[0] = ABSENT
        for code in range(self.spans.shape[0]):
            self.slots[code + 1] = self.distinct.slot(code)
            self.spans[code, 0] = -1

    def slot(self, i: int) -> int:
        slot: int = self.slots[self.codes[i] + 1]
        return slot

    def fill(self, first: int, count: int, slots: Pointer, values: Pointer, step: int) -> bool:
        codes: Pointer = cython.address(self.codes[first])
        known = cython.address(self.slots[0])
        signs = 0
        for k in range(count):
            slots[k * step] = slot = known[codes[k] + 1]
            signs |= slot
        for k in range(0, count, 16):
            prefetch(codes + count + k)
        while self.ones_in_tile < count:
            values[self.ones_in_tile * step] = 1.0
            self.ones_in_tile += 1
        return signs >= 0

    def foresee(self, i: int) -> None:
        self.distinct.foresee(self.codes[i])

    def encode(self, i: int) -> None:
        code = self.codes[i]
        if self.memo is None:
            self.distinct.encode(code)
        elif self.spans[code, 0] >= 0:
            self.encoder.row.take_from(self.memo, self.spans[code, 0], self.spans[code, 1])
        else:
            self._encode_and_remember(code, self.memo)

    def _encode_and_remember(self, code: int, memo: SparseVector) -> None:
        row = self.encoder.row
        start, unsettled = row.size, self.encoder.unsettled + self.encoder.undecided
        self.distinct.encode(code)
        if self.encoder.unsettled + self.encoder.undecided == unsettled:
            memo.take_from(row, start, row.size)
            self.spans[code, 0], self.spans[code, 1] = memo.size - (row.size - start), memo.size
            if row.size == start:
                self.slots[code + 1] = ABSENT
            elif row.size == start + 1 and row.values[start] == 1:
                self.slots[code + 1] = row.slots[start]


class _TextCells(Cells):
    """Takes a cell's ready tokens, once the field is known and if the cell is surely a word."""

    def __init__(self, encoder: Encoder, name: Hashable, column: Any) -> None:
        Cells.__init__(self, encoder, name)
        ignores_case = self.encoder.vocabulary.ignores_case
        if not (isinstance(column, TokenizedTexts) and column.name == str(name) and ignores_case):
            column = TokenizedTexts(name, np.asarray(column.offsets), column.data, ignores_case)
        self.texts: TokenizedTexts = column
        self.slots: Any = encoder.lookups.of_dictionary(name, self.texts)
        """By code; -1 for a word that had none when it was last looked up."""
        if self.slots is None:
            self.slots = np.empty(self.texts.count + 1, np.intc)
            keys, slots = cython.address(self.texts.keys[0]), cython.address(self.slots[0])
            self.encoder.vocabulary.find_all(keys, self.texts.count, slots)
        self._meet_field()

    def _meet_field(self) -> None:
        self.field: TextField = self.encoder.fields.of_text.get(self.name)  # type: ignore[assignment]
        self.last_ready_sort = -1
        if self.field is not None and self.field.takes_words:
            self.last_ready_sort = ASCII if self.field.is_category else PLAIN_WORD

    def slot(self, i: int) -> int:
        first, last = self.texts.ends[i], self.texts.ends[i + 1]
        if self.texts.sorts[i] > self.last_ready_sort:
            return UNUSUAL
        if last == first + 1 and self.field.words == UNCOUNTED and not self.texts.has_phrase[i]:
            slot: int = self.slots[self.texts.codes[first]]
            is_shared = slot >= self.encoder.vocabulary.limit
            return UNUSUAL if slot < 0 or (is_shared and self.field.probation.is_on()) else slot
        return ABSENT if last == first else UNUSUAL

    def foresee(self, i: int) -> None:
        first, count = self.texts.ends[i], self.texts.ends[i + 1] - self.texts.ends[i]
        upcoming, codes = self.encoder.upcoming, cython.address(self.texts.codes[first])
        start = upcoming.reserve(count)
        for k in range(count):
            upcoming.slots[start + k] = self.slots[codes[k]]
        upcoming.size += count
        if count:  # a single word is unusual for being new, and so is a phrase
            self.encoder.vocabulary.expect(self.texts.keys[codes[0]])
            self.encoder.fields.sightings.expect(self.texts.keys[codes[0]])

    def encode(self, i: int) -> None:
        if self.field is None:
            self._meet_field()
        texts, encoder = self.texts, self.encoder
        first, last = texts.ends[i], texts.ends[i + 1]
        if texts.sorts[i] > self.last_ready_sort:
            encoder.add(self.name, texts.get(i))
        elif first < last and self._add_known(first, last, texts.has_phrase[i]):
            encoder.note_word(self.field)
        elif first < last:
            encoder.add_word(self.field, texts.get(i), True)

    def _add_known(self, first: int, last: int, has_phrase: bool) -> bool:
        """Add these tokens, unless one of them needs a name, and so has to be spelled."""
        row, limit, shared = self.encoder.row, self.encoder.vocabulary.limit, 0
        start = end = row.reserve(last - first)
        slots, values = cython.address(row.slots[0]), cython.address(row.values[0])
        codes, known = cython.address(self.texts.codes[0]), cython.address(self.slots[0])
        for k in range(first, last):
            slot = known[codes[k]]
            if not 0 <= slot < limit:
                slot = self._place(codes[k], has_phrase and k == first)
                if slot == UNNAMED:
                    return False
                shared += slot >= limit
            slots[end], values[end] = slot, 1.0
            end += slot >= 0
        for k in range(0, last - first, 16):
            prefetch(cython.address(codes[last + AHEAD + k]))
        row.size = end
        if shared > 1:  # two words may have the same slot
            self.encoder.drop_repeats(start)
        return True

    def _place(self, code: int, is_phrase: bool) -> int:
        """For a word that had no slot of its own when it was last looked up."""
        key = self.texts.keys[code]
        if self.slots[code] < 0:
            self.slots[code] = self.encoder.vocabulary.find(key)
        slot: int = self.slots[code]
        if 0 <= slot < self.encoder.vocabulary.limit:
            return slot
        return self.encoder.place_word(self.field, key, is_phrase)
