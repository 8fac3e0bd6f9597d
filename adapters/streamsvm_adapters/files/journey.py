"""The way through all of the files: where each one is taken up, and which reader reads it."""

import logging
import os
import tempfile
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from itertools import chain
from typing import NamedTuple

from streamsvm.protocols import Batch
from streamsvm_adapters.files import delimited, formats, jsonlines, labelled, recording
from streamsvm_adapters.files.feed import STDIN, TICK, Closed, Feed
from streamsvm_adapters.files.ledger import OPENING, Ledger, Mark
from streamsvm_adapters.files.listing import find_files, stamp
from streamsvm_adapters.files.reading import Context, LineBatch
from streamsvm_adapters.files.text import Block, Text

Reader = Callable[[Text, Block, Context], Iterator[LineBatch]]
READERS: dict[str, Reader] = {
    "csv": delimited.read,
    "jsonl": jsonlines.read,
    "recording": recording.read,
    "libsvm": partial(labelled.read, vw=False),
    "vw": partial(labelled.read, vw=True),
}

_LISTING_SECONDS = 0.5

log = logging.getLogger(__name__)


class Step(NamedTuple):
    batch: Batch | None
    mark: tuple[int, Mark] | None
    """The place after the batch, and its index in the ledger. A pipe has none."""
    share: float
    """How much of the file is read."""


