"""A run as a checkpoint holds it, and back."""

from pathlib import Path
from typing import Any

from streamsvm.errors import StateError
from streamsvm.records.schema import declared_kinds, implied_kinds
from streamsvm.run.pipeline.pickling import pickled, take_state
from streamsvm.run.pipeline.pipeline import Pipeline
from streamsvm.run.run import Run
from streamsvm.settings import LIVE_PARAMETERS, RunSettings
from streamsvm.store import file
from streamsvm.store.parts import restore, snapshot
from streamsvm.svm import revive

Stored = dict[str, Any]


def contents(run: Run) -> Stored:
    with run.trainee.learner:  # a request to the HTTP port goes through the pipeline too
        pipeline = run.pipeline and pickled(run.pipeline)
    return {
        "version": run.trainee.version,
        "settings": run.settings.part(RunSettings),
        "model": run.model.__getstate__(),
        "challengers": run.challengers.stored(),
        "pipeline": pipeline,
        "run": snapshot(run),
    }


def lessons(stored: Stored) -> tuple[int, int]:
    """It changes whenever a sample is learned, or a record gets its label and is held. Either
    shows that the records are read rightly, and under `expired_label` weeks pass with only the
    second."""
    return stored["version"], stored["run"]["pending"]["held"]


def of_saved_model(path: Path) -> Stored:
    """The checkpoint of a run that has this file's model, and has read nothing."""
    saved = file.read(path)
    if saved.get("pipeline"):
        raise StateError(f"{path} needs the pipeline's state: name its state folder instead")
    model = revive(saved["model"])
    settings = saved["model"]["parameters"] | {"multiclass": model._multiclass}
    run = Run(model, RunSettings.of(settings))
    run.trainee.version_offset = saved.get("version", run.trainee.version) - run.trainee.version
    stored = contents(run) | {"decoding": "", "kept": [], "given": {}, "overruled": {}}
    return stored | {"learned_under": stored["settings"]}


def stored_run(stored: Stored, settings: RunSettings, pipeline: Pipeline | None) -> Run:
    """Kinds that were declared after the model last learned do not bind it."""
    model = revive(stored["model"])
    model.change(**{name: getattr(settings, name) for name in LIVE_PARAMETERS})
    earlier = (RunSettings.of(stored[key]) for key in ("settings", "learned_under"))
    tried, kept = (declared_kinds(rules) | implied_kinds(rules) for rules in earlier)
    model._learner.encoder.fields.declare({}, withdrawn=tried.keys() - kept.keys())
    run = Run(model, settings, pipeline)
    restore(run, stored["run"])
    run.challengers.restore(stored["challengers"], run.counts.records)
    return run


def renewed_run(stored: Stored, settings: RunSettings, pipeline: Pipeline | None) -> Run:
    """A model that has learned nothing takes any settings. What it has read still counts."""
    run = Run(Run.new_model(settings), settings, pipeline)
    renewed = {"trainee": snapshot(run.trainee)}
    if settings.multiclass != stored["settings"]["multiclass"]:
        renewed["pending"] = snapshot(run.pending)
    restore(run, stored["run"] | renewed)
    run.challengers.line_up({}, run.counts.records)
    return run


def restore_pipeline(pipeline: Pipeline | None, stored: Stored, may_differ: bool) -> None:
    """Give the pipeline that the user has named its state, if the checkpoint has that."""
    if pipeline and stored["pipeline"] and stored["pipeline"]["name"] == pipeline.name:
        take_state(pipeline, stored["pipeline"], may_differ)
