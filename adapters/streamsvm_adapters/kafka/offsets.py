"""Where to go on from: the saved position, checked against what the broker has."""

import logging
from datetime import UTC, datetime
from typing import Any

from kafka import TopicPartition

from streamsvm.errors import SettingsError
from streamsvm.protocols import Position
from streamsvm_adapters.kafka.errors import Stopped
from streamsvm_adapters.kafka.options import Reading
from streamsvm_adapters.kafka.watch import View

Offsets = dict[TopicPartition, int]

_GAPS_KEPT = 100

log = logging.getLogger(__name__)


def offsets_of(position: Position, topics: list[str]) -> Offsets:
    return {
        TopicPartition(topic, number): offset
        for topic in topics
        for number, offset in enumerate(position["topics"][topic]["offsets"])
    }


def moved_to(position: Position, offsets: Offsets, view: View) -> Position:
    """Topics that are not being read keep their place."""
    topics: dict[str, Any] = {topic: {"id": id, "offsets": []} for topic, id in view.ids.items()}
    for partition in sorted(offsets):
        topics[partition.topic]["offsets"].append(offsets[partition])
    return position | {"topics": position["topics"] | topics}


def reconcile(position: Position, view: View, starts: Offsets, options: Reading) -> Position:
    """A position that covers every partition. Raises at a gap that the options do not allow."""
    position = position or {"topics": {}, "gaps": []}
    skips = _skips(options, view)
    offsets, gaps, refused = {}, [], []
    for partition, end in view.ends.items():
        topic, number = partition
        start = starts[partition]
        saved = position["topics"].get(topic)
        if saved is None:
            was = start if options.start == "earliest" else end
        else:
            was = saved["offsets"][number] if number < len(saved["offsets"]) else start
        # Brokers before 2.8 give topics no id.
        ids = {saved and saved["id"], view.ids[topic]} - {None}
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
        raise Stopped(f"{'; '.join(refused)}. To keep the model and go on, add --accept-gaps")
    for gap in gaps:
        log.warning(
            "topic %(topic)s, partition %(partition)d: "
            "going from offset %(from)d to %(to)d (%(cause)s)",
            gap,
        )
    return moved_to(position, offsets, view) | {"gaps": (position["gaps"] + gaps)[-_GAPS_KEPT:]}


def _skips(options: Reading, view: View) -> Offsets:
    skips = {}
    for name, offset in options.skip_to.items():
        topic, number = name.split(":")
        partition = TopicPartition(topic, int(number))
        if partition not in view.ends:
            raise SettingsError(f"--skip-to: {name} is not among the partitions being read")
        if offset > view.ends[partition]:
            raise SettingsError(f"--skip-to: {name} ends at offset {view.ends[partition]}")
        skips[partition] = offset
    return skips
