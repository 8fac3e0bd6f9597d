"""Files as a `Source`. A thread reads and parses a few batches ahead of the learner."""

from __future__ import annotations

import queue
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from streamsvm.protocols import Batch, Position
from streamsvm.records.roles import Samples
from streamsvm.records.rows import Records, Rows
from streamsvm_adapters.files.content import TICK, Closed
from streamsvm_adapters.files.formats.reading import BLOCK_SIZE, Context, Kinds
from streamsvm_adapters.files.ledger import Digest, Mark
from streamsvm_adapters.files.options import FileOptions
from streamsvm_adapters.files.sequence import Delivery, FileSequence

if TYPE_CHECKING:
    from streamsvm.run.run import Run

_AHEAD = 2
_SWITCH_SECONDS = 5e-5
"""The reading thread needs the GIL briefly between two parses, and idles while it waits for it."""


@dataclass
class _Survey:
    """The reading thread's question to the run, which only the loop's thread may touch."""

    head: Rows | Samples
    answer: queue.Queue[Kinds | Exception] = field(default_factory=queue.Queue)


class FileSource:
    """The records of files, in order. `block_size` bytes of text make a batch."""

    name = "files"

    def __init__(self, options: FileOptions, block_size: int = BLOCK_SIZE) -> None:
        self._options, self._block_size = options, block_size
        self._how = options.model_dump_json(exclude={"files", "follow"}, exclude_defaults=True)
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None
        self._progress: float | None = None

    def open(self, position: Position, run: Run) -> None:
        self._run = run
        # A file that was learned can still be predicted, and one that taught nothing can be read
        # again with other options.
        self._entries = [
            entry
            for entry in (position if position and run.learn else ())
            if entry["options"] == self._how or entry["samples_before"] < run.samples
        ]
        self._closing = threading.Event()
        self._ahead: queue.Queue[Delivery | _Survey | BaseException | None] = queue.Queue(_AHEAD)
        self._ended = False
        fields = frozenset(run.kinds)
        context = Context(self._options, run.settings, fields, self._survey, self._block_size)
        sequence = FileSequence(context, list(map(_mark, self._entries)), self._closing)
        self._thread = threading.Thread(target=self._work, args=[sequence], daemon=True)
        self._switch_seconds = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)
        self._thread.start()

    def read(self) -> Batch | None:
        while not self._ended:
            try:
                item = self._ahead.get(timeout=2 * TICK)
            except queue.Empty:
                return Batch(Records([]))
            if isinstance(item, _Survey):
                try:
                    item.answer.put(self._run.survey(item.head))
                except Exception as error:  # the reader may have advice to add
                    item.answer.put(error)
            elif isinstance(item, BaseException):
                raise item
            elif item is None:
                self._ended = True
                self._progress = self._progress and 1.0
            else:
                self._progress = item.progress
                if item.mark:
                    self._enter(*item.mark)
                if item.batch:
                    return item.batch
        return None

    def _enter(self, index: int, mark: Mark) -> None:
        if index == len(self._entries):
            self._entries.append({"options": self._how, "samples_before": self._run.samples})
        self._entries[index] = self._entries[index] | mark._asdict() | {"digest": [*mark.digest]}

    def position(self) -> Position:
        return list(self._entries)

    def progress(self) -> float | None:
        """The share of the input that has been read, if it has a known end."""
        return self._progress

    def committed(self) -> None:
        pass

    def close(self) -> None:
        self._closing.set()
        if self._thread:
            with suppress(queue.Empty):
                self._ahead.get_nowait()  # the thread may be waiting for room
            self._thread.join()
            self._thread = None
            sys.setswitchinterval(max(self._switch_seconds, sys.getswitchinterval()))

    def _work(self, sequence: FileSequence) -> None:
        with suppress(Closed):
            try:
                for delivery in sequence.deliveries():
                    self._hand_over(delivery)
            except BaseException as error:
                self._hand_over(error)
            else:
                self._hand_over(None)

    def _hand_over(self, item: Delivery | _Survey | BaseException | None) -> None:
        if self._closing.is_set():
            raise Closed
        self._ahead.put(item)

    def _survey(self, head: Rows | Samples) -> Kinds:
        question = _Survey(head)
        self._hand_over(question)
        while not self._closing.is_set():
            with suppress(queue.Empty):
                answer = question.answer.get(timeout=TICK)
                if isinstance(answer, Exception):
                    raise answer
                return answer
        raise Closed


def _mark(entry: dict[str, Any]) -> Mark:
    return Mark(entry["path"], Digest(*entry["digest"]), entry["lines"], entry["stamp"])
