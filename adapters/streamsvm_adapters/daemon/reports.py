"""Report on the run at intervals, busy or idle: in the log, and on the metrics topic."""

import logging
import math
import time
from collections.abc import Callable, Hashable
from datetime import UTC, datetime
from typing import Any

from streamsvm.metrics.summary import Summary
from streamsvm.protocols import Position, RunView, Sink
from streamsvm.results import Results
from streamsvm_adapters.http.status import Status
from streamsvm_adapters.kafka.sinks import TopicSink
from streamsvm_adapters.wording import duration, figure, setup, some, table

# One bad record at the very start is no sign of a wrong setting.
_FIRST_DIAGNOSIS, _NEXT_DIAGNOSIS = 1.0, 600.0

log = logging.getLogger(__name__)


class Reports(Sink):
    """Also reports at the last checkpoint, which it knows by `ending()`.

    `topic` is opened, flushed and closed as a sink of its own, after this one.
    """

    name = "reports"

    def __init__(
        self,
        seconds: float,
        status: Callable[[], Status],
        ending: Callable[[], bool],
        topic: TopicSink | None,
    ) -> None:
        self._seconds = seconds
        self._status = status
        self._ending = ending
        self._topic = topic
        self._diagnosis_due = math.inf
        self._run: RunView | None = None
        self._fields_shown: set[Hashable] | None = None

    def open(self, position: Position, run: RunView) -> None:
        self._run = run
        self._due = time.monotonic() + self._seconds

    def write(self, results: Results) -> None:
        now = time.monotonic()
        for drift in results.drifts:
            log.warning(
                "drift: the error rose from %(error_before).3f to %(error_after).3f "
                "at sample %(samples)d",
                drift,
            )
            self._send("drift", dict(drift))
        if self._diagnosis_due == math.inf and len(results.batch):
            self._diagnosis_due = now + _FIRST_DIAGNOSIS
            self._show_fields()
        if now >= self._diagnosis_due:
            self._diagnosis_due = now + _NEXT_DIAGNOSIS
            self._diagnose()
        if now >= self._due:
            self._due = now + self._seconds
            self._report()

    def flush(self) -> None:
        if self._ending():
            self._report()
            self._diagnose()

    def close(self) -> None:
        self._run = None

    def _show_fields(self) -> None:
        """At first with the settings, as `replay` does. Later, only those that are new."""
        assert self._run
        fields = self._run.kinds()
        if self._fields_shown is None:
            log.info("%s", table(setup(self._run), left=2))
        elif new := [name for name in fields if name not in self._fields_shown]:
            log.info("new fields: %s", some(new))
        self._fields_shown = set(fields)

    def _diagnose(self) -> None:
        assert self._run
        if diagnosis := self._run.diagnosis():
            log.warning("%s", diagnosis)

    def _report(self) -> None:
        assert self._run
        if self._fields_shown is not None:
            self._show_fields()
        summary, status = self._run.summary(), self._status()
        log.info("%s", _line(summary, status))
        lag = {f"{topic}:{number}": count for (topic, number), count in status.lag.items()}
        self._send("metrics", summary.model_dump(mode="json") | vars(status) | {"lag": lag})

    def _send(self, event: str, fields: dict[str, Any]) -> None:
        if self._topic:
            self._topic.send([None], [{"event": event, "time": datetime.now(UTC)} | fields])


def _line(summary: Summary, status: Status) -> str:
    figures = {
        "learned": summary.samples,
        "unlabelled": summary.unlabelled,
        "rejected": summary.rejected,
        "pending": summary.pending,
        "lag": sum(status.lag.values()),
        "per_second": round(status.records_per_second),
        "accuracy": summary.rolling_accuracy,
        "baseline": summary.rolling_baseline_accuracy,
        "f1": summary.rolling_f1,
        "hinge": summary.rolling_hinge_loss,
        "zero_one": summary.rolling_zero_one_loss,
    }
    pairs = (f"{name}={figure(value).replace(',', '')}" for name, value in figures.items())
    line = " ".join([datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"), status.health, *pairs])
    age = summary.judged_age_seconds
    return f"{line} judged_age={duration(age)}" if age else line
