"""Models with other settings, which learn the champion's samples and answer nobody."""

from collections.abc import Iterator, Mapping
from typing import Any

from streamsvm.errors import SettingsError
from streamsvm.features.alignment import padded
from streamsvm.metrics.comparison import Comparison
from streamsvm.metrics.summary import ChallengerSummary
from streamsvm.model.learner import Learner
from streamsvm.run.trainee import Trainee
from streamsvm.settings import LIVE_PARAMETERS, Parameters, RunSettings, with_changes
from streamsvm.store.parts import restore, snapshot
from streamsvm.svm import SVM, revive

_WEIGHTS_FIT_ANY = (*LIVE_PARAMETERS, "power")
"""The parameters that have no part in what a weight means."""
WARM_UP = 1000
"""How many samples a challenger that starts behind learns before its answers are compared."""


class Challenger(Trainee):
    """Its metrics cover the time in which neither it nor the champion has changed its settings."""

    STORED = "scorecard first_version since ready_at comparison"

    def __init__(
        self, name: str, model: SVM, settings: RunSettings, since: int, ready_at: int
    ) -> None:
        super().__init__(model, settings.window)
        self.name, self.changes = name, settings.challenger[name]
        self.since = since
        """How many records had been read when that time began."""
        self.ready_at = ready_at
        """Its answers are compared once it has taken this many steps."""
        self.comparison = Comparison(self.learner.many)

    def summary(self) -> ChallengerSummary:
        figures = self.figures() | self.comparison.figures()
        return ChallengerSummary.model_construct(**figures, settings=self.changes)


class Challengers:
    """Those that the settings name."""

    def __init__(self, champion: SVM, settings: RunSettings) -> None:
        self._champion, self._settings = champion, settings
        self._members: dict[str, Challenger] = {}

    def __iter__(self) -> Iterator[Challenger]:
        return iter(self._members.values())

    def models(self) -> dict[str, SVM]:
        return {one.name: one.model for one in self}

    def line_up(self, earlier: Mapping[str, SVM], records: int) -> None:
        """Start the comparisons, after this many records. Each one goes on from the weights
        of the `earlier` model of its name, or else the champion's, if they fit its settings."""
        for name, changes in self._settings.challenger.items():
            if name.casefold() == "champion":
                raise SettingsError(f"challenger {name}: that name is for the model that answers")
            try:
                parameters = Parameters.of(with_changes(parameters_of(self._champion), changes))
                model = _model_under(parameters, self._champion, earlier.get(name))
            except SettingsError as error:
                raise SettingsError(f"challenger {name}: {error}") from None
            fields, kinds = model._learner.encoder.fields, self._champion._learner.encoder.fields
            fields.declare(kinds.declared, withdrawn=fields.declared.keys() - kinds.declared.keys())
            ready_at = min(WARM_UP, self._champion._learner.step.t)
            self._members[name] = Challenger(name, model, self._settings, records, ready_at)

    def stored(self) -> dict[str, Any]:
        return {
            one.name: {
                "model": one.model.__getstate__(),
                "champion": parameters_of(self._champion),
                "record": snapshot(one),
            }
            for one in self
        }

    def restore(self, stored: Mapping[str, Any], records: int) -> None:
        """Go on with the stored ones that the settings still name, and start the others."""
        staying = stored.keys() & self._settings.challenger.keys()
        models = {name: revive(stored[name]["model"]) for name in staying}
        self.line_up(models, records)
        for name in staying:
            member, old_champion = self._members[name], Parameters.of(stored[name]["champion"])
            is_same_champion = old_champion == self._champion._learner.parameters
            if member.model is models[name] and is_same_champion:
                restore(member, stored[name]["record"])


def parameters_of(model: SVM) -> dict[str, Any]:
    parameters: dict[str, Any] = model._learner.parameters.part(Parameters)
    return parameters


def differences(model: SVM, other: Mapping[str, Any]) -> dict[str, Any]:
    """The model's parameters that are not as in `other`."""
    return {name: value for name, value in parameters_of(model).items() if value != other[name]}


def _model_under(parameters: Parameters, champion: SVM, earlier: SVM | None) -> SVM:
    wanted = parameters.part(Parameters)
    if earlier is not None and not differences(earlier, wanted):
        return earlier
    for donor in filter(None, (earlier, champion)):
        if differences(donor, wanted).keys() <= set(_WEIGHTS_FIT_ANY):
            return revive(donor.__getstate__() | {"parameters": wanted})
    model = type(champion)(**wanted)
    share_classes(champion._learner, model._learner)
    return model


def share_classes(teacher: Learner, learner: Learner) -> None:
    """Give a learner the classes that it lacks, under the teacher's numbers. The metrics and the
    answers that wait for labels know a class by its number."""
    if teacher.labels.spelled:
        labels, classes = learner.labels, list(teacher.labels.classes)
        labels.counts = padded(labels.counts, max(len(classes), 1))
        labels.spell(classes)
        learner.restored()
        if learner.forest is not None and learner.forest.trees.count:
            learner.forest.leaves.make_room(len(learner.weights), 0, False)
