"""A stream of whole lines in UTF-8, whatever its encoding and line ends were."""

import codecs
import logging
import time
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from streamsvm.errors import StreamsvmError
from streamsvm.records.values import MAX_RECORD_BYTES
from streamsvm_adapters.files.content import Content
from streamsvm_adapters.files.ledger import Digest
from streamsvm_adapters.files.scanners.lexing import survey

_START_BYTES = 8 * 2**20
"""The most text that decides a file's format and layout."""
ENCODING_ADVICE = "give the file's encoding, as in --encoding cp1252 or --encoding utf-16"

# A recording may spell each byte of a message in six.
_LONGEST_LINE = 7 * MAX_RECORD_BYTES
_START_SECONDS = 1.0

log = logging.getLogger(__name__)


class Block:
    """Whole lines, each ending in a line feed. `line` is the number of the first."""

    def __init__(self, data: bytes, line: int) -> None:
        self.data = data if data.endswith(b"\n") or not data else data + b"\n"
        self.line = line

    @cached_property
    def _survey(self) -> tuple[NDArray[np.intp], bool]:
        return survey(self.data)

    @property
    def starts(self) -> NDArray[np.intp]:
        """Where each line starts, and then where the last one ends."""
        return self._survey[0]

    def is_utf8(self) -> bool:
        return self._survey[1] or is_utf8(self.data)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __iter__(self) -> Iterator[bytes]:
        """The lines, without their ends."""
        start = 0
        while end := self.data.find(b"\n", start) + 1:
            yield self.data[start : end - 1]
            start = end

    def lines(self, first: int, last: int) -> bytes:
        """Those from `first` to `last`, without the last one's end."""
        return self.data[self.starts[first] : self.starts[last + 1] - 1]

    def first(self, count: int) -> "Block":
        if count >= len(self):
            return self
        block = Block(self.data[: self.starts[count]], self.line)
        block._survey = self.starts[: count + 1], self._survey[1]
        return block


class Text:
    """Look ahead with `peek`, and move on with `skip`."""

    def __init__(self, content: Content, encoding: str) -> None:
        self.name = content.name
        self._content = content
        self._chunks = self._whole_lines(_line_feeds(self._utf8(content.chunks(), encoding)))
        self._data, self._at = b"", 0
        self._loaded = 0
        self.ended = False
        self.digest, self.lines = Digest(), 0
        """What has been skipped."""

    def start(self, lines: int = 1) -> Block:
        """The text's start. A live input is given a moment, once it has brought `lines` lines."""
        deadline = None
        while len(self._data) < _START_BYTES and not self.ended:
            if deadline is None and self._data.strip().count(b"\n") + bool(self._data) >= lines:
                deadline = time.monotonic() + _START_SECONDS
            self._load()
            if deadline and time.monotonic() > deadline and not self._settled:
                break
        return self._block(_START_BYTES)

    @property
    def _settled(self) -> bool:
        """Whether all of the input is there already, however slow the disk."""
        return self._content.repeatable and not self._content.followed

    def peek(self, size: int) -> Block:
        """The next lines that have arrived, about `size` bytes of them. Empty at the end."""
        while self._settled and not self.ended and len(self._data) - self._at < 2 * size // 3:
            self._load()
        return self._block(size) if self._has_more() else Block(b"", self.lines + 1)

    def peek_past(self, block: Block) -> Block:
        """More lines than `block`, which `peek` gave. At the end, the same ones."""
        if self._at + len(block.data) >= len(self._data):
            self._extend()
        return self._block(2 * len(block.data))

    def skip(self, block: Block) -> None:
        data = block.data
        unfinished = len(data) > len(self._data) - self._at
        self._advance(data[:-1] if unfinished else data, len(block) - unfinished)

    def skip_to(self, offset: int) -> None:
        """Move on to `offset`, or to the end if that comes first."""
        while (missing := offset - self.digest.size) > 0 and self._has_more():
            data = self._data[self._at : self._at + missing]
            self._advance(data, data.count(b"\n"))

    def resume(self, offset: int) -> None:
        """Go on from `offset`, past the rest of a line that was read while it had no line end."""
        self.skip_to(offset)
        if self._at and self._data[self._at - 1] != ord("\n") and (rest := self.peek(1)):
            if rest.data.strip():
                advice = "use --follow for a file that is being written"
                log.warning("%s, line %d was read unfinished; %s", self.name, rest.line, advice)
            self.skip(rest)

    def share(self) -> float:
        """About how much of the file has been skipped."""
        stored = self._content.taken / max(self._content.status.st_size, self._content.taken, 1)
        return stored * self.digest.size / max(self._loaded, 1)

    def _advance(self, data: bytes, lines: int) -> None:
        self._at += len(data)
        self.digest = self.digest.extended(data)
        self.lines += lines

    def _block(self, size: int) -> Block:
        end = self._data.find(b"\n", self._at + size - 1) + 1 or len(self._data)
        return Block(self._data[self._at : end], self.lines + 1)

    def _has_more(self) -> bool:
        if self._at == len(self._data):
            self._extend()
        return self._at < len(self._data)

    def _extend(self) -> None:
        while not self.ended and not self._load():
            pass

    def _load(self) -> bool:
        """Add a chunk to the text ahead. False if none came."""
        chunk = next(self._chunks, None)
        self.ended = chunk is None
        if chunk:
            self._data, self._at = self._data[self._at :] + chunk, 0
            self._loaded += len(chunk)
        return bool(chunk)

    def _utf8(self, chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
        """Bytes that are no UTF-8 pass here, so that a reader can name their line."""
        if codecs.lookup(encoding).name in ("utf-8", "utf-8-sig"):
            yield from chunks
            return
        decoder = codecs.getincrementaldecoder(encoding)()
        try:
            yield from (decoder.decode(chunk).encode() for chunk in chunks)
            yield decoder.decode(b"", final=True).encode()
        except UnicodeError:
            raise StreamsvmError(f"{self.name} is not in {encoding}: {ENCODING_ADVICE}") from None

    def _whole_lines(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """A line past all limits is cut, so that it is refused without being held whole."""
        begun, dropping, mark = bytearray(), False, codecs.BOM_UTF8
        for chunk in chunks:
            if dropping:
                _, end, chunk = chunk.partition(b"\n")
                dropping = not end
            if cut := chunk.rfind(b"\n") + 1:
                is_whole = not begun and cut == len(chunk)
                lines = chunk if is_whole else b"".join((begun, memoryview(chunk)[:cut]))
                yield lines.removeprefix(mark)
                begun, mark = bytearray(chunk[cut:]), b""
            elif len(begun) + len(chunk) > _LONGEST_LINE:
                yield b"".join((begun, chunk[: max(_LONGEST_LINE - len(begun), 0)], b"\n"))
                begun, dropping = bytearray(), True
            elif chunk:
                begun += chunk
            else:
                yield b""
        if not self._content.followed:
            yield bytes(begun).removeprefix(mark)
        elif begun.strip():
            log.warning("%s: its last line is unfinished, and waits for its line end", self.name)


def is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False


def _line_feeds(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Turn CR LF and CR into LF."""
    after_return = False
    for chunk in chunks:
        text = chunk.removeprefix(b"\n") if after_return else chunk
        after_return = chunk.endswith(b"\r") if chunk else after_return
        if b"\r" in text:
            text = b"\n".join(text.splitlines()) + b"\n" * text.endswith((b"\r", b"\n"))
        if text or not chunk:
            yield text
