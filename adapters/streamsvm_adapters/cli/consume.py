"""`streamsvm consume`: the daemon."""

import logging

from streamsvm.run.state import StateFolder
from streamsvm_adapters.cli import FAILED
from streamsvm_adapters.cli.output import Printing, print_summary
from streamsvm_adapters.cli.signals import stop_on_signals
from streamsvm_adapters.daemon.consuming import ConsumerSettings, KafkaDaemon

log = logging.getLogger(__name__)


class Options(ConsumerSettings, Printing):
    """Learn from JSON records on Kafka topics, predicting each first.

    Stop or kill it at any moment: it goes on from its checkpoint, and learns each record once.
    """


def main(options: Options) -> int:
    stop = stop_on_signals()
    with StateFolder(options.state) as folder:
        daemon = KafkaDaemon(options, folder, stop)
        before = daemon.run.summary()
        daemon.serve()
    summary = daemon.run.summary()
    print_summary(summary, options.as_json)
    read, rejected = summary.records - before.records, summary.rejected - before.rejected
    if 2 * rejected > read and not stop.is_set():
        log.error("%s of %s records were rejected", f"{rejected:,}", f"{read:,}")
        return FAILED
    return 0
