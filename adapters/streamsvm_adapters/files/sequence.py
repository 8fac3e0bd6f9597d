"""The files one after another: where each is taken up, and which reader reads it."""

import importlib
import logging
import os
import tempfile
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

from streamsvm.records.batch import Batch
from streamsvm_adapters.files.content import Content, is_repeatable
from streamsvm_adapters.files.formats import arff, detection, jsonlines, recording, sparse_text
from streamsvm_adapters.files.formats.csv import reader as csv
from streamsvm_adapters.files.formats.reading import Context, Reading
from streamsvm_adapters.files.ledger import Digest, Ledger, Mark
from streamsvm_adapters.files.listing import Listing, stamp
from streamsvm_adapters.files.partitions import Partition, partition_of, with_partition
from streamsvm_adapters.files.text import Block, Text

READERS: dict[str, Callable[[Text, Block, Context], Reading]] = {
    "csv": csv.read,
    "arff": arff.read,
    "jsonl": jsonlines.read,
    "recording": recording.read,
    "libsvm": partial(sparse_text.read, vw=False),
    "vw": partial(sparse_text.read, vw=True),
}

log = logging.getLogger(__name__)

_Piece = tuple[Batch | None, Mark, float]
"""A batch or else the file's end, the place after it, and the share of the file before that."""


class ShuffledPlace(NamedTuple):
    files: int
    """A checksum of all that is being shuffled."""
    rows: int


class Delivery(NamedTuple):
    batch: Batch | None
    marks: dict[int, Mark]
    """The places after the batch, by their index in the ledger. A pipe has none."""
    progress: float | None
    shuffled: ShuffledPlace | None = None


class FileSequence:
    def __init__(self, context: Context, marks: list[Mark], closing: threading.Event) -> None:
        self._context, self._options = context, context.options
        self._ledger = Ledger(marks)
        self._listing = Listing(self._options, closing)
        self._open = partial(Content, size=context.block_size, closing=closing)
        self._folders = [*filter(os.path.isdir, self._options.files), *context.folders]
        self._first_round = True

    def deliveries(self) -> Generator[Delivery, None, None]:
        files = self._listing.files
        ends = not self._options.follow and all(map(is_repeatable, files))
        total, done = sum(map(os.path.getsize, files)) if ends else 0, 0
        while self._first_round or self._listing.await_round():
            for path in self._listing.round():
                partition = partition_of(path, self._folders)
                with self._open(path) as content:
                    for batch, mark, share in self._file(content):
                        progress = (
                            (done + content.status.st_size * share) / total if total else None
                        )
                        moved = self._ledger.move(mark) if content.repeatable else {}
                        if batch and partition:
                            _add_partition(batch, partition)
                        yield Delivery(batch, moved, progress and min(progress, 1.0))
                    done += content.status.st_size
            self._first_round = False
            self._ledger.begin_round()

    def _file(self, content: Content) -> Iterator[_Piece]:
        untouched = self._ledger.untouched(stamp(content.status)) if content.repeatable else None
        if untouched is not None:
            self._take_up(content, untouched, finished=True)
            return
        if self._options.follow and content.repeatable:
            content.wanted = partial(
                self._listing.worth_waiting, content.name, content.status.st_ino
            )
        if form := detection.of_binary(content, self._options.format):
            content.wanted = None
            yield from self._binary(content, form)
        else:
            yield from self._text(content)

    def _text(self, content: Content) -> Iterator[_Piece]:
        text = Text(content, self._options.encoding)
        start = text.start()
        form = detection.of_text(content, start, self._options.format)
        if form == "csv" and self._options.header and len(start) < 2:
            start = text.start(lines=2)
        index, digest = self._furthest(content, start)
        text.resume(digest.size)
        finished = not content.followed and not text.peek(1)
        known = bool(self._take_up(content, index, finished))
        mark = partial(Mark, _full_name(content))
        read = READERS[form]
        if form == "recording" and digest.size:
            read = partial(recording.read, earlier=self._first_blocks(content, digest.size))
        head, batches = (None, iter(())) if finished else read(text, start, self._context)
        for batch in batches:
            if len(batch):
                batch.head, head, known = head, None, True
            if known:  # a bare header is the start of too many files
                yield batch, mark(text.digest, text.lines), text.share()
        if not known:
            log.warning("%s has no records", content.name)
        elif not content.followed:
            yield None, mark(text.digest, text.lines, stamp(content.status)), 1.0

    def _first_blocks(self, content: Content, size: int) -> Iterator[Block]:
        """The whole lines that hold a text's first `size` bytes, read once more."""
        with self._open(content.name) as again:
            text = Text(again, self._options.encoding)
            while (left := size - text.digest.size) > 0 and (block := text.peek(min(left, 2**22))):
                yield block
                text.skip(block)

    def _furthest(self, content: Content, start: Block) -> tuple[int | None, Digest]:
        """The furthest mark up to which this text is the one that was read then."""
        found: tuple[int | None, Digest] = (None, Digest())
        if content.repeatable and (candidates := self._ledger.candidates(start.data)):
            with self._open(content.name) as again:
                text = Text(again, self._options.encoding)
                for index, digest in candidates:
                    text.skip_to(digest.size)
                    found = (index, digest) if text.digest == digest else found
        return found

    def _binary(self, content: Content, form: str) -> Iterator[_Piece]:
        # pyarrow and fastavro are slow to import, so each waits for a file that needs it.
        reader = importlib.import_module(f"streamsvm_adapters.files.formats.{form}")
        # Such a file is known by its ends, so what is piped or compressed is stored first.
        direct = content.repeatable and not content.compression
        with nullcontext() if direct else tempfile.NamedTemporaryFile(buffering=0) as copy:
            if copy:
                copy.writelines(content.chunks())
            path = copy.name if copy else content.name
            digest = Digest.of_ends(path)
            index = self._ledger.with_digest(digest) if content.repeatable else None
            earlier = self._take_up(content, index, finished=None)
            mark = Mark(_full_name(content), digest, earlier.lines if earlier else 0)
            for batch in reader.read(content.name, path, mark.lines, self._context):
                mark = mark._replace(lines=batch.first + len(batch))
                yield batch, mark, batch.share
        yield None, mark._replace(stamp=stamp(content.status)), 1.0

    def _take_up(self, content: Content, index: int | None, finished: bool | None) -> Mark | None:
        """Claim a mark, and say what becomes of a file that is not simply new."""
        mark, path = self._ledger.claim(index), _full_name(content)
        if mark is None and self._ledger.knows(path):
            log.warning(
                "%s has other content than before, and is read from its start", content.name
            )
        elif mark and self._first_round:
            alias = "" if mark.path == path else f" as {mark.path}"
            if mark.stamp if finished is None else finished:
                log.warning(
                    "%s was learned already%s, and is not learned again", content.name, alias
                )
            else:
                log.info(
                    "%s: going on after %d lines read earlier%s", content.name, mark.lines, alias
                )
        return mark


def _add_partition(batch: Batch, partition: Partition) -> None:
    batch.rows = with_partition(batch.rows, partition)
    if batch.head:
        batch.head.rows = with_partition(batch.head.rows, partition)
    if isinstance(batch, jsonlines.JsonBatch):
        batch.is_verbatim = False


def _full_name(content: Content) -> str:
    """A checkpoint holds only text, which a file's name need not be."""
    return os.fsencode(os.path.abspath(content.name)).decode(errors="backslashreplace")
