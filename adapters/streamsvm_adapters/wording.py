"""Figures, names and tables as people read them."""

from collections.abc import Sequence
from itertools import zip_longest

ERASE_LINE = "\r\x1b[K"


def figure(value: float | None) -> str:
    """A count or a metric. An undefined one is a dash."""
    if value is None:
        return "-"
    return f"{value:,}" if isinstance(value, int) else f"{value:.4{'f' if value < 1e5 else 'g'}}"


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
