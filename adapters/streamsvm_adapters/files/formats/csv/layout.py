"""How a table was saved: its separator, header and decimal mark, found from its first lines."""

import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice

from streamsvm.errors import RecordError, StreamsvmError, quote
from streamsvm.records.batch import HEAD_RECORDS
from streamsvm.records.values import MAX_FIELDS, number
from streamsvm_adapters.files.formats.csv import dates, numerals
from streamsvm_adapters.files.formats.csv.cells import Dialect, Record, Splitter
from streamsvm_adapters.files.formats.csv.numerals import Spelling
from streamsvm_adapters.files.formats.reading import Context, NotUtf8
from streamsvm_adapters.files.text import Block
from streamsvm_adapters.uses import Use, uses_of

_SEPARATORS = "\t;|,"  # a comma is the likeliest to be within a cell, so it loses ties
_GLANCE = 100
"""How many rows decide the separator and the header."""

log = logging.getLogger(__name__)

Row = tuple[Record, list[str]]


@dataclass
class TableLayout:
    dialect: Dialect
    header: list[str]
    """Each column's name as the file has it. A column without one is left out."""
    columns: dict[str, int]
    """The place of each column that is read."""
    uses: dict[str, Use]
    skip: int
    """The lines above the first record."""
    head: list[list[str]]
    """The cells of the first records."""
    spellings: Mapping[str, Spelling | dates.DateOrder]
    """How the columns write numbers or dates. One that is not listed is taken as it stands."""

    @property
    def width(self) -> int:
        """How many columns there are up to the last one that has a name."""
        return _named_width(self.header)

    @property
    def ignored(self) -> dict[str, int]:
        return {name: self.header.index(name) for name in self.uses if name not in self.columns}

    def splitter(self) -> Splitter:
        return Splitter(self.dialect, (self.width, len(self.header)))

    def respelled(self, name: str, cells: list[str]) -> list[str]:
        """A column's cells, with its numbers as Python spells them."""
        return self.spellings[name].respell(cells) if name in self.spellings else cells


def find_layout(name: str, start: Block, context: Context) -> TableLayout | None:
    """None if the file has no rows at all."""
    options, schema = context.options, context.schema
    known = {str(field).casefold() for field in (*schema.fields, schema.rules.label)}
    top = start.first(20 * _GLANCE)
    dialect = _dialect(top, options.separator, known)
    rows = _glance(top, dialect)
    above = _header(rows, known) if rows and options.header else None
    first = next((one for one in Splitter(dialect).records(top) if one.cells), None)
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
    if above and _lacks_row_names(header, [cells for one, cells in rows if one.first >= skip]):
        header.insert(0, "")
    body = Block(start.data[start.starts[skip] :], skip + 1)
    first_rows = _first_rows(name, body, Splitter(dialect, (_named_width(header), len(header))))
    columns = _columns(name, header, first_rows)
    uses = uses_of(columns, schema)
    columns = {title: place for title, place in columns.items() if uses[title] is not Use.IGNORED}
    first_cells = {
        title: [cells[place] for cells in first_rows]
        for title, place in columns.items()
        if uses[title] is not Use.CATEGORY
        and title.casefold() != (schema.rules.id or "").casefold()
    }
    of_numbers = numerals.spellings(name, first_cells, dialect.separator, options.decimal)
    spellings = of_numbers | dates.spellings(first_cells, start.data)
    return TableLayout(dialect, header, columns, uses, skip, first_rows, spellings)


def _dialect(top: Block, given: str | None, known: set[str]) -> Dialect:
    marks = [Dialect(mark) for mark in given or _SEPARATORS]
    fitness = {dialect: _fitness(_glance(top, dialect), known) for dialect in marks}
    best = max(fitness, key=fitness.__getitem__)
    is_named, evenness = fitness[best]
    if given == " " or not (given or is_named):
        best = _spaced(top, known, evenness, bool(given)) or best
    lines = top.data.decode(errors="replace").split("\n")
    return best._replace(backslashes=any(map(Splitter(best).needs_backslashes, lines)))


def _spaced(top: Block, known: set[str], to_beat: float, given: bool) -> Dialect | None:
    """Spaces stand within many cells, so they separate only if they split nearly all rows alike."""
    glances = {one: _glance(top, one) for one in (Dialect(" ", aligned=True), Dialect(" "))}
    best = max(glances, key=lambda dialect: _fitness(glances[dialect], known)[1])
    rows = glances[best]
    if given or not rows:
        return best if given else None
    is_named, evenness = _fitness(rows, known)
    is_one_name = len(rows[0][1]) == 1 or " ".join(rows[0][1]).casefold() in known
    is_even = evenness >= min(0.9, 1 - 1 / len(rows))  # a header may be one short
    return best if is_even and not is_one_name and (is_named or to_beat < 0.5) else None


def _glance(block: Block, dialect: Dialect) -> list[Row]:
    records = Splitter(dialect).records(block)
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


def _lacks_row_names(header: list[str], rows: list[list[str]]) -> bool:
    """R writes a name of its own before each row, and no title for that column."""
    names = [cells[0] for cells in rows if len(cells) == len(header) + 1 and cells[-1].strip()]
    return 2 * len(names) > len(rows) and len(set(names)) == len(names)


def _named_width(header: list[str]) -> int:
    return max(place for place, name in enumerate(header) if name) + 1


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
    for place, title in enumerate(header[: _named_width(header)]):
        if not title:
            if any(cells[place].strip() for cells in rows):
                log.info("%s: column %d has no name, and is left out", name, place + 1)
        elif columns.setdefault(title, place) != place:
            raise StreamsvmError(
                f"{name}: columns {columns[title] + 1} and {place + 1} are both named "
                f"{quote(title)}; rename one, or give --no-header if that line is a record"
            )
    return columns
