"""The sinks and the HTTP port that every daemon has."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from streamsvm.protocols import Sink
from streamsvm.run.resuming import folder_for
from streamsvm_adapters.daemon.reports import Reports
from streamsvm_adapters.daemon.settings import DaemonSettings
from streamsvm_adapters.http.status import Status
from streamsvm_adapters.kafka.client.cluster import Cluster
from streamsvm_adapters.kafka.client.outbox import Outbox
from streamsvm_adapters.kafka.sinks import DeadLetterTopic, MetricsTopic
from streamsvm_adapters.sinks.rejects import FirstRejects, RejectsFile

DEAD_LETTERS = "dead-letters.jsonl"

log = logging.getLogger(__name__)


class Wiring:
    """Makes a daemon's sinks from its settings."""

    def __init__(self, settings: DaemonSettings, stop: threading.Event) -> None:
        self.outboxes: list[Outbox] = []
        self.cluster = Cluster(settings)
        self._settings, self._stop = settings, stop

    def outbox(self, topic: str) -> Outbox:
        self.outboxes.append(Outbox(self.cluster, topic, self._stop))
        return self.outboxes[-1]

    def dead_letters(self, file: Path | None = None) -> list[Sink]:
        """To `file`, to the dead-letter topic, or to both. With neither, to the state folder."""
        topic = self._settings.dead_letter_topic
        if not (file or topic):
            file = folder_for(self._settings.state) / DEAD_LETTERS
        sinks: list[Sink] = [FirstRejects(f"all are in {file or f'topic {topic}'}")]
        if file:
            sinks.append(RejectsFile(file))
        if topic:
            sinks.append(DeadLetterTopic(self.outbox(topic)))
        return sinks

    def reports(self, status: Callable[[], Status], ended: Callable[[], bool]) -> list[Sink]:
        """The log lines and the metrics topic. `ended` tells whether the source is at its end."""
        name = self._settings.metrics_topic
        topic = MetricsTopic(self.outbox(name)) if name else None
        seconds = self._settings.report_seconds
        reports = Reports(seconds, status, lambda: ended() or self._stop.is_set(), topic)
        return [reports, topic] if topic else [reports]

    @contextmanager
    def http_port(self, status: Callable[[], Status]) -> Iterator[list[Sink]]:
        """Listen while the block runs, unless the port is off. Opening the sink sets the run."""
        if self._settings.http == "off":
            yield []
            return
        from streamsvm_adapters.http.monitor import Monitor  # slow to import

        with Monitor(self._settings.http, status) as monitor:
            log.info("serving /metrics, /healthz and /predict at http://%s", monitor.address)
            yield [monitor]
