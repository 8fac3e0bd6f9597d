"""When a record is learned, and when it is forgotten.

Learning each label as it comes would favour the class whose labels come sooner. So records are
learned at equal ages: at max_age where silence is a label, and otherwise at the pace's horizon,
which is 0 while the classes come equally fast.
"""

import logging
from collections.abc import Iterable
from typing import Any

import cython

from streamsvm.errors import RecordError, quote
from streamsvm.settings import Waiting
from streamsvm.store.packing import frozen

if not cython.compiled:
    from math import ceil
    from math import inf as INFINITY

    from streamsvm.run.late.clock import Clock
    from streamsvm.run.late.entries import (
        EARLY_LABEL,
        GONE,
        HELD,
        HELD_WITH_WEIGHT,
        LEARNED,
        WAITING,
        WEIGHT,
        Entries,
        Entry,
    )
    from streamsvm.run.late.pace import Pace

NO_LABEL, MOST_LABELS = 0, 2**16 - 1
AGE_STEPS = 64  # how finely a stage tells the age at which its record was learned

log = logging.getLogger("streamsvm")


class Pupil:
    """Whoever is given the joined samples."""

    def learn(self, entry: Entry, label: Any, weight: float) -> bool:
        """Returns whether the sample was taken."""
        raise NotImplementedError

    def correct(self, entry: Entry, old_label: Any, label: Any, weight: float) -> bool:
        """The same, for a record that was learned with another label."""
        raise NotImplementedError

    def learned(self) -> Iterable[tuple[int, float]]:
        """The code of each class, and how many samples of it have been learned."""
        raise NotImplementedError


