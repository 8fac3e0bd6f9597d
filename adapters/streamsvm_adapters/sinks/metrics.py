"""Metrics and drift events as JSON Lines."""

from typing import Any

import msgspec

from streamsvm.protocols import Position, RunView
from streamsvm.results import Results
from streamsvm_adapters.sinks.appending import FileSink

_encode_lines = msgspec.json.Encoder(enc_hook=dict).encode_lines


class MetricsFile(FileSink):
    """A `metrics` line at each multiple of `Run.report_every` samples, a `drift` line at each
    event, and a `summary` line at the end.

    The last line lies past the checkpoint's position, so a run that goes on replaces it.
    """

    name = "metrics"
    _written = _settled = False

    def open(self, position: Position, run: RunView) -> None:
        super().open(position, run)
        self._run = run

    def lines(self, results: Results) -> bytes:
        self._written, self._settled = True, False
        events: list[dict[str, Any]] = [{"event": "drift", **drift} for drift in results.drifts]
        events += ({"event": "metrics", **dict(summary)} for summary in results.summaries)
        return _encode_lines(sorted(events, key=lambda event: event["samples"]))

    def flush(self) -> Position:
        position = super().flush()
        self._settled = self._written
        return position

    def close(self) -> None:
        try:
            if self._settled:
                self._settled = False
                self.file.write(_encode_lines([{"event": "summary", **dict(self._run.summary())}]))
        finally:
            super().close()
