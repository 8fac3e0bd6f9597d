"""Every setting of a model and of a run, declared and validated once.

The command line makes its flags, environment variables and TOML keys from these fields.
"""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from streamsvm.errors import SettingsError, quote

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def _seconds(value: object) -> object:
    if not isinstance(value, str):
        return value
    unit = _SECONDS.get(value[-1:])
    try:
        return float(value[:-1]) * unit if unit else float(value)
    except ValueError:
        raise ValueError("should be seconds, or such as 90s, 15m, 2h or 30d") from None


Duration = Annotated[float, BeforeValidator(_seconds), Field(gt=0)]
"""Seconds, or text such as `90s`, `15m`, `2h` and `30d`."""


class Settings(BaseModel):
    """A group of settings."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Validate `values`. The error names each wrong setting, and never repeats its value."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            faults = (
                (*map(str, fault["loc"][:1]), fault["msg"].removeprefix("Value error, "))
                for fault in error.errors()
            )
            raise SettingsError("; ".join(map(": ".join, faults))) from None

    def part(self, group: type["Settings"], given: bool = False) -> dict[str, Any]:
        """The values that belong to `group`; with `given`, only those that the user set."""
        names = [name for name in group.model_fields if not given or name in self.model_fields_set]
        return {name: getattr(self, name) for name in names}


class Parameters(Settings):
    """What shapes a model: the arguments of `OnlineSVM` and `MulticlassSVM`."""

    C: float | None = Field(
        None, gt=0, description="price of slack; smaller gives a wider margin (default: no penalty)"
    )
    l2: float | None = Field(None, ge=0, description="a fixed L2 penalty, in place of C")
    learning_rate: float = Field(1.0, gt=0, le=1e9, description="scales every step")
    power: float = Field(0.5, ge=0, le=1, description="how fast the learning rate decays")
    adaptive: bool = Field(True, description="scale the step to raw data; off is the plain step")
    average: bool | None = Field(
        None, description="answer with the help of averaged weights (default: when adaptive)"
    )
    labels: tuple[Any, ...] | None = Field(
        None, description="the classes, as NEG,POS, unless they are true/false, yes/no, 1/0 or ±1"
    )
    class_weight: Literal["balanced"] | dict[Any, Annotated[float, Field(gt=0)]] | None = Field(
        None, description="'balanced', or a weight for each class, as LABEL=WEIGHT,..."
    )
    max_features: int = Field(
        2**18, ge=1, le=2**28, description="names with a weight of their own; later ones are hashed"
    )
    kernel: Literal["auto", "linear", "poly", "rbf"] = Field(
        "auto", description="shape of the boundary; auto grows features where the data needs them"
    )
    degree: int = Field(2, ge=2, le=4, description="poly: most features in one product")
    gamma: float | None = Field(
        None, gt=0, description="rbf: inverse width on standardised input (default: from the rows)"
    )
    n_components: int = Field(256, ge=2, le=2**14, description="rbf: random Fourier features")
    seed: int = Field(0, ge=0, lt=2**32, description="auto, rbf: seed of the random choices")
    threshold: float = Field(
        0.5, gt=0, lt=1, description="the probability above which the answer is positive"
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.C is not None and self.l2 is not None:
            raise ValueError("give C or l2, not both")
        if self.labels is not None and not 2 <= len(self.labels) == len(set(self.labels)):
            raise ValueError("labels must name at least two classes, each once")
        return self


LIVE_PARAMETERS = ("learning_rate", "C", "l2", "class_weight", "threshold")
"""Those that can be changed once a model exists."""


class Rules(Settings):
    """How a record becomes a sample."""

    label: str = Field("label", description="the field that holds the label")
    features: str | None = Field(None, description="the field that holds the features, if nested")
    weight: str | None = Field(None, description="the field that holds the sample's weight")
    id: str | None = Field(None, description="the field that joins a late label to its record")
    time: str | None = Field(None, description="the field that holds the record's time")
    categorical: tuple[str, ...] = Field((), description="fields to learn as categories")
    numeric: tuple[str, ...] = Field((), description="fields to learn as numbers")
    ignore: tuple[str, ...] = Field((), description="fields to leave out")

    def roles(self) -> tuple[str | None, ...]:
        """The fields that are not features."""
        return self.label, self.weight, self.id, self.time


class Waiting(Settings):
    """How records wait for late labels."""

    max_pending: int | None = Field(
        None, ge=1, description="most ids that wait, and most remembered (default: no limit)"
    )
    max_age: Duration = Field(30 * 86400, description="how long an id waits, in the stream's time")
    expired_label: Any = Field(None, description="the label of a record that waited out max_age")
    delay: int = Field(0, ge=0, description="simulate labels that come this many samples late")


def with_changes(parameters: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A penalty among the changes takes the place of the other kind too."""
    no_penalty = {"C": None, "l2": None} if changes.keys() & {"C", "l2"} else {}
    return {**parameters, **no_penalty, **changes}


def _checked_challengers(challengers: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    allowed = [name for name in Parameters.model_fields if name != "labels"]
    checked = {}
    for name, changes in challengers.items():
        if not re.fullmatch(r"\w[\w.-]{0,39}", name, re.ASCII):
            raise ValueError("a name has up to 40 letters, digits, dots, dashes and underscores")
        if unknown := [key for key in changes if key not in allowed]:
            raise ValueError(f"{name} cannot set {quote(unknown[0])}, only {', '.join(allowed)}")
        try:
            checked[name] = Parameters.of(changes).part(Parameters, given=True)
        except SettingsError as error:
            raise ValueError(f"{name}: {error}") from None
    return checked


def _checked_pipeline(name: str) -> str:
    if not re.fullmatch(r"\w[\w.]*:\w+", name):
        raise ValueError("should be MODULE:FUNCTION, such as features:build for features.py")
    return name


class Piping(Settings):
    """Features of your own."""

    pipeline: Annotated[str, AfterValidator(_checked_pipeline)] | None = Field(
        None, description="a function that returns a river transformer, to go before the model"
    )


class Challenging(Settings):
    """Other settings, tried on the same records."""

    challenger: Annotated[dict[str, dict[str, Any]], AfterValidator(_checked_challengers)] = Field(
        {},
        max_length=16,
        description="also run the model with these settings changed; may be repeated, or off",
    )


class RunSettings(Challenging, Piping, Waiting, Rules, Parameters):
    """The run as a whole."""

    multiclass: bool = Field(False, description="learn more than two classes")
    window: int = Field(
        1000, ge=1, le=10_000_000, description="labelled samples that rolling metrics cover"
    )
