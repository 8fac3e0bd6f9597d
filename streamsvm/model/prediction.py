"""The answer that is sent out for a record."""

from typing import Any, TypedDict


class Prediction(TypedDict):
    """With two classes the score and the probability are those of the positive class; with more,
    those of the predicted one."""

    label: Any
    score: float
    probability: float
    model_version: int


class Explanation(TypedDict):
    """The largest contributions to a score, by name and largest first. With the remainder, which
    includes the intercept, they add up to the score."""

    contributions: dict[str, float]
    remainder: float
