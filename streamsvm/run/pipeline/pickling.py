"""A pipeline's state in a checkpoint."""

import logging
import pickle
from functools import cache
from typing import Any

from streamsvm.errors import SettingsError, StateError, listed
from streamsvm.run.pipeline.pipeline import Pipeline

log = logging.getLogger("streamsvm")


def pickled(pipeline: Pipeline) -> dict[str, Any]:
    """Each step is a pickle of its own, so that a rollback can put back those that learned
    from labels, and need load none."""
    import cloudpickle  # which, unlike pickle, takes a step that holds a lambda

    pickles: dict[str, Any] = {"supervised": {}, "unsupervised": {}}
    for key, step in pipeline.stateful.items():
        try:
            state = cloudpickle.dumps(step.transformer)
        except Exception as error:
            message = f"--pipeline {pipeline.name}: {key} cannot be pickled: {error}"
            raise SettingsError(message) from None
        pickles["supervised" if step.needs_label else "unsupervised"][key] = state
    return {"name": pipeline.name, "source": pipeline.source} | pickles


def is_edited(pipeline: Pipeline | None, stored: dict[str, Any] | None) -> bool:
    """Whether its module is not the one that the state was stored with."""
    return bool(pipeline and stored and pipeline.source != stored["source"])


def take_state(pipeline: Pipeline, stored: dict[str, Any], may_differ: bool) -> None:
    """Give each step the state of the stored step that is the same. If the pipeline has been
    edited and that `may_differ`, the others start anew. So does one whose state is None."""
    pickles = stored["supervised"] | stored["unsupervised"]
    new = [key for key in pipeline.stateful if key not in pickles]
    gone = [key for key in pickles if key not in pipeline.stateful]
    changes = [
        f"{what}: {listed(keys, 5)}" for what, keys in (("new", new), ("gone", gone)) if keys
    ]
    if changes:
        message = (
            f"the steps of {pipeline.name} are not those that were stored ({'; '.join(changes)})"
        )
        if not may_differ:
            raise SettingsError(f"{message}: use the code that the model learns with")
        log.warning("%s; the others go on with their state", message)
    if not may_differ and is_edited(pipeline, stored):
        _warn_of_other_code(pipeline.name, stored["source"])
    for key in filter(pickles.get, pipeline.stateful):
        try:
            pipeline.stateful[key].transformer = pickle.loads(pickles[key])
        except Exception as error:
            raise StateError(f"the state of {key} cannot be unpickled: {error!r}") from None


@cache
def _warn_of_other_code(name: str, source: int) -> None:
    """Once for each `source`, though a replica loads checkpoint after checkpoint."""
    log.warning(
        "the module of %s is not the one that the model learns with, so its features may differ. "
        "A replica takes up an edit only when it is started again",
        name,
    )
