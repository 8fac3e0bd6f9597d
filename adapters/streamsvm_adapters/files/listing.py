"""Which files to read, in which order, and under `--follow` when to turn to another."""

import logging
import os
import re
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from streamsvm.errors import StreamsvmError
from streamsvm_adapters.files.content import STDIN, Closed, is_repeatable
from streamsvm_adapters.files.formats import detection
from streamsvm_adapters.files.options import FileOptions

_SECONDS_BETWEEN_LOOKS = 0.25

log = logging.getLogger(__name__)


class Listing:
    """The files in rounds: first all of them, and then, if following, those that have changed."""

    def __init__(self, options: FileOptions, closing: threading.Event) -> None:
        self._options, self._closing = options, closing
        self.files = [file for path in options.files for file in self._first_look(path)]
        self._waiting = deque(self.files)
        self._seen: dict[str, list[int] | None] = {}
        self._looked_at = 0.0

    def round(self) -> Iterator[str]:
        while self._waiting:
            path = self._waiting.popleft()
            self._seen[path] = _stamp_of(path)
            yield path

    def await_round(self) -> bool:
        """Wait until some file has changed. False if none ever will."""
        lasting = (os.path.isdir(path) or self._seen.get(path) for path in self._options.files)
        if not (self._options.follow and any(lasting)):
            return False
        while not (changed := self._changed()):
            if self._closing.wait(_SECONDS_BETWEEN_LOOKS):
                raise Closed
        self._waiting.extend(changed)
        return True

    def worth_waiting(self, path: str, inode: int) -> bool:
        """Whether to stay at the end of a file: it has not been replaced, and no other calls."""
        if self._waiting:
            return False
        if time.monotonic() - self._looked_at < _SECONDS_BETWEEN_LOOKS:
            return True
        self._looked_at = time.monotonic()
        now = _stamp_of(path)
        return now is not None and now[0] == inode and set(self._changed()) <= {path}

    def _first_look(self, path: str) -> list[str]:
        if not os.path.isdir(path):
            if path != STDIN and not os.path.exists(path):
                raise StreamsvmError(f"{path}: no such file or folder")
            return [path]
        files, others = _within(path)
        if not (files or self._options.follow):
            raise StreamsvmError(f"{path}: the folder has no files")
        if others:
            log.info("left out %d without a data file's suffix, such as %s", len(others), others[0])
        return files

    def _changed(self) -> list[str]:
        given = self._options.files
        files = (file for p in given for file in (_within(p)[0] if os.path.isdir(p) else [p]))
        return [file for file in files if _stamp_of(file) not in (None, self._seen.get(file))]


def stamp(status: os.stat_result) -> list[int]:
    """What changes whenever a file's content does."""
    return [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _stamp_of(path: str) -> list[int] | None:
    with suppress(FileNotFoundError):
        return stamp(os.stat(path)) if is_repeatable(path) else None
    return None


def _within(folder: str) -> tuple[list[str], list[str]]:
    """The files with a data suffix and the others; or all of them, if none has such a suffix."""
    found = sorted(_walk(folder), key=_natural)
    others = [file for file in found if not detection.by_name(file)]
    return ([*filter(detection.by_name, found)], others) if others != found else (found, [])


def _walk(folder: str) -> Iterator[str]:
    """Names that begin with . or _ are hidden, unfinished, or a writer's own notes."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] not in "._"]
        paths = (os.path.join(parent, name) for name in names if name[0] not in "._")
        yield from filter(os.path.isfile, paths)


def _natural(path: str) -> list[list[str | int]]:
    """day-2 comes before day-10."""
    parts = (re.split("([0-9]+)", part) for part in Path(path).parts)
    return [[int(run) if i % 2 else run for i, run in enumerate(runs)] for runs in parts]
