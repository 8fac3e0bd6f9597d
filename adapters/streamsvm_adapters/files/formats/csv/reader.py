"""A table's batches. Well-formed blocks are read in bulk, and all others record by record."""

from functools import partial

import numpy as np

from streamsvm.errors import RecordError
from streamsvm.records.batch import Head
from streamsvm.records.columns import Values
from streamsvm.records.rows import Table
from streamsvm_adapters.files.formats.csv.bulk import BulkReader
from streamsvm_adapters.files.formats.csv.cells import Splitter
from streamsvm_adapters.files.formats.csv.layout import TableLayout, find_layout
from streamsvm_adapters.files.formats.csv.numerals import Spelling
from streamsvm_adapters.files.formats.reading import Context, LineBatch, Reading, batches
from streamsvm_adapters.files.text import Block, Text

_WIDE = 400
_NO_HEADER = "If the first line is a record, give --no-header and --label by position"


def read(text: Text, start: Block, context: Context) -> Reading:
    layout = find_layout(text.name, start, context)
    if layout is None:
        return Reading(None, iter(()))
    if text.lines < layout.skip:
        text.skip(text.peek(len(start.data)).first(layout.skip - text.lines))
    has_number = context.options.header and any(map(Spelling().marks, layout.columns))
    head = Head(
        _table(layout.head, layout, layout.columns | layout.ignored),
        _NO_HEADER if has_number else "",
    )
    careful = partial(_careful, text, layout, layout.splitter())
    bulk = BulkReader(layout, context.numbers_as_text)
    # Each column costs something in each block, so a wide table takes larger ones.
    size = context.block_size * (2 if layout.width > _WIDE else 1)
    return Reading(head if layout.head else None, batches(text, size, careful, bulk.read))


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
    return LineBatch(
        _table(rows, layout, layout.columns), errors, block=block, firsts=firsts, lasts=lasts
    )


def _is_header(cells: list[str] | RecordError, layout: TableLayout) -> bool:
    """Files that were joined repeat their header."""
    return (
        layout.skip > 0
        and isinstance(cells, list)
        and all(cell.strip() == name for cell, name in zip(cells, layout.header, strict=False))
    )


def _table(rows: list[list[str]], layout: TableLayout, places: dict[str, int]) -> Table:
    columns = {
        name: Values(layout.respelled(name, [cells[place] for cells in rows]))
        for name, place in places.items()
    }
    return Table(columns, len(rows))
