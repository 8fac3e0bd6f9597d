"""Putting another model in the champion's place: a challenger, or an earlier model.

The stream's side of the run stays as it is, and so do the metrics of the answers that were served.
"""

from collections.abc import Mapping
from itertools import count
from typing import Any, NamedTuple

from streamsvm.errors import SettingsError, listed, quote
from streamsvm.run.challengers import differences, parameters_of, share_classes
from streamsvm.run.resuming import StateFolder
from streamsvm.run.run import Run
from streamsvm.run.settling import FIXED
from streamsvm.settings import Challenging, Parameters, RunSettings, with_changes
from streamsvm.store.parts import restore, snapshot
from streamsvm.svm import SVM, revive

MOST_CHALLENGERS = Challenging.model_json_schema()["properties"]["challenger"]["maxProperties"]


def promote(folder: StateFolder, name: str) -> Run:
    """The former champion goes on as a challenger, under the name `previous`."""
    stored, run, _ = folder.reopen()
    models = run.challengers.models()
    if name not in models:
        there = f"only {listed(models, 16)}" if models else "nor any other"
        raise SettingsError(f"there is no challenger {quote(name)}, {there}")
    champion = models.pop(name)
    if not champion._learner.step.t:
        raise SettingsError(f"the challenger {name} has learned nothing yet")
    names = (f"previous-{number}" if number > 1 else "previous" for number in count(1))
    models[next(one for one in names if one not in models)] = run.model
    parameters = parameters_of(champion)
    challengers = {name: differences(model, parameters) for name, model in models.items()}
    successor = _under(run, champion, challengers, models)
    overruled = _going_against(stored["given"], successor)
    folder.replace(successor, stored["pipeline"], overruled, f"promotion of {name}")
    return successor


class Rollback(NamedTuple):
    restored: int
    """The version that the model had."""
    version: int
    """The one that it has now."""
    changes: dict[str, Any]
    """Its parameters that are not those of the model that it has replaced."""
    challengers: list[str] | None
    """Their names, if it has undone a promotion and so changed them."""


def roll_back(folder: StateFolder, version: int) -> Rollback:
    """Restore the latest model that is kept at or before `version`.

    The challengers and the pipeline's supervised steps have learned the same labels, so they go
    back too. A step that was added since starts anew.
    """
    stored, run, kept_models = folder.reopen()
    kept, pipeline = kept_models.read(version), stored["pipeline"]
    if kept["version"] == run.trainee.version:
        raise SettingsError(
            f"version {kept['version']} is the one that answers: give an earlier one"
        )
    if pipeline:
        old = kept["pipeline"]["supervised"] if kept["pipeline"] else {}
        pipeline = pipeline | {"supervised": {key: old.get(key) for key in pipeline["supervised"]}}
    champion = revive(kept["model"])
    earlier = {name: revive(state) for name, state in kept["challengers"].items()}
    for model in (champion, *earlier.values()):
        share_classes(run.trainee.learner, model._learner)
    fields = run.trainee.learner.encoder.fields
    champion._learner.encoder.fields.suggest(fields.declared)
    lineup = _before_promotion(run, champion, earlier)
    successor = _under(
        run, champion, run.settings.challenger if lineup is None else lineup, earlier
    )
    settled = FIXED if lineup is None else [*FIXED, *Challenging.model_fields]
    fixed = {name: value for name, value in stored["given"].items() if name in settled}
    overruled = _going_against(fixed, successor)
    folder.replace(successor, pipeline, overruled, f"rollback to {kept['version']}")
    changes = differences(champion, parameters_of(run.model))
    names = None if lineup is None else list(lineup)
    return Rollback(kept["version"], successor.trainee.version, changes, names)


def _before_promotion(run: Run, champion: SVM, earlier: Mapping[str, SVM]) -> dict[str, Any] | None:
    """The challengers of a restored `champion`, if one of today's would be its twin, as a former
    champion is. Those that it had come back, and the others stay unless they repeat one."""
    restored, named = parameters_of(champion), run.settings.challenger

    def applied(changes: Mapping[str, Any]) -> dict[str, Any]:
        return Parameters.of(with_changes(restored, changes)).part(Parameters)

    rivals = [one for one in run.challengers if differences(one.model, parameters_of(run.model))]
    if not any(applied(one.changes) == restored for one in rivals):
        return None
    lineup = {name: differences(model, restored) for name, model in earlier.items()}
    taken = [restored, *map(parameters_of, earlier.values())]
    for name, model in run.challengers.models().items():
        is_repeat = applied(named[name]) in taken or parameters_of(model) in taken
        if name not in lineup and not is_repeat and len(lineup) < MOST_CHALLENGERS:
            lineup[name] = named[name]
    return lineup


def _going_against(given: Mapping[str, Any], run: Run) -> dict[str, Any]:
    flags = RunSettings.of(given)
    return {n: value for n, value in given.items() if getattr(flags, n) != getattr(run.settings, n)}


def _under(run: Run, champion: SVM, challengers: Any, donors: Mapping[str, SVM]) -> Run:
    """`challengers` is the setting of that name. They go on from the weights of the `donors`."""
    settings = (
        run.settings.part(RunSettings) | parameters_of(champion) | {"challenger": challengers}
    )
    successor = Run(champion, RunSettings.of(settings))
    restore(successor, snapshot(run))
    successor.trainee.succeed(run.trainee)
    successor.pending.first_since_succession = run.pending.entries.end
    successor.delayed.first_since_succession = run.delayed.end
    successor.begin_era()
    successor.challengers.line_up(donors, run.counts.records)
    return successor
