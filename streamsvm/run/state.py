"""The state folder: a run's checkpoints, and which settings may change between two starts."""

import fcntl
import logging
import os
import time
from pathlib import Path
from typing import Any, Self

from streamsvm.errors import SettingsError, StateError, quote
from streamsvm.run import survey
from streamsvm.run.run import Run
from streamsvm.settings import Parameters, Rules, RunSettings
from streamsvm.store import file
from streamsvm.store.file import LATEST, PREVIOUS
from streamsvm.store.packing import pack
from streamsvm.store.parts import restore, snapshot
from streamsvm.svm import MulticlassSVM, OnlineSVM

log = logging.getLogger("streamsvm")

START = "checkpoint.start"
"""The state at the earliest start since which nothing has been learned. Going back to it loses
nothing, and gives corrected settings the records that wrong ones passed over."""

FIXED = (*Parameters.model_fields, "multiclass", "window")
READING = (*Rules.model_fields, "labels", "multiclass")


class StateFolder:
    """As a context manager, it creates the folder and keeps other processes out."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.saved_at: float | None = None
        """When the checkpoint was last known to be up to date."""
        self._saved: bytes | None = None
        self._start_version: int | None = None
        self._proven: tuple[int, dict[str, Any]] = (0, {})
        """The model version, and the settings under which it was reached."""

    def __enter__(self) -> Self:
        self.path.mkdir(parents=True, exist_ok=True)
        self._lock = (self.path / "lock").open("a")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._lock.close()
            raise StateError(f"{self.path} is in use by another process") from None
        for leftover in self.path.glob(".checkpoint*.tmp"):
            leftover.unlink()
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.close()

    def load(self, given: Rules | None = None) -> Run:
        """The run as it was last saved, but for the record rules that are `given`."""
        stored, _ = file.read_latest(self.path)
        changes = given.part(Rules, given=True) if given else {}
        return _revive(stored, RunSettings.of(stored["settings"] | changes))

    def resume(self, given: RunSettings) -> Run:
        """The stored run, or a new one. A setting that is not given stays as it was when the
        model last learned."""
        self._saved = self._start_version = None
        if not ((self.path / LATEST).exists() or (self.path / PREVIOUS).exists()):
            return Run.of(RunSettings.of(given.part(RunSettings)))
        stored, damaged = file.read_latest(self.path)
        if damaged:  # or the next save would push it over the good one
            os.replace(self.path / LATEST, self.path / f"{LATEST}.damaged")
        self._proven = stored["version"], stored["proven"]
        settings = self._settle(stored, given)

        start = self._read_start(stored["version"])
        last = RunSettings.of(stored["settings"])
        if start and any(getattr(settings, name) != getattr(last, name) for name in READING):
            log.warning("the record settings changed: reading again what the old ones passed over")
            stored = start
        if stored["version"] == 0 and RunSettings.of(stored["settings"]) != settings:
            return _renew(stored, settings)
        return _revive(stored, settings)

    def _settle(self, stored: dict[str, Any], given: RunSettings) -> RunSettings:
        settings = RunSettings.of(stored["proven"] | {"delay": 0})
        chosen = given.part(RunSettings, given=True)
        for name in FIXED if stored["version"] else ():
            if name in chosen and chosen[name] != getattr(settings, name):
                raise SettingsError(
                    f"{name} is {quote(chosen[name])}, but the model in {self.path} has "
                    f"{quote(getattr(settings, name))}: leave it out, or use a new state folder"
                )
        return RunSettings.of(settings.part(RunSettings) | chosen)

    def _read_start(self, version: int) -> dict[str, Any] | None:
        try:
            start = file.read(self.path / START)
        except (FileNotFoundError, StateError):
            return None
        if start["version"] != version:
            return None
        self._start_version = version
        return start

    def save(self, run: Run) -> None:
        version = run.learner.step.t
        progress = pack((version, run.counts.records, run.positions))
        if progress != self._saved:
            self._write(run, version)
        self._saved, self.saved_at = progress, time.time()

    def _write(self, run: Run, version: int) -> None:
        settings = run.settings.part(RunSettings)
        if version != self._proven[0]:
            self._proven = version, settings
        state = {
            "version": version,
            "settings": settings,
            "proven": self._proven[1],
            "model": run.model.__getstate__(),
            "run": snapshot(run),
        }
        if self._start_version is None:
            file.write(self.path / START, state)
            self._start_version = version
        file.write(self.path / LATEST, state, keep_as=self.path / PREVIOUS)
        if version != self._start_version:
            (self.path / START).unlink(missing_ok=True)


def _revive(stored: dict[str, Any], settings: RunSettings) -> Run:
    model_type = MulticlassSVM if stored["model"]["multiclass"] else OnlineSVM
    model = model_type.__new__(model_type)
    model.__setstate__(stored["model"])
    tried, proven = (
        survey.overrides(RunSettings.of(stored[key])) for key in ("settings", "proven")
    )
    for name in tried.keys() - proven.keys():
        model._learner.encoder.kinds.pop(name, None)
    run = Run(model, settings)
    restore(run, stored["run"])
    return run


def _renew(stored: dict[str, Any], settings: RunSettings) -> Run:
    """A model that has learned nothing takes any settings. What it has read still counts."""
    run = Run.of(settings)
    restore(run, stored["run"] | {"metrics": snapshot(run.metrics)})
    return run
