"""A pass that holds each row after answering it. Metrics judge the answer that was served then;
the step uses the weights of the moment when the label is there."""

from collections import deque
from collections.abc import Hashable
from typing import Any

import cython

from streamsvm.errors import RecordError
from streamsvm.kinds import Kind
from streamsvm.records.values import typed

if not cython.compiled:
    from streamsvm.model.scores import Scores
    from streamsvm.run.immediate import ImmediatePass

Held = tuple[Any, bool, list[float]]
"""A row's features, whether they are a record's, and what was served for it."""


class Delayed:
    """The samples that `delay` holds back, oldest first, each with its label and weight."""

    STORED = "samples"

    def __init__(self, delay: int) -> None:
        self.delay = delay
        self.samples: deque[tuple[Held, Any, float]] = deque()

    def restored(self) -> None:
        self.samples = deque(self.samples)


class HoldingPass(ImmediatePass):
    """What the passes for late labels share."""

    def __init__(self, *common: Any) -> None:
        ImmediatePass.__init__(self, *common)
        self.served = Scores(self.learner.many)
        self.served_probability, self.served_guess = 0.0, -1

    def _served(self) -> list[float]:
        """The answer just given: its probability, its class, how many scores, and those. Then
        what the learner needs to judge it, which format 1 lacks."""
        learner, answer = self.learner, self.learner.answer
        served = [learner.probability, learner.choice(), answer.size]
        served += answer.as_list()
        served += learner.served()
        return served

    def _recall(self, served: list[float]) -> None:
        self.served_probability = served[0]
        self.served_guess, self.served.size = int(served[1]), int(served[2])
        for k in range(self.served.size):
            self.served.values[k] = served[3 + k]
        self.learner.recall(served[3 + self.served.size :])

    def hear(self, truth: int) -> None:
        self._count(self.served, self.served_guess, self.served_probability, truth)

    def _teach(self, held: Held, y: Any, s: float) -> None:
        x, from_record, served = held
        self._recall(served)
        self._learn_held(x, from_record, y, s)

    def _learn_held(self, x: Any, from_record: bool, y: Any, s: float) -> None:
        truth = self.learner.labels.index(y)
        self.learner.encoder.read(x, from_record)
        self._learn(y, truth, s)

    def _teach_or_reject(self, held: Held, y: Any, s: float) -> bool:
        """A row that was sound when it came can clash with a kind or label fixed since."""
        try:
            self._teach(held, y, s)
        except RecordError as error:
            self.counts.reject(error.reason)
            return False
        return True


class DelayedPass(HoldingPass):
    """Learns each sample `delay` samples after it came."""

    def __init__(self, delayed: Delayed, *common: Any) -> None:
        HoldingPass.__init__(self, *common)
        self.delayed = delayed

    def _take_row(self, i: int) -> None:
        x = self._encode(i)
        self._serve()
        if self.reader.truth < 0 or self.reader.weight == 0:
            self.counts.unlabelled += 1
        else:
            held = x, self.reader.from_records, self._served()
            self.delayed.samples.append((held, self.reader.label, self.reader.weight))
            self.release(self.delayed.delay)

    def _encode(self, i: int) -> Any:
        """Encode row i, and return what is to be held of it."""
        self.reader.encode(i)
        return self.rows.record(i)

    def release(self, keep: int) -> None:
        """Learn all but the last `keep` samples that wait."""
        while len(self.delayed.samples) > keep:
            held, y, s = self.delayed.samples.popleft()
            self._teach_or_reject(held, self.learner.labels.revive(y), s)


class PipelinePass(DelayedPass):
    """The same, through the river pipeline that ends in the model."""

    def __init__(self, pipeline: Any, kinds: dict[Hashable, Kind], *others: Any) -> None:
        DelayedPass.__init__(self, *others)
        self.pipeline, self.kinds = pipeline, kinds

    def _encode(self, i: int) -> Any:
        x = self.rows.record(i)
        x = typed(x, self.kinds) if self.reader.from_records else x
        self.learner.encoder.read(self.pipeline._transform_one(x)[0], False)
        return x

    def _learn_held(self, x: Any, from_record: bool, y: Any, s: float) -> None:
        truth = self.learner.labels.index(y)
        self.pipeline.learn_one(x, y, **({} if s == 1 else {"w": s}))
        self.hear(truth)
        self._pass_milestones()
