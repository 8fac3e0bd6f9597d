"""Keep an eye on the topics. A consumer cannot: to it, a dead broker is just a quiet one."""

import math
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from kafka import KafkaAdminClient, OffsetSpec, TopicPartition
from kafka.errors import UnknownTopicOrPartitionError, for_code

from streamsvm.errors import StreamsvmError
from streamsvm_adapters.kafka.client.cluster import Cluster
from streamsvm_adapters.kafka.client.errors import explained

INTERVAL = 1.0


@dataclass(frozen=True)
class TopicsSnapshot:
    """The topics that exist, at one moment. Times are monotonic."""

    ids: dict[str, str | None]
    ends: dict[TopicPartition, int]
    """Where committed records end."""
    asked: float
    answered: float

    @property
    def age(self) -> float:
        return time.monotonic() - self.answered


class TopicWatcher:
    """Renews `snapshot` every `INTERVAL` seconds, on a thread of its own."""

    def __init__(self, cluster: Cluster, topics: list[str]) -> None:
        self.snapshot = TopicsSnapshot({}, {}, -math.inf, -math.inf)
        self.trouble: StreamsvmError | None = None
        """Why the last look failed, if it did."""
        self._topics = topics
        self._admin = cluster.connect(KafkaAdminClient, request_timeout_ms=10_000)
        self._closed = False
        self._wanted = threading.Event()
        self._looked = threading.Condition()

    def start(self) -> None:
        self.snapshot = self._look()
        threading.Thread(target=self._keep_looking, name="watch", daemon=True).start()

    def renew(self, timeout: float) -> None:
        """Look now, and wait for the answer if it comes in time."""
        now = time.monotonic()
        with self._looked:
            self._wanted.set()
            self._looked.wait_for(lambda: self.snapshot.asked >= now or self.trouble, timeout)

    def starts(self) -> dict[TopicPartition, int]:
        """Where each partition's log begins."""
        with explained("list the topics' offsets"):
            return self._offsets(self.snapshot.ends, OffsetSpec.EARLIEST)

    def names(self) -> list[str]:
        """Every topic but Kafka's own."""
        with explained("list the topics"):
            return sorted(name for name in self._admin.list_topics() if not name.startswith("__"))

    def close(self) -> None:
        self._closed = True
        self._wanted.set()
        with suppress(RuntimeError):  # if it cuts a look short
            self._admin.close()

    def _keep_looking(self) -> None:
        while True:
            self._wanted.wait(INTERVAL)
            self._wanted.clear()
            if self._closed:
                return
            try:
                self.snapshot, self.trouble = self._look(), None
            except StreamsvmError as error:
                self.trouble = error
            with self._looked:
                self._looked.notify_all()

    def _look(self) -> TopicsSnapshot:
        asked = time.monotonic()
        with explained(f"look up {', '.join(self._topics)}"):
            found = []
            for topic in self._admin.describe_topics(self._topics):
                if not topic["error_code"]:
                    found.append(topic)
                elif (error := for_code(topic["error_code"])) is not UnknownTopicOrPartitionError:
                    raise error(topic["name"])
            partitions = sorted(
                TopicPartition(topic["name"], partition["partition_index"])
                for topic in found
                for partition in topic["partitions"]
            )
            ends = self._offsets(partitions, OffsetSpec.LATEST)
        ids = {topic["name"]: topic.get("topic_id") for topic in found}
        return TopicsSnapshot(ids, ends, asked, time.monotonic())

    def _offsets(
        self, partitions: Iterable[TopicPartition], spec: int
    ) -> dict[TopicPartition, int]:
        wanted = dict.fromkeys(partitions, spec)
        found = self._admin.list_partition_offsets(wanted, "read_committed")
        return {partition: found[partition].offset for partition in wanted}
