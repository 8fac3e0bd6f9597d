"""Which files to read, and in which order."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from streamsvm.errors import StreamsvmError
from streamsvm_adapters.files import formats
from streamsvm_adapters.files.feed import STDIN

log = logging.getLogger(__name__)


def find_files(paths: Sequence[str], following: bool = False, quiet: bool = False) -> list[str]:
    """`paths`, with each folder replaced by the files within it."""
    files = []
    for path in paths:
        if os.path.isdir(path):
            found = sorted(_walk(path), key=_natural)
            data = [file for file in found if formats.by_name(file)] or found
            if not (data or following):
                raise StreamsvmError(f"{path}: the folder has no files")
            if len(data) < len(found) and not quiet:
                other = next(file for file in found if not formats.by_name(file))
                count = len(found) - len(data)
                log.info("left out %d file(s) without a data suffix, such as %s", count, other)
            files += data
        elif path == STDIN or os.path.exists(path):
            files.append(path)
        elif not quiet:
            raise StreamsvmError(f"{path}: no such file or folder")
    return files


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


def stamp(status: os.stat_result) -> list[int]:
    """What changes whenever a file's content does."""
    return [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
