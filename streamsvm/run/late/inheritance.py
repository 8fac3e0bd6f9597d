"""What waited within a checkpoint of format 1 moves into the entries on disk."""

from typing import Any

from streamsvm.model.labels import Labels
from streamsvm.run.late.entries import Entry
from streamsvm.run.late.pending import Pending
from streamsvm.store.migrations.to_format_2 import served
from streamsvm.store.packing import unpack


def take_over(pending: Pending, labels: Labels, many: bool) -> None:
    """Each item is an id, when it came, whether it is a label, and its packed contents, if any."""
    items: list[Any] = pending.inherited[::-1]
    pending.inherited = []
    while items:
        key, stamp, is_label, packed = items.pop()
        contents, weight = (None, 1.0) if packed is None else unpack(packed)
        record, code = None, 0
        if is_label:
            label = labels.revive(contents)
            is_known = many or labels.accepts(label)
            code = pending.code_of(label, -1 if many else labels.index(label) if is_known else 0)
        elif contents is not None:
            record = Entry()
            record.features, record.from_record, scores, probability = contents
            record.served = served(scores, probability, many)
        pending.inherit(key, stamp, record, code, weight)
