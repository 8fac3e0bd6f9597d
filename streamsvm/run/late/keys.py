"""What a join needs of each row: its id, its time and its origin."""

import cython
import numpy as np

from streamsvm.errors import RecordError, quote
from streamsvm.records.batch import Batch, Samples
from streamsvm.records.roles import parse_id
from streamsvm.records.values import MAX_NAME, MISSING
from streamsvm.settings import Rules

if not cython.compiled:
    from math import nan as NAN

    from streamsvm.records.columns import Numbers
    from streamsvm.records.roles import parse_time
    from streamsvm.records.rows import Table
    from streamsvm.records.values import is_missing

SORTS = range(3)
LABEL, RECORD, SAMPLE = SORTS
"""What a row is: a lone label, a record that will wait, or one that has its label."""


class Keys:
    def __init__(self, batch: Batch, samples: Samples, rules: Rules) -> None:
        self.id_field, self.time_field = rules.id, rules.time
        self.rows = samples.features
        columns = self.rows.columns if isinstance(self.rows, Table) else {}
        self.columns = [column for name, column in columns.items() if name != rules.time]
        self.ids, self.times = samples.ids, samples.times
        self.stamps = None if batch.times is None else np.asarray(batch.times, np.float64)
        origins, label_rows = batch.origins(), batch.label_rows()
        self.origins = None if origins is None else np.asarray(origins, np.longlong)
        self.label_rows = None if label_rows is None else np.asarray(label_rows, np.uint8)

    def id(self, i: int) -> str | None:
        value = None if self.ids is None else self.ids.get(i)
        if type(value) is str and len(value) <= MAX_NAME:
            text: str = value.strip()
            return None if text in MISSING else text
        return str(value) if type(value) is int else parse_id(value)

    def no_id(self) -> RecordError:
        return RecordError(f"the record has no id in {quote(self.id_field)}", "id")

    def time(self, i: int) -> float:
        """That of the time field or, if there is no such field, of the transport. NaN is none."""
        if self.times is None:
            return self.stamps[i] if self.stamps is not None and self.stamps[i] >= 0 else NAN
        value = self.times.get(i)
        return NAN if value is None or is_missing(value) else parse_time(value)

    def origin(self, i: int) -> int:
        return 0 if self.origins is None else self.origins[i]

    def is_bare(self, i: int) -> bool:
        """Whether the row has no value but, perhaps, its time. Most labels are like that."""
        if not isinstance(self.rows, Table):
            for name, value in self.rows.record(i).items():
                if value is not None and name != self.time_field:
                    return False
            return True
        for column in self.columns:
            if type(column) is Numbers:
                numbers = column
                if numbers.others is None and numbers.array[i] != numbers.array[i]:
                    continue
            if column.get(i) is not None:
                return False
        return True

    def is_label(self, i: int) -> bool:
        """Whether the source says that the row is a label, whatever else it holds."""
        return self.label_rows is not None and self.label_rows[i] != 0
