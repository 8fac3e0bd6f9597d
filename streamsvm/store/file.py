"""The file of a saved model or a checkpoint: atomic, versioned and checksummed.

A file is MAGIC, the format version (4 bytes, big-endian), a CRC-32 of the body that starts from
the version (4 bytes), and the body, in MessagePack. Nothing in it is ever executed.
"""

import os
import struct
import uuid
import zlib
from pathlib import Path
from typing import Any

from streamsvm.errors import StateError
from streamsvm.store import migrations
from streamsvm.store.packing import pack, unpack

MAGIC = b"streamsvm\n"
_HEADER = struct.Struct(f">{len(MAGIC)}sII")


def write(path: Path, state: dict[str, Any], keep_as: Path | None = None) -> None:
    """Replace `path` in one step that survives a crash. The old file moves to `keep_as`."""
    body = pack(state)
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("wb") as file:
            file.write(_HEADER.pack(MAGIC, migrations.FORMAT, zlib.crc32(body, migrations.FORMAT)))
            file.write(body)
            file.flush()
            os.fsync(file.fileno())
        if keep_as and path.exists():
            os.replace(path, keep_as)
        os.replace(temporary, path)
    except OSError as error:
        if error.errno:  # it names the temporary file or, if the disk is full, none
            error.filename = str(path)
        raise
    finally:
        temporary.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def read(path: Path) -> dict[str, Any]:
    """What the file holds, in today's format."""
    with path.open("rb") as file:
        header = file.read(_HEADER.size)
        if len(header) < _HEADER.size or not header.startswith(MAGIC):
            raise StateError(f"{path} is damaged, or was not saved by streamsvm")
        body = file.read()
    _, version, checksum = _HEADER.unpack(header)
    if zlib.crc32(body, version) != checksum:
        raise StateError(f"{path} is damaged: its checksum does not match")
    state: dict[str, Any] = unpack(body) if version <= migrations.FORMAT else {}
    migrations.upgrade(state, version, str(path))
    return state
