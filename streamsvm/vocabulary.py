"""Which slot of the model's arrays each feature name has."""

from collections.abc import Hashable
from numbers import Integral

FNV_BASIS = 0xCBF29CE484222325
FNV_PRIME = 0x100000001B3
GOLDEN = 0x9E3779B97F4A7C15


def scramble(key: int) -> int:
    """Spread the bits of a 64-bit key, so that any few of them serve as a hash."""
    key = (key ^ key >> 32) * GOLDEN
    key = (key ^ key >> 29) * GOLDEN
    return key ^ key >> 32


def fingerprint(name: Hashable) -> int:
    """A 64-bit hash that is the same in every process and release: FNV-1a, scrambled."""
    key = FNV_BASIS
    if isinstance(name, tuple):
        for part in name:
            key = scramble(key ^ fingerprint(part))
        return key
    text = (
        str(name)
        if isinstance(name, str)
        else f"\0{int(name) if isinstance(name, Integral) else name}"
    )
    for letter in text:
        key = (key ^ ord(letter)) * FNV_PRIME
    return scramble(key)


class Vocabulary:
    """The first `limit` names get a slot each. Later ones share `limit` more slots, by hash."""

    STORED = "slots"

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.slots: dict[Hashable, int] = {}
        self.names: list[Hashable] = []

    def restored(self) -> None:
        self.names = list(self.slots)

    def is_full(self) -> bool:
        return len(self.names) == self.limit

    def width(self) -> int:
        """One more than the highest slot that a name can have now."""
        return 2 * self.limit if self.is_full() else len(self.names)

    def find(self, name: Hashable) -> int:
        """The slot of `name`, or -1 if it has yet to be admitted."""
        slot = self.slots.get(name)
        if slot is not None:
            return slot
        return self.limit + (fingerprint(name) >> 1) % self.limit if self.is_full() else -1

    def admit(self, name: Hashable) -> int:
        slot = self.find(name)
        if slot < 0:
            slot = len(self.names)
            self.slots[name] = slot
            self.names.append(name)
        return slot
