"""Notices a field that the model has always had, and that the records no longer bring."""

import logging
from collections.abc import Container, Iterator
from typing import Any

from streamsvm.errors import listed
from streamsvm.features.encoder import Encoder
from streamsvm.records.batch import Samples
from streamsvm.records.values import is_missing

LONG_ABSENCE = 50  # records in a row
MOST_NOTICES = 10

log = logging.getLogger("streamsvm")


class Absences:
    """Watches one flow of records. While nothing is amiss, it looks at one record a batch."""

    def __init__(self, what: str, joined: bool = False) -> None:
        """Where labels are `joined` to records, a record with a label need have no features."""
        self._what, self._joined = what, joined
        self._lacking: dict[str, int] = {}
        """For each field that is or was steady, how many of the last records have lacked it."""
        self._has_come: set[str] = set()
        self._noticed: set[str] = set()
        self.gone: frozenset[str] = frozenset()
        self._complete_with = 0
        """How many fields were watched, if the last look found them all."""

    def expect(self, encoder: Encoder) -> None:
        """Take up the fields that have become steady."""
        for field in encoder.fields.attendance.steady():
            # A time's features are named after it.
            outer, _, part = field.rpartition(".")
            is_time = part in ("hour", "weekday") and outer in encoder.fields.of_text
            self._lacking.setdefault(outer if is_time else field, 0)

    def watch(self, samples: Samples, rejected: Container[int], encoder: Encoder) -> None:
        if not (self._lacking and samples.from_records):
            return
        if self._still_complete(samples, rejected):
            return
        unseen, count = set(self._lacking), 0
        for record in self._last_records(samples, rejected):
            count += 1
            unseen.difference_update(encoder.recognition.present_in(record))
            if not unseen:
                break
        for field, lacking in self._lacking.items():
            self._lacking[field] = lacking + count if field in unseen else 0
        self._has_come |= self._lacking.keys() - unseen
        self.gone = frozenset(
            field
            for field in unseen
            if self._lacking[field] >= (LONG_ABSENCE if field in self._has_come else 1)
        )
        self._complete_with = 0 if unseen else len(self._lacking)
        self._give_notice()

    def _still_complete(self, samples: Samples, rejected: Container[int]) -> bool:
        """The usual case, told quickly, since a request may hold just one record."""
        last = len(samples) - 1
        if self._complete_with < len(self._lacking) or self._joined or last < 0 or last in rejected:
            return False
        record = samples.features.record(last) or {}
        return not any(map(is_missing, map(record.get, self._lacking)))

    def _last_records(self, samples: Samples, rejected: Container[int]) -> Iterator[Any]:
        for index in range(len(samples))[::-1][:LONG_ABSENCE]:
            if index not in rejected and not (
                self._joined and not is_missing(samples.labels[index])
            ):
                yield from filter(None, [samples.features.record(index)])

    def _give_notice(self) -> None:
        new = sorted(self.gone - self._noticed)
        if new and len(self._noticed) < MOST_NOTICES:
            self._noticed.update(new)
            log.warning(
                "%s lack %s, which the model has always had; they are answered without it",
                *(self._what, listed(new, 10)),
            )
