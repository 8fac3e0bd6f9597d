"""Numbers as spreadsheets spell them: 12,5 and 1.234,5 and (3.50) and $12 and 40 kg."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from streamsvm.errors import SettingsError, quote
from streamsvm.records.values import is_missing

_GAPS = " \u00a0\u202f'\u2019"
_LEAD = r"[-+]?[1-9]\d{0,2}"
_POWER = r"([eE][-+]?\d+)?"
_SPELLINGS = {
    ".": re.compile(rf"({_LEAD}([,{_GAPS}]\d{{3}})+|[-+]?\d*)(\.\d+{_POWER})?"),
    ",": re.compile(rf"({_LEAD}([.{_GAPS}]\d{{3}})+|[-+]?\d*)(,\d+{_POWER})?"),
}
_TO_PYTHON = {".": str.maketrans("", "", "," + _GAPS), ",": str.maketrans(",", ".", "." + _GAPS)}
_PLAIN = b"0123456789+-.eE\n"
_NEGATIVE = re.compile(r"\u2212(.+)|\((.+)\)|(.+)-")
_WITH_UNIT = re.compile(rf"[-(]?(?:([$€£¥₹])[-\d.,{_GAPS}]+|[\d.,{_GAPS}]+([^\d\s).,-]{{1,8}}))\)?")
_ADDRESS = re.compile(r"\d+(\.\d+){3}")
_WORDY = re.compile("[:-DF-df-z]")
_GLANCE = 100
_LEVELS = 20
"""Up to this many distinct whole numbers with a suffix are categories, such as 4G or 36 months."""


class Spelling(NamedTuple):
    """How one column writes its numbers."""

    mark: str | None = None
    """The decimal mark, where it is known."""
    unit: str = ""

    def marks(self, cell: str) -> str:
        """The decimal marks under which `cell` is a number: none, one or both."""
        return "" if self._is_word(cell) else _marks(self._bare(cell))

    def respell(self, cells: list[str]) -> list[str]:
        """Each cell as Python spells that number, or unchanged if it is none or could be two."""
        if self.mark != "," and _is_plain(cells):
            return cells
        return list(map(self._respelled, cells))

    def _respelled(self, cell: str) -> str:
        if self._is_word(cell):
            return cell
        text = self._bare(cell)
        marks = [mark for mark in _marks(text) if self.mark in (mark, None)]
        readings = {text.translate(_TO_PYTHON[mark]) for mark in marks}
        return readings.pop() if len(readings) == 1 else cell

    def _is_word(self, cell: str) -> bool:
        return not self.unit and bool(_WORDY.search(cell))

    def _bare(self, cell: str) -> str:
        text = cell.replace(self.unit, "", 1).strip()
        negative = _NEGATIVE.fullmatch(text)
        return "-" + "".join(negative.groups("")).strip() if negative else text


def spellings(
    file: str, columns: dict[str, list[str]], separator: str, given: str | None
) -> dict[str, Spelling]:
    """How the columns spell their numbers.

    A column's own cells tell its decimal mark, or else those of the other columns do.
    """
    units, marks = {}, {}
    for title, column in columns.items():
        cells = list(dict.fromkeys(map(str.strip, column)))
        cells = cells[:_GLANCE] if _is_plain(cells) else cells
        cells = [cell for cell in cells if not is_missing(cell)]
        unit = _unit_of(cells)
        fitting = dict(zip(cells, map(Spelling(unit=unit).marks, cells), strict=True))
        if 2 * sum(map(bool, fitting.values())) >= len(fitting):
            units[title], marks[title] = unit, fitting
    own = {title: _decisive(fitting.values()) for title, fitting in marks.items()}
    usual = _decisive(filter(None, own.values())) or ("." if separator == "," else None)
    found = {title: Spelling(given or own[title] or usual, units[title]) for title in marks}
    for title, (mark, _) in found.items():
        doubtful = (cell for cell, fits in marks[title].items() if fits and "," in cell)
        if mark is None and (cell := next(doubtful, "")):
            raise SettingsError(
                f"{file}: the comma of {quote(cell)} in {quote(title)} may mark decimals or "
                "thousands; give --decimal , or --decimal ."
            )
    # Among words, too, 12,5 is a number in a table that has decimal commas.
    among_words = dict.fromkeys(columns, Spelling(",")) if (given or usual) == "," else {}
    return among_words | found


def _is_plain(cells: list[str]) -> bool:
    """A quick look at a whole column, which spares most a closer one."""
    text = "\n".join(cells) + "\n"
    return not text.encode().translate(None, _PLAIN) and "-\n" not in text


def _marks(text: str) -> str:
    if not text[-1:].isdigit() or _ADDRESS.fullmatch(text):
        return ""
    return "".join(mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(text))


def _unit_of(cells: list[str]) -> str:
    """The currency sign or the suffix that most of a column's distinct cells have, if any."""
    matches = (_WITH_UNIT.fullmatch(cell.replace("\u2212", "-")) for cell in cells)
    units = Counter(match[1] or match[2] for match in matches if match)
    unit, count = next(iter(units.most_common(1)), ("", 0))
    is_measure = count > _LEVELS or not unit.isalpha() or re.search(r"\d[.,]\d", " ".join(cells))
    return unit if is_measure and 2 * count > len(cells) and unit != "+" else ""


def _decisive(votes: Iterable[str]) -> str | None:
    """The mark that more cells need, given each one's `marks`. None if no cell tells."""
    found = [vote for vote in votes if len(vote) == 1]
    return max(".,", key=found.count) if found else None
