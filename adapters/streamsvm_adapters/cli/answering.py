"""The settings that `predict` and `serve` share."""

from pydantic import Field

from streamsvm.settings import Piping, Rules


class Answering(Piping, Rules):
    """The answers."""

    threshold: float | None = Field(
        None, gt=0, lt=1, description="answer positive above this probability (default: as stored)"
    )
