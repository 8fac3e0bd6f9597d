"""Figures, names and tables as people read them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from streamsvm.errors import name_as_text
from streamsvm.settings import RunSettings

if TYPE_CHECKING:
    from streamsvm.metrics.summary import Cut, Lead, Summary
    from streamsvm.protocols import RunView

ERASE_LINE = "\r\x1b[K"

_ALWAYS_SHOWN = {"label", "learning_rate", "power", "adaptive", "kernel", "window"}
_SIDE_BY_SIDE = {
    "accuracy": "accuracy",
    "f1": "F1",
    "roc_auc": "ROC AUC",
    "average_precision": "average precision",
    "log_loss": "log loss",
    "flagged": "flagged",
}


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
    text = "".join(c if c.isprintable() else repr(c)[1:-1] for c in name_as_text(name)[: width + 1])
    return text if len(text) <= width else text[: width - 3] + "..."


def table(rows: Sequence[Sequence[str]], left: int = 1, ragged: bool = False) -> str:
    """Rows in columns. The first `left` are aligned to the left, as is the last if it is `ragged`,
    and the others to the right."""
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    if ragged:
        widths[-1] = 0
    return "\n".join(
        "  ".join(
            cell.ljust(widths[n]) if n < left else cell.rjust(widths[n])
            for n, cell in enumerate(row)
        ).rstrip()
        for row in rows
    )


def as_typed(value: object) -> str:
    """A setting's value, as a flag would take it."""
    if isinstance(value, dict):
        return ",".join(f"{as_typed(key)}={as_typed(one)}" for key, one in value.items())
    if isinstance(value, (tuple, list)):
        return ",".join(map(as_typed, value))
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def changes(settings: dict[str, object]) -> str:
    """A challenger's settings, as its flag takes them: with the key before each class's weight."""
    items = [
        f"{key}={as_typed(part)}"
        for key, value in settings.items()
        for part in ([dict([one]) for one in value.items()] if isinstance(value, dict) else [value])
    ]
    return plain(",".join(items), 120) or "(the champion's settings)"


def setup(run: RunView) -> list[tuple[str, str]]:
    """The main settings and those that differ from their defaults, then the fields by kind."""
    fields = RunSettings.model_fields
    settings = [
        f"{name}={plain(as_typed(value))}"
        for name, value in run.settings.part(RunSettings).items()
        if name in _ALWAYS_SHOWN or (value != fields[name].default and name != "challenger")
    ]
    challengers = [
        ("challenger", f"{name}:{changes(one)}") for name, one in run.settings.challenger.items()
    ]
    by_kind: dict[str, list[object]] = {}
    for name, kind in run.kinds().items():
        by_kind.setdefault(kind, []).append(name)
    kinds = [(f"{kind} ({len(names):,})", some(names)) for kind, names in sorted(by_kind.items())]
    return [("settings", " ".join(settings)), *challengers, *kinds]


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


def challenger_rows(summary: Summary) -> list[tuple[str, ...]]:
    """A column for the champion and one for each challenger, under a row of headings."""
    challengers = summary.challengers.values()
    rows = [("", "champion", *summary.challengers)]
    for name, title in _SIDE_BY_SIDE.items():
        values = [getattr(model, f"rolling_{name}") for model in (summary, *challengers)]
        if any(value is not None for value in values):
            rows.append((f"rolling {title}", *map(figure, values)))
    rows.append(("compared on", "", *(figure(one.compared) for one in challengers)))
    for name, title in (("accuracy_lead", "accuracy"), ("log_loss_lead", "log loss")):
        if any(leads := [getattr(one, name) for one in challengers]):
            rows.append((f"lead in {title}", "", *(f"{x.lead:+z.4f}" if x else "-" for x in leads)))
            rows.append(("  more than chance?", "", *map(_verdict, leads)))
    return rows


def _verdict(lead: Lead | None) -> str:
    return "-" if lead is None else "no" if lead.verdict == "undecided" else f"yes, {lead.verdict}"
