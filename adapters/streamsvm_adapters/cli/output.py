"""Results go to standard output, notices to standard error."""

import logging
import sys

from pydantic import Field

from streamsvm.metrics.summary import Summary
from streamsvm.settings import Settings
from streamsvm_adapters.wording import ERASE_LINE, figure, table

_METRICS = {
    "accuracy": "accuracy",
    "baseline_accuracy": "  baseline (commonest class)",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "hinge_loss": "hinge loss",
    "zero_one_loss": "0/1 loss",
    "beyond_margin": "beyond the margin",
    "inside_margin": "right but inside it",
}
_COUNTS = {
    "unlabelled": "unlabelled",
    "rejected": "rejected",
    "tombstones": "tombstones",
    "pending": "pending",
    "duplicates": "duplicates",
    "expired": "expired",
    "evicted": "evicted",
    "drift_events": "drift events",
    "hashed_values": "hashed values",
}


class Printing(Settings):
    """How the summary is printed."""

    as_json: bool = Field(False, alias="json", description="print it as one line of JSON")


def print_summary(summary: Summary, as_json: bool) -> None:
    """Print the figures of a run, for a program or for a person."""
    if as_json:
        print(summary.model_dump_json())
        return
    values = dict(summary)
    counts = {"records": "records", "samples": "learned", "features": "features"}
    counts |= {name: title for name, title in _COUNTS.items() if values[name]}
    rows: list[tuple[str, ...]] = [(title, figure(values[name])) for name, title in counts.items()]
    if summary.samples:
        rows += [(), ("", "overall", f"last {min(summary.window, summary.samples):,}")]
        for name, title in _METRICS.items():
            rows.append((title, figure(values[name]), figure(values[f"rolling_{name}"])))
    print(table(rows))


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
    for package in ("streamsvm", "streamsvm_adapters"):
        logging.getLogger(package).setLevel(logging.INFO)
