"""`streamsvm serve`."""

from pathlib import Path

from pydantic import Field

from streamsvm_adapters.cli.answering import Answering
from streamsvm_adapters.cli.signals import stop_on_signals
from streamsvm_adapters.daemon.replica import Replica


class Options(Answering):
    """Answer /predict and /explain from a stored model, and take up each new checkpoint.

    It learns nothing and writes nothing, so any number can run beside the daemon.
    """

    folder: Path = Field(description="a state folder, or a saved model")
    http: str = Field("127.0.0.1:9465", description="HOST:PORT to listen on")


def main(options: Options) -> int:
    stop = stop_on_signals()
    Replica(options.folder, options, options.http).serve(stop)
    return 0
