"""The settings that `consume` and `spark` share."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from streamsvm.settings import Duration
from streamsvm_adapters.kafka.options import ReadingSettings, Topic


class DaemonSettings(ReadingSettings):
    """The daemon."""

    state: Path = Field(description="the folder of the checkpoints, or a saved model to start from")
    until_end: bool = Field(False, description="stop after the data that is there at the start")
    metrics_topic: Topic | None = Field(None, description="gets the metrics and drift events")
    dead_letter_topic: Topic | None = Field(
        None, description="gets rejected records (default: dead-letters.jsonl in the state folder)"
    )
    report_seconds: Duration = Field(10, description="time between log lines and metric messages")
    http: str = Field("127.0.0.1:9464", description="HOST:PORT of /metrics and /predict, or off")

    def written_topics(self) -> list[str | None]:
        return [self.metrics_topic, self.dead_letter_topic]

    @model_validator(mode="after")
    def _topics_fit(self) -> Self:
        if (self.topic or any(self.written_topics())) and not self.brokers:
            raise ValueError("a topic needs --brokers")
        if not set(self.topics).isdisjoint(self.written_topics()):
            raise ValueError("a topic cannot be both read and written")
        return self
