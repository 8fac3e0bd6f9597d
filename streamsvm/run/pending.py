"""Where records wait for their labels, and labels for their records."""

from collections import OrderedDict

from streamsvm.settings import Waiting

Entry = tuple[float, bool, bytes]
"""When it came, whether it is a label, and what it holds."""


class Pending:
    """Ids that wait, and ids that are done with, both oldest first and bounded by count and age.

    Age is measured on the stream's clock: the latest time that it has shown.
    """

    STORED = "waiting finished clock duplicates expired evicted"

    def __init__(self, limits: Waiting) -> None:
        self.most = limits.max_pending
        self.max_age = limits.max_age
        self.waiting: OrderedDict[str, Entry] = OrderedDict()
        self.finished: OrderedDict[str, float] = OrderedDict()
        self.clock: float | None = None
        self.duplicates = self.expired = self.evicted = 0

    def restored(self) -> None:
        self.waiting = OrderedDict(self.waiting)
        self.finished = OrderedDict(self.finished)

    def advance(self, now: float) -> list[tuple[str, bytes]]:
        """Move the clock on, and return the records that have waited too long."""
        if self.clock is None:  # whatever came without a time starts to age now
            self.waiting.update({key: (now, *e[1:]) for key, e in self.waiting.items()})
            self.finished.update(dict.fromkeys(self.finished, now))
        elif now <= self.clock:
            return []
        self.clock = now
        oldest = now - self.max_age
        while self.finished and next(iter(self.finished.values())) < oldest:
            self.finished.popitem(last=False)
        records = []
        while self.waiting and next(iter(self.waiting.values()))[0] < oldest:
            key, (_, is_label, payload) = self.waiting.popitem(last=False)
            self.expired += 1
            if not is_label:
                records.append((key, payload))
        return records

    def is_duplicate(self, key: str, has_label: bool, has_features: bool) -> bool:
        """Whether the id is done with, or all that this record brings is here already."""
        entry = self.waiting.get(key)
        if entry is None:
            repeated = key in self.finished
        else:
            repeated = not (has_features if entry[1] else has_label)
        self.duplicates += repeated
        return repeated

    def hold(self, key: str, is_label: bool, payload: bytes) -> None:
        self.waiting[key] = (self.clock or 0.0, is_label, payload)
        while len(self.waiting) > self.most:
            self.waiting.popitem(last=False)
            self.evicted += 1

    def finish(self, key: str) -> None:
        self.waiting.pop(key, None)
        self.finished[key] = self.clock or 0.0
        while len(self.finished) > self.most:
            self.finished.popitem(last=False)
