"""Dates such as 01/02/2024, in which only the file's other dates tell the day from the month."""

import re
from typing import NamedTuple

from streamsvm.records.times import full_year
from streamsvm.records.values import is_missing

_DATE = re.compile(r"\s*(\d\d?)[-/](\d\d?)[-/](\d{4}|\d\d)(?=$|[T ,:])")
_MONTH, _LATE_DAY = rb"(?:0?[1-9]|1[0-2])", rb"(?:1[3-9]|2\d|3[01])"
_TELLING = rb"(?<![-/\w])%b[-/]%b[-/](?:\d\d){1,2}(?![-/\d])"


class DateOrder(NamedTuple):
    day_first: bool

    def respell(self, cells: list[str]) -> list[str]:
        """Each date with its year first, which can be read in only one way."""
        parts = [cell.lstrip().partition(" ") for cell in cells]
        days = {day: self._respelled(day) for day in {day for day, _, _ in parts}}
        return [days[day] + space + rest for day, space, rest in parts]

    def _respelled(self, cell: str) -> str:
        match = _DATE.match(cell)
        if match is None:
            return cell
        first, second, year = map(int, match.groups())
        day, month = (first, second) if self.day_first else (second, first)
        if len(match[3]) == 2:
            year = full_year(year)
        return f"{year:04}-{month:02}-{day:02}{cell[match.end() :]}" if month <= 12 else cell


def spellings(columns: dict[str, list[str]], text: bytes) -> dict[str, DateOrder]:
    """The order in the columns whose first cells are mostly such dates, if `text` has just one."""
    dated = [title for title, cells in columns.items() if _are_dates(cells[:100])]
    if not dated:
        return {}
    day_first = bool(re.search(_TELLING % (_LATE_DAY, _MONTH), text))
    month_first = bool(re.search(_TELLING % (_MONTH, _LATE_DAY), text))
    return dict.fromkeys(dated, DateOrder(day_first)) if day_first != month_first else {}


def _are_dates(cells: list[str]) -> bool:
    count = len(list(filter(_DATE.match, cells)))
    return count > 0 and 2 * count > sum(not is_missing(cell) for cell in cells)
