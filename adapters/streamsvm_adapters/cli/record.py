"""`streamsvm record`: from topics to a file."""

import logging
from contextlib import closing
from pathlib import Path

from pydantic import Field

from streamsvm_adapters.cli.signals import stop_on_signals
from streamsvm_adapters.daemon.restarts import retry_after_outages
from streamsvm_adapters.kafka.options import ReadingSettings
from streamsvm_adapters.kafka.reader import TopicReader
from streamsvm_adapters.messages import recording
from streamsvm_adapters.sinks.appending import AppendedFile

log = logging.getLogger(__name__)


class Options(ReadingSettings):
    """Save Kafka topics to a file that `replay` and `publish` read, in order of timestamp."""

    out: Path = Field(description="the file to write, or - for standard output")
    follow: bool = Field(False, description="go on past the topics' present end, until stopped")


def main(options: Options) -> int:
    stop = stop_on_signals()
    reader = TopicReader(options, until_end=not options.follow)
    position, count = None, 0

    def attempt() -> None:
        nonlocal position, count
        with closing(reader):
            reader.open(position)
            file.write(b"")  # an older file is replaced only once the topics are found
            try:
                while not (stop.is_set() or reader.interruption):
                    if (messages := reader.read()) is None:
                        break
                    file.write(recording.lines(messages))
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
