"""Show the checkpoint's offsets to lag tools, as those of a group. They are never read back."""

import logging
import threading
from typing import Any

from kafka import KafkaConsumer, OffsetAndMetadata

from streamsvm.errors import StreamsvmError
from streamsvm_adapters.kafka.client import Offsets
from streamsvm_adapters.kafka.client.cluster import Cluster
from streamsvm_adapters.kafka.client.errors import explained

_SECONDS = 3

log = logging.getLogger(__name__)


class GroupCommitter:
    """Commits on a thread of its own, as best it can. Learning never waits for it."""

    def __init__(self, cluster: Cluster, name: str) -> None:
        self._cluster = cluster
        self._name = name
        self._latest: Offsets = {}
        self._offered = threading.Event()
        self._closed = self._warned = False
        self._consumer: Any = None
        self._thread = threading.Thread(target=self._keep_committing, name="group", daemon=True)
        self._thread.start()

    def offer(self, offsets: Offsets) -> None:
        self._latest = offsets
        self._offered.set()

    def close(self) -> None:
        """Give the last offer a moment to get through."""
        self._closed = True
        self._offered.set()
        self._thread.join(_SECONDS)

    def _keep_committing(self) -> None:
        last = False
        while not last:
            self._offered.wait()
            self._offered.clear()
            last = self._closed
            try:
                if self._latest:
                    self._commit(self._latest)
            except (StreamsvmError, OSError) as error:
                if not self._warned:
                    log.warning("%s. Only lag tools are affected", error)
                self._warned = True
        if self._consumer:
            self._consumer.close(timeout_ms=1000)

    def _commit(self, offsets: Offsets) -> None:
        self._consumer = self._consumer or self._cluster.connect(
            KafkaConsumer, group_id=self._name, enable_auto_commit=False
        )
        with explained(f"commit offsets to the group {self._name}"):
            marks = {at: OffsetAndMetadata(offset, "", -1) for at, offset in offsets.items()}
            self._consumer.commit(marks, timeout_ms=1000 * _SECONDS)
