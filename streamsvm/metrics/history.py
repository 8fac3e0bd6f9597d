"""The figures over a model's life, in bounded memory."""

from collections.abc import Mapping
from typing import Any

from streamsvm.metrics.summary import Point

MAX_POINTS = 512
_LIFETIME_MEANS = ("accuracy", "hinge_loss", "zero_one_loss")


class History:
    """A point every `stride` samples. It is thinned as it grows."""

    STORED = "points stride"

    def __init__(self) -> None:
        self.points: list[Point] = []
        self.stride = 1

    def add(self, point: Point) -> None:
        if point["samples"] >= MAX_POINTS * self.stride:
            self.extend([point], point["samples"])
        else:
            self.points.append(point)

    def extend(self, points: list[Point], samples: int) -> None:
        """Lengthen the stride as far as `samples` need, and keep the last point of each."""
        while samples >= MAX_POINTS * self.stride:
            self.stride *= 2
        last_of_each = {-one["samples"] // self.stride: one for one in [*self.points, *points]}
        self.points = list(last_of_each.values())

    def after(self, before: int, figures: Mapping[str, Any], window: int) -> list[Point]:
        """The points as they stand if `before` samples, with these `figures`, came first."""
        points = []
        for point in self.points:
            own = point["samples"]
            if own >= min(before, window):  # or its rolling figures would cover too few
                moved: Any = point | {"samples": before + own}
                for name in _LIFETIME_MEANS:
                    total = before * (figures[name] or 0) + own * moved[name]
                    moved[name] = total / (before + own)
                points.append(moved)
        return points
