"""The classes: the user's spelling of each, and how much its samples weigh."""

from enum import StrEnum
from typing import Any

import cython
import numpy as np

from streamsvm.errors import RecordError, SettingsError, StreamsvmError, quote
from streamsvm.features.alignment import padded
from streamsvm.features.vector import grown
from streamsvm.records.values import is_missing, number
from streamsvm.settings import Parameters
from streamsvm.store.merging import Parts
from streamsvm.store.packing import frozen
from streamsvm.store.parts import restore, snapshot

if not cython.compiled:
    from math import pow

MAX_CLASSES = 1000
MAX_SPELLINGS = 10_000
# Fully balanced, a fast learner calls nearly all positive as soon as positives grow commoner.
ADAPTIVE_BALANCE = 0.75


class _Word(StrEnum):
    """A record's "no". Unlike the plain string, it needs no declaration."""

    NO = "no"
    N = "N"
    F = "f"


_POSITIVES = {_Word.NO: "yes", _Word.N: "Y", _Word.F: "t"}
_NEGATIVES = {word.lower(): word for word in _Word}


def canonical(value: Any) -> Any:
    """One spelling for a label in any format: "1", 1.0 and 1 are all 1, and "TRUE" is True."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str):
        value = value.strip()
        if value.lower() in ("true", "false"):
            return value.lower() == "true"
        spelled = number(value)
        if spelled is not None and abs(spelled) < 2**53:
            value = spelled
    return (
        int(value)
        if isinstance(value, float) and value.is_integer() and abs(value) < 2**53
        else value
    )


def _folded(label: Any) -> Any:
    """Without letter case and a closing full stop, which some published files add."""
    label = canonical(label)
    if not isinstance(label, str):
        return label
    return canonical(label.casefold().removesuffix(".") or label)


class Labels:
    """Numbers the classes. With two, 0 is the negative and 1 the positive."""

    STORED = "classes spelled counts total"

    def __init__(self, parameters: Parameters, many: bool) -> None:
        self.parameters = parameters
        self.many = many
        self.declared = parameters.labels is not None
        self.classes: list[Any] = list(parameters.labels or (() if many else (False, True)))
        if not many and len(self.classes) != 2:
            raise SettingsError(
                "labels: name two classes, NEG,POS, or learn many with --multiclass"
            )
        self.spelled = self.declared or many
        """Whether the spelling is fixed. The first negative label fixes it."""
        self.counts = np.zeros(max(len(self.classes), 1))
        self.total = 0.0
        self.balance = 0.0
        if parameters.class_weight == "balanced":
            self.balance = ADAPTIVE_BALANCE if parameters.adaptive else 1.0
        self.class_weight = (
            parameters.class_weight if isinstance(parameters.class_weight, dict) else {}
        )
        self.restored()

    def restored(self) -> None:
        self.classes = list(map(frozen, self.classes))
        self.codes = {label: index for index, label in enumerate(self.classes)}
        if not self.spelled:
            del self.codes[False]
        elif not (self.declared or self.many) and self.classes[0] in _POSITIVES:
            self.codes |= {False: 0, True: 1}
        self.by_folded = {_folded(label): label for label in reversed(self.classes)}
        self.spellings: dict[Any, Any] = {}
        self.weights = np.ones(len(self.counts))
        for key, weight in self.class_weight.items():
            if self.many and not self.declared:
                index = self.codes.get(key, -1)
            else:
                index = self._index_of_key(key)
            if index >= 0:
                self.weights[index] = weight

    def _index_of_key(self, key: Any) -> int:
        label = self.read(key)
        if not self.declared and label in (0, -1):
            return 0
        if not self.accepts(label):
            raise SettingsError(f"class_weight: {quote(key)} is not one of the labels")
        return self.index(label)

    def index(self, y: Any) -> int:
        """The number of label `y`, or the number that it would get. Changes nothing."""
        try:
            known = self.codes.get(y)
        except TypeError:
            raise RecordError(f"{quote(y)} cannot be a label", "label") from None
        if known is not None:
            return known
        if self.many and not self.declared and not (y is None or y != y):
            if len(self.classes) == MAX_CLASSES:
                raise RecordError(f"{quote(y)} is past the {MAX_CLASSES:,}th class", "label")
            return len(self.classes)
        if not self.spelled and (type(y) is _Word or y in (0, -1)):
            return 0
        expected = quote(tuple(self.classes)) if self.spelled else "a bool, 0/1 or ±1"
        advice = "" if self.declared else "; name other labels with `labels`"
        raise RecordError(f"unknown label {quote(y)}: expected {expected}{advice}", "label")

    def accepts(self, y: Any) -> bool:
        try:
            self.index(y)
        except RecordError:
            return False
        return True

    def read(self, value: Any) -> Any:
        """The label that a record's value spells, or None if it has none."""
        if value is None or isinstance(value, (list, dict)):
            return value
        label = self.spellings.get(value)
        if label is None:
            label = self._read(value)
            if label in self.codes and len(self.spellings) < MAX_SPELLINGS:
                self.spellings[value] = label
        return label

    def _read(self, value: Any) -> Any:
        label = canonical(value)
        if label in self.codes:
            return label
        folded = _folded(label)
        # Undeclared, a and A may well be two classes.
        is_letter = not self.declared and len(str(label)) == 1
        if (self.declared or self.many) and folded in self.by_folded and not is_letter:
            return self.by_folded[folded]
        if is_missing(value) and not (folded == "none" and self.takes_new_words()):
            return None
        if self.declared or self.many:
            return label
        if folded in _NEGATIVES:
            return self.classes[0] if self.spelled else _NEGATIVES[folded]
        if folded in ("yes", "y", "t"):
            return True
        return label if isinstance(folded, str) else folded

    def takes_new_words(self) -> bool:
        """Whether any word may be a class. Among classes that are numbers, None is no label."""
        has_words = not self.classes or any(isinstance(label, str) for label in self.classes)
        return self.many and not self.declared and has_words

    def revive(self, y: Any) -> Any:
        """A label that `index` accepted, as it was before it was stored."""
        return self.read(y) if isinstance(y, str) and y in _POSITIVES else frozen(y)

    def is_new(self, index: int) -> bool:
        """Whether a label with this `index` brings a new class, or the spelling of the two."""
        return index == len(self.classes) or (index == 0 and not self.spelled)

    def knowing(self, y: Any) -> "Labels":
        """A copy that also knows the new label `y`."""
        label = y.item() if isinstance(y, np.generic) else y
        other = Labels(self.parameters, self.many)
        if self.many:
            other.classes = [*self.classes, label]
        else:
            other.classes = (
                [y.value, _POSITIVES[y]] if type(y) is _Word else [label, type(label)(1)]
            )
        other.counts, other.total = grown(self.counts, len(other.classes)), self.total
        other.spelled = True
        other.restored()
        return other

    def under(self, parameters: Parameters) -> "Labels":
        """A copy, with the class weights of these parameters."""
        other = Labels(parameters, self.many)
        restore(other, snapshot(self))
        return other

    def count(self, index: int) -> float:
        """Count a sample of this class, and return the class's weight."""
        self.counts[index] += 1
        self.total += 1
        if self.balance:
            return pow(self.total / (len(self.classes) * float(self.counts[index])), self.balance)
        return float(self.weights[index])

    def numbers(self, other: "Labels") -> list[int]:
        """The number here of each of the other's classes."""
        return [self.codes[label] for label in other.classes] if self.many else [0, 1]

    def merge(self, base: "Labels", parts: Parts) -> None:
        spellings = [part.classes for part in parts if part.spelled]
        if self.many:
            self.classes = list({label: None for classes in spellings for label in classes})
        elif spellings:
            self.classes = spellings[0]
        if len(self.classes) > MAX_CLASSES:
            raise StreamsvmError(f"together the models have over {MAX_CLASSES:,} classes")
        for other in () if self.many else spellings:
            if other != self.classes:
                raise StreamsvmError(
                    f"the labels are {quote(self.classes)} in one model "
                    f"and {quote(other)} in another"
                )
        self.spelled = bool(spellings)
        self.counts = counts = (1 - len(parts.members)) * padded(base.counts, len(self.classes))
        self.restored()
        for part in parts:
            counts[self.numbers(part)] += padded(part.counts, len(part.classes))
        self.total = counts.sum()

    def spell(self, classes: list[Any]) -> None:
        """Fix the spelling of the two classes before any negative label has."""
        self.classes, self.spelled = classes, True
        self.restored()
