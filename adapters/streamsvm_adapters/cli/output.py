"""Results go to standard output, notices to standard error."""

import logging
import sys

from pydantic import Field

from streamsvm.metrics.summary import Summary, titles
from streamsvm.settings import Settings
from streamsvm_adapters.wording import ERASE_LINE, challenger_rows, duration, figure, table

_FOR_RARE_CLASSES = ("roc_auc", "average_precision", "log_loss", "flagged")
_ALWAYS_SHOWN = ("records", "samples", "features")


class Printing(Settings):
    """How the summary is printed."""

    as_json: bool = Field(False, alias="json", description="print it as one line of JSON")


def print_summary(summary: Summary, as_json: bool) -> None:
    """Print the figures of a run, for a program or for a person."""
    if as_json:
        print(summary.model_dump_json())
        return
    values = dict(summary)
    counts = titles("count", "level")
    shown = dict.fromkeys([*_ALWAYS_SHOWN, *filter(values.get, counts)])
    rows: list[tuple[str, ...]] = [(counts[name], figure(values[name])) for name in shown]
    if summary.judged_age_seconds:
        rows.append(("newest judged record", f"{duration(summary.judged_age_seconds)} old"))
    if summary.samples:
        rows += [(), ("", "overall", f"last {min(summary.window, summary.samples):,}")]
        for name, title in titles("metric").items():
            if values[name] is not None or name not in _FOR_RARE_CLASSES:
                rows.append((title, figure(values[name]), figure(values[f"rolling_{name}"])))
    print(table(rows))
    if summary.ranking_window > summary.window:
        print(f"The last ROC AUC, average precision and log loss cover {summary.ranking_window:,}.")
    if summary.challengers:
        print("", table(challenger_rows(summary)), sep="\n")


class _Notice(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        level = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        # A progress bar may stand on the terminal's last line.
        return (ERASE_LINE if sys.stderr.isatty() else "") + level + super().format(record)


def log_to_stderr() -> None:
    """Show our own notices, and the warnings of other libraries."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Notice())
    logging.basicConfig(handlers=[handler])
    # kafka-python logs every retry as an error. What matters reaches the user as one of ours.
    logging.getLogger("kafka").propagate = False
    for package in ("streamsvm", "streamsvm_adapters"):
        logging.getLogger(package).setLevel(logging.INFO)
