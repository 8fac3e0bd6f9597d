"""The figures of a run, as they are sent out. An undefined value is None, never 0."""

from typing import Any, TypedDict

from pydantic import BaseModel, ConfigDict, Field


class Point(TypedDict):
    """The figures after a given number of samples: a row of the progress table or of a chart."""

    samples: int
    accuracy: float
    hinge_loss: float
    zero_one_loss: float
    learning_rate: float
    rolling_accuracy: float
    rolling_baseline_accuracy: float
    rolling_f1: float | None
    rolling_hinge_loss: float
    rolling_zero_one_loss: float
    rolling_beyond_margin: float
    rolling_inside_margin: float


class Drift(TypedDict):
    """A rise in error."""

    samples: int
    error_before: float
    error_after: float


class Summary(BaseModel):
    """Rolling figures cover the last `window` labelled samples, the others the state's whole life.

    Every metric judges the score that a sample was given before it was learned. With many classes,
    precision, recall and F1 are macro averages.
    """

    model_config = ConfigDict(frozen=True, defer_build=True)

    records: int = Field(description="Records read")
    samples: int = Field(description="Samples learned")
    unlabelled: int = Field(description="Records predicted without a label, or with weight 0")
    tombstones: int = Field(description="Messages without a value, skipped")
    rejected: int = Field(description="Records refused")
    rejected_by_reason: dict[str, int] = Field(description="Records refused, by reason")

    accuracy: float | None = Field(description="Share of right predictions")
    baseline_accuracy: float | None = Field(description="Accuracy of answering the commonest class")
    precision: float | None = Field(description="Share of predicted positives that are positive")
    recall: float | None = Field(description="Share of positives that were predicted")
    f1: float | None = Field(description="Harmonic mean of precision and recall")
    hinge_loss: float | None = Field(description="Mean of max(0, 1 - margin)")
    zero_one_loss: float | None = Field(description="Share of wrong predictions")
    beyond_margin: float | None = Field(description="Share of samples on or beyond the margin")
    inside_margin: float | None = Field(description="Share of samples right but inside the margin")

    window: int = Field(description="Labelled samples that the rolling figures cover")
    rolling_accuracy: float | None = Field(description="Accuracy over the window")
    rolling_baseline_accuracy: float | None = Field(description="Baseline over the window")
    rolling_precision: float | None = Field(description="Precision over the window")
    rolling_recall: float | None = Field(description="Recall over the window")
    rolling_f1: float | None = Field(description="F1 over the window")
    rolling_hinge_loss: float | None = Field(description="Hinge loss over the window")
    rolling_zero_one_loss: float | None = Field(description="0/1 loss over the window")
    rolling_beyond_margin: float | None = Field(description="Share beyond the margin in the window")
    rolling_inside_margin: float | None = Field(description="Share inside the margin in the window")

    drift_events: int = Field(description="Rises in error that were reported")
    pending: int = Field(description="Records and labels that wait for each other")
    duplicates: int = Field(description="Records and labels whose id had come already")
    expired: int = Field(description="Ids that waited longer than max_age")
    evicted: int = Field(description="Ids dropped to stay within max_pending")

    model_version: int = Field(description="Samples that the model has learned in its life")
    learning_rate: float = Field(description="Rate of the next step")
    weight_norm: float = Field(description="Euclidean norm of the weights that the penalty acts on")
    features: int = Field(description="Names with a weight of their own")
    hashed_values: int = Field(description="Values learned in the shared table, past max_features")
    classes: list[Any] = Field(description="The labels, in the order of the confusion matrix")
    confusion: list[list[int]] = Field(description="Counts by true class, then predicted class")
