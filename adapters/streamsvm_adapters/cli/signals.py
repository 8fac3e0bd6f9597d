"""Turn SIGINT and SIGTERM into a request to stop."""

import signal
import threading

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def stop_on_signals() -> threading.Event:
    """An event that the first signal sets. A second one ends the process at once."""
    stop = threading.Event()

    def request_stop(*_: object) -> None:
        for number in _SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        # The interrupted code may hold the event's lock, so another thread takes it.
        threading.Thread(target=stop.set).start()

    for number in _SIGNALS:
        signal.signal(number, request_stop)
    return stop
