"""Plain values and arrays as MessagePack. Nothing in it is ever executed."""

from contextlib import suppress
from typing import Any

import msgspec
import numpy as np

from streamsvm.errors import StateError, quote

_ARRAY, _LONG_INT = 1, 2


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


class _LongInt(int):
    """msgspec hands a subclass to `_encode`."""


def _encode(value: Any) -> Any:
    """An array is stored as its non-zeros, since spare room and hash tables are mostly zeros."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, _LongInt):
        return msgspec.msgpack.Ext(_LONG_INT, b"%x" % value)
    if not isinstance(value, np.ndarray):
        raise TypeError(f"{quote(value)} is not a plain value")
    used = value.view(f"u{value.itemsize}") != 0
    fields = (value.dtype.str, value.shape, np.packbits(used).data, value[used].data)
    return msgspec.msgpack.Ext(_ARRAY, msgspec.msgpack.encode(fields))


def _with_long_ints(value: Any) -> Any:
    """MessagePack's whole numbers end at 64 bits, and those of a record or a label need not."""
    if isinstance(value, dict):
        return {_with_long_ints(key): _with_long_ints(one) for key, one in value.items()}
    if isinstance(value, (list, tuple)):
        return tuple(map(_with_long_ints, value))
    is_long = isinstance(value, int) and not -(2**63) <= value < 2**64
    return _LongInt(value) if is_long else value


def _decode(code: int, data: memoryview) -> Any:
    if code == _LONG_INT:
        return int(bytes(data), 16)
    layout = tuple[str, tuple[int, ...], memoryview, memoryview]
    dtype, shape, bits, values = msgspec.msgpack.decode(data, type=layout)
    array = np.zeros(shape, np.dtype(dtype).newbyteorder("="))
    used = np.unpackbits(np.frombuffer(bits, np.uint8), count=array.size).view(bool)
    array.reshape(-1)[used] = np.frombuffer(values, dtype)
    return array


def pack(state: Any) -> bytes:
    try:
        with suppress(OverflowError):
            return msgspec.msgpack.encode(state, enc_hook=_encode)
        return msgspec.msgpack.encode(_with_long_ints(state), enc_hook=_encode)
    except (TypeError, OverflowError, UnicodeError) as error:
        raise StateError(f"cannot be saved: {error}") from None


def unpack(body: bytes | memoryview) -> Any:
    return msgspec.msgpack.decode(body, ext_hook=_decode)
