"""`streamsvm publish`: from files to a topic."""

import logging
import threading
import time
from contextlib import closing, suppress

from pydantic import Field

from streamsvm.errors import StreamsvmError
from streamsvm.settings import Rules
from streamsvm_adapters import files
from streamsvm_adapters.kafka.client.cluster import Cluster
from streamsvm_adapters.kafka.client.outbox import Outbox
from streamsvm_adapters.kafka.options import ConnectionSettings, Topic
from streamsvm_adapters.messages.message import NO_TIMESTAMP

log = logging.getLogger(__name__)


class Options(ConnectionSettings, files.FileOptions, Rules):
    """Send each record of some files to a Kafka topic, as JSON.

    A recording keeps its keys and timestamps.
    """

    topic: Topic = Field(description="the topic to write")
    rate: float | None = Field(None, gt=0, description="records a second (default: no limit)")


def main(options: Options) -> int:
    stop = threading.Event()
    with closing(Outbox(Cluster(options), options.topic, stop)) as outbox:
        outbox.open()
        began = time.monotonic()
        try:
            for count, (key, value, timestamp) in enumerate(files.messages(options, options)):
                if options.rate and (ahead := began + count / options.rate - time.monotonic()) > 0:
                    time.sleep(ahead)
                timestamp = None if timestamp == NO_TIMESTAMP else timestamp
                outbox.send([key], [value], timestamp)
            outbox.flush()
        except BaseException:
            stop.set()  # so that it waits only briefly for those on their way
            with suppress(StreamsvmError):
                outbox.flush()
            raise
        finally:
            log.info("published %s records to %s", f"{outbox.delivered:,}", options.topic)
    return 0
