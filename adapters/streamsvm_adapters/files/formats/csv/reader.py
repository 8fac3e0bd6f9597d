"""CSV, TSV and their kin. Clean blocks are read in bulk, and all others by `cells`."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

import numpy as np
from streamsvm.records.table import Table

from streamsvm.errors import RecordError, SettingsError
from streamsvm.kinds import Kind
from streamsvm.records.columns import Numbers, Texts, Values
from streamsvm.settings import Rules
from streamsvm_adapters.files.formats.csv import plain
from streamsvm_adapters.files.formats.csv.cells import Splitter
from streamsvm_adapters.files.formats.csv.layout import TableLayout, find_layout
from streamsvm_adapters.files.formats.csv.numerals import Spelling
from streamsvm_adapters.files.formats.reading import Context, Kinds, LineBatch, batches
from streamsvm_adapters.files.text import Block, Text

_WIDE = 400
_SMALL_SHARE = 16
"""A file this many times smaller than a block is read before pyarrow would be imported."""


def read(text: Text, head: Block, context: Context) -> Iterator[LineBatch]:
    layout = find_layout(text.name, head, context)
    if layout is None:
        return iter(())
    if text.lines < layout.skip:
        text.skip(text.peek(len(head.data)).first(layout.skip - text.lines))
    try:
        kinds = context.survey(_table(layout.head, layout)) if layout.head else {}
    except SettingsError as error:
        if context.options.header and any(map(Spelling().marks, layout.columns)):
            advice = "If the first line is a record, give --no-header and --label by position"
            raise SettingsError(f"{error}. {advice}") from None
        raise
    layout.head.clear()

    _narrow(layout, kinds, context.rules)
    numbers = [name for name in layout.columns if kinds.get(name) is Kind.NUMBER]
    strings = {name for name in layout.columns if kinds.get(name) in (Kind.STRING, Kind.CATEGORY)}
    width = max(place for place, name in enumerate(layout.header) if name) + 1
    careful = partial(_careful, text, layout, Splitter(layout.separator, width))
    if text.ended and len(head.data) * _SMALL_SHARE < context.block_size:
        return batches(text, context.block_size, careful)
    # Each column costs something in each block, so a wide table takes larger ones.
    size = context.block_size * (2 if width > _WIDE else 1)
    return batches(text, size, careful, _Bulk(layout, numbers, strings).read)


class _Bulk:
    """Reads clean blocks. pyarrow is imported only when a block needs it."""

    def __init__(self, layout: TableLayout, numbers: list[str], strings: set[str]) -> None:
        self._layout, self._numbers, self._strings = layout, numbers, strings
        self._plain = plain.suits(layout, numbers)

    @cached_property
    def _arrow(self) -> Callable[[Block], LineBatch | None]:
        from streamsvm_adapters.files.formats.csv.clean import CleanBlocks

        return CleanBlocks(self._layout, self._numbers, self._strings).read

    def read(self, block: Block) -> LineBatch | None:
        batch = plain.read(self._layout, set(self._numbers), block) if self._plain else None
        batch = batch or self._arrow(block)
        if batch and isinstance(batch.rows, Table) and not _may_hold_no_record(batch.rows):
            return batch
        return None


def _may_hold_no_record(table: Table) -> bool:
    """Whether some row could be bare separators, or the header again."""
    suspects = np.arange(len(table))
    cheapest_first = [Numbers, Values, Texts].index
    for name, column in sorted(table.columns.items(), key=lambda one: cheapest_first(type(one[1]))):
        if isinstance(column, Numbers):
            suspects = suspects[np.isnan(np.asarray(column.array)[suspects])]
        elif isinstance(column, Values):
            empty = np.array([value.strip() in ("", name) for value in column.values])
            suspects = suspects[empty[np.asarray(column.codes)[suspects]]]
        else:
            suspects = suspects[
                [(column[i] or "").strip() in ("", name) for i in suspects.tolist()]
            ]
        if not len(suspects):
            return False
    return True


def _narrow(layout: TableLayout, kinds: Kinds, rules: Rules) -> None:
    """Leave ignored columns unread, and respell no category or id that looks like a number."""
    for name in list(layout.columns):
        kind = kinds.get(name)
        if kind is Kind.NUMBER:
            layout.spellings.setdefault(name, Spelling())
        elif kind or name.casefold() == (rules.id or "").casefold():
            layout.spellings.pop(name, None)
        if kind is Kind.IGNORED:
            del layout.columns[name]


def _careful(text: Text, layout: TableLayout, splitter: Splitter, block: Block) -> LineBatch:
    while not (records := list(splitter.records(block, last=False))):
        longer = text.peek_past(block)
        if len(longer.data) == len(block.data):
            records = list(splitter.records(block, last=True))
            break
        block = longer
    block = block.first(records[-1].last + 1)
    records = [one for one in records if one.cells and not _is_header(one.cells, layout)]
    errors = {i: one.cells for i, one in enumerate(records) if isinstance(one.cells, RecordError)}
    blank = [""] * len(layout.header)
    rows = [one.cells if isinstance(one.cells, list) else blank for one in records]
    firsts = np.array([one.first for one in records], np.intp)
    lasts = np.array([one.last for one in records], np.intp)
    return LineBatch(_table(rows, layout), errors, block=block, firsts=firsts, lasts=lasts)


def _is_header(cells: list[str] | RecordError, layout: TableLayout) -> bool:
    """Files that were joined repeat their header."""
    return (
        layout.skip > 0
        and isinstance(cells, list)
        and all(cell.strip() == name for cell, name in zip(cells, layout.header, strict=False))
    )


def _table(rows: list[list[str]], layout: TableLayout) -> Table:
    columns = {
        name: Values(layout.respelled(name, [cells[place] for cells in rows]))
        for name, place in layout.columns.items()
    }
    return Table(columns, len(rows))
