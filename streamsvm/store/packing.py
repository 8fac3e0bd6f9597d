"""Plain values and arrays as MessagePack. Nothing in it is ever executed."""

from typing import Any

import msgspec
import numpy as np

from streamsvm.errors import StateError, quote

_ARRAY = 1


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
