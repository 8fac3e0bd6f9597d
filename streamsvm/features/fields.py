"""What a model knows of the fields that its features come from."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

import cython

from streamsvm.errors import SettingsError, StreamsvmError, quote
from streamsvm.kinds import CATEGORY, IGNORED, MIXED, NUMBER, STRING, TIME, Kind
from streamsvm.store.merging import Parts

if not cython.compiled:
    from streamsvm.features.attendance import Attendance
    from streamsvm.features.probation import Probation, Sightings
    from streamsvm.features.vocabulary import Vocabulary

SURELY_WORDS = 100  # a field with this many words before any number is no field of numbers
UNCOUNTED = -1
SPARE_FIELDS = 10_000  # beyond one for each name; later fields are learned, but not shown


class TextField:
    """A field that has held text."""

    def __init__(
        self, name: Hashable, kind: Kind | None, words: int, vocabulary: Vocabulary
    ) -> None:
        self.name = name
        self.key, self.prefix = vocabulary.key(name), vocabulary.key(f"{name}=")
        self.takes_words = kind is None or kind is CATEGORY
        self.is_category = kind is CATEGORY
        self.words = UNCOUNTED if self.is_category else words
        """How many words have been learned from it, for as long as they may be strays."""
        self.time_outline = 0
        """That of the last date or time that it held."""
        self.time_names: list[tuple[int, str]] = []
        """The keys and names of its hours and then its weekdays, once it has held a time."""
        self.hours: dict[int, tuple[int, int]] = {}
        """The hour and weekday of its recent times, by their `hour_of`."""
        self.has_ambiguous_dates = False
        self.probation, self.phrase_probation = Probation(), Probation()

    def probations(self) -> tuple[Probation, Probation]:
        return self.probation, self.phrase_probation

    def is_counted(self) -> bool:
        return self.words != UNCOUNTED


class Fields:
    """The kinds that the user has declared, and what the other fields have held."""

    STORED = "reads_as_format_1 declared words probations sightings attendance"

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.declared: dict[Hashable, Kind] = {}
        self.of_text: dict[Hashable, TextField] = {}
        self.reads_as_format_1 = False
        """Such a model takes nothing from times, NA or Spark's vectors, and has no probation."""
        self.sightings, self.attendance = Sightings(), Attendance()
        self.remarks = 0
        """Rises when some field may have become worth a notice."""

    @property
    def words(self) -> dict[Hashable, int]:
        return {name: field.words for name, field in self.of_text.items()}

    @words.setter
    def words(self, counts: Mapping[Hashable, int]) -> None:
        self._take({name: Kind(kind) for name, kind in self.declared.items()}, counts)

    @property
    def probations(self) -> dict[Hashable, Sequence[Sequence[int]]]:
        if self.reads_as_format_1:
            return {}
        return {
            name: [field.probation.counts(), field.phrase_probation.counts()]
            for name, field in self.of_text.items()
        }

    @probations.setter
    def probations(self, counts: Mapping[Hashable, Sequence[Sequence[int]]]) -> None:
        for name, field in self.of_text.items():
            if name in counts:
                field.probation, field.phrase_probation = map(Probation, counts[name])

    def _take(self, declared: dict[Hashable, Kind], counts: Mapping[Hashable, int]) -> None:
        of_text = {}
        for name, words in counts.items():
            field = of_text[name] = TextField(name, declared.get(name), words, self.vocabulary)
            if name in self.of_text:
                field.probation, field.phrase_probation = self.of_text[name].probations()
        self.declared, self.of_text = declared, of_text

    def has_room(self) -> bool:
        return len(self.of_text) < SPARE_FIELDS + self.vocabulary.limit

    def count_word(self, field: TextField) -> None:
        if field.is_counted():
            field.words += 1
            if field.words >= SURELY_WORDS and not self._has_numbers(field):
                field.words = UNCOUNTED

    def count_withheld(self, probation: Probation, key: int) -> None:
        self.sightings.add(key)
        was_failing = probation.is_failing()
        probation.count_withheld()
        self.remarks += probation.is_failing() != was_failing

    def _has_numbers(self, field: TextField) -> bool:
        return self.vocabulary.own_slot(field.key) >= 0

    def declare(self, kinds: Mapping[Hashable, Kind], withdrawn: Iterable[Hashable] = ()) -> None:
        """Take the user's kinds, unless one would shut out all that its field has taught."""
        declared = dict(self.declared)
        for name in withdrawn:
            declared.pop(name, None)
        for name, kind in kinds.items():
            if declared.get(name) is not kind and self._learned_as(name) not in (kind, None):
                raise SettingsError(
                    f"{quote(name)} cannot be {kind}: "
                    f"the model has learned it as a {self._learned_as(name)}"
                )
            declared[name] = kind
        if declared != self.declared:
            self._take(declared, self.words)

    def suggest(self, kinds: Mapping[Hashable, Kind]) -> None:
        """Declare those of `kinds` that go against nothing that was declared or learned."""
        fitting = {}
        for name, kind in kinds.items():
            if name in self.declared or (kind is TIME and self.reads_as_format_1):
                continue
            if (self._learned_as(name) or kind) is kind:
                fitting[name] = kind
        self.declare(fitting)

    def _learned_as(self, name: Hashable) -> Kind | None:
        if name in self.vocabulary:
            return NUMBER
        prefix = f"{name}="
        names = self.vocabulary.names
        has_words = any(isinstance(one, str) and one.startswith(prefix) for one in names)
        return CATEGORY if has_words else None

    def kinds(self) -> dict[Hashable, Kind]:
        """Each field's declared kind, or else what it has held."""
        kinds = {name: NUMBER for name in self.vocabulary.names if "=" not in str(name)}
        of_times = IGNORED if self.reads_as_format_1 else TIME
        for field in self.of_text.values():
            if self._has_numbers(field):
                kinds[field.name] = MIXED if field.words else NUMBER
            else:
                kinds[field.name] = STRING if field.words else of_times
        return kinds | self.declared

    def stray_words(self) -> dict[Hashable, int]:
        """For each field of numbers that has also held words, how many."""
        strays = {}
        for field in self.of_text.values():
            if field.words > 0 and self._has_numbers(field):
                strays[field.name] = field.words
        return strays

    def seldom_repeating(self) -> list[Hashable]:
        return [name for name, field in self.of_text.items() if field.probation.is_failing()]

    def with_ambiguous_dates(self) -> list[Hashable]:
        return [name for name, field in self.of_text.items() if field.has_ambiguous_dates]

    def merge(self, base: "Fields", parts: Parts) -> None:
        declared, before, counts = dict(base.declared), base.words, base.words
        for part in parts:
            for name, kind in part.declared.items():
                if declared.setdefault(name, kind) is not kind:
                    raise StreamsvmError(
                        f"{quote(name)} is {declared[name]} in one model and {kind} in another"
                    )
            for name, words in part.words.items():
                if UNCOUNTED in (words, counts.setdefault(name, 0)):
                    counts[name] = UNCOUNTED
                else:
                    counts[name] += words - before.get(name, 0)
        self._take(declared, counts)
        self.reads_as_format_1 = base.reads_as_format_1
        self.attendance.merge(parts.of("attendance"))
        self._merge_probations(base, parts)

    def _merge_probations(self, base: "Fields", parts: Parts) -> None:
        for part in parts:
            self.sightings.take_in(part.sightings)
        for name, field in self.of_text.items():
            before = base.of_text.get(name, field).probations()  # a new field has no names yet
            met = [part.of_text[name].probations() for part in parts if name in part.of_text]
            for probation, of_base, *of_parts in zip(field.probations(), before, *met, strict=True):
                probation.merge(of_base, of_parts)
