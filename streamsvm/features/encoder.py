"""From named values of any kind to a sparse row of numbers."""

from collections.abc import Hashable, Mapping
from typing import Any
from unicodedata import normalize

import cython
import numpy as np
from numpy.typing import NDArray

from streamsvm.features.vector import grown
from streamsvm.kinds import NUMBER, Kind
from streamsvm.records import values

if not cython.compiled:
    from math import fabs
    from math import nan as NAN

    from cython.cimports.streamsvm.features.encoder import is_ascii, letters_of, width_of

    from streamsvm.features.tokens import Tokens
    from streamsvm.features.vector import Row
    from streamsvm.features.vocabulary import Vocabulary, fingerprint
    from streamsvm.records.values import check_name, flatten, interpret, kind_of

LARGEST = values.LARGEST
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
        self.tokens = Tokens()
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
        self.prefixes: dict[Hashable, int] = {}
        """The fingerprint of "field=", for fields that are known to hold strings."""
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
            amount = value if type(value) is float else _plain_number(value)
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
        return self.vocabulary.own_slot(fingerprint(name))

    def binding(self, names: object, count: int) -> NDArray[Any]:
        """Where sparse batches keep the slots of `count` columns, while their names stay these."""
        if names is not self.bound_names:
            self.bound_names = names
            self.bound_slots = np.zeros(1, np.intc)
        if count > len(self.bound_slots):
            self.bound_slots = grown(self.bound_slots, count)
        return self.bound_slots

    def add(self, name: Hashable, value: Any) -> None:
        """Add any field. The other ways into the row are short cuts to what this does."""
        if type(value) is str and (prefix := self.prefixes.get(name)) is not None:
            self._add_text(name, prefix, value)
        elif self.from_record and isinstance(value, (dict, list)):
            for inner_name, inner in flatten({name: value}, self.kinds).items():
                self.add(inner_name, inner)
        elif (kind := self._kind(name, value)) is not None:
            meaning = interpret(name, value, kind)
            if isinstance(meaning, float):
                slot = self.vocabulary.find(fingerprint(name))
                if slot < 0:
                    self._add_fresh(name, meaning)
                else:
                    self.row.push(slot, meaning)
            elif meaning is not None:
                prefix = fingerprint(f"{name}=")
                if name in self.kinds:
                    self.prefixes[name] = prefix
                self._add_text(name, prefix, meaning)

    def _kind(self, name: Hashable, value: Any) -> Kind | None:
        kind = self.kinds.get(name)
        if kind is not None:
            return kind
        if self.number_slot(name) >= 0:
            return NUMBER
        check_name(name)
        kind = kind_of(value, self.from_record)
        if kind is not None and self._keeps_kind(name, kind):
            self.fresh_kinds[name] = kind
            self.unsettled += 1
        return kind

    def _keeps_kind(self, name: Hashable, kind: Kind) -> bool:
        """A slot of its own marks a number well enough; its kind is kept just to be shown."""
        if kind is NUMBER:
            return self.from_record and len(self.kinds) < MOST_SHOWN and "=" not in str(name)
        return len(self.kinds) < MOST_SHOWN + self.vocabulary.limit

    def _add_fresh(self, name: Hashable, amount: float) -> None:
        self.fresh[name] = amount
        self.unsettled += 1

    def _add_text(self, field: Hashable, prefix: int, text: str) -> None:
        if not is_ascii(text):  # systems differ in how they spell an accent or a space
            text = normalize("NFKC", text)
        tokens = self.tokens
        tokens.clear(1, len(text))
        tokens.scan(prefix, letters_of(text), width_of(text), 0, len(text))
        tokens.look_up(self.vocabulary)
        self.add_tokens(field, tokens, 0, tokens.size, letters_of(text), width_of(text))

    def add_tokens(
        self, field: Hashable, tokens: Tokens, first: int, last: int, text: Any, width: int
    ) -> None:
        """Add the tokens of one string as "field=token", each once."""
        self.texts += 1
        for k in range(first, last):
            slot = tokens.slots[k]
            if slot < 0:  # it may have been admitted since it was looked up
                slot = self.vocabulary.find(tokens.found[k].key)
            if slot < 0:
                self._add_fresh(f"{field}={tokens.spell(k, text, width)}", 1.0)
            elif last - first == 1 or self._is_new_in_text(slot):
                self.row.push(slot, 1.0)

    def _is_new_in_text(self, slot: int) -> bool:
        if slot >= len(self.seen_in):
            self.seen_in = grown(self.seen_in, slot + 1)
        is_new: bool = self.seen_in[slot] != self.texts
        self.seen_in[slot] = self.texts
        return is_new

    def admit(self) -> None:
        """Make the row's new names and kinds part of the model."""
        for name, amount in self.fresh.items():
            self.row.push(self.vocabulary.admit(name), amount)
        self.kinds.update(self.fresh_kinds)
        self._forget_fresh()
