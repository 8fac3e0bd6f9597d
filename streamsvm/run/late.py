"""Feeds that hold a row after scoring it. Metrics judge the answer that was served then; the step
uses the weights of the moment when the label is there."""

from typing import TYPE_CHECKING, Any

import cython

from streamsvm.errors import RecordError, StateError, quote
from streamsvm.records.roles import Samples, parse_id, parse_time
from streamsvm.records.values import is_missing, typed
from streamsvm.run.results import Results
from streamsvm.store.packing import pack, unpack

if not cython.compiled:
    from streamsvm.model.scores import Scores
    from streamsvm.run.feed import Feed

if TYPE_CHECKING:
    from streamsvm.run.run import Run

Held = tuple[Any, bool, list[float], float]
"""A row's features, whether they are a record's, and the scores and probability served."""


class DelayedFeed(Feed):
    """Learns each sample `delay` samples after it came, through the run's pipeline if any."""

    def __init__(self, run: "Run", samples: Samples, results: Results) -> None:
        Feed.__init__(self, run, samples, results)
        self.pipeline: Any = run.pipeline
        self.served = Scores(self.learner.many)

    def _take_row(self, i: int) -> None:
        y, s = self._label(i), self._weight(i)
        x = self.rows.record(i)
        if self.pipeline is None:
            self._encode(i)
        else:
            x = typed(x, self.run.kinds) if self.from_records else x
            self.encoder.read(self.pipeline._transform_one(x)[0], False)
        self._serve(i)
        if y is None or s == 0:
            self.counts.unlabelled += 1
        else:
            self.run.delayed.append((self._held(x), y, s))
            self.release(self.run.settings.delay)

    def release(self, keep: int) -> None:
        """Learn all but the last `keep` samples that wait."""
        while len(self.run.delayed) > keep:
            held, y, s = self.run.delayed.popleft()
            self._teach_or_count(held, self.learner.labels.revive(y), s)

    def _label(self, i: int) -> Any:
        y = self._as_label(self.labels.get(i))
        if y is not None:
            self.learner.labels.index(y)
        return y

    def _held(self, x: Any) -> Held:
        return x, self.from_records, self.learner.answer.as_list(), self.learner.probability

    def _teach(self, held: Held, y: Any, s: float) -> None:
        x, from_record, scores, probability = held
        truth = self.learner.labels.index(y)
        self.served.assign(scores)
        if self.pipeline is None:
            self.encoder.read(x, from_record)
            self.learner.score()
            self._count(self.served, probability, truth)
            self.learner.learn(y, truth, s)
        else:
            self.pipeline.learn_one(x, y, **({} if s == 1 else {"w": s}))
            self._count(self.served, probability, truth)
        self._mark()

    def _teach_or_count(self, held: Held, y: Any, s: float) -> None:
        """A row that was sound when it came can clash with a kind or label fixed since."""
        try:
            self._teach(held, y, s)
        except RecordError as error:
            self.counts.reject(error.reason)


class JoinFeed(DelayedFeed):
    """Joins records and labels by their id, whichever comes first."""

    def __init__(self, run: "Run", samples: Samples, results: Results) -> None:
        DelayedFeed.__init__(self, run, samples, results)
        self.pending = run.pending
        self.expired_label = run.settings.expired_label
        self.ids = samples.ids
        self.times = samples.times
        self.stamps = results.batch.times

    def _take_row(self, i: int) -> None:
        y, s = self._label(i), self._weight(i)
        key = parse_id(None if self.ids is None else self.ids.get(i))
        self._encode(i)
        has_label = y is not None
        has_features = not (has_label and self.encoder.is_empty())
        if key is None and not (has_label and has_features):
            raise RecordError(f"the record has no id in {quote(self.run.settings.id)}", "id")
        if self._advance(i):
            self._encode(i)
        if has_features:
            self._serve(i)
            self.counts.unlabelled += not has_label
        if key is None or not self.pending.is_duplicate(key, has_label, has_features):
            self._join(key, self._held(self.rows.record(i)) if has_features else None, y, s)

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
        if not expired or self.expired_label is None:
            return False
        for key, payload in expired:
            held, s = unpack(payload)
            if s > 0:
                self._teach_or_count(held, self.learner.labels.read(self.expired_label), s)
            self.pending.finish(key)
        return True


def _packed(value: Any) -> bytes:
    try:
        return pack(value)
    except (StateError, RecursionError) as error:
        raise RecordError(f"the record {error}") from None
