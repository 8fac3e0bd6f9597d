"""The ways in which a file may be compressed as a whole."""

import bz2
import lzma
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import PurePosixPath
from typing import Any

from streamsvm.errors import StreamsvmError, quote

SUFFIX = re.compile(r"(?i)\.(gz|zst|zstd|bz2|xz|zip)$")
MAGIC_BYTES = 10
FAULTS = (
    OSError,
    EOFError,
    ValueError,
    lzma.LZMAError,
    zipfile.BadZipFile,
    zlib.error,
    NotImplementedError,
)
"""What the decompressors raise for data that they cannot read."""

_MAGIC = {
    "gzip": rb"\x1f\x8b",
    "zstd": rb"\x28\xb5\x2f\xfd",
    "bzip2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
    "xz": rb"\xfd7zXZ\0",
    "zip": rb"PK\x03\x04",
}


def compression_of(start: bytes) -> str | None:
    return next((name for name, magic in _MAGIC.items() if re.match(magic, start)), None)


@contextmanager
def unpacked(name: str, packed: Any, compression: str) -> Iterator[tuple[Any, str]]:
    """A stream of what the file `packed` holds, and the name that goes with that."""
    with ExitStack() as opened:
        if compression == "zip":
            if not packed.seekable():  # its index stands at the end
                copy = opened.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(packed, copy)
                packed = copy
            archive = opened.enter_context(zipfile.ZipFile(packed))
            member = _only_member(name, archive)
            yield opened.enter_context(archive.open(member)), member.filename
        elif compression == "bzip2":
            yield opened.enter_context(bz2.open(packed)), name
        elif compression == "xz":
            yield opened.enter_context(lzma.open(packed)), name
        else:
            import pyarrow

            # From a native file, a whole chunk is inflated without the GIL.
            yield opened.enter_context(pyarrow.input_stream(packed, compression=compression)), name


def _only_member(name: str, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    """The archive's one file, apart from those that a desktop adds."""
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        raise StreamsvmError(f"{name} is a workbook or a document; save its table as CSV")
    members = [
        member
        for member in archive.infolist()
        if not (member.is_dir() or PurePosixPath(member.filename).name.startswith("."))
    ]
    if len(members) != 1:
        names = quote([member.filename for member in members])
        raise StreamsvmError(f"{name} holds {len(members):,} files, not one: {names}; unpack it")
    if members[0].flag_bits & 1:
        raise StreamsvmError(f"{name} is locked with a password; unpack it")
    return members[0]
