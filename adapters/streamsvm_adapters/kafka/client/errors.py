"""Which of Kafka's errors to wait out, and which to stop at."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager

from kafka import errors

from streamsvm.errors import StreamsvmError
from streamsvm_adapters.errors import LastingFault, Outage
from streamsvm_adapters.wording import plain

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


def explain(doing: str, error: BaseException) -> StreamsvmError:
    """A client's error, as one of ours."""
    lasting = isinstance(error, _LASTING) or isinstance(error.__context__, _LASTING)
    return (LastingFault if lasting else Outage)(f"cannot {doing}: {plain(error, 300)}")


@contextmanager
def explained(doing: str) -> Iterator[None]:
    try:
        yield
    except (errors.KafkaError, RuntimeError) as error:  # the client raises both
        raise explain(doing, error) from None
