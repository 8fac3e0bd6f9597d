"""Where to go on from: the saved position, checked against what the broker has."""

import logging
from datetime import UTC, datetime
from typing import Any

from streamsvm.errors import SettingsError
from streamsvm.protocols import Position
from streamsvm_adapters.errors import LastingFault
from streamsvm_adapters.kafka.client import Offsets, TopicPartition
from streamsvm_adapters.kafka.client.watcher import TopicsSnapshot
from streamsvm_adapters.kafka.options import ReadingSettings

_GAPS_KEPT = 100

log = logging.getLogger(__name__)


def offsets_of(position: Position, topics: list[str]) -> Offsets:
    return {
        TopicPartition(topic, number): offset
        for topic in topics
        for number, offset in enumerate(position["topics"][topic]["offsets"])
    }


def moved_to(position: Position, offsets: Offsets, snapshot: TopicsSnapshot) -> Position:
    """Topics that are not being read keep their place."""
    topics: dict[str, Any] = {
        topic: {"id": id, "offsets": []} for topic, id in snapshot.ids.items()
    }
    for partition in sorted(offsets):
        topics[partition.topic]["offsets"].append(offsets[partition])
    return position | {"topics": position["topics"] | topics}


def reconcile(
    position: Position, snapshot: TopicsSnapshot, starts: Offsets, options: ReadingSettings
) -> Position:
    """A position that covers every partition. Raises at a gap that the options do not allow."""
    position = position or {"topics": {}, "gaps": []}
    skips = _skips(options, snapshot)
    offsets, gaps, refused = {}, [], []
    for partition, end in snapshot.ends.items():
        topic, number = partition
        start = starts[partition]
        saved = position["topics"].get(topic)
        if saved is None:
            was = start if options.start == "earliest" else end
        else:
            was = saved["offsets"][number] if number < len(saved["offsets"]) else start
        # Brokers before 2.8 give topics no id.
        ids = {saved and saved["id"], snapshot.ids[topic]} - {None}
        offset, cause = was, None
        if len(ids) > 1:
            offset, cause = start, "the topic was deleted and created again"
        elif skips.get(partition, 0) > was and skips[partition] >= start:
            offset, cause = skips[partition], "--skip-to"
        elif was < start:
            offset, cause = start, f"offsets {was} to {start - 1} were deleted before being read"
        elif was > end:
            offset, cause = end, f"the saved offset, {was}, is past the log's end, {end}"
        offsets[partition] = offset
        if cause:
            place = {"topic": topic, "partition": number, "from": was, "to": offset}
            gaps.append(
                place | {"cause": cause, "time": datetime.now(UTC).isoformat("T", "seconds")}
            )
            if cause != "--skip-to" and not options.accept_gaps:
                refused.append(f"topic {topic}, partition {number}: {cause}")
    if refused:
        raise LastingFault(f"{'; '.join(refused)}. To keep the model and go on, add --accept-gaps")
    for gap in gaps:
        log.warning(
            "topic %(topic)s, partition %(partition)d: "
            "going from offset %(from)d to %(to)d (%(cause)s)",
            gap,
        )
    return moved_to(position, offsets, snapshot) | {"gaps": (position["gaps"] + gaps)[-_GAPS_KEPT:]}


def _skips(options: ReadingSettings, snapshot: TopicsSnapshot) -> Offsets:
    skips = {}
    for name, offset in options.skip_to.items():
        topic, number = name.split(":")
        partition = TopicPartition(topic, int(number))
        if partition not in snapshot.ends:
            raise SettingsError(f"--skip-to: {name} is not among the partitions being read")
        if offset > snapshot.ends[partition]:
            raise SettingsError(f"--skip-to: {name} ends at offset {snapshot.ends[partition]}")
        skips[partition] = offset
    return skips
