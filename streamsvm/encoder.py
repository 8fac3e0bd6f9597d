"""From named values of any kind to a sparse row of numbers."""

from collections.abc import Hashable, Mapping
from typing import Any

import cython
import numpy as np

from streamsvm import kinds
from streamsvm.kinds import NUMBER, Kind
from streamsvm.row import grown

if not cython.compiled:
    from math import fabs
    from math import nan as NAN

    from streamsvm.kinds import check_name, flatten, interpret, kind_of, words
    from streamsvm.row import Row
    from streamsvm.vocabulary import Vocabulary

LARGEST = kinds.LARGEST
LONGEST_TOKEN = 100  # a longer string is no category, and a longer word is cut
MOST_SHOWN = 10_000


def _plain_number(value: Any) -> float:
    """The value of an ordinary number. NaN for all else, which takes the slow path."""
    if isinstance(value, float):
        return value
    if isinstance(value, int):
        try:
            return value
        except OverflowError:  # in the conversion to a C double
            pass
    return NAN


class Encoder:
    """Fills `row` without changing the model: what is new waits in `fresh` until `admit`."""

    STORED = "vocabulary kinds"

    def __init__(self, max_features: int) -> None:
        self.vocabulary = Vocabulary(max_features)
        self.kinds: dict[Hashable, Kind] = {}
        self.row = Row()
        self.fresh: dict[Hashable, float] = {}
        self.fresh_kinds: dict[Hashable, Kind] = {}
        self.unsettled = 0
        """How often this row has met something new."""
        self.from_record = False
        self.restored()

    def restored(self) -> None:
        """Empty the caches. A slot never changes, so they hold until the vocabulary is replaced."""
        self.kinds = {name: Kind(kind) for name, kind in self.kinds.items()}
        self.last_names: list[Hashable] = []
        self.last_slots = Row()
        self.categories: dict[Hashable, dict[str, int]] = {}
        self.word_slots: dict[Hashable, dict[str, int]] = {}
        self.cached = 0
        self.seen_in = np.zeros(1, np.longlong)
        self.texts = 0
        self.bound_names: object = None
        self.bound_slots = np.zeros(1, np.intc)

    def begin(self, from_record: bool) -> None:
        """Start a row. Records may nest and may spell numbers as text; a program's rows may not."""
        self.from_record = from_record
        self.row.size = 0
        if self.unsettled:
            self._forget_fresh()

    def _forget_fresh(self) -> None:
        self.fresh.clear()
        self.fresh_kinds.clear()
        self.unsettled = 0

    def is_empty(self) -> bool:
        return self.row.size == 0 and not self.fresh

    def read(self, x: Mapping[Any, Any], from_record: bool) -> None:
        self.begin(from_record)
        row = self.row
        row.reserve(len(x))
        position = 0
        for name, value in x.items():
            slot = -1
            amount = _plain_number(value)
            if fabs(amount) <= LARGEST:
                slot = self._slot_at(position, name)
                position += 1
            if slot >= 0:
                end = row.size
                row.slots[end] = slot
                row.values[end] = amount
                row.size = end + 1
            else:
                self.add(name, value)
                row.reserve(len(x))

    def _slot_at(self, position: int, name: Hashable) -> int:
        """`number_slot`, without the look-up if the last row had this very key in this place."""
        if position < len(self.last_names) and self.last_names[position] is name:
            slot: int = self.last_slots.slots[position]
            return slot
        slot = self.number_slot(name)
        if slot >= 0 and position < len(self.last_names):
            self.last_names[position] = name
            self.last_slots.slots[position] = slot
        elif slot >= 0:
            self.last_names.append(name)
            self.last_slots.push(slot, 0)
        return slot

    def number_slot(self, name: Hashable) -> int:
        """The own slot of a field that is known to hold numbers, or -1."""
        slot = self.vocabulary.slots.get(name)
        return -1 if slot is None else slot

    def bind(self, names: object, count: int) -> None:
        """Make `bound_slots` the cache for `count` columns with these names: slot + 1, or 0."""
        if names is not self.bound_names:
            self.bound_names = names
            self.bound_slots = np.zeros(1, np.intc)
        if count > len(self.bound_slots):
            self.bound_slots = grown(self.bound_slots, count)

    def add(self, name: Hashable, value: Any) -> None:
        """Add any field. Every faster path is a cache of what this does."""
        if type(value) is str:
            known = self.categories.get(name)
            cached = None if known is None else known.get(value)
            if cached is not None:
                self.row.push(cached, 1.0)
                return
        elif self.from_record and isinstance(value, (dict, list)):
            for inner_name, inner in flatten({name: value}, self.kinds).items():
                self.add(inner_name, inner)
            return
        kind = self.kinds.get(name) or (NUMBER if name in self.vocabulary.slots else None)
        if kind is None:
            check_name(name)
            kind = kind_of(value, self.from_record)
            if kind is None:
                return
            if self._keeps_kind(name, kind):
                self.fresh_kinds[name] = kind
                self.unsettled += 1
        meaning = interpret(name, value, kind)
        if isinstance(meaning, float):
            self._add_feature(name, meaning)
        elif meaning is not None:
            is_category = len(meaning) <= LONGEST_TOKEN
            if is_category:
                slot = self._add_feature(f"{name}={meaning}", 1.0)
            if not is_category or len(meaning.split(None, 1)) > 1:
                self._add_words(name, meaning)
            elif type(value) is str and len(value) <= LONGEST_TOKEN:
                self._remember(self.categories, name, value, slot)

    def _keeps_kind(self, name: Hashable, kind: Kind) -> bool:
        """A slot of its own marks a number well enough; its kind is kept just to be shown."""
        if kind is NUMBER:
            return self.from_record and len(self.kinds) < MOST_SHOWN and "=" not in str(name)
        return len(self.kinds) < MOST_SHOWN + self.vocabulary.limit

    def _add_feature(self, name: Hashable, amount: float) -> int:
        slot = self.vocabulary.find(name)
        if slot < 0:
            self.fresh[name] = amount
            self.unsettled += 1
        else:
            self.row.push(slot, amount)
        return slot

    def _add_words(self, field: Hashable, text: str) -> None:
        """Add each distinct word once."""
        self.texts += 1
        if self.vocabulary.width() > len(self.seen_in):
            self.seen_in = grown(self.seen_in, self.vocabulary.width())
        known = self.word_slots.get(field) or {}
        for word in words(text):
            cached = known.get(word)
            if cached is None:
                word = word[:LONGEST_TOKEN]
                name = f"{field}={word}"
                slot = self.vocabulary.find(name)
                if slot < 0:
                    self.fresh[name] = 1.0
                    self.unsettled += 1
                    continue
                self._remember(self.word_slots, field, word, slot)
            else:
                slot = cached
            if self.seen_in[slot] != self.texts:
                self.seen_in[slot] = self.texts
                self.row.push(slot, 1.0)

    def _remember(
        self, cache: dict[Hashable, dict[str, int]], field: Hashable, token: str, slot: int
    ) -> None:
        limit = self.vocabulary.limit
        if 0 <= slot < limit and self.cached < limit and field in self.kinds:
            cache.setdefault(field, {})[token] = slot
            self.cached += 1

    def admit(self) -> None:
        """Make the row's new names and kinds part of the model."""
        for name, amount in self.fresh.items():
            self.row.push(self.vocabulary.admit(name), amount)
        self.kinds.update(self.fresh_kinds)
        self._forget_fresh()
