"""Read every partition of some topics, in order of time, from a position."""

import math
import time
from contextlib import ExitStack

from kafka import KafkaConsumer, TopicPartition
from kafka.errors import OffsetOutOfRangeError

from streamsvm.errors import StreamsvmError
from streamsvm.protocols import Position
from streamsvm_adapters.kafka.clients import connect
from streamsvm_adapters.kafka.errors import Outage, Stopped, explained
from streamsvm_adapters.kafka.fetched import keep_packed
from streamsvm_adapters.kafka.lanes import Clock, Lane, interleave, timestamps
from streamsvm_adapters.kafka.message import Message
from streamsvm_adapters.kafka.offsets import Offsets, moved_to, offsets_of, reconcile
from streamsvm_adapters.kafka.options import Reading
from streamsvm_adapters.kafka.watch import INTERVAL, View, Watch
from streamsvm_adapters.wording import plain

_BATCH = 2000
_LEAST_SHARE = 100
_FETCH_BYTES = 8 * 2**20
_WAIT_MS = 250
# By the age of the last view, in seconds:
_STALE = 3 * INTERVAL  # a backlog may have built up unseen, so hand out nothing
_CUT_OFF = 10  # say so
_GIVE_UP = 30  # start again with new clients, as the brokers may have moved


class Reader:
    """Can be opened again after `close`. With `until_end`, it ends where the topics first did."""

    def __init__(self, options: Reading, until_end: bool) -> None:
        self.interruption: StreamsvmError | None = None
        """Why reading cannot go on. `position` still holds: save it, then raise this."""
        self.ended = False
        self._options = options
        self._until_end = until_end
        self._limits: Offsets = {}
        self._lanes: dict[TopicPartition, Lane] = {}
        self._watch: Watch | None = None
        self._opened = ExitStack()

    @property
    def connected(self) -> bool:
        watch = self._watch
        return watch is not None and not watch.trouble and watch.view.age < _CUT_OFF

    def lag(self) -> Offsets:
        """Offsets left to read. Safe to call from any thread."""
        ends = watch.view.ends if (watch := self._watch) else {}
        lanes = self._lanes.items()
        return {at: max(0, ends.get(at, lane.end) - lane.offset) for at, lane in lanes}

    def open(self, position: Position, clock: Clock = timestamps) -> None:
        self.interruption, self.ended, self._clock = None, False, clock
        self._fetched_at = -math.inf
        watch = Watch(self._options)
        self._opened.callback(watch.close)
        watch.start()
        self._view = view = watch.view
        if missing := [topic for topic in self._options.topics if topic not in view.ids]:
            known = plain(", ".join(watch.names()), 300) or "none"
            error = Stopped if self._until_end else Outage
            raise error(f"there is no topic {', '.join(missing)} (the topics are: {known})")
        self._position = reconcile(position, view, watch.starts(), self._options)
        offsets = offsets_of(self._position, self._options.topics)
        self._limits = self._limits or view.ends
        self._lanes = {at: Lane(offset, self._limit(at)) for at, offset in offsets.items()}
        self._assign(offsets)
        self._take_in(view)
        self._watch = watch

    def read(self) -> list[Message] | None:
        """The next messages: none when idle or interrupted, None at the end."""
        assert self._watch
        self._heed(self._watch)
        self.ended = all(lane.offset >= lane.limit for lane in self._lanes.values())
        if self.ended:
            return None
        try:
            if messages := self._hand_out():
                return messages
            self._fetch()
            return self._hand_out()
        except StreamsvmError as error:
            self.interruption = error
            return []

    def position(self) -> Position:
        """`handed_out`, after making sure that the latest messages are from the same topics."""
        if self._watch and self._fetched_at > self._view.asked:
            self._watch.renew(INTERVAL)
            self._heed(self._watch)
        return self.handed_out()

    def handed_out(self) -> Position:
        offsets = {at: lane.offset for at, lane in self._lanes.items()}
        return moved_to(self._position, offsets, self._view)

    def close(self) -> None:
        self._watch = None
        self._opened.close()

    def _limit(self, partition: TopicPartition) -> float:
        if not self._until_end:
            return math.inf
        return min(self._limits.get(partition, 0), self._view.ends[partition])

    def _assign(self, offsets: Offsets) -> None:
        # Never subscribe(): two daemons in one group would each learn half of the records.
        self._consumer = connect(
            KafkaConsumer,
            self._options,
            enable_auto_commit=False,
            auto_offset_reset="none",
            isolation_level="read_committed",
            allow_auto_create_topics=False,
            max_poll_records=2**30,
            fetch_max_wait_ms=_WAIT_MS,
            fetch_max_bytes=_FETCH_BYTES,
            max_partition_fetch_bytes=min(2**20, max(2**16, _FETCH_BYTES // len(offsets))),
        )
        self._opened.callback(self._consumer.close, timeout_ms=1000)
        keep_packed(self._consumer)
        self._consumer.assign(list(offsets))
        for partition, offset in offsets.items():
            self._consumer.seek(partition, offset)

    def _heed(self, watch: Watch) -> None:
        """Take in the latest view, or interrupt if the topics are not as they were."""
        view = watch.view
        if view is self._view:
            if view.age > _GIVE_UP and watch.trouble:
                self.interruption = watch.trouble
        elif view.ids == self._view.ids and view.ends.keys() == self._view.ends.keys():
            self._take_in(view)
        elif self._fetched_at > self._view.asked and view.ids.items() - self._view.ids.items():
            # Fetches go by name, so the latest may be from the new topic. Nothing must be saved.
            raise Outage("a topic was replaced while it was being read")
        else:
            self.interruption = Outage("the topics or their partitions have changed")

    def _take_in(self, view: View) -> None:
        self._view = view
        for partition, lane in self._lanes.items():
            lane.end = view.ends[partition]

    def _hand_out(self) -> list[Message]:
        if self.interruption or self._view.age > _STALE:
            return []
        share = max(_LEAST_SHARE, _BATCH // len(self._lanes))
        for lane in self._lanes.values():
            lane.refill(share, self._clock)
        return interleave(self._lanes.values(), share)

    def _fetch(self) -> None:
        self._consumer.pause(*(at for at, lane in self._lanes.items() if not lane.hungry))
        self._consumer.resume(*(at for at in self._consumer.paused() if self._lanes[at].hungry))
        with explained("fetch records"):
            try:
                responses = self._consumer.poll(_WAIT_MS)
            except OffsetOutOfRangeError:
                raise Outage("a partition no longer has the next offset") from None
        for partition, fetched in responses.items():
            self._lanes[partition].fetched += fetched
            self._fetched_at = time.monotonic()
