"""Joining records and labels by their id: which label a record has, and what is a repeat."""

from typing import Any

import cython

from streamsvm.settings import Waiting

if not cython.compiled:
    from streamsvm.records.rows import Records, Rows
    from streamsvm.run.late.agenda import NO_LABEL, Agenda
    from streamsvm.run.late.entries import EARLY_LABEL, LEARNED, WAITING, Entry


class Pending(Agenda):
    """The agenda, with the ways into it."""

    STORED = f"{Agenda.STORED} inherited first_since_succession late_labels duplicates corrections"

    def __init__(self, limits: Waiting, many: bool) -> None:
        Agenda.__init__(self, limits, many)
        self.first_since_succession = 0
        """The entries before this one were answered before a promotion or a rollback."""
        self.inherited: list[Any] = []
        """What a checkpoint of format 1 held, until it has been moved into the entries."""
        self.late_labels = self.duplicates = self.corrections = 0

    def add_record(
        self,
        key: str,
        rows: Rows,
        i: int,
        from_record: bool,
        served: list[float],
        code: int,
        weight: float,
        attachment: bytes | None = None,
    ) -> None:
        """Take in row i, which was answered with `served` and may have its label. The pupil gets
        the `attachment` back whenever the record is learned or corrected."""
        entries, known = self.entries, self._find(key)
        if known >= 0 and entries.stage(known) != EARLY_LABEL:
            self._add_label_of(known, code, weight)
        else:
            entries.codec.encode(rows, i)
            if known >= 0 and weight == 1:
                weight = entries.read(known).weight
            number = entries.append(key, self.clock.now(), weight, served, from_record, attachment)
            self.waiting += 1
            self._label_newest(number, code, known)
        self._make_room()

    def _label_newest(self, number: int, code: int, early: int) -> None:
        """Give a new record its own label, or else that of the entry `early`, if there is one."""
        if early >= 0:
            early_code = self.entries.label(early)
            self._drop(early)
            if code == NO_LABEL:
                self._label(number, early_code, False)
            else:
                self._count_repeat(early_code, code)
        if code != NO_LABEL:
            self._label(number, code, True)

    def add_label(self, key: str, code: int, weight: float) -> None:
        entries, known = self.entries, self._find(key)
        if known >= 0 and entries.stage(known) != EARLY_LABEL:
            self._add_label_of(known, code, weight)
        elif known < 0 or self._count_repeat(entries.label(known), code):
            number = entries.append(key, self.clock.now(), weight, None, False)
            entries.change(number, EARLY_LABEL, code)
            self.waiting += 1
            if known >= 0:
                self._drop(known)
        self.late_labels += 1
        self._make_room()

    def has_record(self, key: str) -> bool:
        """Whether a record with this id would be a duplicate."""
        known = self._find(key)
        return known >= 0 and self.entries.stage(known) != EARLY_LABEL

    def _find(self, key: str) -> int:
        number = self.entries.find(key)
        if number >= 0 and self.entries.stage(number) >= LEARNED:
            is_forgotten = self._is_forgotten(number, self.entries.stamp(number))
            return -1 if is_forgotten else number
        return number

    def _count_repeat(self, old_code: int, code: int) -> bool:
        """Returns whether the second label is a correction."""
        differs = old_code != code and old_code != NO_LABEL and code != NO_LABEL
        self.corrections += differs
        self.duplicates += not differs
        return differs

    def _add_label_of(self, number: int, code: int, weight: float) -> None:
        stage, old_code = self.entries.stage(number), self.entries.label(number)
        if stage == WAITING and code != NO_LABEL:
            self.pace.count_late(code)
            self._note(code, number)
            self._learn_or_hold(number, code, weight, self.expired_code != NO_LABEL)
        elif self._count_repeat(old_code, code):
            self.pace.count(code, True)
            self._note(code, number)
            if stage >= LEARNED:
                self._correct(number, code, weight)
            else:
                self.held -= 1
                self._hold(number, code, weight)
            self._release()

    def _label(self, number: int, code: int, came_together: bool) -> None:
        """The newest record has its label at once. Only beside late labels has that a speed."""
        self.pace.count(code, False)
        if not self._is_in_order(number):
            self._note(code, number)
        waits_out = self.expired_code != NO_LABEL and not came_together
        self._learn_or_hold(number, code, 1, waits_out)

    def inherit(
        self, key: str, stamp: float, record: Entry | None, code: int, weight: float
    ) -> None:
        """Enter what has been counted already: a record, else a label, else an id that is done."""
        entries = self.entries
        if record is not None:
            entries.codec.encode(Records([record.features]), 0)
            entries.append(key, stamp, weight, record.served, record.from_record)
        else:
            number = entries.append(key, stamp, weight, None, False)
            entries.change(number, LEARNED if code == NO_LABEL else EARLY_LABEL, code)
