"""What the daemon tells about itself, beside the figures of its run."""

from dataclasses import dataclass, field
from typing import Literal

Health = Literal["starting", "learning", "idle", "stalled", "cut_off"]


@dataclass
class Status:
    """The daemon's condition at one moment."""

    health: Health = "starting"
    lag: dict[tuple[str, int], int] = field(default_factory=dict)
    """Offsets left to read, by topic and partition."""
    records_per_second: float = 0.0
    checkpoint_age: float | None = None
    """Seconds since the last checkpoint."""
