"""What the HTTP port answers at each path."""

import os
import re
import socket
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from http import HTTPStatus
from typing import Self

from prometheus_client import ProcessCollector, generate_latest
from prometheus_client.core import Metric
from prometheus_client.registry import Collector

from streamsvm.errors import SettingsError, quote
from streamsvm.protocols import Position, RunView, Sink
from streamsvm_adapters.http import metrics
from streamsvm_adapters.http.predict import predict
from streamsvm_adapters.http.response import Response
from streamsvm_adapters.http.server import serve
from streamsvm_adapters.http.status import Status

_METHODS = {
    **dict.fromkeys(("/predict", "/explain"), ("POST",)),
    **dict.fromkeys(("/metrics", "/healthz", "/livez", "/readyz"), ("GET", "HEAD")),
}
_PROMETHEUS_TEXT = b"text/plain; version=0.0.4; charset=utf-8"


class Port(Sink, Collector):
    """Listens while its `with` block runs, and answers from the run last given to `open`."""

    name = "http"
    other_choice = ""
    """What `--http` takes beside an address, as the end of a sentence."""

    def __init__(self, address: str) -> None:
        self.address = address
        """HOST:PORT. Once listening, port 0 is replaced by the port that the system chose."""
        self._run: RunView | None = None
        self._answers = Counter({HTTPStatus.OK: 0})
        self._process = ProcessCollector("streamsvm", registry=None)
        self._serving = ExitStack()

    def __enter__(self) -> Self:
        listener = _listen(self.address, self.other_choice)
        host, port = listener.getsockname()[:2]
        self.address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        self._serving.enter_context(serve(listener, self._respond))
        return self

    def __exit__(self, *error: object) -> None:
        self._serving.close()

    def open(self, position: Position, run: RunView) -> None:
        self._run = run

    def close(self) -> None:
        self._run = None

    def own_metrics(self) -> Iterator[Metric]:
        """Like `health`, it is called on the server's thread, and must not block."""
        raise NotImplementedError

    def health(self) -> str:
        raise NotImplementedError

    def collect(self) -> Iterator[Metric]:
        """Every metric, as of now."""
        yield from self.own_metrics()
        answers = {(status.value,): count for status, count in self._answers.items()}
        yield metrics.counter(
            "predict_requests", "Requests to /predict and /explain", answers, "code"
        )
        yield from self._process.collect()

    def _respond(self, method: str, path: str, body: bytes) -> Response:
        if path not in _METHODS:
            return Response.error(HTTPStatus.NOT_FOUND, f"the paths are {', '.join(_METHODS)}")
        if method not in _METHODS[path]:
            refusal = Response.error(
                HTTPStatus.METHOD_NOT_ALLOWED, f"{path} takes {_METHODS[path][0]}"
            )
            refusal.extra_headers = ((b"allow", ", ".join(_METHODS[path]).encode()),)
            return refusal
        if method == "POST":
            return self._predict(body, explained=path == "/explain")
        if path == "/metrics":
            return Response(HTTPStatus.OK, generate_latest(self), _PROMETHEUS_TEXT)
        return self._probe(path)

    def _predict(self, body: bytes, explained: bool) -> Response:
        if (run := self._run) is None:
            response = Response.error(HTTPStatus.SERVICE_UNAVAILABLE, "no model is loaded yet")
        else:
            response = predict(run, body, explained)
        self._answers[response.status] += 1
        return response

    def _probe(self, path: str) -> Response:
        """A restart does not bring a broker back, and a daemon without one can still predict."""
        health = self.health()
        passed = {
            "/healthz": health in ("learning", "idle", "serving"),
            "/livez": health != "stalled",
            "/readyz": self._run is not None,
        }[path]
        status = HTTPStatus.OK if passed else HTTPStatus.SERVICE_UNAVAILABLE
        return Response.json(status, {"status": health})


class Monitor(Port):
    """The daemon's port."""

    other_choice = " or off"

    def __init__(self, address: str, status: Callable[[], Status]) -> None:
        super().__init__(address)
        self._status = status

    def own_metrics(self) -> Iterator[Metric]:
        if (run := self._run) is not None:
            yield from metrics.of_summary(run.summary())
        yield from metrics.of_status(self._status())

    def health(self) -> str:
        return self._status().health


def _listen(address: str, other_choice: str) -> socket.socket:
    """An address that names no host is on loopback."""
    match = re.fullmatch(r"(?:(?:\[([\w:%.]+)\]|([\w.-]*)):)?(\d{1,5})", address, re.ASCII)
    if not match or int(match[3]) > 65535:
        raise SettingsError(f"--http takes HOST:PORT{other_choice}, not {quote(address)}")
    family = socket.AF_INET6 if match[1] else socket.AF_INET
    place = (match[1] or match[2] or "127.0.0.1", int(match[3]))
    try:
        return socket.create_server(place, family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "Unknown host"
        raise SettingsError(
            f"cannot listen on {address}: {cause}. Give another --http HOST:PORT{other_choice}"
        ) from None
