"""Interleave partitions by time, so that a backlog is learned in the order that it came in."""

import math
from collections import deque
from collections.abc import Callable, Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from streamsvm_adapters.kafka.client.fetched import FetchedBatches
from streamsvm_adapters.messages.message import Message

Prepare = Callable[[list[Message]], Sequence[float]]
"""Gets messages ready to be handed out, and gives the time of each. If it raises, none is."""

_FEW, _ENOUGH = 8, 32  # messages
_FAR = 50  # times the span of a quarter of the messages


def timestamps(messages: list[Message]) -> list[float]:
    return [message.timestamp for message in messages]


def _in_order(times: NDArray[np.float64]) -> NDArray[np.float64]:
    """Rising times for messages that cannot overtake each other. One that is stamped far ahead
    must not hold back those behind it, nor one from long ago bring forward those before it."""
    if not len(times):
        return times
    low, middle, high = np.quantile(times, [0.25, 0.5, 0.75], method="lower")
    reach = _FAR * min(middle - low, high - middle)
    is_stray = (times < middle - reach) & (times < np.maximum.accumulate(times))
    if reach > 0 and len(times) >= _ENOUGH:  # no later message gives the last few away
        is_stray[-_FEW:] |= times[-_FEW:] > middle + reach
    capped = np.minimum.accumulate(np.where(is_stray, math.inf, times)[::-1])[::-1]
    return np.maximum.accumulate(np.where(is_stray, -math.inf, capped))


class PartitionQueue:
    """What one partition has fetched and not yet handed out."""

    def __init__(self, offset: int, limit: float = math.inf) -> None:
        self.offset = offset
        """All before it is handed out."""
        self.limit = limit
        """Nothing from this offset on is wanted."""
        self.end = offset
        """How far the broker was last seen to have committed records."""
        self.fetched: deque[FetchedBatches] = deque()
        self.messages: list[Message] = []
        self.times = np.empty(0)
        self._unpacked = offset

    @property
    def behind(self) -> bool:
        """Whether more is known to follow `messages`."""
        return self._unpacked < (self.limit if self.fetched else min(self.end, self.limit))

    @property
    def wants_more(self) -> bool:
        """Whether to fetch more. Memory is bounded by fetching only when all is unpacked."""
        return not self.fetched and self._unpacked < self.limit

    def refill(self, count: int, prepare: Prepare) -> None:
        """If out of messages, unpack about `count`."""
        while not self.messages and self.fetched and self.behind:
            messages = self.fetched[0].take(count, self.limit)
            self.times = _in_order(np.array(prepare(messages), float))
            self.messages = messages
            self._unpacked = self.fetched[0].offset
            if not self.fetched[0].batches:
                self.fetched.popleft()
            self._advance()

    def hand_out(self, count: int) -> list[Message]:
        messages = self.messages[:count]
        del self.messages[:count]
        self.times = self.times[count:]
        self._advance()
        return messages

    def _advance(self) -> None:
        self.offset = self.messages[0].offset if self.messages else self._unpacked


def interleave(queues: Collection[PartitionQueue], most: int) -> list[Message]:
    """The messages that nothing yet to be fetched can precede, and at most `most` from a queue."""
    horizon = math.inf
    for queue in queues:
        if queue.messages and (queue.behind or len(queue.messages) > most):
            horizon = min(horizon, queue.times[:most][-1])
        elif queue.behind:
            return []
    messages: list[Message] = []
    runs = []
    for queue in queues:
        if queue.messages and queue.times[0] <= horizon:
            count = int(queue.times[:most].searchsorted(horizon, "right"))
            runs.append(queue.times[:count])
            messages += queue.hand_out(count)
    if len(runs) < 2:
        return messages
    # Partitions take turns among messages of one time.
    turns = [np.arange(len(times)) - times.searchsorted(times) for times in runs]
    order = np.lexsort((np.concatenate(turns), np.concatenate(runs)))
    return [messages[index] for index in order.tolist()]
