"""Serve a function of method, path and body with uvicorn, on a thread of its own."""

import asyncio
import logging
import socket
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from typing import Any

import uvicorn
import uvloop

from streamsvm_adapters.http.limits import Clients, LimitedConnection
from streamsvm_adapters.http.response import Response

MAX_BODY_BYTES = 2**20
_IDLE_SECONDS = 86_400  # a connection is closed when its place is needed, and hardly before

_TOO_LARGE = Response.error(
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the body is over the limit of {MAX_BODY_BYTES:,} bytes"
)
_COMPRESSED = Response.error(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "send the body uncompressed")

Handler = Callable[[str, str, bytes], Response]
"""From a request's method, path and body to its response."""
Event = dict[str, Any]

log = logging.getLogger(__name__)


class _Config(uvicorn.Config):
    def configure_logging(self) -> None:
        """Logging is the whole process's, so it stays as it is."""


@contextmanager
def serve(listener: socket.socket, handler: Handler) -> Iterator[None]:
    """Answer requests until the block ends."""
    config = _Config(
        partial(_application, handler),
        interface="asgi3",
        http=LimitedConnection,
        ws="none",
        lifespan="off",
        proxy_headers=False,
        timeout_keep_alive=_IDLE_SECONDS,
    )
    config.load()
    loop, clients, stop = uvloop.new_event_loop(), Clients(), asyncio.Event()

    # uvicorn.Server would wake ten times a second, and wait for slow clients at the end.
    async def listen() -> None:
        server = await loop.create_server(lambda: LimitedConnection(config, clients), sock=listener)
        await stop.wait()
        server.close()
        clients.drop_all()
        await asyncio.gather(*clients.tasks)

    thread = threading.Thread(target=loop.run_until_complete, args=[listen()], daemon=True)
    thread.start()
    try:
        yield
    finally:
        loop.call_soon_threadsafe(stop.set)
        thread.join()
        loop.close()


async def _application(
    handler: Handler,
    scope: Event,
    receive: Callable[[], Awaitable[Event]],
    send: Callable[[Event], Awaitable[None]],
) -> None:
    """The ASGI application. It refuses a body before reading it, if the headers give cause."""
    response = _refusal(dict(scope["headers"]))
    body = bytearray()
    while response is None:
        event = await receive()
        if event["type"] == "http.disconnect":
            return
        body += event["body"]
        if len(body) > MAX_BODY_BYTES:
            response = _TOO_LARGE
        elif not event["more_body"]:
            response = _handle(handler, scope, bytes(body))
    status, headers = response.status, response.headers()
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": response.body})


def _refusal(headers: dict[bytes, bytes]) -> Response | None:
    if int(headers.get(b"content-length", 0)) > MAX_BODY_BYTES:
        return _TOO_LARGE
    return None if headers.get(b"content-encoding", b"identity") == b"identity" else _COMPRESSED


def _handle(handler: Handler, scope: Event, body: bytes) -> Response:
    try:
        return handler(scope["method"], scope["path"], body)
    except Exception:
        log.exception("an HTTP request failed")
        return Response.error(HTTPStatus.INTERNAL_SERVER_ERROR, "see the daemon's log")
