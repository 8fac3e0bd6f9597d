"""Which fields the samples have always had, so that a run can tell when one has gone."""

from typing import Any

import cython

from streamsvm.store.merging import Parts

if not cython.compiled:
    from streamsvm.features.vector import SparseVector

FIRST_SAMPLES = 32
STRIDE = 1024  # a power of two
STEADY = 20  # a field is steady once this many samples in a row, of those looked at, have had it
MOST_ENTRIES = 2000


class Attendance:
    """It is shown each of the FIRST_SAMPLES, and then one in every STRIDE."""

    STORED = "streaks"

    def __init__(self) -> None:
        self.streaks: dict[str, int] = {}
        """For each field of the last sample that was looked at, how many in a row have had it."""
        self.proposed: dict[str, int] = {}

    def propose(self, row: SparseVector, names: list[Any], fresh: Any) -> None:
        """Work out the streaks after `row`, which has these `fresh` names besides its slots."""
        present = list(fresh.values())[:MOST_ENTRIES]
        for k in range(min(row.size, MOST_ENTRIES)):
            if row.slots[k] < len(names):
                present.append(names[row.slots[k]])
        streaks = {}
        for name in present:
            if type(name) is str:
                field = name.partition("=")[0]
                streaks[field] = min(self.streaks.get(field, 0) + 1, STEADY)
        self.proposed = streaks

    def accept(self) -> None:
        """The row has been learned. This cannot fail."""
        self.streaks = self.proposed

    def steady(self) -> list[str]:
        return [field for field, streak in self.streaks.items() if streak == STEADY]

    def merge(self, parts: Parts) -> None:
        """A field is kept if every part has it, with its longest streak."""
        streaks = list(parts.of("streaks"))
        self.streaks = {
            field: max(one[field] for one in streaks)
            for field in streaks[0]
            if all(field in one for one in streaks)
        }