class Agenda:
    """It hands each entry to the pupil when that is due, and knows no ids.

    Call `begin` before each batch. A label is given by its code, from `code_of`.
    """

    STORED = (
        "entries clock pace labels settled waiting held remembered judged_arrival expired evicted"
    )

    def __init__(self, limits: Waiting, many: bool) -> None:
        self.max_age, self.most = limits.max_age, limits.max_pending or INFINITY
        self.entries = Entries()
        self.clock = Clock(limits.max_age)
        self.pace = Pace(many, INFINITY)
        self.labels: list[Any] = [None] * (1 if many else 3)
        """By code. With two classes, the codes are 1 and 2."""
        self.settled = 0
        """No entry before this one waits."""
        self.waiting = self.held = self.remembered = 0
        """How many entries wait, how many of those are held, and how many have been learned."""
        self.judged_arrival = -INFINITY
        """When the newest record came that has been learned."""
        self.expired = self.evicted = 0
        self.has_warned = False
        self.restored()

    def restored(self) -> None:
        self.labels = list(map(frozen, self.labels))
        self.codes = {label: code for code, label in enumerate(self.labels)}
        self.next_held = self.next_unlabelled = self.settled
        """No entry before these is held, or waits for its label."""
        self.stamped = [-1, -1, -1]
        self.stamps = [0.0, 0.0, 0.0]
        """The stamps of the oldest entry, the oldest that waits, and the oldest that is held."""
        self.pace.max_age = self.max_age if self.clock.is_running() else INFINITY

    def begin(self, pupil: Pupil, expired_code: int) -> None:
        self.pupil, self.expired_code = pupil, expired_code
        self.learned = pupil.learned

    def code_of(self, label: Any, truth: int) -> int:
        """`truth` is the label's class if there are two, and else -1."""
        if truth >= 0:
            if self.labels[truth + 1] is None:
                self.labels[truth + 1] = label
            return truth + 1
        if label not in self.codes:
            if len(self.labels) > MOST_LABELS:
                raise RecordError(f"{quote(label)} is past the {MOST_LABELS:,}th label", "label")
            self.codes[label] = len(self.labels)
            self.labels.append(label)
        code: int = self.codes[label]
        return code

    def show_time(self, time: float, origin: int, sort: int) -> None:
        """Move the clock, and settle what has become due."""
        before = self.clock.now()
        self.clock.show(time, origin, sort, self.entries.end, self.waiting)
        if before == -INFINITY:  # lags were counted in records until now
            self.pace.restart()
            self.pace.max_age = self.max_age
        if self.clock.now() > before:
            self._release()
            self._expire()
            self._forget()

    # What is due.

    def _age(self, number: int, stamp: float) -> float:
        if self.clock.is_running():
            return self.clock.age(number, stamp)
        return self.entries.end - 1 - number

    def _note(self, code: int, number: int) -> None:
        end = self.entries.end
        now = self.clock.now() if self.clock.is_running() else end
        lag = self._age(number, self.entries.stamp(number))
        self.pace.note(code, lag, now, end, self.learned)

    def _stamp(self, place: int, number: int) -> float:
        if self.stamped[place] != number:
            self.stamps[place], self.stamped[place] = self.entries.stamp(number), number
        return self.stamps[place]

    def _is_in_order(self, number: int) -> bool:
        """Whether every older record has its label, so that none of any class was overtaken."""
        at = max(self.next_unlabelled, self.settled)
        while at < number and self.entries.stage(at) != WAITING:
            at += 1
        self.next_unlabelled = at
        return at >= number and self.pace.trusts_order

    def _is_due(self, number: int, place: int) -> bool:
        if self.pace.horizon == 0 or self._is_in_order(number):
            return True
        return self._age(number, self._stamp(place, number)) >= self.pace.horizon

    def _learn_or_hold(self, number: int, code: int, weight: float, waits_out: bool) -> None:
        self._release()
        if waits_out or not self._is_due(number, 2):
            self._hold(number, code, weight)
        else:
            self._learn(number, code, weight)
            self._release()

    def _hold(self, number: int, code: int, weight: float) -> None:
        if weight != 1:
            note = self.entries.append(_weight_key(number), self.clock.now(), weight, None, False)
            self.entries.change(note, WEIGHT, NO_LABEL)
        self.entries.change(number, HELD if weight == 1 else HELD_WITH_WEIGHT, code)
        self.held += 1
        self.next_held = min(self.next_held, number)

    def _release(self) -> None:
        """Learn the held records that are due, oldest first. Where silence is a label, none is
        before it expires."""
        while self.held and self.expired_code == NO_LABEL:
            number = self._oldest_held()
            if not self._is_due(number, 2):
                break
            self._learn_held(number)
        if not self.held:
            self.next_held = self.entries.end

    def release_all(self) -> None:
        """Nothing more will come."""
        while self.held:
            self._learn_held(self._oldest_held())

    def _oldest_held(self) -> int:
        at = max(self.next_held, self.settled)
        while not HELD <= self.entries.stage(at) <= HELD_WITH_WEIGHT:
            at += 1
        self.next_held = at
        return at

    def _oldest_waiting(self) -> int:
        """Or the end, if none waits."""
        while self.settled < self.entries.end and self.entries.stage(self.settled) > EARLY_LABEL:
            self.settled += 1
        return self.settled

    def _expire(self) -> None:
        while self.waiting:
            number = self._oldest_waiting()
            if self.clock.age(number, self._stamp(1, number)) <= self.max_age:
                break
            self.expired += self.entries.stage(number) in (WAITING, EARLY_LABEL)
            self._settle(number)

    def _make_room(self) -> None:
        while self.waiting > self.most:
            if not self.has_warned:
                self.has_warned = True
                log.warning(
                    "more than %s ids wait, so the oldest are settled before all their labels can "
                    "have come. Raise --max-pending: waiting records are kept on disk",
                    f"{self.most:,.0f}",
                )
            self.evicted += 1
            self._settle(self._oldest_waiting())
        if self.remembered > self.most or not self.clock.is_running():
            self._forget()

    def _settle(self, number: int) -> None:
        """It can wait no longer."""
        stage = self.entries.stage(number)
        if stage in (HELD, HELD_WITH_WEIGHT):
            self._learn_held(number)
        elif stage == WAITING and self.expired_code != NO_LABEL:
            self.pace.count(self.expired_code, False)
            self._note(self.expired_code, number)
            self._learn(number, self.expired_code, 1)
        else:
            self._drop(number)

    def _drop(self, number: int) -> None:
        self.entries.change(number, GONE, NO_LABEL)
        self.waiting -= 1

    # Learning and forgetting.

    def _learn_held(self, number: int) -> None:
        weight = 1.0
        if self.entries.stage(number) == HELD_WITH_WEIGHT:
            weight = self.entries.read(self.entries.find(_weight_key(number))).weight
        self.held -= 1
        self._learn(number, self.entries.label(number), weight)

    def _learn(self, number: int, code: int, weight: float) -> None:
        """A label's weight, unless it is 1, takes the place of its record's."""
        age = self.clock.age(number, self.entries.stamp(number)) if self.clock.is_running() else 0.0
        entry = self.entries.read(number)
        weight = entry.weight if weight == 1 else weight
        self.waiting -= 1
        self.remembered += 1
        is_taken = weight > 0 and self.pupil.learn(entry, self.labels[code], weight)
        stage = LEARNED + cython.cast(cython.int, ceil(AGE_STEPS * min(age / self.max_age, 1.0)))
        self.entries.change(number, stage, code if is_taken else NO_LABEL)
        if is_taken:
            self.judged_arrival = max(self.judged_arrival, self.clock.now() - age)

    def _correct(self, number: int, code: int, weight: float) -> None:
        entry, old_label = self.entries.read(number), self.labels[self.entries.label(number)]
        weight = entry.weight if weight == 1 else weight
        if weight > 0 and self.pupil.correct(entry, old_label, self.labels[code], weight):
            self.entries.change(number, self.entries.stage(number), code)

    def _is_forgotten(self, number: int, stamp: float) -> bool:
        """A record is remembered for max_age after it was learned."""
        learned_at: float = self.entries.stage(number) - LEARNED
        longest = self.max_age * (1 + learned_at / AGE_STEPS)
        return self.clock.is_running() and self.clock.age(number, stamp) > longest

    def _forget(self) -> None:
        entries, stop = self.entries, self._oldest_waiting()
        while entries.first < stop:
            number = entries.first
            if entries.stage(number) >= LEARNED:
                has_room = self.remembered <= self.most
                if has_room and not self._is_forgotten(number, self._stamp(0, number)):
                    break
                self.remembered -= 1
            entries.first += 1
        self.clock.forget_before(entries.first)

    def judged_age(self) -> float | None:
        """The age of the newest record that the metrics have judged."""
        return self.clock.now() - self.judged_arrival if self.judged_arrival > -INFINITY else None


def _weight_key(number: int) -> str:
    """No id is like it, since ids are stripped."""
    return f" {number}"
