"""`streamsvm replay`."""

import logging
import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path

from pydantic import Field

from streamsvm.errors import StreamsvmError
from streamsvm.run.loop import Schedule, drive
from streamsvm.run.resuming import StateFolder
from streamsvm.run.run import Run
from streamsvm.settings import RunSettings
from streamsvm_adapters.cli import INTERRUPTED
from streamsvm_adapters.cli.destinations import Rejecting, Reporting, check_outputs
from streamsvm_adapters.cli.output import Printing, print_summary
from streamsvm_adapters.cli.signals import stop_on_signals
from streamsvm_adapters.files import FileOptions, FileSource
from streamsvm_adapters.report import write_report
from streamsvm_adapters.sinks.appending import STDOUT
from streamsvm_adapters.sinks.metrics import MetricsFile
from streamsvm_adapters.sinks.predictions import PredictionsFile
from streamsvm_adapters.sinks.terminal import Terminal

log = logging.getLogger(__name__)


class Options(Printing, Reporting, Rejecting, FileOptions, RunSettings, Schedule):
    """Learn from files. Each record is predicted first, and the metrics judge that prediction."""

    state: Path | None = Field(
        None, description="the folder to keep the model in and go on from, or a saved model"
    )
    predictions: Path | None = Field(None, description="write each prediction to this file")
    metrics: Path | None = Field(None, description="write metrics and drift events to this file")
    metrics_every: int = Field(1000, ge=1, description="samples between two lines of --metrics")
    quiet: bool = Field(False, description="show no progress")


def main(options: Options) -> int:
    outputs = {
        "--predictions": options.predictions,
        "--metrics": options.metrics,
        "--rejects": options.rejects,
        "--report": options.report,
    }
    check_outputs(outputs, options.files, options.state)
    source = FileSource(options, learned=lambda: run.samples)
    sinks = options.reject_sinks()
    if options.predictions:
        sinks.append(PredictionsFile(options.predictions))
    if options.metrics:
        sinks.append(MetricsFile(options.metrics))
    if not options.quiet:
        sinks.insert(0, Terminal(source.progress))

    with StateFolder(options.state) if options.state else nullcontext() as folder:
        run = folder.resume(options) if folder else Run.of(options)
        run.report_every = options.metrics_every if options.metrics else None
        stop = stop_on_signals()
        drive(run, source, sinks, folder, options, stop.is_set)

    with redirect_stdout(sys.stderr if STDOUT in outputs.values() else sys.stdout):
        print_summary(run.summary(), options.as_json)
    interrupted = stop.is_set() and not options.follow
    if interrupted:
        log.info("stopped before the end%s", "; the same command goes on" if folder else "")
    elif failure := run.verdict():
        raise StreamsvmError(failure)
    if options.report:
        write_report(run.view, options.report, [Path(name).name for name in options.files])
    return INTERRUPTED if interrupted else 0
