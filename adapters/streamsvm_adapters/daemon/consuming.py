"""Run the loop on Kafka, and take it up again from the state folder after each outage."""

import gc
import logging
import threading
from pathlib import Path

from pydantic import Field

from streamsvm.errors import SettingsError
from streamsvm.protocols import Sink
from streamsvm.run.loop import Schedule, drive
from streamsvm.run.resuming import StateFolder
from streamsvm.settings import RunSettings
from streamsvm_adapters.daemon.health import HealthTracker
from streamsvm_adapters.daemon.restarts import retry_after_outages
from streamsvm_adapters.daemon.settings import DaemonSettings
from streamsvm_adapters.daemon.wiring import Wiring
from streamsvm_adapters.errors import Outage
from streamsvm_adapters.kafka.options import Topic
from streamsvm_adapters.kafka.sinks import PredictionsTopic, RecordingFile
from streamsvm_adapters.kafka.source import KafkaSource

log = logging.getLogger(__name__)


class ConsumerSettings(DaemonSettings, Schedule, RunSettings):
    """Further outputs."""

    predictions_topic: Topic | None = Field(None, description="gets every scored record's answer")
    record: Path | None = Field(None, description="save what is consumed, for `replay`")
    group: str | None = Field(
        None, description="the group that shows the lag, or off (default: streamsvm-TOPIC)"
    )

    def written_topics(self) -> list[str | None]:
        return [*super().written_topics(), self.predictions_topic]


class KafkaDaemon:
    """A run with its source and sinks. `serve` returns at the end, or once `stop` is set."""

    def __init__(
        self, settings: ConsumerSettings, folder: StateFolder, stop: threading.Event
    ) -> None:
        self._settings, self._folder, self._stop = settings, folder, stop
        self._wiring = Wiring(settings, stop)
        group = settings.group or f"streamsvm-{settings.topic[0]}"
        self._source = KafkaSource(
            self._wiring.cluster, settings, settings.until_end, None if group == "off" else group
        )
        self._reader = self._source.reader
        self._health = HealthTracker(self._source, self._wiring.outboxes, folder)
        self._sinks = self._make_sinks()
        self._resume()

    def serve(self) -> None:
        with self._wiring.http_port(self._health.status) as self._served:
            self._show_run()
            retry_after_outages(self._attempt, self._stop, self._worth_waiting)

    def _make_sinks(self) -> list[Sink]:
        settings, wiring = self._settings, self._wiring
        sinks = wiring.reports(self._health.status, lambda: self._reader.ended)
        if settings.predictions_topic:
            sinks.append(PredictionsTopic(wiring.outbox(settings.predictions_topic)))
        sinks += wiring.dead_letters()
        if settings.record:
            sinks.append(RecordingFile(settings.record, self._source.supply.schemas))
        return [*sinks, self._health]

    def _resume(self) -> None:
        self.run = self._folder.resume(self._settings, self._source.supply.fingerprint())
        if self._settings.label_topic and not self.run.settings.id:
            raise SettingsError(
                "--label-topic needs --id, the field that joins a label to a record"
            )

    def _show_run(self) -> None:
        """The port answers from the run at once, where other sinks wait for the brokers."""
        for sink in self._served:
            sink.open(None, self.run.view)

    def _reload(self) -> None:
        """Lets go of the run first, so that there are never two in memory."""
        for sink in self._served:
            sink.close()
        del self.run
        gc.collect()
        self._resume()
        self._show_run()

    def _attempt(self) -> None:
        """`promote` and `rollback` borrow the folder. Meanwhile the old run answers."""
        while self._drive() and self._folder.lend(self._stop.is_set):
            self._resume()
            self._show_run()
            log.info("going on from model version %d", self.run.trainee.version)

    def _drive(self) -> bool:
        """Returns whether it has only paused, because the folder is wanted."""
        self._is_wanted = False
        began = self.run.summary().records
        try:
            drive(self.run, self._source, self._sinks, self._folder, self._settings, self._halted)
        except Outage as error:
            outage: Outage | None = Outage(str(error))  # without the frames that hold the run
        else:
            outage = None
        if outage:
            # An output may be lost, so what was learned since the checkpoint is done again.
            if self.run.summary().records != began:
                self._reload()
            raise outage
        if self._reader.interruption:
            raise self._reader.interruption
        return self._is_wanted

    def _worth_waiting(self) -> bool:
        """A job with an end must not hang on a mistyped address or name."""
        return self._health.started or not self._settings.until_end

    def _halted(self) -> bool:
        if self._stop.is_set() or self._reader.interruption is not None:
            return True
        self._is_wanted = self._folder.lock.is_wanted()
        return self._is_wanted
