"""A pass that joins records and labels by their id, whichever comes first."""

from typing import Any

import cython

from streamsvm.errors import RecordError, StateError, quote
from streamsvm.metrics.counts import Counts
from streamsvm.records.batch import Samples
from streamsvm.records.roles import parse_id, parse_time
from streamsvm.records.values import is_missing
from streamsvm.results import Results
from streamsvm.run.milestones import Milestones
from streamsvm.run.pending import Pending
from streamsvm.run.trainee import Trainee
from streamsvm.settings import RunSettings
from streamsvm.store.packing import pack, unpack

if not cython.compiled:
    from streamsvm.run.delayed import HoldingPass


class JoiningPass(HoldingPass):
    def __init__(
        self,
        pending: Pending,
        settings: RunSettings,
        trainee: Trainee,
        counts: Counts,
        milestones: Milestones,
        samples: Samples,
        results: Results,
    ) -> None:
        HoldingPass.__init__(self, trainee, counts, milestones, samples, results)
        self.pending, self.settings = pending, settings
        self.ids, self.times, self.stamps = samples.ids, samples.times, results.batch.times

    def _take_row(self, i: int) -> None:
        y, s = self.reader.label, self.reader.weight
        key = parse_id(None if self.ids is None else self.ids.get(i))
        self.reader.encode(i)
        has_label = y is not None
        has_features = not (has_label and self._has_only_a_time(i))
        if key is None and not (has_label and has_features):
            raise RecordError(f"the record has no id in {quote(self.settings.id)}", "id")
        if self._advance(i):
            self.reader.encode(i)
        if has_features:
            self._serve()
            self.counts.unlabelled += not has_label
        if key is None or not self.pending.is_duplicate(key, has_label, has_features):
            self._join(key, self._held(self.rows.record(i)) if has_features else None, y, s)

    def _has_only_a_time(self, i: int) -> bool:
        encoder = self.learner.encoder
        if encoder.size() > 2:  # more than an hour and a weekday
            return False
        return set(encoder.recognition.present_in(self.rows.record(i))) <= {self.settings.time}

    def _join(self, key: Any, held: Any, y: Any, s: float) -> None:
        """Learn, if this record and what waits under its id make a whole sample; else hold it."""
        entry = self.pending.waiting.get(key)
        if entry is None and (held is None or y is None):
            self.pending.hold(key, held is None, _packed((held or y, s)))
            return
        if entry is not None:
            other, other_s = unpack(entry[2])
            held, y = (held, self.learner.labels.revive(other)) if entry[1] else (other, y)
            s = other_s if s == 1 else s
        if s > 0:
            self._teach(held, y, s)
        if key is not None:
            self.pending.finish(key)

    def _advance(self, i: int) -> bool:
        """Bring the clock to row i's time. Returns whether that used the encoder."""
        now = None if self.times is None else self.times.get(i)
        if now is not None and not is_missing(now):
            now = parse_time(now)
        elif self.times is None and self.stamps is not None and self.stamps[i] >= 0:
            now = float(self.stamps[i])
        else:
            return False
        expired = self.pending.advance(now)
        if not expired or self.settings.expired_label is None:
            return False
        for key, payload in expired:
            held, s = unpack(payload)
            if s > 0:
                self._teach_or_reject(
                    held, self.learner.labels.read(self.settings.expired_label), s
                )
            self.pending.finish(key)
        return True


def _packed(value: Any) -> bytes:
    try:
        return pack(value)
    except (StateError, RecursionError) as error:
        raise RecordError(f"the record {error}") from None
