"""From named values of any kind to a sparse vector.

A number is the feature `field`, and a word is the feature `field=word`. One field may have both.
"""

from collections.abc import Hashable, Mapping
from typing import Any

import cython
import numpy as np

from streamsvm.errors import RecordError
from streamsvm.features.lookups import Lookups
from streamsvm.features.recognition import Recognition
from streamsvm.kinds import CATEGORY, TIME
from streamsvm.records import times, values
from streamsvm.records.roles import parse_time
from streamsvm.records.rows import NonZeros

if not cython.compiled:
    from math import fabs
    from math import nan as NAN

    from cython.cimports.streamsvm.features.encoder import ascii_of, is_ascii, letters_of, width_of

    from streamsvm.features.fields import Fields, TextField
    from streamsvm.features.outline import hour_of, is_not_as_written, outline
    from streamsvm.features.probation import Probation
    from streamsvm.features.tokens import Tokens
    from streamsvm.features.vector import SparseVector
    from streamsvm.features.vocabulary import Vocabulary
    from streamsvm.records.values import (
        check_name,
        flatten,
        interpret,
        is_missing,
        is_spark_vector,
        normal,
    )

LARGEST = values.LARGEST
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
MOST_HOURS = 2**15
LAST_MARK = 2**16 - 1
WITHHELD, UNNAMED = -1, -2
"""In place of a word's slot: it is left out of the row; it is to get a name."""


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

    STORED = "vocabulary fields"

    def __init__(self, max_features: int) -> None:
        self.vocabulary = Vocabulary(max_features)
        self.fields = Fields(self.vocabulary)
        self.row = SparseVector()
        self.fresh: dict[int, Hashable] = {}
        """The row's names that have no slot yet, by fingerprint."""
        self.fresh_amounts = SparseVector()
        self.fresh_fields: dict[Hashable, TextField] = {}
        self.counted_fields: list[TextField] = []
        """The fields that gave the row a word, and that count their words."""
        self.new_words: dict[int, Probation] = {}
        self.withheld_words: dict[int, Probation] = {}
        """Who counts each word that has no slot: of those in `fresh`, and of the others."""
        self.unsettled = 0
        """How many entries those hold for this row."""
        self.undecided = 0
        """Rises with each value that gives nothing now, but may once its field has words."""
        self.dense_size = -1
        """A size at which the row is known to be dense, which spares it the check."""
        self.from_record = False
        self.omits_zeros = False
        """Whether what the row leaves out is 0, and not missing."""
        self.restored()

    def restored(self) -> None:
        """Empty the caches. A slot never changes, so they hold until the vocabulary is replaced."""
        self.tokens = Tokens(self.vocabulary.ignores_case)
        self.recognition = Recognition(self.fields)
        self.last_names: list[Hashable] = []
        self.last_slots = SparseVector()
        self.seen_in = np.zeros(1, np.ushort)
        """For each slot, the mark of the last text that had it."""
        self.texts = 0
        self.upcoming = SparseVector()
        """Slots that a reader expects in the next rows, which a large model loads early."""
        self.lookups = Lookups()

    def begin(self, from_record: bool) -> None:
        """Start a row. Records may nest; a program's rows may not."""
        self.from_record = from_record
        self.omits_zeros = False
        self.row.size, self.dense_size = 0, -1
        if self.unsettled:
            self._forget_unsettled()

    def _forget_unsettled(self) -> None:
        self.fresh.clear()
        self.fresh_amounts.size = 0
        if self.fresh_fields:
            self.fresh_fields.clear()
        if self.counted_fields:
            self.counted_fields.clear()
        if self.new_words or self.withheld_words:
            self.new_words.clear()
            self.withheld_words.clear()
        self.unsettled = 0

    def size(self) -> int:
        """How many entries the row has once it is admitted."""
        return self.row.size + self.fresh_amounts.size

    def has_own_slot(self) -> bool:
        """Whether the model knows any of the row's names."""
        for k in range(self.row.size):  # noqa: SIM110
            if self.row.slots[k] < self.vocabulary.limit:
                return True
        return False

    def propose_attendance(self) -> None:
        self.fields.attendance.propose(self.row, self.vocabulary.names, self.fresh)

    def read(self, x: Mapping[Any, Any], from_record: bool) -> None:
        self.begin(from_record)
        self.omits_zeros = type(x) is not dict and isinstance(x, NonZeros)
        row = self.row
        position = 0
        for name, value in x.items():
            slot = -1
            amount = value if type(value) is float else _plain_number(value)
            if fabs(amount) <= LARGEST:
                slot = self._slot_at(position, name)
                position += 1
            if slot >= 0:
                end = row.size
                if end + 1 >= len(row.slots):
                    row.reserve(1)
                row.slots[end] = slot
                row.values[end] = amount
                row.size = end + 1
            else:
                self.add(name, value)

    def _slot_at(self, position: int, name: Hashable) -> int:
        """`number_slot`, without the look-up if the last row had this very key in this place."""
        if position < len(self.last_names) and self.last_names[position] is name:
            slot: int = self.last_slots.slots[position]
            return slot
        slot = self.number_slot(name)
        if slot >= 0 and position < len(self.last_names):
            self.last_slots.slots[position] = slot
            self.last_names[position] = name
        elif slot >= 0:
            self.last_slots.reserve(1)
            self.last_names.append(name)
            self.last_slots.append(slot, 0)
        return slot

    def number_slot(self, name: Hashable) -> int:
        """The own slot of a field that has held numbers, or -1."""
        return self.vocabulary.own_slot(self.vocabulary.key(name))

    def add(self, name: Hashable, value: Any) -> None:
        """Add any field. The other ways into the row are short cuts to what this does."""
        if self.from_record and isinstance(value, (dict, list)):
            takes_vectors = not self.fields.reads_as_format_1
            flat = flatten({name: value}, self.fields.declared, takes_vectors)
            if flat and takes_vectors and isinstance(value, dict) and is_spark_vector(value):
                self.omits_zeros = True
            for inner_name, inner in flat.items():
                self.add(inner_name, inner)
        elif not (type(value) is str and is_ascii(value) and self._add_familiar_text(name, value)):
            self._add_value(name, value)

    def _add_value(self, name: Hashable, value: Any) -> None:
        check_name(name)
        kind = self.fields.declared.get(name)
        meaning = interpret(name, value, kind, self.from_record)
        if isinstance(meaning, str):
            if kind is CATEGORY and not self.fields.reads_as_format_1:
                meaning = values.whole_code(meaning)
            self.add_word(self._text_field(name), meaning, True)
        elif meaning is not None:
            self._add_number(name, meaning)
            if isinstance(value, str) and kind is None and not self.from_record:
                self._add_code(name, str(value).strip())
        elif is_missing(value):
            if isinstance(value, str) and (kind is None or kind is CATEGORY):
                self._add_if_a_word(name, str(value).strip())
        elif kind is TIME:
            self._add_declared_time(name, value)
        elif kind is None:
            self._add_if_a_time(name, value)

    def _add_if_a_word(self, name: Hashable, text: str) -> None:
        """What spells a missing value is a word where the model knows it as one. NA and None
        become words in a field that has held words and no numbers."""
        field = self.fields.of_text.get(name)
        also_words = ("none",) if self.fields.reads_as_format_1 else values.ALSO_WORDS
        if text and field is not None and f"{name}={text}" in self.vocabulary:
            self.add_word(field, text, False)
        elif text in also_words and self.number_slot(name) < 0:
            if name in self.fields.declared or (field is not None and field.words != 0):
                self.add_word(self._text_field(name), text, False)
            else:
                self.undecided += 1

    def _add_if_a_time(self, name: Hashable, value: Any) -> bool:
        value = normal(value) if isinstance(value, str) else value
        if type(value) is float or not times.is_time(value):
            return False
        field = self._text_field(name)
        if type(value) is str and is_ascii(value):
            field.time_outline = outline(ascii_of(value), len(value))
        self._add_time(field, times.hour_and_weekday(value))
        return True

    def _add_familiar_time(self, field: TextField, text: str) -> None:
        """Reading a time is slow, so each hour is read once."""
        key = hour_of(ascii_of(text), len(text))
        moment = field.hours.get(key)
        if moment is None:
            if len(field.hours) == MOST_HOURS:
                field.hours.clear()
            moment = field.hours[key] = times.hour_and_weekday(text)
        self._add_time(field, moment)

    def _add_declared_time(self, name: Hashable, value: Any) -> None:
        """One that cannot be read gives nothing. Where it moves a clock, it is refused there."""
        if type(value) is float or type(value) is int or not self._add_if_a_time(name, value):
            try:
                moment = times.of_hours(parse_time(value) // 3600)
                self._add_time(self._text_field(name), moment)
            except RecordError:
                pass

    def _add_time(self, field: TextField, moment: tuple[int, int]) -> None:
        if not field.time_names:
            names = [f"{field.name}.hour={hour}" for hour in range(24)]
            names += [f"{field.name}.weekday={day}" for day in WEEKDAYS]
            field.time_names = [(self.vocabulary.key(name), name) for name in names]
        hour, weekday = (times.UNKNOWN, times.UNKNOWN) if self.fields.reads_as_format_1 else moment
        if hour >= 0:
            key, name = field.time_names[hour]
            self._add_keyed(key, name, 1.0)
        if weekday >= 0:
            key, name = field.time_names[24 + weekday]
            self._add_keyed(key, name, 1.0)
        elif weekday == times.AMBIGUOUS and not field.has_ambiguous_dates:
            field.has_ambiguous_dates = True
            self.fields.remarks += 1

    def _add_familiar_text(self, name: Hashable, text: str) -> bool:
        """Whether that was all: the text is plainly a word, or a time like the field's last."""
        field = self.fields.of_text.get(name)
        if field is None or not (field.takes_words or field.time_outline):
            return False
        if is_not_as_written(ascii_of(text), len(text)):
            return False
        shape = 0 if field.is_category else outline(ascii_of(text), len(text))
        if shape == 0 and field.takes_words:
            self.add_word(field, text, True)
        elif shape != 0 and shape == field.time_outline:
            self._add_familiar_time(field, text)
        else:
            return False
        return True

    def _add_code(self, name: Hashable, text: str) -> None:
        """A program that passes "75001" may mean a number or a category, so it is both."""
        if text.lstrip("+-").isdigit():
            self.add_word(self._text_field(name), text, False)

    def _add_number(self, name: Hashable, amount: float) -> None:
        self._add_keyed(self.vocabulary.key(name), name, amount)

    def _add_keyed(self, key: int, name: Hashable, amount: float) -> None:
        slot = self.vocabulary.find(key)
        if slot < 0:
            self._add_fresh(key, name, amount)
        else:
            self.row.push(slot, amount)

    def _add_fresh(self, key: int, name: Hashable, amount: float) -> None:
        self.unsettled += 1
        self.fresh_amounts.reserve(1)
        self.fresh[key] = name
        if len(self.fresh) > self.fresh_amounts.size:  # or the row has named it before
            self.fresh_amounts.append(0, amount)

    def _text_field(self, name: Hashable) -> TextField:
        field = self.fields.of_text.get(name)
        if field is None:
            field = TextField(name, self.fields.declared.get(name), 0, self.vocabulary)
            if self.fields.has_room():
                self.unsettled += 1
                field = self.fresh_fields.setdefault(name, field)
        return field

    def add_word(self, field: TextField, text: str, may_be_stray: bool) -> None:
        """Add the tokens of one string as "field=token", each once."""
        tokens, letters, width = self.tokens, letters_of(text), width_of(text)
        tokens.make_room(len(text))
        tokens.scan(field.prefix, letters, width, 0, len(text))
        row = self.row
        start = row.reserve(tokens.size)
        slots = cython.address(row.slots[start])
        self.vocabulary.find_all(cython.address(tokens.keys[0]), tokens.size, slots)
        for k in range(tokens.size):
            slot = slots[k]
            if not 0 <= slot < self.vocabulary.limit:
                slot = self.place_word(field, tokens.keys[k], k == 0 and tokens.has_phrase)
            if slot >= 0:
                row.append(slot, 1.0)
            elif slot == UNNAMED:
                name = f"{field.name}={tokens.spell(k, letters, width)}"
                self._add_fresh(tokens.keys[k], name, 1.0)
        if row.size > start + 1:
            self.drop_repeats(start)
        if may_be_stray and tokens.size:
            self.note_word(field)

    def note_word(self, field: TextField) -> None:
        if field.is_counted():
            self.unsettled += 1
            self.counted_fields.append(field)

    def drop_repeats(self, start: int) -> None:
        """Keep the first of each slot among the row's entries from `start` on, which are all 1."""
        width = self.vocabulary.width()
        if self.texts == LAST_MARK or width > len(self.seen_in):
            self.seen_in, self.texts = np.zeros(2 * width, np.ushort), 0
        self.texts += 1
        row, mark, end = self.row, self.texts, start
        for k in range(start, row.size):
            row.slots[end] = slot = row.slots[k]
            end += self.seen_in[slot] != mark
            self.seen_in[slot] = mark
        row.size = end

    def place_word(self, field: TextField, key: int, is_phrase: bool) -> int:
        """For a word with no slot of its own: a shared one, WITHHELD or UNNAMED. Asking twice does
        no harm."""
        probation = field.phrase_probation if is_phrase else field.probation
        if probation.is_on() and not self.fields.sightings.has(key):
            self.unsettled += 1
            self.withheld_words[key] = probation
            return WITHHELD
        if self.vocabulary.is_full() and not probation.is_on():
            return self.vocabulary.shared_slot(key)
        if not self.fields.reads_as_format_1:
            self.unsettled += 1
            self.new_words[key] = probation
        return UNNAMED

    def admit(self) -> None:
        """Make what is new in the row part of the model. After an error, no name is."""
        self.row.reserve(len(self.fresh))
        if self.withheld_words:
            self.fields.sightings.make_room()
        if self.fresh_fields:
            self.fields.of_text.update(self.fresh_fields)
        if self.fresh:
            self.vocabulary.admit(self.fresh)
        for k, key in enumerate(self.fresh):
            self.row.append(self.vocabulary.find(key), self.fresh_amounts.values[k])
        for field in self.counted_fields:
            self.fields.count_word(field)
        for probation in self.new_words.values():
            probation.count_name()
        for key, probation in self.withheld_words.items():
            self.fields.count_withheld(probation, key)
        self._forget_unsettled()
