"""Read every partition of some topics, in order of time, from a position."""

import math
import time
from contextlib import ExitStack
from difflib import get_close_matches

from streamsvm.errors import StreamsvmError
from streamsvm.protocols import Position
from streamsvm_adapters.errors import LastingFault, Outage
from streamsvm_adapters.kafka.client import Offsets, TopicPartition
from streamsvm_adapters.kafka.client.cluster import Cluster
from streamsvm_adapters.kafka.client.consumer import Consumer
from streamsvm_adapters.kafka.client.watcher import INTERVAL, TopicsSnapshot, TopicWatcher
from streamsvm_adapters.kafka.offsets import moved_to, offsets_of, reconcile
from streamsvm_adapters.kafka.options import ReadingSettings
from streamsvm_adapters.kafka.ordering import PartitionQueue, Prepare, interleave, timestamps
from streamsvm_adapters.messages.message import Message
from streamsvm_adapters.wording import plain

_BATCH = 2000
_UNPACKED, _LEAST_SHARE = 6000, 100  # messages at hand: of all partitions, and of each
# By the age of the last snapshot, in seconds:
_STALE = 3 * INTERVAL  # a backlog may have built up unseen, so hand out nothing
_CUT_OFF = 10  # say so
_GIVE_UP = 30  # start again with new clients, as the brokers may have moved


class TopicReader:
    """Can be opened again after `close`. With `until_end`, it ends where the topics first did."""

    def __init__(self, cluster: Cluster, options: ReadingSettings, until_end: bool) -> None:
        self.interruption: StreamsvmError | None = None
        """Why reading cannot go on. `position` still holds: save it, then raise this."""
        self.ended = False
        self._cluster = cluster
        self._options = options
        self._until_end = until_end
        self._limits: Offsets = {}
        self._queues: dict[TopicPartition, PartitionQueue] = {}
        self._watcher: TopicWatcher | None = None
        self._opened = ExitStack()

    @property
    def connected(self) -> bool:
        watcher = self._watcher
        return watcher is not None and not watcher.trouble and watcher.snapshot.age < _CUT_OFF

    @property
    def merges(self) -> bool:
        """Whether there are several partitions, so that the order depends on the times."""
        return len(self._queues) > 1

    def lag(self) -> Offsets:
        """Offsets left to read. Safe to call from any thread."""
        ends = watcher.snapshot.ends if (watcher := self._watcher) else {}
        queues = self._queues.items()
        return {at: max(0, ends.get(at, queue.end) - queue.offset) for at, queue in queues}

    def open(self, position: Position, prepare: Prepare = timestamps) -> None:
        self.interruption, self.ended, self._prepare = None, False, prepare
        self._fetched_at = -math.inf
        watcher = TopicWatcher(self._cluster, self._options.topics)
        self._opened.callback(watcher.close)
        watcher.start()
        self._snapshot = snapshot = watcher.snapshot
        if missing := [topic for topic in self._options.topics if topic not in snapshot.ids]:
            nearest_first = get_close_matches(missing[0], watcher.names(), n=100, cutoff=0)
            known = plain(", ".join(nearest_first), 300) or "none"
            error = LastingFault if self._until_end else Outage
            raise error(f"there is no topic {', '.join(missing)} (the topics are: {known})")
        self._position = reconcile(position, snapshot, watcher.starts(), self._options)
        offsets = offsets_of(self._position, self._options.topics)
        self._limits = self._limits or snapshot.ends
        self._queues = {
            at: PartitionQueue(offset, self._limit(at)) for at, offset in offsets.items()
        }
        self._consumer = Consumer(self._cluster, offsets)
        self._opened.callback(self._consumer.close)
        self._take_in(snapshot)
        self._watcher = watcher

    def read(self) -> list[Message] | None:
        """The next messages: none when idle or interrupted, None at the end."""
        assert self._watcher
        self._check_topics(self._watcher)
        self.ended = all(queue.offset >= queue.limit for queue in self._queues.values())
        if self.ended:
            return None
        messages: list[Message] = []
        try:
            self._gather(messages)
            if not messages:
                self._fetch()
                self._gather(messages)
        except StreamsvmError as error:
            self.interruption = error
        return messages

    def position(self) -> Position:
        """`handed_out`, after making sure that the latest messages are from the same topics."""
        if self._watcher and self._fetched_at > self._snapshot.asked:
            self._watcher.renew(INTERVAL)
            self._check_topics(self._watcher)
        return self.handed_out()

    def handed_out(self) -> Position:
        offsets = {at: queue.offset for at, queue in self._queues.items()}
        return moved_to(self._position, offsets, self._snapshot)

    def close(self) -> None:
        self._watcher = None
        self._opened.close()

    def _limit(self, partition: TopicPartition) -> float:
        if not self._until_end:
            return math.inf
        return min(self._limits.get(partition, 0), self._snapshot.ends[partition])

    def _check_topics(self, watcher: TopicWatcher) -> None:
        """Take in the latest snapshot, or interrupt if the topics are not as they were."""
        snapshot = watcher.snapshot
        if snapshot is self._snapshot:
            if snapshot.age > _GIVE_UP and watcher.trouble:
                self.interruption = watcher.trouble
        elif (
            snapshot.ids == self._snapshot.ids
            and snapshot.ends.keys() == self._snapshot.ends.keys()
        ):
            self._take_in(snapshot)
        elif (
            self._fetched_at > self._snapshot.asked
            and snapshot.ids.items() - self._snapshot.ids.items()
        ):
            # Fetches go by name, so the latest may be from the new topic. Nothing must be saved.
            raise Outage("a topic was replaced while it was being read")
        else:
            self.interruption = Outage("the topics or their partitions have changed")

    def _take_in(self, snapshot: TopicsSnapshot) -> None:
        self._snapshot = snapshot
        for partition, queue in self._queues.items():
            queue.end = snapshot.ends[partition]

    def _gather(self, messages: list[Message]) -> None:
        """A round of the merge ends when one partition runs dry, so a batch takes several."""
        while len(messages) < _BATCH and (more := self._hand_out()):
            messages += more

    def _hand_out(self) -> list[Message]:
        if self.interruption or self._snapshot.age > _STALE:
            return []
        share = min(_BATCH, max(_LEAST_SHARE, _UNPACKED // len(self._queues)))
        for queue in self._queues.values():
            queue.refill(share, self._prepare)
        messages = interleave(self._queues.values(), share)
        if label_topics := set(self._options.label_topic) - set(self._options.topic):
            for message in messages:
                message.is_label = message.topic in label_topics
        return messages

    def _fetch(self) -> None:
        wanted = [partition for partition, queue in self._queues.items() if queue.wants_more]
        for partition, fetched in self._consumer.fetch(wanted).items():
            self._queues[partition].fetched += fetched
            self._fetched_at = time.monotonic()
