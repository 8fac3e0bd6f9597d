"""Where a stored run stands in its sources, for a person."""

from collections.abc import Iterator
from typing import Any

from streamsvm_adapters.wording import plain

_MOST = 5


def position_rows(positions: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """`positions` are by the source's name."""
    for name, position in positions.items():
        if position and name == "files":
            yield from _files([entry for entry in position if "path" in entry])
        elif position and "topics" in position:
            yield from _topics(position)
        elif position:
            yield "Spark", f"micro-batch {position['batch']:,} is learned"


def _files(entries: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    if len(entries) > _MOST:
        yield "files", f"{len(entries) - _MOST:,} earlier ones, and:"
    for entry in entries[-_MOST:]:
        extent = "read to its end" if entry["stamp"] else f"read to line {entry['lines']:,}"
        yield "file", f"{plain(entry['path'], 200)}, {extent}"


def _topics(position: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for topic, place in position["topics"].items():
        offsets = " ".join(f"{number}:{offset}" for number, offset in enumerate(place["offsets"]))
        yield "topic", f"{plain(topic)}, next offset by partition {plain(offsets, 200)}"
    for gap in position["gaps"][-_MOST:]:
        place = f"{plain(gap['topic'])}, partition {gap['partition']}"
        yield "gap", f"{place}, from offset {gap['from']} to {gap['to']}: {gap['cause']}"
