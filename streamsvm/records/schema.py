"""What a stream's fields are for: which are features, and which the label, weight, id and time."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from streamsvm.errors import RecordError, SettingsError, quote
from streamsvm.kinds import Kind
from streamsvm.records.batch import Samples
from streamsvm.records.columns import Column, Values
from streamsvm.records.roles import take_roles, unwrap
from streamsvm.records.rows import Records, Rows, Table
from streamsvm.records.values import MAX_FIELDS
from streamsvm.settings import Rules


def declared_kinds(rules: Rules) -> dict[Hashable, Kind]:
    """The kinds that the user has set."""
    chosen: dict[Hashable, Kind] = {}
    lists = (rules.categorical, rules.numeric, rules.ignore)
    for kind, names in zip((Kind.CATEGORY, Kind.NUMBER, Kind.IGNORED), lists, strict=True):
        for name in names:
            if chosen.setdefault(name, kind) is not kind:
                raise SettingsError(f"{quote(name)} cannot be both {chosen[name]} and {kind}")
    return chosen


def implied_kinds(rules: Rules) -> dict[Hashable, Kind]:
    """Those that follow from the rules. They yield to what a model has learned already."""
    implied: dict[Hashable, Kind] = {rules.time: Kind.TIME} if rules.time else {}
    for name, kind in declared_kinds(rules).items():
        implied.pop(name, None)
        if rules.features and (inner := _within(rules.features, str(name))) not in (None, name):
            implied[inner] = kind
    return implied


def _within(envelope: str, name: str) -> str | None:
    inner = name.removeprefix(f"{envelope}.")
    return None if inner == name else name if inner.isdigit() else inner


class Schema:
    """The rules of a stream's records. Any thread may read `rules`, `kinds` and `fields`."""

    def __init__(
        self,
        rules: Rules,
        kinds: Mapping[Hashable, Kind] | None = None,
        fields: Iterable[Hashable] = (),
    ) -> None:
        self.rules = rules
        self.kinds = {**(implied_kinds(rules) if kinds is None else kinds), **declared_kinds(rules)}
        """The declared kinds, of this start and earlier ones. Other fields have none."""
        self._known = dict.fromkeys([*fields, *self.kinds])
        self.fields = frozenset(self._known)
        """The fields that the model knew at the start."""
        self._time_is_feature = self.kinds.get(rules.time) is Kind.TIME

    def split(self, rows: Rows | Samples, errors: dict[int, RecordError]) -> Samples:
        """Set the label, weight, id and time apart from the features. Faults go into `errors`.

        The time is also the last of the features.
        """
        if isinstance(rows, Samples):
            return rows
        if isinstance(rows, Table):
            spelled = self.spellings(rows.columns)
            if len(self._known) < MAX_FIELDS:
                self._known.update(dict.fromkeys(spelled.values()))
            columns = {spelled[name]: column for name, column in rows.columns.items()}
            if not self._looks_into(columns):
                return self._split_columns(columns, len(rows))
            rows = Table(columns, len(rows))
        if not isinstance(rows, Records):
            rows = Records([rows.record(index) for index in range(len(rows))])
        records, (labels, weights, ids, times) = take_roles(rows.records, self.rules.roles())
        if self.rules.features:
            # A model of format 1 may have learned a vector's parts as fields.
            records = unwrap(records, self.rules, errors, vectors="values.0" not in self.fields)
        if self._time_is_feature and isinstance(times, Values):
            if self.rules.features:  # other records are copies already
                records = [None if record is None else record.copy() for record in records]
            for record, time in zip(records, times.values, strict=True):
                if time is not None:
                    record[self.rules.time] = time
        return Samples(Records(records), labels or Column(), weights, ids, times, from_records=True)

    def spellings(self, columns: Iterable[Any]) -> dict[Any, Any]:
        """Each column's name as the rules or earlier records spell it, whatever the letter case."""
        names, roles = {name: name for name in columns}, self.rules.roles()
        strange = {
            str(name).casefold(): name
            for name in names
            if name not in self._known and name not in roles
        }
        for name in (*roles, *self._known) if strange else ():
            if isinstance(name, str) and name not in names and name.casefold() in strange:
                names[strange.pop(name.casefold())] = name
        return names

    def feature_name(self, column: Any) -> Any:
        """What a column is called among the features, or None if it is outside the envelope."""
        return _within(self.rules.features, column) if self.rules.features else column

    def _looks_into(self, columns: Mapping[Any, Column]) -> bool:
        """Whether the features, or a field with a role, lie within the cells of a column."""
        outer = (role.split(".")[0] for role in self.rules.roles() if role and "." in role)
        return any(name in columns for name in (self.rules.features, *outer))

    def _split_columns(self, columns: dict[Any, Column], length: int) -> Samples:
        labels, weights, ids, times = (
            columns.pop(role, Column()) if role else None for role in self.rules.roles()
        )
        features = {self.feature_name(name): column for name, column in columns.items()}
        features.pop(None, None)
        if self._time_is_feature and times is not None and type(times) is not Column:
            features[self.rules.time] = times
        return Samples(
            Table(features, length), labels or Column(), weights, ids, times, from_records=True
        )
