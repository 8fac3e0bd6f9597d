"""Answer from the latest checkpoint of a state folder, or from a saved model, without learning."""

import logging
import threading
from collections.abc import Iterator
from pathlib import Path

from prometheus_client.core import Metric

from streamsvm.errors import StateError, StreamsvmError
from streamsvm.run.resuming import StateFolder
from streamsvm.run.view import View
from streamsvm.settings import Settings
from streamsvm.store.checkpoints import CheckpointFiles
from streamsvm_adapters.http import metrics
from streamsvm_adapters.http.monitor import Port

LOOK_SECONDS = 0.2

log = logging.getLogger(__name__)


class Replica(Port):
    """A new model is loaded whole before it takes the old one's place, so no request finds none.
    If it cannot be loaded, the old one goes on answering."""

    def __init__(self, path: Path, given: Settings, address: str) -> None:
        super().__init__(address)
        self._path, self._given = path, given
        self._view: View | None = None
        self._loaded: object = None
        """The stamp of the file that was last read, or None while there is no file."""
        self._fault: str | None = None
        """Why that file could not be loaded."""

    def serve(self, stop: threading.Event) -> None:
        """A fault at the start ends it. An empty folder is none: the daemon may be starting too."""
        if not self._path.exists():
            raise StateError(f"there is no state folder or saved model {self._path}")
        self._take_up_latest()
        with self:
            log.info("serving /predict and /explain at http://%s", self.address)
            if self._view is None:
                log.info("waiting for the first checkpoint in %s", self._path)
            while not stop.wait(LOOK_SECONDS):
                try:
                    self._take_up_latest()
                except (StreamsvmError, OSError) as error:
                    if self._view is None:
                        raise
                    if self._fault != str(error):
                        log.warning("%s; the earlier model goes on answering", error)
                    self._fault = str(error)
                    if isinstance(error, OSError):  # which may pass with no change to the file
                        self._loaded = object()

    def _take_up_latest(self) -> None:
        stamp = CheckpointFiles(self._path).stamp()
        if stamp == self._loaded:
            return
        self._loaded, folder = stamp, StateFolder(self._path)
        view = folder.load(self._given).view
        self._fault = "the latest checkpoint is damaged" if folder.is_latest_damaged else None
        if self._view is not None:  # so that a field that requests lack is noticed only once
            view.requests = self._view.requests
        self._view = view
        self.open(None, view)

    def own_metrics(self) -> Iterator[Metric]:
        """The metrics of learning are the daemon's to give, or each alert would fire twice."""
        if (view := self._view) is not None:
            yield from metrics.of_figures(view.summary(), ("model_version", "missing_fields"))
        stale = {(): self._fault is not None}
        yield metrics.gauge("replica_stale", "1 if the latest checkpoint cannot be loaded", stale)

    def health(self) -> str:
        return "starting" if self._view is None else "stale" if self._fault else "serving"
