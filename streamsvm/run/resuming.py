"""A state folder: which checkpoint to go on from, and what a new one must keep."""

import logging
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from streamsvm.errors import StateError
from streamsvm.run import checkpoint, settling
from streamsvm.run.checkpoint import Stored
from streamsvm.run.late.keeping import WaitingFile
from streamsvm.run.pipeline.naming import named_pipeline
from streamsvm.run.run import Run
from streamsvm.run.versions import END_OF_RUN, KeptModels, Version, version_of
from streamsvm.settings import RunSettings, Settings
from streamsvm.store.checkpoints import CheckpointFiles
from streamsvm.store.packing import pack

log = logging.getLogger("streamsvm")


def folder_for(path: Path) -> Path:
    """A run from a saved model leaves that file alone, and keeps its state beside it."""
    return path.with_name(f"{path.name}.state") if path.is_file() else path


class StateFolder:
    """As a context manager, it creates the folder and keeps other processes out. It may also be
    given a file that `save` wrote.

    Beside the latest checkpoint it keeps that of the earliest start since which nothing has been
    learned. Going back there loses nothing, and gives corrected settings the records that wrong
    ones passed over.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._named = Path(path)
        self.path = folder_for(self._named)
        self.saved_at: float | None = None
        """When the checkpoint was last known to be up to date."""
        self._files = CheckpointFiles(self.path)
        self.lock = self._files.lock
        self._waiting = WaitingFile(self._files)
        self._kept = KeptModels(self.path, [])
        self._notes: dict[str, Any] = {"decoding": "", "given": {}, "overruled": {}}
        """What the checkpoint says about the start that wrote it."""
        self._saved_progress: bytes | None = None
        self._start_version: int | None = None
        self._learned_under: tuple[int, dict[str, Any]] = (0, {})
        """The model version, and the settings under which it was reached."""
        self._has_gone_back = False

    def __enter__(self) -> Self:
        self.lock.acquire()
        self._files.clear_leftovers()
        return self

    def __exit__(self, *_: object) -> None:
        self._waiting.close()
        self.lock.release()

    def lend(self, stop: Callable[[], bool]) -> bool:
        """Just after a save, leave the folder to a command that wants it. Then `resume`, unless
        `stop` came first and this returns False."""
        self._waiting.close()
        return self.lock.lend(stop)

    # Reading, which anyone may do at any time.

    def _read(self) -> Stored:
        is_model = self._named != self.path
        return checkpoint.of_saved_model(self._named) if is_model else self._files.read_latest()

    def load(self, given: Settings | None = None) -> Run:
        """The run as it was last saved, under the settings that it would go on with, but for
        those that are `given`. Without any, it is only to be looked at: its pipeline is not run."""
        return self._loaded(self._read(), given)

    def _loaded(self, stored: Stored, given: Settings | None) -> Run:
        chosen = given.part(RunSettings, given=True) if given else {}
        needed, pipeline = stored["settings"]["pipeline"], None
        if given is not None:
            if self._named == self.path:  # a saved model cannot tell what it was learned behind
                settling.check_pipeline(needed, chosen.get("pipeline"), self.path)
            pipeline = checkpoint.stored_pipeline(stored, chosen.get("pipeline"), may_differ=False)
        settings = stored["settings"] | settling.kept_settings(stored) | {"pipeline": needed}
        run = checkpoint.stored_run(stored, RunSettings.of(settings | chosen), pipeline)
        run.pending.entries.open_database = CheckpointFiles(self.path).open_database
        return run

    def versions(self) -> list[Version]:
        """The kept models, oldest first. The last is the one that answers."""
        stored = self._read()
        listed = KeptModels(self.path, stored["kept"]).listed
        if stored["version"] and not (listed and listed[-1]["version"] == stored["version"]):
            trainee, status = self._loaded(stored, None).trainee, self._named.stat()
            listed.append(version_of(trainee, status.st_mtime, len(pack(stored["model"]))))
        return listed

    # Going on.

    def resume(self, given: RunSettings, decoding: str = "") -> Run:
        """The stored run, or a new one. `decoding` tells one way of decoding the source from
        another."""
        self._waiting.close()
        self._saved_progress = self._start_version = None
        self._notes |= {"decoding": decoding, "given": settling.choice_of_models(given)}
        if self._named != self.path:
            log.info("%s stays as it is; the state is in %s", self._named, self.path)
        if self._files.exist():
            run = self._resumed(self._files.read_latest(), given)
        elif self._named != self.path:
            run = self._resumed(self._read(), given)
        else:
            run = Run.of(RunSettings.of(given.part(RunSettings)))
        self._waiting.attach(run.pending.entries)
        return run

    def _resumed(self, stored: Stored, given: RunSettings) -> Run:
        self._learned_under = stored["version"], stored["learned_under"]
        self._kept = KeptModels(self.path, stored["kept"])
        self._notes["overruled"] = settling.still_overruled(stored, given)
        settings = settling.settle(stored, given, self._named)

        start = self._files.read_start()
        if start and start["version"] == stored["version"]:
            self._start_version = start["version"]
            self._waiting.spare(start["run"]["pending"]["entries"])
            if self._reads_otherwise(settings, stored, start):
                log.warning(
                    "the record settings changed: reading again what the old ones passed over"
                )
                stored, self._has_gone_back = start, True
        pipeline = checkpoint.stored_pipeline(stored, settings.pipeline, may_differ=True)
        if stored["version"] == 0 and RunSettings.of(stored["settings"]) != settings:
            return checkpoint.renewed_run(stored, settings, pipeline)
        return checkpoint.stored_run(stored, settings, pipeline)

    def _reads_otherwise(self, settings: RunSettings, stored: Stored, start: Stored) -> bool:
        last = RunSettings.of(stored["settings"])
        if any(getattr(settings, name) != getattr(last, name) for name in settling.READING):
            return True
        before, now = (one["run"]["counts"]["rejected"].get("pipeline") for one in (start, stored))
        pipeline = None if before == now else named_pipeline(settings.pipeline)
        is_mended = pipeline is not None and pipeline.source != stored["pipeline"]["source"]
        return bool(is_mended or self._notes["decoding"] != stored["decoding"])

    def save(self, run: Run) -> None:
        progress = pack((run.trainee.version, run.counts.records, run.positions))
        if progress != self._saved_progress:
            # A run that is killed cannot say so, but the next one starts with its last model.
            event = END_OF_RUN if self._saved_progress is None else None
            self._write(run, checkpoint.contents(run), event)
        self._saved_progress, self.saved_at = progress, time.time()

    def _write(self, run: Run, state: Stored, event: str | None) -> None:
        version = state["version"]
        if version != self._learned_under[0]:
            self._learned_under = version, state["settings"]
        self._kept.keep(run.trainee, state, event)
        state |= self._notes | {"learned_under": self._learned_under[1], "kept": self._kept.listed}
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
        self._kept.remove_unlisted()

    # Changing the champion, between two runs. The pipeline's state stays as bytes.

    def reopen(self) -> tuple[Stored, Run, KeptModels]:
        """The checkpoint, its run, and the kept models, which now include that run's."""
        stored = self._files.read_latest()
        if not stored["version"]:
            raise StateError(f"{self.path}: the model has learned nothing yet")
        run = self._loaded(stored, None)
        self._notes = {name: stored[name] for name in self._notes}
        self._kept = KeptModels(self.path, stored["kept"])
        state = checkpoint.contents(run) | {"pipeline": stored["pipeline"]}
        self._kept.keep(run.trainee, state, END_OF_RUN)
        return stored, run, self._kept

    def replace(
        self, run: Run, pipeline: Stored | None, overruled: dict[str, Any], event: str
    ) -> None:
        """Save a run that takes the place of the reopened one."""
        self._notes["overruled"] |= overruled
        self._write(run, checkpoint.contents(run) | {"pipeline": pipeline}, event)
