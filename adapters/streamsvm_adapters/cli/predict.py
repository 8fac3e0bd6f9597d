"""`streamsvm predict`."""

from pathlib import Path

from pydantic import Field

from streamsvm.errors import StateError, StreamsvmError
from streamsvm.run.loop import drive
from streamsvm.run.resuming import StateFolder
from streamsvm_adapters.cli.answering import Answering
from streamsvm_adapters.cli.destinations import Rejecting, check_outputs
from streamsvm_adapters.files import FileOptions, FileSource
from streamsvm_adapters.sinks.appending import STDOUT
from streamsvm_adapters.sinks.predictions import PredictionsFile


class Options(Rejecting, FileOptions, Answering):
    """Predict each record with a stored model, as JSON Lines. The state is not changed."""

    state: Path = Field(description="a state folder, or a saved model")
    explain: bool = Field(False, description="add the largest contributions to each score")
    out: Path = Field(STDOUT, description="write to this file, not to standard output")


def main(options: Options) -> int:
    check_outputs(
        {"--out": options.out, "--rejects": options.rejects}, options.files, options.state
    )
    run = StateFolder(options.state).load(options)
    if not run.summary().model_version:
        raise StateError(f"{options.state}: the model has learned nothing yet")
    run.learn, run.explains = False, options.explain
    run.positions.clear()
    drive(run, FileSource(options), [*options.reject_sinks(), PredictionsFile(options.out)])
    if failure := run.verdict():
        raise StreamsvmError(failure)
    return 0
