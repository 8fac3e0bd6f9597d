"""Try again after an outage, with pauses that grow."""

import logging
import random
import threading
import time
from collections.abc import Callable

from streamsvm_adapters.errors import Outage

_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 30.0

log = logging.getLogger(__name__)


def retry_after_outages(
    attempt: Callable[[], None], stop: threading.Event, worth_waiting: Callable[[], bool]
) -> None:
    """Repeat `attempt` until it returns or `stop` is set. An outage not worth waiting raises."""
    pause = _FIRST_PAUSE
    while True:
        began = time.monotonic()
        try:
            return attempt()
        except Outage as outage:
            if not worth_waiting():
                raise
            if time.monotonic() - began > 2 * _LONGEST_PAUSE:
                pause = _FIRST_PAUSE
            log.warning("%s; %s", outage, "stopping" if stop.is_set() else "trying again")
        if stop.wait(pause * random.uniform(0.8, 1.2)):
            return None
        pause = min(2 * pause, _LONGEST_PAUSE)
