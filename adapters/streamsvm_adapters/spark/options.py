"""The settings of `streamsvm spark`."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from streamsvm.settings import RunSettings, Settings, Waiting
from streamsvm_adapters.daemon.settings import DaemonSettings
from streamsvm_adapters.files.options import FileOptions, Format
from streamsvm_adapters.kafka.options import Address, Topic

_ON_EXECUTORS = "rows and their answers stay on the executors; use `consume` or `predict`"
_EVERY_BATCH = "every micro-batch ends in a checkpoint; see --batch-records and --batch-files"
_LATE = "late labels need one process that sees the whole stream in order; use `consume`"
_PIPELINE = "a transformer's state cannot be merged across partitions; use `consume` or `replay`"
_CHALLENGER = "the partitions learn and merge only one model; use `consume` or `replay`"


def _file_option(name: str) -> Any:
    field = FileOptions.model_fields[name]
    return Field(field.default, description=field.description)


class Unavailable(Settings):
    """Refused on Spark."""

    predictions: str | None = Field(None, description=_ON_EXECUTORS)
    predictions_topic: str | None = Field(None, description=_ON_EXECUTORS)
    record: str | None = Field(None, description=_ON_EXECUTORS)
    checkpoint_seconds: str | None = Field(None, description=_EVERY_BATCH)
    checkpoint_records: str | None = Field(None, description=_EVERY_BATCH)


class SparkSettings(Unavailable, DaemonSettings, RunSettings):
    """Spark."""

    brokers: tuple[Address, ...] = Field((), description="HOST:PORT of some Kafka brokers")
    topic: tuple[Topic, ...] = Field((), description="the topics of the records")
    input: str | None = Field(None, description="in place of Kafka, a folder of files or a pattern")
    format: Format | None = _file_option("format")
    encoding: str = _file_option("encoding")
    header: bool = _file_option("header")
    separator: str | None = _file_option("separator")
    decimal: Literal[".", ","] | None = _file_option("decimal")
    start_over: bool = Field(
        False, description="if Spark's checkpoint is lost, keep the model and read --input again"
    )
    batch_records: int = Field(5_000_000, ge=1, description="most messages in a micro-batch")
    batch_files: int = Field(100, ge=1, description="most files in a micro-batch")
    master: str | None = Field(
        None, description="Spark's master (default: that of spark-submit, or the local cores)"
    )
    conf: dict[str, str] = Field({}, description="Spark settings, such as spark.driver.memory=4g")

    metrics: Path | None = Field(None, description="write metrics and drift events to this file")
    http: str = Field("off", description="HOST:PORT of /metrics and /predict")

    def file_options(self) -> dict[str, Any]:
        given = self.part(FileOptions, given=True)
        FileOptions.of(
            {"files": [self.input], **given}
        )  # so that no executor is the first to object
        return given

    @model_validator(mode="after")
    def _can_work(self) -> Self:
        reasons = dict.fromkeys(["id", "label_topic", *Waiting.model_fields], _LATE)
        reasons |= {"pipeline": _PIPELINE, "challenger": _CHALLENGER}
        reasons |= {name: str(one.description) for name, one in Unavailable.model_fields.items()}
        for name, reason in reasons.items():
            if name in self.model_fields_set and getattr(self, name) != {}:
                raise ValueError(f"--{name.replace('_', '-')} cannot work on Spark: {reason}")
        if bool(self.input) == bool(self.topic):
            raise ValueError("give either --input, or --brokers and --topic")
        if self.input and Path(self.input).is_file():
            raise ValueError("--input is a folder or a pattern; `replay` learns a single file")
        if self.input and self.state.resolve().is_relative_to(Path(self.input).resolve()):
            raise ValueError("--state cannot be inside --input, where it would be read as data")
        return self
