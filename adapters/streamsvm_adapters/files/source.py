"""Files as a `Source`. A thread reads and parses a few batches ahead of the learner."""

import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from streamsvm.protocols import Batch, Position, Records, Schema, Source
from streamsvm_adapters.files.content import TICK, Closed
from streamsvm_adapters.files.formats.reading import BLOCK_SIZE, Context
from streamsvm_adapters.files.ledger import Digest, Mark
from streamsvm_adapters.files.options import FileOptions
from streamsvm_adapters.files.sequence import Delivery, FileSequence

_AHEAD = 2


class FileSource(Source):
    """The records of files, in order.

    `block_size` bytes of text make a batch. `learned` tells how many samples the run has learned
    so far, so that a file which taught nothing can be read again with other options.
    """

    name = "files"

    def __init__(
        self,
        options: FileOptions,
        block_size: int = BLOCK_SIZE,
        learned: Callable[[], int] = lambda: 0,
    ) -> None:
        self._options, self._block_size, self._learned = options, block_size, learned
        self._how = options.model_dump_json(exclude={"files", "follow"}, exclude_defaults=True)
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None
        self._progress: float | None = None

    def open(self, position: Position, schema: Schema) -> None:
        self._entries = [
            entry
            for entry in position or ()
            if entry["options"] == self._how or entry["samples_before"] < self._learned()
        ]
        self._closing = threading.Event()
        self._ahead: queue.Queue[Delivery | BaseException | None] = queue.Queue(_AHEAD)
        self._ended = False
        context = Context(self._options, schema, self._block_size)
        sequence = FileSequence(context, list(map(_mark, self._entries)), self._closing)
        self._thread = threading.Thread(target=self._work, args=[sequence], daemon=True)
        self._thread.start()

    def read(self) -> Batch | None:
        while not self._ended:
            try:
                item = self._ahead.get(timeout=2 * TICK)
            except queue.Empty:
                return Batch(Records([]))
            if isinstance(item, BaseException):
                raise item
            if item is None:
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
            self._entries.append({"options": self._how, "samples_before": self._learned()})
        self._entries[index] = self._entries[index] | mark._asdict() | {"digest": [*mark.digest]}

    def position(self) -> Position:
        return list(self._entries)

    def progress(self) -> float | None:
        """The share of the input that has been read, if it has a known end."""
        return self._progress

    def close(self) -> None:
        self._closing.set()
        if self._thread:
            with suppress(queue.Empty):
                self._ahead.get_nowait()  # the thread may be waiting for room
            self._thread.join()
            self._thread = None

    def _work(self, sequence: FileSequence) -> None:
        with suppress(Closed):
            try:
                for delivery in sequence.deliveries():
                    self._hand_over(delivery)
            except BaseException as error:
                self._hand_over(error)
            else:
                self._hand_over(None)

    def _hand_over(self, item: Delivery | BaseException | None) -> None:
        if self._closing.is_set():
            raise Closed
        self._ahead.put(item)


def _mark(entry: dict[str, Any]) -> Mark:
    return Mark(entry["path"], Digest(*entry["digest"]), entry["lines"], entry["stamp"])
