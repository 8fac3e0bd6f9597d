"""Progress for a person, on standard error."""

import math
import sys
import time
from collections.abc import Callable, Mapping
from typing import Any

from streamsvm.protocols import Position, RunView, Sink
from streamsvm.results import Results
from streamsvm_adapters.wording import ERASE_LINE, figure, setup, table

_HEADINGS = (
    ("", "hinge", "since", "0/1", "since", "rolling", "learning"),
    ("samples", "loss", "last", "loss", "last", "accuracy", "rate"),
)
_LOSSES = ("hinge_loss", "zero_one_loss")
_BAR_CELLS = 24
_REDRAW_SECONDS = 0.1


class Terminal(Sink):
    """The settings and the fields, then a row each time the samples double, and drift events.

    On a terminal a bar stands under them. `progress` gives the share of the input that is read.
    """

    name = "terminal"

    def __init__(self, progress: Callable[[], float | None] = lambda: None) -> None:
        self._progress = progress
        self._live = sys.stderr.isatty()
        self._introduced = False
        self._records = 0
        self._began = self._drawn = time.monotonic()
        self._previous: Mapping[str, Any] = {}

    def open(self, position: Position, run: RunView) -> None:
        self._run = run
        self._previous = dict(run.summary())

    def write(self, results: Results) -> None:
        self._records += len(results.batch)
        if self._records and not self._introduced:
            self._introduce()
        doublings = (point for point in results.points if point["samples"].bit_count() == 1)
        events: list[Mapping[str, Any]] = [*doublings, *results.drifts]
        for event in sorted(events, key=lambda event: event["samples"]):
            self._print(_drift(event) if "error_after" in event else self._row(event))
        if self._live and (events or time.monotonic() >= self._drawn + _REDRAW_SECONDS):
            self._draw_bar()

    def close(self) -> None:
        if self._introduced:
            summary = dict(self._run.summary())
            if summary["samples"] > self._previous["samples"]:
                self._print(self._row(summary))
            self._print("")
        elif self._live:
            sys.stderr.write(ERASE_LINE)

    def _introduce(self) -> None:
        """Waits for the first records, as they fix the kinds of the fields."""
        self._introduced = True
        lines = setup(self._run)
        if samples := self._previous["samples"]:
            lines.append(("resumed", f"after {samples:,} samples"))
        self._print("\n".join([table(lines, left=2), "", *map(_columns, _HEADINGS)]))

    def _row(self, point: Mapping[str, Any]) -> str:
        before, self._previous = self._previous, point
        cells = [point["samples"]]
        for loss in _LOSSES:
            added = point[loss] * point["samples"] - (before[loss] or 0) * before["samples"]
            cells += [point[loss], max(added, 0.0) / (point["samples"] - before["samples"])]
        cells += [point["rolling_accuracy"], point["learning_rate"]]
        return _columns(tuple(map(figure, cells)))

    def _draw_bar(self) -> None:
        self._drawn = time.monotonic()
        seconds = self._drawn - self._began
        text = f"{self._records:,} records, {self._records / seconds:,.0f} a second"
        if (share := self._progress()) is not None:
            done = math.floor(share * _BAR_CELLS)
            text = f"{'━' * done}\x1b[2m{'─' * (_BAR_CELLS - done)}\x1b[0m {share:4.0%}  {text}"
        # With wrapping off, a narrow terminal cuts the bar and it stays on one line.
        sys.stderr.write(f"{ERASE_LINE}\x1b[?7l{text}\x1b[?7h")

    def _print(self, text: str) -> None:
        print((ERASE_LINE if self._live else "") + text, file=sys.stderr)


def _columns(cells: tuple[str, ...]) -> str:
    return f"{cells[0]:>13}" + "".join(f" {cell:>9}" for cell in cells[1:])


def _drift(event: Mapping[str, Any]) -> str:
    rise = f"{event['error_before']:.4f} to {event['error_after']:.4f}"
    return f"{event['samples']:>13,}    drift: the error rose from {rise}"
