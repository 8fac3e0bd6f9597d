"""Going on from a state folder: which checkpoint to take, and which settings may change."""

import logging
import os
import time
from pathlib import Path
from typing import Any, Self

from streamsvm.errors import SettingsError, quote
from streamsvm.records.schema import declared_kinds, implied_kinds
from streamsvm.run.late.keeping import WaitingFile
from streamsvm.run.run import Run
from streamsvm.settings import LIVE_PARAMETERS, Parameters, Rules, RunSettings, Settings
from streamsvm.store.checkpoints import CheckpointFiles
from streamsvm.store.packing import pack
from streamsvm.store.parts import restore, snapshot
from streamsvm.svm import revive

log = logging.getLogger("streamsvm")

LIVE = (*LIVE_PARAMETERS, "window")
"""The settings that hold from the start that gives them, whether or not it learns anything."""
FIXED = [name for name in (*Parameters.model_fields, "multiclass") if name not in LIVE]
READING = (*Rules.model_fields, "labels", "multiclass")


class StateFolder:
    """As a context manager, it creates the folder and keeps other processes out.

    Beside the latest checkpoint it keeps that of the earliest start since which nothing has been
    learned. Going back there loses nothing, and gives corrected settings the records that wrong
    ones passed over.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.saved_at: float | None = None
        """When the checkpoint was last known to be up to date."""
        self._files = CheckpointFiles(self.path)
        self._decoding = ""
        self._saved_progress: bytes | None = None
        self._start_version: int | None = None
        self._learned_under: tuple[int, dict[str, Any]] = (0, {})
        """The model version, and the settings under which it was reached."""
        self._waiting = WaitingFile(self._files)
        self._has_gone_back = False

    def __enter__(self) -> Self:
        self._files.lock()
        return self

    def __exit__(self, *_: object) -> None:
        self._waiting.close()
        self._files.unlock()

    def load(self, given: Settings | None = None) -> Run:
        """The run as it was last saved, under the settings that it would go on with, but for
        those that are `given`."""
        stored = self._files.read_latest()
        chosen = given.part(RunSettings, given=True) if given else {}
        run = _stored_run(stored, RunSettings.of(stored["settings"] | _kept(stored) | chosen))
        run.pending.entries.open_database = CheckpointFiles(self.path).open_database
        return run

    def resume(self, given: RunSettings, decoding: str = "") -> Run:
        """The stored run, or a new one. A setting that is not given stays as it was when the
        model last learned. `decoding` tells one way of decoding the source from another."""
        self._decoding = decoding
        self._waiting.close()
        run = self._resumed(given, decoding)
        self._waiting.attach(run.pending.entries)
        return run

    def _resumed(self, given: RunSettings, decoding: str) -> Run:
        self._saved_progress = self._start_version = None
        if not self._files.exist():
            return Run.of(RunSettings.of(given.part(RunSettings)))
        stored = self._files.read_latest()
        self._learned_under = stored["version"], stored["learned_under"]
        settings = self._settle(stored, given)

        start, last = self._files.read_start(), RunSettings.of(stored["settings"])
        if start and start["version"] == stored["version"]:
            self._start_version = start["version"]
            self._waiting.spare(start["run"]["pending"]["entries"])
            changed = any(getattr(settings, name) != getattr(last, name) for name in READING)
            if changed or decoding != stored.get("decoding", ""):
                log.warning(
                    "the record settings changed: reading again what the old ones passed over"
                )
                stored, self._has_gone_back = start, True
        if stored["version"] == 0 and RunSettings.of(stored["settings"]) != settings:
            return _renewed_run(stored, settings)
        return _stored_run(stored, settings)

    def _settle(self, stored: dict[str, Any], given: RunSettings) -> RunSettings:
        settings = RunSettings.of(_kept(stored) | {"delay": 0})
        chosen = given.part(RunSettings, given=True)
        for name in FIXED if stored["version"] else ():
            if name in chosen and chosen[name] != getattr(settings, name):
                raise SettingsError(
                    f"{name} is {quote(chosen[name])}, but the model in {self.path} has "
                    f"{quote(getattr(settings, name))}: leave it out, or use a new state folder"
                )
        no_penalty = {"C": None, "l2": None} if chosen.keys() & {"C", "l2"} else {}
        return RunSettings.of(settings.part(RunSettings) | no_penalty | chosen)

    def save(self, run: Run) -> None:
        version = run.trainee.learner.step.t
        progress = pack((version, run.counts.records, run.positions))
        if progress != self._saved_progress:
            self._write(run, version)
        self._saved_progress, self.saved_at = progress, time.time()

    def _write(self, run: Run, version: int) -> None:
        settings = run.settings.part(RunSettings)
        if version != self._learned_under[0]:
            self._learned_under = version, settings
        state = {
            "version": version,
            "settings": settings,
            "learned_under": self._learned_under[1],
            "decoding": self._decoding,
            "model": run.model.__getstate__(),
            "run": snapshot(run),
        }
        self._waiting.commit()
        if self._start_version is None:
            self._files.write_start(state)
            self._start_version = version
            self._waiting.spare(state["run"]["pending"]["entries"])
        self._files.write_latest(state)
        if self._has_gone_back:  # the previous checkpoint's entries are about to be overwritten
            self._files.write_latest(state)
            self._has_gone_back = False
        if version != self._start_version:
            self._files.drop_start()
            self._waiting.spare(None)
        self._waiting.drop_forgotten()


def _kept(stored: dict[str, Any]) -> dict[str, Any]:
    """The settings under which the model last learned, and the latest of the live ones."""
    live = {name: stored["settings"][name] for name in LIVE if stored["version"]}
    return dict(stored["learned_under"]) | live


def _stored_run(stored: dict[str, Any], settings: RunSettings) -> Run:
    """Kinds that were declared after the model last learned do not bind it."""
    model = revive(stored["model"])
    model.change(**{name: getattr(settings, name) for name in LIVE_PARAMETERS})
    earlier = (RunSettings.of(stored[key]) for key in ("settings", "learned_under"))
    tried, kept = (declared_kinds(rules) | implied_kinds(rules) for rules in earlier)
    model._learner.encoder.fields.declare({}, withdrawn=tried.keys() - kept.keys())
    run = Run(model, settings)
    restore(run, stored["run"])
    return run


def _renewed_run(stored: dict[str, Any], settings: RunSettings) -> Run:
    """A model that has learned nothing takes any settings. What it has read still counts."""
    run = Run.of(settings)
    renewed = {"trainee": snapshot(run.trainee)}
    if settings.multiclass != stored["settings"]["multiclass"]:
        renewed["pending"] = snapshot(run.pending)
    restore(run, stored["run"] | renewed)
    return run
