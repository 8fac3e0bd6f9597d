"""The figures of a run, as they are sent out. An undefined value is None, never 0.

`Summary` is the one table of them: the terminal, JSON, Prometheus and the docs all follow it.
"""

from typing import Any, Literal, TypedDict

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
    rolling_roc_auc: float | None
    rolling_average_precision: float | None
    rolling_flagged: float | None
    rolling_hinge_loss: float
    rolling_zero_one_loss: float
    rolling_beyond_margin: float
    rolling_inside_margin: float


class Cut(TypedDict):
    """What a threshold would have done on the labelled samples so far."""

    threshold: float
    flagged: float
    precision: float | None
    recall: float


class Drift(TypedDict):
    """A rise in error."""

    samples: int
    error_before: float
    error_after: float


def _count(title: str, description: str) -> Any:
    """A number that only rises."""
    return Field(title=title, description=description, json_schema_extra={"sort": "count"})


def _level(title: str, description: str) -> Any:
    """A number of things that there are just now."""
    return Field(title=title, description=description, json_schema_extra={"sort": "level"})


def _metric(title: str, description: str) -> Any:
    """A judgement of the answers, which has a rolling twin."""
    return Field(title=title, description=description, json_schema_extra={"sort": "metric"})


class _Figures(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class _RecordCounts(_Figures):
    records: int = _count("records", "Records read")
    samples: int = _count("learned", "Samples learned")
    unlabelled: int = _count("unlabelled", "Records predicted without a label, or with weight 0")
    tombstones: int = _count("tombstones", "Messages without a value, skipped")
    rejected: int = _count("rejected", "Records refused")
    rejected_by_reason: dict[str, int] = Field(description="Records refused, by reason")


class Quality(_Figures):
    """How one model's answers have done."""

    accuracy: float | None = _metric("accuracy", "Share of right predictions")
    baseline_accuracy: float | None = _metric(
        "  baseline (commonest class)", "Accuracy of answering the commonest class"
    )
    precision: float | None = _metric("precision", "Share of predicted positives that are positive")
    recall: float | None = _metric("recall", "Share of positives that were predicted")
    f1: float | None = _metric("F1", "Harmonic mean of precision and recall")
    roc_auc: float | None = _metric("ROC AUC", "Chance that a positive ranks above a negative")
    average_precision: float | None = _metric(
        "average precision", "Area under the precision-recall curve"
    )
    log_loss: float | None = _metric("log loss", "Mean of -log of the true class's probability")
    flagged: float | None = _metric("flagged", "Share of all served records answered positive")
    hinge_loss: float | None = _metric("hinge loss", "Mean of max(0, 1 - margin)")
    zero_one_loss: float | None = _metric("0/1 loss", "Share of wrong predictions")
    beyond_margin: float | None = _metric(
        "beyond the margin", "Share of samples on or beyond the margin"
    )
    inside_margin: float | None = _metric(
        "right but inside it", "Share of samples right but inside the margin"
    )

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

    ranking_window: int = Field(description="Labelled samples that the next three figures cover")
    rolling_roc_auc: float | None = Field(description="ROC AUC over the ranking window")
    rolling_average_precision: float | None = Field(
        description="Average precision over the ranking window"
    )
    rolling_log_loss: float | None = Field(description="Log loss over the ranking window")
    rolling_flagged: float | None = Field(description="Share of the latest records flagged")

    drift_events: int = _count("drift events", "Rises in error that were reported")


class Lead(_Figures):
    """How far a challenger is ahead of the champion, on the samples that both have answered."""

    lead: float = Field(description="Mean for a sample; above 0, the challenger is the better")
    p_value: float = Field(
        description="Chance of so clear a difference, at any time, if none exists"
    )
    verdict: Literal["ahead", "behind", "undecided"] = Field(description="At a p-value of 0.05")


class ChallengerSummary(Quality):
    """A challenger's figures, since its comparison with the champion began."""

    settings: dict[str, Any] = Field(description="The champion's settings that it changes")
    samples: int = Field(description="Samples learned")
    compared: int = Field(description="Samples on which it and the champion were both judged")
    accuracy_lead: Lead | None = Field(description="Its accuracy, less the champion's")
    log_loss_lead: Lead | None = Field(description="The champion's log loss, less its own")
    weight_norm: float = Field(description="Euclidean norm of its weights")
    confusion: list[list[int]] = Field(description="Counts by true class, then predicted class")


class Summary(Quality, _RecordCounts):
    """Rolling figures cover the last `window` labelled samples, the others the state's whole life.

    Every metric judges the score that a sample was given before it was learned. With many classes,
    precision, recall and F1 are macro averages.
    """

    pending: int = _level("pending", "Records and labels that wait for each other")
    held: int = _level("held", "Pending records that have their label, and wait to be of age")
    judged_age_seconds: float | None = Field(
        description="Age of the newest record that the metrics have judged, in the stream's time"
    )
    late_labels: int = _count("late labels", "Labels that came apart from their records")
    corrections: int = _count("corrections", "Labels that differed from their id's last one")
    stray_times: int = _count("stray times", "Times far ahead of the stream, which moved no clock")
    duplicates: int = _count("duplicates", "Records and labels whose id had come already")
    expired: int = _count("expired", "Ids that waited longer than max_age")
    evicted: int = _count("evicted", "Ids settled early, to stay within max_pending")

    model_version: int = Field(description="Rises with each step, promotion and rollback")
    learning_rate: float = Field(description="Rate of the next step")
    weight_norm: float = Field(description="Euclidean norm of the weights that the penalty acts on")
    features: int = _level("features", "Names with a weight of their own")
    hashed_values: int = _count(
        "hashed values", "Values learned in the shared table, past max_features"
    )
    stray_words: int = _count("stray words", "Words learned from fields of numbers")
    missing_fields: int = _level(
        "missing fields", "Fields that the model has always had and the records now lack"
    )
    classes: list[Any] = Field(description="The labels, in the order of the confusion matrix")
    confusion: list[list[int]] = Field(description="Counts by true class, then predicted class")
    challengers: dict[str, ChallengerSummary] = Field(description="Each one's figures, by name")


def titles(*sorts: Literal["count", "level", "metric"]) -> dict[str, str]:
    """The figures of these sorts, with the title under which people see each."""
    return {
        name: str(field.title)
        for name, field in Summary.model_fields.items()
        if field.json_schema_extra in [{"sort": sort} for sort in sorts]
    }
