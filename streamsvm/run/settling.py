"""Which settings a stored run goes on with: the stored ones, or those that the user gives."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from streamsvm.errors import SettingsError, quote
from streamsvm.run.checkpoint import Stored, lessons
from streamsvm.settings import (
    LIVE_PARAMETERS,
    Challenging,
    Parameters,
    Rules,
    RunSettings,
    with_changes,
)

LIVE = (*LIVE_PARAMETERS, "window", "challenger", "max_age", "max_pending", "expired_label")
"""The settings that hold from the start that gives them, whether or not it learns anything."""
FIXED = [name for name in (*Parameters.model_fields, "multiclass") if name not in LIVE]
CLASSES = ("labels", "multiclass")
READING = (*Rules.model_fields, *CLASSES, "pipeline")
"""Those that can make a run pass over a record."""

log = logging.getLogger("streamsvm")


def kept_settings(stored: Stored) -> dict[str, Any]:
    """The settings of the last lesson, and the latest of the live ones."""
    live = {name: stored["settings"][name] for name in LIVE if any(lessons(stored))}
    return dict(stored["learned_under"]) | live


def have_changed(names: Iterable[str], stored: Stored, settings: RunSettings) -> bool:
    last = RunSettings.of(stored["settings"])
    return any(getattr(settings, name) != getattr(last, name) for name in names)


def choice_of_models(given: RunSettings) -> dict[str, Any]:
    """The given settings that a promotion or a rollback can go against."""
    return given.part(Parameters, given=True) | given.part(Challenging, given=True)


def still_overruled(stored: Stored, given: RunSettings) -> dict[str, Any]:
    """A daemon is often started again with the very flags that it had before a promotion or a
    rollback. They must not undo it, so each is passed over until it is changed or left out."""
    overruled = RunSettings.of(stored["overruled"])
    return {
        name: value
        for name, value in choice_of_models(given).items()
        if name in stored["overruled"] and value == getattr(overruled, name)
    }


def settle(stored: Stored, given: RunSettings, path: Path) -> RunSettings:
    """A setting that is not given stays as it was when the model last learned."""
    settings = RunSettings.of(kept_settings(stored) | {"delay": 0})
    chosen = given.part(RunSettings, given=True)
    for name in still_overruled(stored, given):
        if chosen.pop(name) != getattr(settings, name):
            log.warning(
                "--%s is as it was before the last promotion or rollback, which stands: remove it",
                name.replace("_", "-"),
            )
    has_learned, holds_labels = lessons(stored)
    for name in FIXED if has_learned else CLASSES if holds_labels else ():
        if name in chosen and chosen[name] != getattr(settings, name):
            raise SettingsError(
                f"{name} is {quote(chosen[name])}, but the model in {path} has "
                f"{quote(getattr(settings, name))}: leave it out, or use a new state folder"
            )
    if settings.pipeline:
        check_pipeline(settings.pipeline, given.pipeline, path)
    return RunSettings.of(with_changes(settings.part(RunSettings), chosen))


def check_pipeline(needed: str | None, given: str | None, path: Path) -> None:
    if needed and given != needed:
        raise SettingsError(
            f"the model in {path} needs --pipeline {quote(needed)[1:-1]}. Give that each time: "
            "the pipeline's state is a pickle, which is loaded only when you name the pipeline"
        )
    if given and not needed:
        raise SettingsError(f"the model in {path} has learned without a pipeline: leave it out")
