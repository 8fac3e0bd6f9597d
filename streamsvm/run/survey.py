"""A look at a stream's first records: what kinds its fields have, and whether its labels fit."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Hashable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from streamsvm.errors import RecordError, SettingsError, quote
from streamsvm.features.vocabulary import Vocabulary
from streamsvm.kinds import Kind
from streamsvm.model.labels import Labels
from streamsvm.model.learner import Learner
from streamsvm.records.columns import Column
from streamsvm.records.roles import Samples, feature_name, respell
from streamsvm.records.table import Table
from streamsvm.records.values import MAX_FIELDS, SURVEYED, flatten, kind_of_many
from streamsvm.settings import Rules

Kinds = dict[Hashable, Kind]


def overrides(rules: Rules) -> Kinds:
    """The kinds that the user has set."""
    chosen: Kinds = {}
    lists = (rules.categorical, rules.numeric, rules.ignore)
    for kind, names in zip((Kind.CATEGORY, Kind.NUMBER, Kind.IGNORED), lists, strict=True):
        for name in names:
            if chosen.setdefault(name, kind) is not kind:
                raise SettingsError(f"{quote(name)} cannot be both {chosen[name]} and {kind}")
    return chosen


def declare(rules: Rules, kinds: Kinds, vocabulary: Vocabulary) -> None:
    """Apply the user's kinds, unless the model has learned one of the fields as something else."""
    changed = {name: kind for name, kind in overrides(rules).items() if kinds.get(name) is not kind}
    for name, kind in changed.items():
        prefix = f"{name}="
        if name in vocabulary:
            learned = Kind.NUMBER
        elif any(isinstance(key, str) and key.startswith(prefix) for key in vocabulary.names):
            learned = Kind.CATEGORY
        else:
            continue
        if learned is not kind:
            raise SettingsError(
                f"{quote(name)} cannot be {kind}: the model has learned it as a {learned}"
            )
    kinds.update(changed)


def _flat_records(head: Samples, kinds: Kinds) -> Iterator[dict[Any, Any]]:
    for index in range(min(len(head), SURVEYED)):
        with suppress(RecordError):  # it is reported when its turn comes
            yield flatten(head.features.record(index) or {}, kinds)


def infer_kinds(head: Samples, kinds: Kinds, numbers: Container[Hashable]) -> None:
    """Give a kind to each field of `head` that has none yet."""
    columns = defaultdict(list)
    for record in _flat_records(head, kinds):
        for name, value in record.items():
            columns[name].append(value)
    for name, values in columns.items():
        kind = None if name in kinds or name in numbers else kind_of_many(values)
        is_tag = kind is Kind.NUMBER and "=" in str(name)
        if kind and not is_tag and len(kinds) < MAX_FIELDS:
            kinds[name] = kind


def column_kinds(table: Table, rules: Rules, kinds: Kinds, numbers: Container[Hashable]) -> Kinds:
    """The known kinds of a table's feature columns, under the table's own names."""
    found = {}
    for given, column in respell(table, rules, kinds).items():
        name = feature_name(column, rules)
        if column not in rules.roles() and (name in kinds or name in numbers):
            found[given] = kinds.get(name, Kind.NUMBER)
    return found


def check_fields(head: Samples, kinds: Kinds, slots: Collection[Hashable]) -> None:
    """Stop before predicting a file that has nothing in common with a trained model."""
    fields = {name: None for record in _flat_records(head, kinds) for name in record}
    if slots and fields and not any(name in kinds or name in slots for name in fields):
        raise SettingsError(
            f"the model knows none of the fields {_listed(fields, 10)}; "
            f"it has learned {_listed(kinds or slots, 10)}"
        )


def check_labels(head: Samples, rules: Rules, learner: Learner) -> None:
    """Stop before a file whose labels cannot be learned."""
    found = _labels_in(head, learner.labels)
    if found and (advice := _unknown_labels(found, rules, learner.labels)):
        raise SettingsError(advice)
    may_come = not isinstance(head.features, Table) and (rules.id or not len(head))
    if type(head.labels) is Column and not (may_come or learner.step.t):  # there is no such field
        raise SettingsError(_no_labels(head, rules))


def doubt(
    samples: Samples, errors: dict[int, RecordError], rules: Rules, labels: Labels
) -> str | None:
    """Why none of these samples was learned."""
    found = _labels_in(samples, labels)
    advice = _unknown_labels(found, rules, labels) if found else None
    if advice or len(errors) > len(samples) / 2:
        return advice or str(next(iter(errors.values())))
    return None if found else _no_labels(samples, rules)


def _labels_in(head: Samples, labels: Labels) -> Counter[Any]:
    values = (labels.read(head.labels[index]) for index in range(min(len(head), SURVEYED)))
    return Counter(v for v in values if v is not None and not isinstance(v, (list, dict)))


def _no_labels(head: Samples, rules: Rules) -> str:
    rows = range(min(len(head), 20))
    fields = {name: None for index in rows for name in head.features.record(index) or ()}
    names = head.features.columns if isinstance(head.features, Table) else fields
    advice = f"no record has a label in {quote(rules.label)}; name its field with --label"
    return f"{advice}. The fields are {_listed(names, 50)}"


def _unknown_labels(found: Counter[Any], rules: Rules, labels: Labels) -> str | None:
    """What to set, if more than a stray few of these labels are not the model's classes."""
    unknown = [count for value, count in found.items() if not labels.accepts(value)]
    if not labels.many and not labels.declared and {0, -1} <= found.keys():
        unknown.append(min(found[0], found[-1]))
    total = found.total()
    if sum(unknown) <= total / 2 and max(unknown, default=0) < max(5, total / 50):
        return None
    advice = f"the labels in {quote(rules.label)} are {_listed(found, 10)}: "
    common = [value for value, _ in found.most_common(3)]
    if labels.declared:
        advice += f"not {_listed(labels.classes, 10)}. "
    if labels.many or (len(common) > 2 and found[common[2]] >= found[common[1]] / 20):
        return advice + "learn more than two classes with --multiclass, or name another --label"
    if len(common) == 1:
        return advice + "name both classes, the positive last, with --labels NEG,POS"
    pair = shlex.quote(f"{common[0]},{common[1]}")
    pair = pair if pair.isprintable() and len(pair) < 200 else "NEG,POS"
    return advice + f"name them, the positive last, with --labels {pair}"


def _listed(values: Iterable[Any], most: int) -> str:
    names = list(values)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quote, names[:most])) + rest
