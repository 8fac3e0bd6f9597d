"""`streamsvm spark`."""

from __future__ import annotations

import logging
import threading
from contextlib import ExitStack
from importlib.util import find_spec
from typing import TYPE_CHECKING

from streamsvm.errors import SettingsError, StreamsvmError
from streamsvm.protocols import Sink
from streamsvm.run.results import Results
from streamsvm.run.state import StateFolder
from streamsvm_adapters.cli.destinations import Rejecting, Reporting, check_outputs
from streamsvm_adapters.cli.output import Printing, print_summary
from streamsvm_adapters.cli.signals import stop_on_signals
from streamsvm_adapters.kafka.daemon import DEAD_LETTERS
from streamsvm_adapters.kafka.options import Reading
from streamsvm_adapters.kafka.outbox import Outbox
from streamsvm_adapters.kafka.reports import MetricsTopic, Reports
from streamsvm_adapters.kafka.sinks import TopicSink
from streamsvm_adapters.report import write_report
from streamsvm_adapters.sinks.metrics import MetricsFile
from streamsvm_adapters.sinks.rejects import dead_letter
from streamsvm_adapters.spark.options import SparkSettings
from streamsvm_adapters.spark.run import SparkRun

if TYPE_CHECKING:
    from streamsvm_adapters.spark.query import Query

log = logging.getLogger(__name__)


class Options(Printing, Reporting, Rejecting, SparkSettings):
    """Learn from Kafka topics or a folder of files on Spark, predicting each record first.

    Partitions learn apart and are merged after every micro-batch. Stop or kill it at any moment:
    it goes on from its checkpoint, and learns each record once.
    """


class _DeadLetters(TopicSink):
    name = "dead_letter_topic"

    def write(self, results: Results) -> None:
        for index, error in results.errors.items():
            self.send(None, dead_letter(results.batch, index, error))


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
        run = SparkRun.resume(folder, options)
        run.report_every = 1 if options.metrics else None
        query = _query(options, folder, opened)
        stop = stop_on_signals()  # only now, since a new session takes SIGINT for itself
        sinks = _sinks(options, query, stop)
        if options.http != "off":
            from streamsvm_adapters.http import Monitor

            monitor = opened.enter_context(Monitor(options.http, query.status))
            log.info("serving /metrics, /healthz and /predict at http://%s", monitor.address)
            sinks.append(monitor)
        query.feed(run, sinks, stop.is_set)
    print_summary(run.summary(), options.as_json)
    if not stop.is_set() and (failure := run.verdict()):
        raise StreamsvmError(failure)
    if options.report:
        write_report(run, options.report, [*options.topic] or [str(options.input)])
    return 0


def _query(options: Options, folder: StateFolder, opened: ExitStack) -> Query:
    from streamsvm_adapters.spark import files, query, session, topics

    with query.explained():
        spark = opened.enter_context(session.start(options.master, options.conf, not options.input))
        if options.input:
            frame, layout = files.stream(
                spark, options.input, options.batch_files, options.file_options()
            )
            return query.FrameQuery(frame, layout, folder, options.until_end, options.start_over)
    reading = Reading.of(options.part(Reading))
    return topics.TopicQuery(spark, reading, folder, options.until_end, options.batch_records)


def _sinks(options: Options, query: Query, stop: threading.Event) -> list[Sink]:
    rejects = options.rejects or options.state / DEAD_LETTERS
    sinks = Rejecting(rejects=rejects, strict=options.strict).reject_sinks()
    if options.dead_letter_topic:
        sinks.append(_DeadLetters(Outbox(options, options.dead_letter_topic, stop)))
    if options.metrics:
        sinks.append(MetricsFile(options.metrics))
    name = options.metrics_topic
    topic = MetricsTopic(Outbox(options, name, stop)) if name else None

    def ending() -> bool:
        return query.ended or stop.is_set()

    sinks.append(Reports(options.report_seconds, query.status, ending, topic))
    return [*sinks, topic] if topic else sinks
