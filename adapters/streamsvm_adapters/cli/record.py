"""`streamsvm record`: from topics to a file."""

import logging
from contextlib import closing
from pathlib import Path

from pydantic import Field

from streamsvm_adapters.cli.signals import stop_on_signals
from streamsvm_adapters.daemon.restarts import retry_after_outages
from streamsvm_adapters.kafka.client.cluster import Cluster
from streamsvm_adapters.kafka.options import ReadingSettings
from streamsvm_adapters.kafka.ordering import timestamps
from streamsvm_adapters.kafka.reader import TopicReader
from streamsvm_adapters.messages import framing
from streamsvm_adapters.messages.message import Message
from streamsvm_adapters.messages.recording import Recorder
from streamsvm_adapters.registry.supply import SchemaSupply
from streamsvm_adapters.sinks.appending import AppendedFile

log = logging.getLogger(__name__)


class Options(ReadingSettings):
    """Save Kafka topics to a file that `replay` and `publish` read, in order of timestamp."""

    out: Path = Field(description="the file to write, or - for standard output")
    follow: bool = Field(False, description="go on past the topics' present end, until stopped")


def main(options: Options) -> int:
    stop = stop_on_signals()
    reader = TopicReader(Cluster(options), options, until_end=not options.follow)
    supply = SchemaSupply(options)
    recorder = Recorder(supply.schemas)
    position, count, framed = None, 0, False

    def prepare(messages: list[Message]) -> list[float]:
        nonlocal framed
        if supply.has_registry:
            supply.fetch(framing.schemas_named(messages, of_keys=True))
        elif not (framed or options.schema_file) and framing.schemas_named(messages, of_keys=False):
            framed = True
            log.warning("some messages name a schema: give --schema-registry to record it too")
        return timestamps(messages)

    def attempt() -> None:
        nonlocal position, count
        with closing(reader):
            reader.open(position, prepare)
            file.write(b"")  # an older file is replaced only once the topics are found
            try:
                while not (stop.is_set() or reader.interruption):
                    if (messages := reader.read()) is None:
                        break
                    file.write(recorder.lines(messages))
                    count += len(messages)
            finally:
                position = reader.handed_out()
        if reader.interruption:
            raise reader.interruption

    with closing(AppendedFile(options.out)) as file:
        file.open(None)
        retry_after_outages(attempt, stop, lambda: options.follow or position is not None)
        file.flush()
    log.info("saved %s messages to %s", f"{count:,}", options.out)
    return 0
