"""Files as a `Source`. A thread reads and parses up to two batches ahead of the learner."""

import logging
import queue
import threading
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from typing import Any

from streamsvm.protocols import Batch, Position, Records, Schema, Source
from streamsvm_adapters.files.content import TICK, Closed
from streamsvm_adapters.files.formats.reading import BLOCK_SIZE, Context
from streamsvm_adapters.files.ledger import Digest, Mark
from streamsvm_adapters.files.options import FileOptions
from streamsvm_adapters.files.sequence import Delivery, FileSequence, ShuffledPlace
from streamsvm_adapters.files.shuffling import Shuffle

_AHEAD = 1
"""How many batches wait in the queue. One more may wait to be put there."""

log = logging.getLogger(__name__)


class FileSource(Source):
    """The records of files, in order.

    `block_size` bytes of text make a batch. `learned` tells how many samples the run has learned
    so far, so that a file which taught nothing can be read again with other options. `folders` are
    those in which the files were found, if the caller has listed them.
    """

    name = "files"

    def __init__(
        self,
        options: FileOptions,
        block_size: int = BLOCK_SIZE,
        learned: Callable[[], int] = lambda: 0,
        folders: tuple[str, ...] = (),
    ) -> None:
        self._options, self._block_size, self._learned = options, block_size, learned
        self._folders = folders
        self._how = options.model_dump_json(exclude={"files", "follow"}, exclude_defaults=True)
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None
        self._progress: float | None = None

    def open(self, position: Position, schema: Schema) -> None:
        entries = [
            entry
            for entry in position or ()
            if entry["options"] == self._how or entry["samples_before"] < self._learned()
        ]
        self._entries = [entry for entry in entries if "shuffled" not in entry]
        """One for each file, in the order of the ledger."""
        self._shuffle = next((entry for entry in entries if "shuffled" in entry), None)
        """That of a shuffle which has not reached its end."""
        self._closing = threading.Event()
        self._ahead: queue.Queue[Delivery | BaseException | None] = queue.Queue(_AHEAD)
        self._ended = False
        context = Context(self._options, schema, self._block_size, folders=self._folders)
        sequence = FileSequence(context, list(map(_mark, self._entries)), self._closing)
        deliveries = sequence.deliveries()
        if self._options.shuffle:
            earlier = ShuffledPlace(*self._shuffle["shuffled"]) if self._shuffle else None
            deliveries = Shuffle(deliveries, context).deliveries(earlier)
        elif self._shuffle:
            log.warning("a shuffle was left unfinished; its files count as not read")
            self._shuffle = None
        self._thread = threading.Thread(target=self._work, args=[deliveries], daemon=True)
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
                self._enter(item)
                if item.batch:
                    return item.batch
        return None

    def _enter(self, delivery: Delivery) -> None:
        new = self._shuffle or {"samples_before": self._learned()}
        new = {"options": self._how, "samples_before": new["samples_before"]}
        self._shuffle = new | {"shuffled": [*delivery.shuffled]} if delivery.shuffled else None
        for index, mark in delivery.marks.items():
            if index == len(self._entries):
                self._entries.append(new)
            self._entries[index] = (
                self._entries[index] | mark._asdict() | {"digest": [*mark.digest]}
            )

    def position(self) -> Position:
        return [*self._entries, self._shuffle] if self._shuffle else list(self._entries)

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

    def _work(self, deliveries: Generator[Delivery, None, None]) -> None:
        with suppress(Closed), closing(deliveries):
            try:
                for delivery in deliveries:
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
