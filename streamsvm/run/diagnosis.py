"""Why a run learns nothing, and what to type so that it does."""

import shlex
from collections import Counter
from typing import Any

from streamsvm.errors import RecordError, SettingsError, listed, quote
from streamsvm.kinds import TIME
from streamsvm.model.labels import Labels
from streamsvm.model.learner import Learner
from streamsvm.records.batch import HEAD_RECORDS, Samples
from streamsvm.records.columns import Column
from streamsvm.records.rows import Table
from streamsvm.records.values import is_missing
from streamsvm.settings import Rules


class Diagnosis:
    """What this process has made of the records that it has read."""

    def __init__(self) -> None:
        self.read = self.rejected = 0
        self.has_learned = False
        self.cause: str | None = None
        """Why nothing had been learned, when that was last so."""

    def explanation(self) -> str | None:
        return None if self.has_learned else self.cause

    def note(self, read: int, rejected: int, learned: int) -> None:
        self.read += read
        self.rejected += rejected
        self.has_learned |= learned > 0

    def look_for_cause(
        self, samples: Samples, errors: dict[int, RecordError], rules: Rules, labels: Labels
    ) -> None:
        if self.has_learned or (self.cause and not errors):
            return
        found = _labels_in(samples, labels)
        advice = _unknown_labels(found, rules, labels) if found else None
        if advice or len(errors) > len(samples) / 2:
            self.cause = advice or str(next(iter(errors.values())))
        else:
            self.cause = None if found else _no_labels(samples, rules)


def mostly_rejected(read: int, rejected: int) -> str | None:
    """The fault of a run that rejected more records than it took."""
    return f"{rejected:,} of {read:,} records were rejected" if rejected > read / 2 else None


def check_fields(head: Samples, learner: Learner) -> None:
    """Stop before predicting a file that has nothing in common with a trained model."""
    recognition = learner.encoder.recognition
    fields = []
    for index in range(min(len(head), HEAD_RECORDS)):
        fields += (present := recognition.present_in(head.features.record(index) or {}))
        if recognition.knows_one_of(present):
            return
    declared = learner.encoder.fields.declared
    if learner.encoder.vocabulary and any(declared.get(name) is not TIME for name in fields):
        raise SettingsError(recognition.complaint(fields))


def check_labels(head: Samples, rules: Rules, learner: Learner) -> None:
    """Stop before a file whose labels cannot be learned."""
    found = _labels_in(head, learner.labels)
    if found and (advice := _unknown_labels(found, rules, learner.labels)):
        raise SettingsError(advice)
    if not learner.step.t and (advice := _class_or_missing(head, found, rules, learner.labels)):
        raise SettingsError(advice)
    may_come = not isinstance(head.features, Table) and (rules.id or not len(head))
    if type(head.labels) is Column and not (may_come or learner.step.t):  # there is no such field
        raise SettingsError(_no_labels(head, rules))


def _labels_in(head: Samples, labels: Labels) -> Counter[Any]:
    values = (labels.read(head.labels[index]) for index in range(min(len(head), HEAD_RECORDS)))
    return Counter(v for v in values if v is not None and not isinstance(v, (list, dict)))


def _class_or_missing(head: Samples, found: Counter[Any], rules: Rules, labels: Labels) -> str:
    """What to set if NA, which is no label, is common enough among words to be a class."""
    spelled = Counter(
        str(head.labels[index]).strip() for index in range(min(len(head), HEAD_RECORDS))
    )
    is_common = spelled["NA"] >= max(5, spelled.total() / 50)
    has_words = any(type(label) is str and not is_missing(label) for label in found)
    if not (is_common and has_words and labels.takes_new_words()):
        return ""
    others = ",".join(map(str, found))
    others = others if others.isprintable() and len(others) < 200 else "A,B,C"
    return (
        f"'NA' in {quote(rules.label)} may be a class or no label. For a class, name them all: "
        f"--labels {shlex.quote(f'{others},NA')}. Otherwise give --labels {shlex.quote(others)}"
    )


def _no_labels(head: Samples, rules: Rules) -> str:
    rows = range(min(len(head), 20))
    fields = {name: None for index in rows for name in head.features.record(index) or ()}
    names = head.features.columns if isinstance(head.features, Table) else fields
    advice = f"no record has a label in {quote(rules.label)}; name its field with --label"
    return f"{advice}. The fields are {listed(names, 50)}"


def _unknown_labels(found: Counter[Any], rules: Rules, labels: Labels) -> str | None:
    """What to set, if more than a stray few of these labels are not the model's classes."""
    unknown = [count for value, count in found.items() if not labels.accepts(value)]
    if not labels.many and not labels.declared and {0, -1} <= found.keys():
        unknown.append(min(found[0], found[-1]))
    total = found.total()
    if sum(unknown) <= total / 2 and max(unknown, default=0) < max(5, total / 50):
        return None
    advice = f"the labels in {quote(rules.label)} are {listed(found, 10)}: "
    common = [value for value, _ in found.most_common(3)]
    if labels.declared:
        advice += f"not {listed(labels.classes, 10)}. "
    if labels.many or (len(common) > 2 and found[common[2]] >= found[common[1]] / 20):
        return advice + "learn more than two classes with --multiclass, or name another --label"
    if len(common) == 1:
        return advice + "name both classes, the positive last, with --labels NEG,POS"
    pair = shlex.quote(f"{common[0]},{common[1]}")
    pair = pair if pair.isprintable() and len(pair) < 200 else "NEG,POS"
    return advice + f"name them, the positive last, with --labels {pair}"
