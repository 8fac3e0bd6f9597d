"""A state folder: which checkpoint to go on from, and what a new one must keep."""

import logging
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from streamsvm.errors import StateError
from streamsvm.run import checkpoint, settling
from streamsvm.run.checkpoint import Stored, lessons
from streamsvm.run.late.keeping import WaitingFile
from streamsvm.run.pipeline.naming import named_pipeline
from streamsvm.run.pipeline.pickling import is_edited
from streamsvm.run.run import Run
from streamsvm.run.versions import END_OF_RUN, KeptModels, Version, version_of
from streamsvm.settings import LIVE_PARAMETERS, RunSettings, Settings
from streamsvm.store.checkpoints import CheckpointFiles
from streamsvm.store.packing import pack

log = logging.getLogger("streamsvm")


def folder_for(path: Path) -> Path:
    """A run from a saved model leaves that file alone, and keeps its state beside it."""
    return path.with_name(f"{path.name}.state") if path.is_file() else path


def _refused_by_pipeline(stored: Stored) -> int:
    count: int = stored["run"]["counts"]["rejected"].get("pipeline", 0)
    return count


class StateFolder:
    """As a context manager, it creates the folder and keeps other processes out. It may also be
    given a file that `save` wrote.

    Beside the latest checkpoint it keeps that of the earliest start since which nothing has been
    learned or held. Going back there loses no label, and gives corrected settings the records
    that wrong ones passed over.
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
        self._start_lessons: tuple[int, int] | None = None
        self._learned_under: tuple[tuple[int, int], dict[str, Any]] = (0, 0), {}
        """The `lessons`, and the settings under which they were reached."""
        self._has_gone_back = False

    def __enter__(self) -> Self:
        if self._names_a_model and not self.path.exists():
            checkpoint.of_saved_model(self._named)  # no folder is made beside any other file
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

    @property
    def _names_a_model(self) -> bool:
        return self._named != self.path

    @property
    def is_latest_damaged(self) -> bool:
        """Whether the previous checkpoint was read in its place."""
        return self._files.is_latest_damaged

    def _read_latest(self) -> Stored:
        """Until a saved model has a folder beside it, that model is all there is."""
        if self._names_a_model and not self._files.exist():
            return checkpoint.of_saved_model(self._named)
        return self._files.read_latest()

    def load(self, given: Settings | None = None) -> Run:
        """The run as it was last saved, under the settings that it would go on with.

        With `given` settings it is for answering: it has those, its pipeline, and no challengers.
        Without, it is to be looked at, and its pipeline is not run.
        """
        chosen = given.part(RunSettings, given=True) if given else {}
        if self._names_a_model:  # which cannot tell what pipeline it was learned behind
            stored = checkpoint.of_saved_model(self._named)
            if self._files.exist():
                log.info("%s is as it was saved; what came since is in %s", self._named, self.path)
        else:
            stored = self._files.read_latest()
            if given:
                needed = stored["settings"]["pipeline"]
                settling.check_pipeline(needed, chosen.get("pipeline"), self.path)
        return self._loaded(stored, chosen | {"challenger": {}, "delay": 0} if given else {})

    def _loaded(self, stored: Stored, chosen: dict[str, Any]) -> Run:
        pipeline = named_pipeline(chosen.get("pipeline"))
        checkpoint.restore_pipeline(pipeline, stored, may_differ=False)
        settings = stored["settings"] | settling.kept_settings(stored)
        settings |= {"pipeline": stored["settings"]["pipeline"]} | chosen
        run = checkpoint.stored_run(stored, RunSettings.of(settings), pipeline)
        run.pending.entries.open_database = CheckpointFiles(self.path).open_database
        return run

    def versions(self) -> list[Version]:
        """The kept models, oldest first. The last is the one that answers."""
        stored = self._read_latest()
        listed = KeptModels(self.path, stored["kept"]).listed
        if stored["version"] and not (listed and listed[-1]["version"] == stored["version"]):
            trainee, status = self._loaded(stored, {}).trainee, self._named.stat()
            listed.append(version_of(trainee, status.st_mtime, len(pack(stored["model"]))))
        return listed

    # Going on.

    def resume(self, given: RunSettings, decoding: str = "") -> Run:
        """The stored run, or a new one. `decoding` tells one way of decoding the source from
        another."""
        self._waiting.close()
        self._saved_progress = self._start_lessons = None
        self._notes |= {"decoding": decoding, "given": settling.choice_of_models(given)}
        if self._names_a_model:
            log.info("%s stays as it is; the state is in %s", self._named, self.path)
        if self._names_a_model or self._files.exist():
            run = self._resumed(self._read_latest(), given)
        else:
            run = Run.of(RunSettings.of(given.part(RunSettings)))
        self._waiting.attach(run.pending.entries)
        return run

    def _resumed(self, stored: Stored, given: RunSettings) -> Run:
        self._learned_under = lessons(stored), stored["learned_under"]
        self._kept = KeptModels(self.path, stored["kept"])
        self._notes["overruled"] = settling.still_overruled(stored, given)
        settings = settling.settle(stored, given, self._named)
        pipeline = named_pipeline(settings.pipeline)
        is_new_code = is_edited(pipeline, stored["pipeline"])

        start = self._files.read_start()
        if start and lessons(start) == lessons(stored):
            self._start_lessons = lessons(start)
            self._waiting.spare(start["run"]["pending"]["entries"])
            is_mended = is_new_code and _refused_by_pipeline(start) != _refused_by_pipeline(stored)
            if is_mended or self._reads_otherwise(settings, stored):
                log.warning(
                    "the record settings changed: reading again what the old ones passed over"
                )
                stored, self._has_gone_back = start, True
        checkpoint.restore_pipeline(pipeline, stored, may_differ=True)
        if stored["version"] == 0 and RunSettings.of(stored["settings"]) != settings:
            return checkpoint.renewed_run(stored, settings, pipeline)
        run = checkpoint.stored_run(stored, settings, pipeline)
        if is_new_code or settling.have_changed((*LIVE_PARAMETERS, "pipeline"), stored, settings):
            run.begin_era()
        return run

    def _reads_otherwise(self, settings: RunSettings, stored: Stored) -> bool:
        decodes_otherwise: bool = self._notes["decoding"] != stored["decoding"]
        return decodes_otherwise or settling.have_changed(settling.READING, stored, settings)

    def save(self, run: Run) -> None:
        progress = pack((run.trainee.version, run.counts.records, run.positions))
        if progress != self._saved_progress:
            # A run that is killed cannot say so, but the next one starts with its last model.
            event = END_OF_RUN if self._saved_progress is None else None
            self._write(run, checkpoint.contents(run), event)
        self._saved_progress, self.saved_at = progress, time.time()

    def _write(self, run: Run, state: Stored, event: str | None) -> None:
        if lessons(state) != self._learned_under[0]:
            self._learned_under = lessons(state), state["settings"]
        self._kept.keep(run.trainee, state, event)
        state |= self._notes | {"learned_under": self._learned_under[1], "kept": self._kept.listed}
        self._waiting.commit()
        if self._start_lessons is None:
            self._files.write_start(state)
            self._start_lessons = lessons(state)
            self._waiting.spare(state["run"]["pending"]["entries"])
        self._files.write_latest(state)
        if self._has_gone_back:  # the previous checkpoint's entries are about to be overwritten
            self._files.write_latest(state)
            self._has_gone_back = False
        if lessons(state) != self._start_lessons:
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
        run = self._loaded(stored, {})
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