class Journey:
    def __init__(self, context: Context, marks: list[Mark], closing: threading.Event) -> None:
        self._context, self._options = context, context.options
        self._ledger = Ledger(marks)
        self._closing = closing
        self._files = find_files(self._options.files, self._options.follow)
        self._seen: dict[str, list[int]] = {}
        self._listed_at = 0.0
        self._first_round = True

    def steps(self) -> Iterator[tuple[Step, float | None]]:
        """Each step, with how much of all the files is read, if they have an end."""
        sizes = [_size(path) for path in self._files]
        total = 0 if self._options.follow or None in sizes else sum(filter(None, sizes))
        done = 0
        for path, size in zip(self._files, sizes, strict=True):
            for step in self._file(path):
                yield step, (done + (size or 0) * step.share) / total if total else None
            done += size or 0
        self._first_round = False
        while self._options.follow and any(map(_may_change, self._options.files)):
            self._ledger.begin_round()
            for path in self._changed():
                with suppress(FileNotFoundError):
                    yield from ((step, None) for step in self._file(path))
            if self._closing.wait(10 * TICK):
                raise Closed

    def _changed(self) -> list[str]:
        """The files that are new, or other than when they were left."""
        changed = []
        for path in find_files(self._options.files, following=True, quiet=True):
            with suppress(FileNotFoundError):
                if _size(path) is not None and self._seen.get(path) != stamp(os.stat(path)):
                    changed.append(path)
        return changed

    def _worth_waiting(self, path: str, inode: int) -> bool:
        """Whether to stay at the end of a followed file: it is still there, and no other calls."""
        if time.monotonic() - self._listed_at < _LISTING_SECONDS:
            return True
        with suppress(FileNotFoundError):
            if os.stat(path).st_ino == inode and set(self._changed()) <= {path}:
                self._listed_at = time.monotonic()
                return True
        return False

    def _open(self, path: str, opened: ExitStack) -> tuple[Feed, bytes, Iterator[bytes]]:
        """A feed, its first bytes, and all of its chunks."""
        feed = opened.enter_context(Feed(path, self._context.block_size, self._closing))
        if self._options.follow and feed.repeatable:
            feed.wanted = partial(self._worth_waiting, path, feed.status.st_ino)
        chunks = feed.chunks()
        start = b""
        while len(start) < len(formats.PARQUET_MAGIC) and (chunk := next(chunks, None)) is not None:
            start += chunk
        return feed, start, chain([start], chunks)

    def _file(self, path: str) -> Iterator[Step]:
        with ExitStack() as opened:
            feed, start, chunks = self._open(path, opened)
            untouched = self._ledger.finished(stamp(feed.status)) if feed.repeatable else None
            self._seen[path] = stamp(feed.status)
            if untouched is not None and not feed.followed:
                self._tell(path, self._ledger.claim(untouched), finished=True)
            elif start.startswith(formats.PARQUET_MAGIC) and self._is_parquet(path, start):
                feed.wanted = None
                yield from self._parquet(feed, chunks, opened)
            else:
                yield from self._text(path, feed, chunks, opened)

    def _is_parquet(self, path: str, start: bytes) -> bool:
        """A table's first column may be named PAR1."""
        found = self._options.format or formats.by_name(path)
        return found == "parquet" or (
            found is None and not start[4:5].decode("latin-1").isprintable()
        )

    def _text(
        self, path: str, feed: Feed, chunks: Iterator[bytes], opened: ExitStack
    ) -> Iterator[Step]:
        text = Text(feed, chunks, self._options.encoding)
        head = text.head()
        form = formats.of_text(feed.name, head, self._options.format)
        if form == "csv" and self._options.header:
            head = text.head(lines=2)

        index = None
        for candidate in self._ledger.candidates(head.data) if feed.repeatable else ():
            mark = self._ledger.marks[candidate]
            text.skip_to(mark.size)
            if (text.offset, text.checksum) == (mark.size, mark.checksum):
                index = candidate
                text.finish_line()
                break
            opened.close()
            feed, _, chunks = self._open(path, opened)
            text = Text(feed, chunks, self._options.encoding)
            text.head()
        finished = not feed.followed and not text.peek(1)
        self._tell(path, None if index is None else self._ledger.claim(index), finished)

        def step(batch: Batch | None, end: list[int] | None = None) -> Step:
            nonlocal index
            if not feed.repeatable or (index is None and not batch):
                return Step(batch, None, text.share())
            place = (text.offset, text.checksum, text.opening, text.lines)
            mark = Mark(os.path.abspath(path), *place, end)
            index = self._ledger.write(index, mark)
            return Step(batch, (index, mark), text.share())

        if not finished:
            yield from map(step, READERS[form](text, head, self._context))
        yield step(None, None if feed.followed else stamp(feed.status))

    def _parquet(self, feed: Feed, chunks: Iterator[bytes], opened: ExitStack) -> Iterator[Step]:
        from streamsvm_adapters.files import parquet

        # Its footer is read first, so what comes through a pipe or a decompressor is stored.
        direct = feed.repeatable and not feed.compression
        copy = None if direct else opened.enter_context(tempfile.NamedTemporaryFile())
        opening, size, checksum = b"", 0, 0
        for chunk in chunks:
            opening += chunk[: OPENING - len(opening)]
            size, checksum = size + len(chunk), zlib.crc32(chunk, checksum)
            if copy:
                copy.write(chunk)
                copy.flush()
        mark = Mark(os.path.abspath(feed.name), size, checksum, zlib.crc32(opening), 0)
        marks = self._ledger.marks
        candidates = self._ledger.candidates(opening) if feed.repeatable else []
        index = next((i for i in candidates if marks[i][1:3] == mark[1:3]), None)
        earlier = None if index is None else self._ledger.claim(index)
        self._tell(feed.name, earlier, bool(earlier and earlier.stamp))
        mark = mark._replace(line=earlier.line if earlier else 0)

        def step(batch: Batch | None, share: float) -> Step:
            nonlocal index
            if not feed.repeatable:
                return Step(batch, None, share)
            index = self._ledger.write(index, mark)
            return Step(batch, (index, mark), share)

        for batch in parquet.read(
            feed.name, copy.name if copy else feed.name, mark.line, self._context
        ):
            mark = mark._replace(line=batch.first + len(batch))
            yield step(batch, mark.line / batch.total)
        mark = mark._replace(stamp=stamp(feed.status))
        yield step(None, 1.0)

    def _tell(self, path: str, mark: Mark | None, finished: bool) -> None:
        """Say what becomes of a file that is not simply new."""
        name = "standard input" if path == STDIN else path
        if mark is None:
            if self._ledger.knows(os.path.abspath(path)):
                log.warning("%s has other content than before, and is read from its start", name)
            elif finished:
                log.warning("%s is empty", name)
        elif self._first_round:
            alias = "" if mark.path == os.path.abspath(path) else f", as {mark.path}"
            if finished:
                log.warning("%s was learned already%s; it is not learned again", name, alias)
            else:
                log.info("%s: going on after line %d, read earlier%s", name, mark.line, alias)


def _size(path: str) -> int | None:
    return os.path.getsize(path) if path != STDIN and os.path.isfile(path) else None


def _may_change(path: str) -> bool:
    """A pipe that has ended stays so."""
    return (
        path != STDIN
        and not path.startswith("/dev/")
        and (os.path.isdir(path) or os.path.isfile(path) or not os.path.exists(path))
    )
