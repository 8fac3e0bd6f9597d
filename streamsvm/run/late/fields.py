"""Whether a line that has a label is a sample, or a label with some remarks of its own."""

from collections.abc import Callable, Hashable
from typing import Any

from streamsvm.records.schema import Schema
from streamsvm.records.values import typed
from streamsvm.store.packing import frozen

MOST_FIELDS = 10_000
FEW_SAMPLES = 100

Knowledge = Callable[[list[Hashable]], bool]
"""Whether a model has learned one of these fields."""


class FeatureFields:
    """The fields that records have had. The model may not know them yet, while records wait."""

    STORED = "names of_labels has_waiting"

    def __init__(self) -> None:
        self.names: list[Hashable] = []
        self.of_labels: list[Hashable] = []
        """Those that were taken for features only because a stream began with a label."""
        self.has_waiting = False
        self.restored()

    def restored(self) -> None:
        self._known = set(map(frozen, self.names))
        self._of_labels = set(map(frozen, self.of_labels))

    def note(self, record: dict[Any, Any], schema: Schema, waits: bool, learned: int) -> None:
        """Take in a record's fields. `learned` is how many samples came before."""
        names = _features(record, schema)
        if waits and not self.has_waiting:
            self.has_waiting = True
            if learned < FEW_SAMPLES and self._known.isdisjoint(names):
                self.of_labels = list(self.names)
                self.restored()
        if waits and not self._of_labels.isdisjoint(names):
            self.of_labels = [name for name in self.of_labels if frozen(name) not in names]
            self.restored()
        for name in names:
            if name not in self._known and len(self.names) < MOST_FIELDS:
                self.names.append(name)
                self._known.add(name)

    def is_sample(
        self, record: dict[Any, Any], schema: Schema, knows_any: Knowledge | None
    ) -> bool:
        """Whether it has a known feature field. `knows_any` is that of a trained model."""
        for name, value in record.items():  # which spares most samples the work below
            if (
                type(value) is float
                and value == value
                and name in self._known
                and name not in self._of_labels
            ):
                return True
        names = _features(record, schema)
        if not self.names and knows_any is None:
            return bool(names)
        names = [name for name in names if name not in self._of_labels]
        return not self._known.isdisjoint(names) or (knows_any is not None and knows_any(names))


def _features(record: dict[Any, Any], schema: Schema) -> list[Hashable]:
    """A list of tags is one field. A label has a time too, so that tells nothing."""
    names = (name for name in typed(record, schema.kinds) if name != schema.rules.time)
    return [name.partition("=")[0] if type(name) is str else name for name in names]
