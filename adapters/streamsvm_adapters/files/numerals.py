"""Numbers as spreadsheets spell them: with a decimal comma, or with their thousands marked."""

import re
from collections.abc import Iterable

_LEAD = r"[-+]?[1-9]\d{0,2}"
_POWER = r"([eE][-+]?\d+)?"
_SPACES = "[ \u00a0\u202f'\u2019]"
_SPELLINGS = {
    ".": re.compile(rf"({_LEAD}((,|{_SPACES})\d{{3}})+|[-+]?\d*)(\.\d+{_POWER})?"),
    ",": re.compile(rf"({_LEAD}((\.|{_SPACES})\d{{3}})+|[-+]?\d*)(,\d+{_POWER})?"),
}
_PLAIN = {
    ".": str.maketrans("", "", ", \u00a0\u202f'\u2019"),
    ",": str.maketrans(",", ".", ". \u00a0\u202f'\u2019"),
}
_ADDRESS = re.compile(r"\d+(\.\d+){3}")


def marks(cell: str) -> str:
    """The decimal marks under which `cell` is a number: none, one or both."""
    if cell.isdigit():
        return ".,"
    if not cell[-1:].isdigit() or _ADDRESS.fullmatch(cell):
        return ""
    return "".join(mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(cell))


def decisive(votes: Iterable[str]) -> str | None:
    """The mark that more cells need, given each one's `marks`. None if no cell tells."""
    found = [vote for vote in votes if len(vote) == 1]
    return max(".,", key=found.count) if found else None


def respell(cell: str, mark: str | None) -> str:
    """`cell` as Python spells that number, or unchanged if it is none or could be two."""
    if cell.isdigit() or (mark != "," and cell.replace(".", "", 1).lstrip("-").isdigit()):
        return cell
    text = cell.strip()
    possible = marks(text)
    if mark is None and possible:
        readings = {text.translate(_PLAIN[one]) for one in possible}
        return readings.pop() if len(readings) == 1 else cell
    return text.translate(_PLAIN[mark]) if mark and mark in possible else cell
