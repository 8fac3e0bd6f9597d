"""Run the loop on Kafka, and take it up again from the state folder after each outage."""

import logging
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from streamsvm.errors import SettingsError
from streamsvm.protocols import Sink
from streamsvm.run.loop import Schedule, drive
from streamsvm.run.state import StateFolder
from streamsvm.settings import RunSettings
from streamsvm_adapters.kafka.errors import Outage, persist
from streamsvm_adapters.kafka.options import Outputs, Reading
from streamsvm_adapters.kafka.outbox import Outbox
from streamsvm_adapters.kafka.pulse import Pulse
from streamsvm_adapters.kafka.reports import MetricsTopic, Reports
from streamsvm_adapters.kafka.sinks import DeadLetters, Predictions, Recording
from streamsvm_adapters.kafka.source import KafkaSource
from streamsvm_adapters.sinks.rejects import FirstRejects, RejectsFile

DEAD_LETTERS = "dead-letters.jsonl"

log = logging.getLogger(__name__)


class DaemonSettings(Reading, Outputs, Schedule, RunSettings):
    """The daemon."""

    state: Path = Field(description="the folder of the checkpoints")
    until_end: bool = Field(False, description="stop where the topics ended at the start")

    @model_validator(mode="after")
    def _topics_fit(self) -> Self:
        written = {self.predictions_topic, self.metrics_topic, self.dead_letter_topic}
        if not written.isdisjoint(self.topics):
            raise ValueError("a topic cannot be both read and written")
        return self


class Daemon:
    """A run with its source and sinks. `serve` returns at the end, or once `stop` is set."""

    def __init__(
        self, settings: DaemonSettings, folder: StateFolder, stop: threading.Event
    ) -> None:
        self._settings, self._folder, self._stop = settings, folder, stop
        group = settings.group or f"streamsvm-{settings.topic[0]}"
        self._source = KafkaSource(settings, settings.until_end, None if group == "off" else group)
        self._reader = self._source.reader
        self._outboxes: list[Outbox] = []
        self._pulse = Pulse(self._reader, self._outboxes, folder)
        self._sinks = self._make_sinks()
        self._monitor: Sink | None = None
        self._resume()

    def serve(self) -> None:
        with ExitStack() as serving:
            if self._settings.http != "off":
                from streamsvm_adapters.http import Monitor

                monitor = serving.enter_context(Monitor(self._settings.http, self._pulse.status))
                monitor.open(None, self.run)
                self._monitor = monitor
                log.info("serving /metrics, /healthz and /predict at http://%s", monitor.address)
            persist(self._attempt, self._stop, self._worth_waiting)

    def _resume(self) -> None:
        self.run = self._folder.resume(self._settings)
        if self._settings.label_topic and not self.run.settings.id:
            raise SettingsError(
                "--label-topic needs --id, the field that joins a label to a record"
            )
        if self._monitor:
            self._monitor.open(None, self.run)

    def _attempt(self) -> None:
        began = self.run.summary().records
        try:
            drive(self.run, self._source, self._sinks, self._folder, self._settings, self._halted)
        except Outage:
            # An output may be lost, so what was learned since the checkpoint is done again.
            if self.run.summary().records != began:
                self._resume()
            raise
        if self._reader.interruption:
            raise self._reader.interruption

    def _worth_waiting(self) -> bool:
        """A job with an end must not hang on a mistyped address or name."""
        return self._pulse.started or not self._settings.until_end

    def _halted(self) -> bool:
        return self._stop.is_set() or self._reader.interruption is not None

    def _ending(self) -> bool:
        return self._stop.is_set() or self._reader.ended

    def _make_sinks(self) -> list[Sink]:
        settings = self._settings

        def outbox(topic: str) -> Outbox:
            self._outboxes.append(Outbox(settings, topic, self._stop))
            return self._outboxes[-1]

        metrics = MetricsTopic(outbox(settings.metrics_topic)) if settings.metrics_topic else None
        reports = Reports(settings.report_seconds, self._pulse.status, self._ending, metrics)
        sinks: list[Sink] = [reports, *([metrics] if metrics else [])]
        if settings.predictions_topic:
            sinks.append(Predictions(outbox(settings.predictions_topic)))
        if topic := settings.dead_letter_topic:
            sinks += [DeadLetters(outbox(topic)), FirstRejects(f"all are in topic {topic}")]
        else:
            path = self._folder.path / DEAD_LETTERS
            sinks += [RejectsFile(path), FirstRejects(f"all are in {path}")]
        if settings.record:
            sinks.append(Recording(settings.record))
        return [*sinks, self._pulse]
