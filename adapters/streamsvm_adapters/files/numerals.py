"""Numbers as spreadsheets spell them: with a decimal comma, or with their thousands marked."""

import re
from collections.abc import Iterable

_LEAD = r"[-+]?[1-9]\d{0,2}"
_POWER = r"([eE][-+]?\d+)?"
_GAPS = " \u00a0\u202f'\u2019"
_SPELLINGS = {
    ".": re.compile(rf"({_LEAD}([,{_GAPS}]\d{{3}})+|[-+]?\d*)(\.\d+{_POWER})?"),
    ",": re.compile(rf"({_LEAD}([.{_GAPS}]\d{{3}})+|[-+]?\d*)(,\d+{_POWER})?"),
}
_PLAIN = {
    ".": str.maketrans("", "", "," + _GAPS),
    ",": str.maketrans(",", ".", "." + _GAPS),
}
_UNLIKE_PYTHON = re.compile(rf"\d[,{_GAPS}]\d|(?<!\S)[-+]?,\d")
_ADDRESS = re.compile(r"\d+(\.\d+){3}")


def may_be_respelled(cells: list[str], mark: str | None) -> bool:
    """A quick look at a whole column, which spares most a closer one."""
    text = "\n".join(cells)
    if mark == "," and "." in text:
        return True
    return any(sign in text for sign in "," + _GAPS) and bool(_UNLIKE_PYTHON.search(text))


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
