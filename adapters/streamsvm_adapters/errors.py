"""The two ways in which a service, such as a broker, can fail a run."""

from streamsvm.errors import StreamsvmError


class Outage(StreamsvmError):
    """Starting again from the last position may well succeed."""


class LastingFault(StreamsvmError):
    """Nothing will change until an operator acts."""
