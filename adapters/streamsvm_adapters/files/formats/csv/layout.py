"""How a table was saved: its separator, header and decimal mark, found from its first lines."""

import logging
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from streamsvm.errors import RecordError, StreamsvmError, quote
from streamsvm.records.values import MAX_FIELDS, number
from streamsvm_adapters.files.formats.csv import numerals
from streamsvm_adapters.files.formats.csv.cells import Record, Splitter
from streamsvm_adapters.files.formats.csv.numerals import Spelling
from streamsvm_adapters.files.formats.reading import HEAD_RECORDS, Context, NotUtf8
from streamsvm_adapters.files.text import Block
from streamsvm_adapters.uses import Use, uses_of

_SEPARATORS = "\t;|,"  # a comma is the likeliest to be within a cell, so it loses ties
_GLANCE = 100
"""How many rows decide the separator and the header."""

log = logging.getLogger(__name__)

Row = tuple[Record, list[str]]


@dataclass
class TableLayout:
    separator: str
    header: list[str]
    """Each column's name as the file has it. A column without one is left out."""
    columns: dict[str, int]
    """The place of each column that is read."""
    uses: dict[str, Use]
    skip: int
    """The lines above the first record."""
    head: list[list[str]]
    """The cells of the first records."""
    numeric: set[str]
    """The columns in which those are mostly numbers."""
    spellings: dict[str, Spelling]
    """How the columns write their numbers. One that is not listed is taken as it stands."""

    @property
    def width(self) -> int:
        """How many columns there are up to the last one that has a name."""
        return max(place for place, name in enumerate(self.header) if name) + 1

    def respelled(self, name: str, cells: list[str]) -> list[str]:
        """A column's cells, with its numbers as Python spells them."""
        return self.spellings[name].respell(cells) if name in self.spellings else cells


def find_layout(name: str, start: Block, context: Context) -> TableLayout | None:
    """None if the file has no rows at all."""
    options, schema = context.options, context.schema
    known = {str(field).casefold() for field in (*schema.fields, schema.rules.label)}
    top = start.first(20 * _GLANCE)
    glances = {mark: _glance(top, mark) for mark in options.separator or _SEPARATORS}
    separator = max(glances, key=lambda mark: _fitness(glances[mark], known))
    rows = glances[separator]
    above = _header(rows, known) if rows and options.header else None
    first = next((one for one in Splitter(separator).records(top) if one.cells), None)
    if first and isinstance(first.cells, RecordError) and (options.header or not rows):
        raise StreamsvmError(f"{name}, line {first.first + 1}: {first.cells}")
    if not rows:
        return None

    width = len(above[1]) if above else _usual_width(rows)
    if width > MAX_FIELDS:
        raise StreamsvmError(f"{name} has {width:,} columns; the limit is {MAX_FIELDS:,}")
    skip = above[0].last + 1 if above else 0
    if above and above is not rows[0]:
        log.info("%s: the header is line %d; what is above is left out", name, above[0].first + 1)
    header = [cell.strip() for cell in above[1]] if above else _numbered(rows, width, context)
    while above and not header[-1]:
        header.pop()
    body = Block(start.data[start.starts[skip] :], skip + 1)
    first_rows = _first_rows(name, body, Splitter(separator, len(header)))
    columns = _columns(name, header, first_rows)
    uses = uses_of(columns, schema)
    columns = {title: place for title, place in columns.items() if uses[title] is not Use.IGNORED}
    first_cells = {
        title: [cells[place] for cells in first_rows]
        for title, place in columns.items()
        if uses[title] is not Use.CATEGORY
        and title.casefold() != (schema.rules.id or "").casefold()
    }
    numeric, spellings = numerals.spellings(name, first_cells, separator, options.decimal)
    header += [""] * (width - len(header))
    return TableLayout(separator, header, columns, uses, skip, first_rows, numeric, spellings)


def _glance(block: Block, separator: str) -> list[Row]:
    records = Splitter(separator).records(block)
    rows = ((one, one.cells) for one in records if isinstance(one.cells, list) and one.cells)
    return list(islice(rows, _GLANCE))


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows)
    return max(widths, key=lambda width: (width > 1, widths[width]), default=0)


def _named(cells: list[str], known: set[str]) -> bool:
    return len(cells) > 1 and any(cell.strip().casefold() in known for cell in cells)


def _fitness(rows: list[Row], known: set[str]) -> tuple[bool, float]:
    """Whether a separator brings a known name to light, and how evenly it splits the rows."""
    width = _usual_width(rows)
    even = sum(len(cells) == width for _, cells in rows) / len(rows) if width > 1 else 0
    return any(_named(cells, known) and not _all_numbers(cells) for _, cells in rows), even


def _all_numbers(cells: list[str]) -> bool:
    return all(number(cell.strip()) is not None for cell in cells if cell.strip())


def _header(rows: list[Row], known: set[str]) -> Row:
    """The first row that is about as full as the table, or the one after it that has the names."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows]
    usual = sorted(filled)[len(filled) // 2]
    for row, count in zip(rows, filled, strict=True):
        # A name that recurs down its column is a value, as after `--label spam`.
        named = _named(row[1], known) and (row is rows[0] or not _recurs(row[1], rows, known))
        if named and 2 * count >= usual:
            return row
    width = _usual_width(rows)
    full = (row for row, count in zip(rows, filled, strict=True) if count >= usual - 1)
    return next((row for row in full if len(row[1]) >= min(width, usual)), rows[0])


def _recurs(cells: list[str], rows: list[Row], known: set[str]) -> bool:
    name, *others = (cell for cell in cells if cell.strip().casefold() in known)
    return not others and any(name in other for _, other in rows if other != cells)


def _numbered(rows: list[Row], width: int, context: Context) -> list[str]:
    names = [str(place) for place in range(1, width + 1)]
    if context.schema.rules.label == "-1":
        used = (i for _, cells in rows for i, cell in enumerate(cells[:width]) if cell.strip())
        last = max(used, default=width - 1)
        # A file to predict may lack the label: then its last column is a feature of the model.
        if names[last] not in context.schema.fields:
            names[last] = "-1"
    return names


def _first_rows(name: str, body: Block, splitter: Splitter) -> list[list[str]]:
    rows: list[list[str]] = []
    for record in splitter.records(body):
        if isinstance(record.cells, NotUtf8):
            raise StreamsvmError(f"{name}, line {body.line + record.first}: {record.cells}")
        if isinstance(record.cells, list) and record.cells:
            rows.append(record.cells)
        if len(rows) == HEAD_RECORDS:
            break
    return rows


def _columns(name: str, header: list[str], rows: list[list[str]]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for place, title in enumerate(header):
        if not title:
            if any(cells[place].strip() for cells in rows):
                log.info("%s: column %d has no name, and is left out", name, place + 1)
        elif columns.setdefault(title, place) != place:
            raise StreamsvmError(
                f"{name}: columns {columns[title] + 1} and {place + 1} are both named "
                f"{quote(title)}; rename one, or give --no-header if that line is a record"
            )
    return columns
