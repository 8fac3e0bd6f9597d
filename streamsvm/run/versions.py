"""The earlier models that a state folder keeps: many recent ones, and ever fewer old ones."""

import re
import time
from pathlib import Path
from typing import Any, TypedDict

from streamsvm.errors import SettingsError
from streamsvm.run.checkpoint import Stored
from streamsvm.run.trainee import Trainee
from streamsvm.store import file

MOST_MODELS = 100
MOST_BYTES = 256 * 10**6
OLDEST = 90 * 86400  # seconds
RECENT_EVENTS = 10
END_OF_RUN = "end of a run"
METRICS = [
    f"rolling_{name}" for name in ("accuracy", "baseline_accuracy", "f1", "roc_auc", "flagged")
]


class Version(TypedDict):
    version: int
    time: float
    """When it was saved, in seconds since 1970."""
    samples: int
    metrics: dict[str, float | None]
    events: list[str]
    """Such as that a run ended with it."""
    bytes: int


def version_of(trainee: Trainee, saved_at: float, size: int) -> Version:
    figures = trainee.scorecard.figures()
    return Version(
        version=trainee.version,
        time=saved_at,
        samples=trainee.samples,
        metrics={name: figures[name] for name in METRICS},
        events=[],
        bytes=size,
    )


class KeptModels:
    """Each is a file that `load` opens too. The checkpoint lists them: so a file is written before
    the checkpoint that lists it, and removed after the first that does not."""

    def __init__(self, folder: Path, listed: list[Version]) -> None:
        self._folder = folder / "versions"
        self.listed = [one for one in listed if self._path(one).exists()]
        """Oldest first."""

    def _path(self, kept: Version) -> Path:
        return self._folder / f"{kept['version']}.svm"

    def keep(self, trainee: Trainee, checkpoint: Stored, event: str | None) -> None:
        """Keep the models of a checkpoint that is about to be written."""
        if not trainee.version:
            return
        if not self.listed or self.listed[-1]["version"] != trainee.version:
            kept, pipeline = version_of(trainee, time.time(), 0), checkpoint["pipeline"]
            challengers = checkpoint["challengers"]
            models = {
                "version": trainee.version,
                "model": checkpoint["model"],
                "challengers": {name: one["model"] for name, one in challengers.items()},
                "pipeline": pipeline and {"supervised": pipeline["supervised"]},
            }
            self._folder.mkdir(exist_ok=True)
            file.write(self._path(kept), models)
            self.listed.append(kept | {"bytes": self._path(kept).stat().st_size})
        if event and not self.listed[-1]["events"]:
            self.listed[-1]["events"].append(event)
        self.listed = thinned(self.listed)

    def remove_unlisted(self) -> None:
        names = {self._path(kept).name for kept in self.listed}
        for path in self._folder.glob("*"):
            if path.name not in names and re.fullmatch(r"\d+\.svm|\..*\.tmp", path.name):
                path.unlink()

    def read(self, version: int) -> dict[str, Any]:
        """The latest models at or before this version."""
        earlier = [kept for kept in self.listed if kept["version"] <= version]
        if not earlier:
            oldest = f"; the oldest is {self.listed[0]['version']}" if self.listed else ""
            raise SettingsError(f"no model at or before version {version} is kept{oldest}")
        return file.read(self._path(earlier[-1]))


def thinned(listed: list[Version]) -> list[Version]:
    """Those that fit the limits. The latest two always stay, so that a rollback can be undone."""
    spared = [one["version"] for one in listed if one["events"]][-RECENT_EVENTS:]
    spared += [one["version"] for one in listed[-2:]]
    now = listed[-1]["time"]
    kept = [one for one in listed if one["version"] in spared or now - one["time"] <= OLDEST]
    while len(kept) > MOST_MODELS or (len(kept) > 2 and sum(k["bytes"] for k in kept) > MOST_BYTES):
        places = [at for at in range(1, len(kept)) if kept[at]["version"] not in spared]
        del kept[min(places, key=lambda at: _gap(kept[at - 1], kept[at + 1], kept[-1]), default=0)]
    return kept


def _gap(before: Any, after: Any, latest: Any) -> float:
    """The distance between two models, as a share of the older one's age. Both are taken in time
    and in steps, since a stream can stand still for a day and then bring a million labels."""
    ages = {unit: latest[unit] - before[unit] for unit in ("time", "version")}
    gaps: list[float] = [
        (after[unit] - before[unit]) / age for unit, age in ages.items() if age > 0
    ]
    return max(gaps)
