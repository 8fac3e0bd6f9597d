"""`streamsvm consume`: the daemon."""

from streamsvm.errors import StreamsvmError
from streamsvm.run.diagnosis import mostly_rejected
from streamsvm.run.resuming import StateFolder
from streamsvm_adapters.cli.output import Printing, print_summary
from streamsvm_adapters.cli.signals import stop_on_signals
from streamsvm_adapters.daemon.consuming import ConsumerSettings, KafkaDaemon


class Options(ConsumerSettings, Printing):
    """Learn from the records on Kafka topics, predicting each first.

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
    if not stop.is_set() and (failure := mostly_rejected(read, rejected)):
        raise StreamsvmError(failure)
    return 0
