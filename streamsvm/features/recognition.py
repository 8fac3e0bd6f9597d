"""Whether a record has any of the fields that a model has learned.

Without one, it would get the same answer as every other such record.
"""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from streamsvm.errors import RecordError, listed
from streamsvm.features.fields import Fields
from streamsvm.kinds import IGNORED, TIME
from streamsvm.records.values import ALSO_WORDS, flatten, is_missing


class Recognition:
    def __init__(self, fields: Fields) -> None:
        self._fields, self._vocabulary = fields, fields.vocabulary
        self._prefixes: set[str] = set()
        """What stands before `=` in the vocabulary's names, such as the name of a list of tags."""
        self._names_seen = 0

    def present_in(self, record: Mapping[Any, Any]) -> list[Hashable]:
        """The fields that have a value in a record, apart from ignored ones."""
        declared = self._fields.declared
        try:
            flat = flatten(record, declared, not self._fields.reads_as_format_1)
        except RecordError:  # it is reported when the record is encoded
            return []
        present = []
        for name, value in flat.items():
            has_value = not is_missing(value) or (type(value) is str and value in ALSO_WORDS)
            if has_value and declared.get(name) is not IGNORED:
                present.append(name.partition("=")[0] if type(name) is str else name)
        return present

    def knows_one_of(self, names: Iterable[Hashable]) -> bool:
        """The time does not count: a record may have that whatever else it is."""
        for name in self._vocabulary.names[self._names_seen :]:
            if type(name) is str and "=" in name:
                self._prefixes.add(name.partition("=")[0])
        self._names_seen = len(self._vocabulary)
        fields = self._fields
        return any(
            name in self._prefixes or name in fields.of_text or name in self._vocabulary
            for name in names
            if fields.declared.get(name) is not TIME
        )

    def check(self, record: Mapping[Any, Any]) -> None:
        """Refuse a record that has values, but none in a field that the model has learned."""
        vocabulary, fields = self._vocabulary, self._fields
        # Once names are hashed, only a model with steady fields can tell that it lacks one.
        if vocabulary and (fields.attendance.steady() or not vocabulary.is_full()):
            names = [one for one in self.present_in(record) if fields.declared.get(one) is not TIME]
            if names and not self.knows_one_of(names):
                raise RecordError(self.complaint(names))

    def complaint(self, names: Iterable[Hashable]) -> str:
        """What to say of fields of which the model knows none."""
        names = list(dict.fromkeys(names))
        # A few names will do, and a whole file of such records must not cost their number each.
        first = (str(name).partition("=")[0] for name in self._vocabulary.names[:1000])
        return (
            f"the model knows none of the fields {listed(names, 10)}; "
            f"it has learned {listed(dict.fromkeys(first), 10)}"
        )
