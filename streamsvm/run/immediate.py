"""A batch's pass through the models, where each label comes with its features."""

from dataclasses import dataclass
from typing import Any

import cython

from streamsvm.errors import RecordError
from streamsvm.records.batch import Samples
from streamsvm.results import Results
from streamsvm.run.pipeline.intake import Intake

if not cython.compiled:
    from streamsvm.metrics.counts import Counts
    from streamsvm.records.rows import Records
    from streamsvm.run.seat import ChallengerSeat, Seat


@dataclass
class Sitting:
    """What every pass works with."""

    champion: Seat
    challengers: list[ChallengerSeat]
    intake: Intake | None
    """The batch's way into the user's pipeline, if there is one."""
    counts: Counts
    samples: Samples
    results: Results


class ImmediatePass:
    """Each row is answered, counted and learned, in order."""

    def __init__(self, sitting: Sitting) -> None:
        self.champion, self.challengers = sitting.champion, sitting.challengers
        self.reader = self.champion.reader
        self.counts, self.rows = sitting.counts, sitting.samples.features
        self.errors = sitting.results.errors

    def take(self, start: int, stop: int) -> None:
        errors = self.errors
        records = self.rows.records if isinstance(self.rows, Records) else None
        for i in range(start, stop):
            self.counts.records += 1
            try:
                if errors and i in errors:
                    self.counts.reject(errors[i].reason)
                elif records is not None and records[i] is None:
                    self.counts.tombstones += 1
                else:
                    self.reader.read_outcome(i)
                    self._take_row(i)
            except RecordError as error:
                self.counts.reject(error.reason)
                errors[i] = error.with_traceback(None)
                self.champion.versions[i] = -1
        self.settle()

    def settle(self) -> None:
        for seat in [self.champion, *self.challengers]:
            seat.scorecard.settle()

    def _take_row(self, i: int) -> None:
        self.reader.encode(i)
        if self._is_sample():
            self.champion.learn_at_once(i)
            for seat in self.challengers:
                seat.follow_at_once(i)
        else:
            if self.reader.truth < 0 and self.reader.from_records:
                self.reader.check_known(i)
            self._only_serve(i, None)

    def _is_sample(self) -> bool:
        return self.reader.truth >= 0 and self.reader.weight != 0

    def _only_serve(self, i: int, x: Any) -> None:
        """Answer for the encoded row, which will never be learned. `x` is as for `Seat.encode`."""
        self.champion.serve(i)
        for seat in self.challengers:
            seat.follow_answer(i, x)
        self.counts.unlabelled += 1
