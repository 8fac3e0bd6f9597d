"""Saving state: as plain values, and as a file that is atomic, versioned and checksummed.

A file is MAGIC, the format version (4 bytes, big-endian), a CRC-32 of the body that starts from
the version (4 bytes), and the body, in MessagePack. Nothing in it is ever executed.
"""

import logging
import os
import struct
import uuid
import zlib
from collections import deque
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from streamsvm.errors import StateError, quote

MAGIC = b"streamsvm\n"
VERSION = 1
LATEST, PREVIOUS = "checkpoint", "checkpoint.previous"
_HEADER = struct.Struct(f">{len(MAGIC)}sII")
_ARRAY = 1


def snapshot(part: Any) -> Any:
    """A copy of the attributes that `part` lists in STORED, and of theirs in turn."""
    if hasattr(part, "STORED"):
        return {name: snapshot(getattr(part, name)) for name in part.STORED.split()}
    if _is_list_of_parts(part):
        return [snapshot(item) for item in part]
    if isinstance(part, (list, deque)):
        return list(part)
    if isinstance(part, dict):
        return dict(part)
    return np.array(part) if hasattr(part, "strides") and hasattr(part, "base") else part


def array_bytes(part: Any) -> int:
    if hasattr(part, "STORED"):
        return sum(array_bytes(getattr(part, name)) for name in part.STORED.split())
    if _is_list_of_parts(part):
        return sum(map(array_bytes, part))
    return getattr(part, "nbytes", 0)


def _is_list_of_parts(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and hasattr(value[0], "STORED")


def restore(part: Any, state: dict[str, Any]) -> None:
    """Put a snapshot back, which is used up. Each part's `restored` rebuilds what was left out."""
    for name in part.STORED.split():
        if hasattr(getattr(part, name), "STORED"):
            restore(getattr(part, name), state[name])
        elif hasattr(part, f"new_{name}"):  # a list of parts, and the way to make one
            items = [getattr(part, f"new_{name}")() for _ in state[name]]
            for item, item_state in zip(items, state[name], strict=True):
                restore(item, item_state)
            setattr(part, name, items)
        elif state[name] is not getattr(part, name):
            setattr(part, name, state[name])
    if hasattr(part, "restored"):
        part.restored()


def check_storable(value: Any) -> None:
    """Refuse a name or label that would come back as something else."""
    if type(value) is tuple:
        for part in value:
            check_storable(part)
    elif not (
        value is None or type(value) in (str, int, float, bool) or isinstance(value, np.generic)
    ):
        raise StateError(f"cannot save {quote(value)}: use strings, numbers or tuples of them")


def frozen(value: Any) -> Any:
    """A name or label as it was before MessagePack made its tuples lists."""
    return tuple(map(frozen, value)) if isinstance(value, list) else value


def _encode(value: Any) -> Any:
    """An array is stored as its non-zeros, since spare room and hash tables are mostly zeros."""
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray):
        raise TypeError(f"{quote(value)} is not a plain value")
    used = value.view(f"u{value.itemsize}") != 0
    fields = (value.dtype.str, value.shape, np.packbits(used).data, value[used].data)
    return msgspec.msgpack.Ext(_ARRAY, msgspec.msgpack.encode(fields))


def _decode(code: int, data: memoryview) -> Any:
    layout = tuple[str, tuple[int, ...], memoryview, memoryview]
    dtype, shape, bits, values = msgspec.msgpack.decode(data, type=layout)
    array = np.zeros(shape, np.dtype(dtype).newbyteorder("="))
    used = np.unpackbits(np.frombuffer(bits, np.uint8), count=array.size).view(bool)
    array.reshape(-1)[used] = np.frombuffer(values, dtype)
    return array


def pack(state: Any) -> bytes:
    try:
        return msgspec.msgpack.encode(state, enc_hook=_encode)
    except (TypeError, OverflowError, UnicodeError) as error:
        raise StateError(f"cannot be saved: {error}") from None


def unpack(body: bytes | memoryview) -> Any:
    return msgspec.msgpack.decode(body, ext_hook=_decode)


def write(path: Path, state: dict[str, Any], keep_as: Path | None = None) -> None:
    """Replace `path` in one step that survives a crash. The old file moves to `keep_as`."""
    body = pack(state)
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("wb") as file:
            file.write(_HEADER.pack(MAGIC, VERSION, zlib.crc32(body, VERSION)))
            file.write(body)
            file.flush()
            os.fsync(file.fileno())
        if keep_as and path.exists():
            os.replace(path, keep_as)
        os.replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


class NewerFormat(StateError):
    """The file is sound, but from a later release."""


def read(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        header = file.read(_HEADER.size)
        if len(header) < _HEADER.size or not header.startswith(MAGIC):
            raise StateError(f"{path} is damaged, or was not saved by streamsvm")
        body = file.read()
    _, version, checksum = _HEADER.unpack(header)
    if zlib.crc32(body, version) != checksum:
        raise StateError(f"{path} is damaged: its checksum does not match")
    if version > VERSION:
        raise NewerFormat(f"{path} has the newer format {version}; upgrade streamsvm to open it")
    state: dict[str, Any] = unpack(body)
    return state


def read_latest(folder: Path) -> tuple[dict[str, Any], bool]:
    """A state folder's checkpoint, or else the one before, and whether the latest is damaged."""
    faults = []
    for name in (LATEST, PREVIOUS):
        try:
            state = read(folder / name)
        except FileNotFoundError:
            continue
        except NewerFormat:
            raise
        except StateError as error:
            faults.append(str(error))
            continue
        if faults:
            logging.getLogger("streamsvm").warning("%s; using the previous checkpoint", faults[0])
        return state, bool(faults)
    raise StateError("; ".join(faults) or f"{folder} holds no checkpoint")
