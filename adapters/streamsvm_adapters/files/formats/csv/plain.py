"""A short cut for the commonest block of a table: mostly numbers, and no quotes.

Converting numbers is most of pyarrow's time on such a block, and the tokenizer takes half as long.
"""

import numpy as np
from streamsvm.records.table import Table

from streamsvm.records.columns import Column, Numbers, Values
from streamsvm_adapters.files.formats.csv.layout import TableLayout
from streamsvm_adapters.files.formats.reading import LineBatch
from streamsvm_adapters.files.scanners.json_lines import UniformLines
from streamsvm_adapters.files.text import Block


def suits(layout: TableLayout, numbers: list[str]) -> bool:
    """Whether most columns are numbers as Python spells them, and none is beyond the header."""
    spellings = (layout.spellings[name] for name in numbers)
    return (
        2 * len(numbers) > len(layout.header)
        and bool(layout.header[-1])
        and not any(mark == "," or unit for mark, unit in spellings)
        and layout.separator not in "+-.0123456789eE"
    )


def read(layout: TableLayout, numbers: set[str], block: Block) -> LineBatch | None:
    """None if the block is of another kind."""
    roles = bytes(ord("n" if name in numbers else "v") for name in layout.header)
    if b'"' in block.data or len(roles) * len(block) > len(block.data):
        return None
    lines = UniformLines([b""] * len(roles), roles, len(block))
    if not lines.scan_table(block.data, ord(layout.separator)):
        return None
    try:
        words = list(map(bytes.decode, lines.tokens.since(0)))
    except UnicodeDecodeError:
        return None
    cells = np.asarray(lines.cells)
    columns: dict[str, Column] = {}
    for name, place in layout.columns.items():
        if name in numbers:
            columns[name] = Numbers(cells[:, place])
        else:
            values, codes = lines.coded(place, words)
            columns[name] = Values(layout.respelled(name, values), codes)
    return LineBatch(Table(columns, len(block)), block=block)
