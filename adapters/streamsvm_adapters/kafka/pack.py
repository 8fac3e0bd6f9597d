"""Records as the Kafka protocol lays them out in a batch, and the partition of a key. Compiled."""

import cython

if not cython.compiled:
    from streamsvm.run.late.buffers import Writer

MIXER, SEED = 0x5BD1E995, 0x9747B28C
Blobs = list[bytes | None]


class Packer:
    """Packs the messages that it is given, a stretch at a time."""

    def __init__(self) -> None:
        self.out = Writer()
        self.start([], [])

    def start(self, keys: Blobs, values: Blobs) -> None:
        if len(keys) != len(values):
            raise ValueError("the keys and the values differ in number")
        self.keys, self.values, self.left = keys, values, len(values)

    def pack(self, offset: int, delay: int, room: int) -> tuple[bytes, int]:
        """The next records that fit in `room` bytes, and their number. They follow `offset` others
        in their batch, `delay` milliseconds after its first. A batch's first record always fits."""
        out, first = self.out, offset
        out.size = 0
        while self.left:
            at = len(self.values) - self.left
            key, value = self.keys[at], self.values[at]
            size = 2 + _width(delay) + _width(offset) + _blob_size(key) + _blob_size(value)
            if offset and out.size + _width(size) + size > room:
                break
            out.put_count(_zigzag(size))
            out.put_byte(0)  # attributes, unused
            out.put_count(_zigzag(delay))
            out.put_count(_zigzag(offset))
            self._put_blob(key)
            self._put_blob(value)
            out.put_byte(0)  # no headers
            offset += 1
            self.left -= 1
        return out.to_bytes(), offset - first

    def _put_blob(self, blob: bytes | None) -> None:
        if blob is None:
            self.out.put_count(_zigzag(-1))
        else:
            letters = blob
            self.out.put_count(_zigzag(len(blob)))
            self.out.put(letters, len(blob))


def _zigzag(number: int) -> int:
    return 2 * number if number >= 0 else -2 * number - 1


def _width(number: int) -> int:
    """How many bytes it takes as a zigzag varint."""
    bits, width = _zigzag(number), 1
    while bits >= 128:
        bits >>= 7
        width += 1
    return width


def _blob_size(blob: bytes | None) -> int:
    return 1 if blob is None else _width(len(blob)) + len(blob)


def by_partition(
    keys: Blobs, values: Blobs, partitions: int, keyless: int
) -> dict[int, tuple[Blobs, Blobs]]:
    """The keys and values of each partition, in order. Those without a key go to `keyless`."""
    shares: dict[int, tuple[Blobs, Blobs]] = {}
    for key, value in zip(keys, values, strict=True):
        partition = keyless if key is None else (murmur2(key) & 0x7FFFFFFF) % partitions
        own_keys, own_values = shares.get(partition) or shares.setdefault(partition, ([], []))
        own_keys.append(key)
        own_values.append(value)
    return shares


def murmur2(key: bytes) -> int:
    """Austin Appleby's hash, with the seed by which Kafka's Java client chooses a partition."""
    octets, size = key, len(key)
    hashed, whole = SEED ^ size, size - size % 4
    for at in range(0, whole, 4):
        word = _little_endian(octets, at, at + 4) * MIXER
        hashed = hashed * MIXER ^ (word ^ word >> 24) * MIXER
    if whole < size:
        hashed = (hashed ^ _little_endian(octets, whole, size)) * MIXER
    hashed = (hashed ^ hashed >> 13) * MIXER
    return hashed ^ hashed >> 15


def _little_endian(octets: bytes, start: int, stop: int) -> int:
    word = 0
    for at in range(stop - 1, start - 1, -1):
        word = word << 8 | octets[at]
    return word
