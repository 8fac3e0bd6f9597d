"""Which of Kafka's errors to wait out, and which to stop at."""

import logging
import random
import ssl
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kafka import errors

from streamsvm.errors import StreamsvmError
from streamsvm_adapters.wording import plain

_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 30.0
_LASTING = (
    errors.AuthorizationError,
    errors.CorruptRecordError,
    errors.IllegalSaslStateError,
    errors.IncompatibleBrokerVersion,
    errors.InvalidRecordError,
    errors.InvalidTimestampError,
    errors.InvalidTopicError,
    errors.KafkaConfigurationError,
    errors.MessageSizeTooLargeError,
    errors.RecordListTooLargeError,
    errors.SaslAuthenticationFailedError,
    errors.UnsupportedSaslMechanismError,
    ssl.SSLCertVerificationError,
)

log = logging.getLogger(__name__)


class Outage(StreamsvmError):
    """Starting again from the last position may well succeed."""


class Stopped(StreamsvmError):
    """Nothing will change until an operator acts."""


def explain(doing: str, error: BaseException) -> StreamsvmError:
    """A client's error, as one of ours."""
    lasting = isinstance(error, _LASTING) or isinstance(error.__context__, _LASTING)
    return (Stopped if lasting else Outage)(f"cannot {doing}: {plain(error, 300)}")


@contextmanager
def explained(doing: str) -> Iterator[None]:
    try:
        yield
    except (errors.KafkaError, RuntimeError) as error:  # the client raises both
        raise explain(doing, error) from None


def persist(attempt: Callable[[], None], stop: threading.Event, wait: Callable[[], bool]) -> None:
    """Repeat `attempt` after each outage, while `wait()` says that it is worth waiting for."""
    pause = _FIRST_PAUSE
    while True:
        began = time.monotonic()
        try:
            return attempt()
        except Outage as outage:
            if not wait():
                raise
            if time.monotonic() - began > 2 * _LONGEST_PAUSE:
                pause = _FIRST_PAUSE
            log.warning("%s; %s", outage, "stopping" if stop.is_set() else "trying again")
        if stop.wait(pause * random.uniform(0.8, 1.2)):
            return None
        pause = min(2 * pause, _LONGEST_PAUSE)
