"""From bytes to a record, and from records to samples."""

import math
from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any

from streamsvm.errors import RecordError, quote
from streamsvm.records.columns import Column, Values
from streamsvm.records.rows import Records, Rows
from streamsvm.records.table import Table
from streamsvm.records.values import MAX_NAME, is_missing, number
from streamsvm.settings import Rules

_YEAR_2200 = 7_258_118_400


@dataclass
class Samples:
    """Rows of features, and beside them the fields that have another role."""

    features: Rows
    labels: Column = field(default_factory=Column)
    weights: Column | None = None
    ids: Column | None = None
    times: Column | None = None
    from_records: bool = False
    """Whether the features may nest, and may spell numbers as text."""
    exact_labels: bool = False
    """Whether the labels are a program's own values, to be taken as they are."""

    def __len__(self) -> int:
        return len(self.features)


def parse_time(value: Any) -> float:
    """Seconds since 1970, from ISO 8601 (UTC unless it says otherwise) or from s, ms, µs or ns."""
    try:
        moment = value
        if isinstance(value, str):
            moment = number(value.strip())
            if moment is None:
                moment = datetime.fromisoformat(value.strip().upper())
        if isinstance(moment, date):
            moment = datetime.fromisoformat(moment.isoformat())
            seconds: float = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        else:
            seconds = float(moment)
            for _ in range(3):
                seconds /= 1000 if seconds > 1e11 else 1
    except (TypeError, ValueError, OverflowError):
        seconds = math.nan
    if not -_YEAR_2200 < seconds < _YEAR_2200:  # one far date would expire all that waits
        message = f"{quote(value)} is no time before 2200, in ISO 8601 or since 1970"
        raise RecordError(message, "time")
    return seconds


def parse_id(value: Any) -> str | None:
    """An id as text, so that 7 and "7" are the same."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if is_missing(value):
        return None
    text = str(value).strip()
    if isinstance(value, (dict, list)) or len(text) > MAX_NAME:
        raise RecordError(f"{quote(value)} cannot be an id", "id")
    return text


def split(
    rows: Rows | Samples, rules: Rules, known: Collection[Hashable], errors: dict[int, RecordError]
) -> Samples:
    """Take the label, weight, id and time out of `rows`. Faults are added to `errors`."""
    if isinstance(rows, Samples):
        return rows
    roles = rules.roles()
    if isinstance(rows, Table):
        columns = {name: rows.columns[given] for given, name in respell(rows, rules, known).items()}
        roots = {rules.features, *(role.split(".")[0] for role in roles if role and "." in role)}
        if roots.isdisjoint(columns):
            label, weight, id_, time = (columns.pop(r, Column()) if r else None for r in roles)
            features = {feature_name(name, rules): column for name, column in columns.items()}
            features.pop(None, None)
            return Samples(Table(features, len(rows)), label or Column(), weight, id_, time, True)
        rows = Table(columns, len(rows))
    records = rows.records if isinstance(rows, Records) else [*map(rows.record, range(len(rows)))]
    label, weight, id_, time = (_pop(records, role) if role else None for role in roles)
    if rules.features:
        records = [_unwrap(record, rules, i, errors) for i, record in enumerate(records)]
    return Samples(Records(records), label or Column(), weight, id_, time, from_records=True)


def respell(table: Table, rules: Rules, known: Collection[Hashable]) -> dict[Any, Any]:
    """Each column's name as the rules or the model spell it, whatever the letter case."""
    names = {name: name for name in table.columns}
    roles = rules.roles()
    strange = {
        str(name).casefold(): name for name in names if name not in known and name not in roles
    }
    for name in (*roles, *known) if strange else ():
        if isinstance(name, str) and name not in names and name.casefold() in strange:
            names[strange.pop(name.casefold())] = name
    return names


def feature_name(column: Any, rules: Rules) -> Any:
    """What a column is called among the features, or None if it is outside the envelope."""
    if not rules.features:
        return column
    inner = column.removeprefix(f"{rules.features}.")
    return None if inner == column else column if inner.isdigit() else inner


def _pop(records: list[Any], name: str) -> Column:
    if "." in name:
        return Values([pop_path(record, name) for record in records])
    if not any(record and name in record for record in records):
        return Column()
    return Values([record.pop(name, None) if record else None for record in records])


def pop_path(record: Any, path: str) -> Any:
    """Take out a field, which a dotted name may find inside another."""
    if not isinstance(record, dict):
        return None
    if path in record:
        return record.pop(path)
    outer, _, rest = path.partition(".")
    return pop_path(record.get(outer), rest) if rest else None


def _unwrap(record: Any, rules: Rules, index: int, errors: dict[int, RecordError]) -> Any:
    if record is None:
        return None
    inner = pop_path(record, str(rules.features))
    if inner is None and not rules.id:  # a late label comes without features
        message = f"no field {quote(rules.features)} among {quote(list(record))}"
        errors.setdefault(index, RecordError(message))
    return inner if isinstance(inner, dict) else {rules.features: inner}
