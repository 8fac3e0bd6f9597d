"""Figures, names and tables as people read them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from streamsvm.settings import RunSettings

if TYPE_CHECKING:
    from streamsvm.metrics.summary import Cut
    from streamsvm.protocols import RunView

ERASE_LINE = "\r\x1b[K"

_ALWAYS_SHOWN = {"label", "learning_rate", "power", "adaptive", "kernel", "window"}


def figure(value: float | None) -> str:
    """A count or a metric. An undefined one is a dash."""
    if value is None:
        return "-"
    return f"{value:,}" if isinstance(value, int) else f"{value:.4{'f' if value < 1e5 else 'g'}}"


def percent(share: float | None) -> str:
    """A small share keeps its digits."""
    return "-" if share is None else f"{share:.{3 if 0 < share < 0.01 else 1}%}"


def duration(seconds: float) -> str:
    """In the largest unit of which there is one, as a flag would take it."""
    units = ((86400, "d"), (3600, "h"), (60, "m"))
    size, unit = next((one for one in units if seconds >= one[0]), (1, "s"))
    return f"{seconds / size:.1f}{unit}"


def plain(name: object, width: int = 60) -> str:
    """A user's name or label, cut to `width`, with control characters escaped."""
    text = "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(name)[: width + 1])
    return text if len(text) <= width else text[: width - 3] + "..."


def table(rows: Sequence[Sequence[str]], left: int = 1) -> str:
    """Rows in columns. The first `left` are aligned to the left, the others to the right."""
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    return "\n".join(
        "  ".join(
            cell.ljust(widths[n]) if n < left else cell.rjust(widths[n])
            for n, cell in enumerate(row)
        ).rstrip()
        for row in rows
    )


def setup(run: RunView) -> list[tuple[str, str]]:
    """The main settings and those that differ from their defaults, then the fields by kind."""
    fields = RunSettings.model_fields
    settings = [
        f"{name}={plain(value)}"
        for name, value in run.settings.part(RunSettings).items()
        if name in _ALWAYS_SHOWN or value != fields[name].default
    ]
    by_kind: dict[str, list[object]] = {}
    for name, kind in run.kinds().items():
        by_kind.setdefault(kind, []).append(name)
    kinds = [(f"{kind} ({len(names):,})", some(names)) for kind, names in sorted(by_kind.items())]
    return [("settings", " ".join(settings)), *kinds]


def some(names: Sequence[object], most: int = 12) -> str:
    """The first few of a user's names."""
    shown = ", ".join(plain(name, 40) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def weight_name(feature: object, label: object | None, width: int = 36) -> str:
    """With many classes a weight belongs to a feature and to a class."""
    return plain(feature, width) + ("" if label is None else f" → {plain(label, 14)}")


def cut_rows(cuts: Sequence[Cut]) -> list[tuple[str, ...]]:
    """What each threshold would have done, under a row of headings."""
    rows = [
        (f"{cut['threshold']:g}", *map(percent, (cut["flagged"], cut["recall"], cut["precision"])))
        for cut in cuts
    ]
    return [("threshold", "would flag", "and catch", "precision"), *rows]
