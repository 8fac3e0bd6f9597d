"""`streamsvm spark`."""

from __future__ import annotations

from contextlib import ExitStack
from importlib.util import find_spec
from typing import TYPE_CHECKING

from streamsvm.errors import SettingsError, StreamsvmError
from streamsvm.run.resuming import StateFolder
from streamsvm_adapters.cli.destinations import Rejecting, Reporting, check_outputs
from streamsvm_adapters.cli.output import Printing, print_summary
from streamsvm_adapters.cli.signals import stop_on_signals
from streamsvm_adapters.daemon.wiring import DEAD_LETTERS, Wiring
from streamsvm_adapters.registry.supply import SchemaSupply
from streamsvm_adapters.report import write_report
from streamsvm_adapters.sinks.metrics import MetricsFile
from streamsvm_adapters.sinks.rejects import Strict
from streamsvm_adapters.spark.options import SparkSettings
from streamsvm_adapters.spark.run import SparkRun

if TYPE_CHECKING:
    from streamsvm_adapters.spark.query import Query


class Options(Printing, Reporting, Rejecting, SparkSettings):
    """Learn from Kafka topics or a folder of files on Spark, predicting each record first.

    Partitions learn apart and are merged after every micro-batch. Stop or kill it at any moment:
    it goes on from its checkpoint, and learns each record once.
    """


def main(options: Options) -> int:
    if not find_spec("pyspark"):
        raise SettingsError("this needs pyspark: install streamsvm with its `spark` extra")
    outputs = {
        "--metrics": options.metrics,
        "--rejects": options.rejects,
        "--report": options.report,
    }
    check_outputs(outputs, [options.input] if options.input else [], options.state)
    with StateFolder(options.state) as folder, ExitStack() as opened:
        supply = SchemaSupply(options)
        run = SparkRun.resume(folder, options, supply.fingerprint())
        run.report_every = 1 if options.metrics else None
        query = _query(options, folder, supply, opened)
        stop = stop_on_signals()  # only now, since a new session takes SIGINT for itself
        wiring = Wiring(options, stop)
        sinks = wiring.dead_letters(options.rejects or folder.path / DEAD_LETTERS)
        if options.strict:
            sinks.append(Strict())
        if options.metrics:
            sinks.append(MetricsFile(options.metrics))
        sinks += wiring.reports(query.status, lambda: query.ended)
        sinks += opened.enter_context(wiring.http_port(query.status))
        query.feed(run, sinks, stop.is_set)
    print_summary(run.summary(), options.as_json)
    if not stop.is_set() and (failure := run.verdict()):
        raise StreamsvmError(failure)
    if options.report:
        write_report(run.view, options.report, [*options.topic] or [str(options.input)])
    return 0


def _query(options: Options, folder: StateFolder, supply: SchemaSupply, opened: ExitStack) -> Query:
    from streamsvm_adapters.spark import files, query, session, topics

    with query.explained():
        spark = opened.enter_context(session.start(options.master, options.conf, not options.input))
        if options.input:
            frame, layout = files.stream(
                spark, options.input, options.batch_files, options.file_options()
            )
            return query.FrameQuery(frame, layout, folder, options.until_end, options.start_over)
    return topics.TopicQuery(
        spark, options, folder, options.until_end, options.batch_records, supply
    )
