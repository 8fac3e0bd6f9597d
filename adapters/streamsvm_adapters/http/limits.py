"""The limits that uvicorn lacks, and that a port in the learner's process needs.

A slow client costs only a place: when places or memory run short, the client that was answered
longest ago is dropped.
"""

import asyncio
from http import HTTPStatus

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn import Config
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol
from uvicorn.server import ServerState

from streamsvm_adapters.http.response import Response

MAX_HEAD_BYTES = 2**16
MAX_CONNECTIONS = 512
MAX_HELD_BYTES = 16 * 2**20
# Roughly what these take in memory, beside the bytes received:
_HEADER_BYTES = 128
_QUEUED_REQUEST_BYTES = 2**11
_UNREAD_ANSWERS_BYTES = 2**20


class Clients(ServerState):
    """The open connections, longest unanswered first, and the bytes held for each."""

    def __init__(self) -> None:
        super().__init__()
        self._held: dict[asyncio.Transport, int] = {}
        self._total = 0

    def hold(self, client: asyncio.Transport, size: int) -> None:
        """Record what a connection now costs, and drop clients until all fit."""
        self._total += size - self._held.get(client, 0)
        self._held[client] = size
        if len(self._held) > MAX_CONNECTIONS:
            self._drop(next(iter(self._held)))
        while self._total > MAX_HELD_BYTES:
            self._drop(next(other for other, held in self._held.items() if held))

    def forget(self, client: asyncio.Transport) -> None:
        self._total -= self._held.pop(client, 0)

    def drop_all(self) -> None:
        for client in list(self._held):
            self._drop(client)

    def _drop(self, client: asyncio.Transport) -> None:
        self.forget(client)
        client.abort()


class LimitedConnection(HttpToolsProtocol):
    """uvicorn's connection, with a limit on its headers and an account of its memory."""

    def __init__(self, config: Config, clients: Clients) -> None:
        super().__init__(config, clients, {})
        self.access_log = False
        self._clients = clients
        self._in_head = True
        self._unfinished = 0
        """The bytes received since the last whole request."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._clients.hold(transport, 0)

    def connection_lost(self, exc: Exception | None) -> None:
        self._clients.forget(self.transport)
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        for start in range(0, len(data), MAX_HEAD_BYTES):
            if not self.transport.is_closing():
                self._parse(data[start : start + MAX_HEAD_BYTES])
                self._account()

    def on_headers_complete(self) -> None:
        if not self.parser.should_upgrade():
            self._in_head = False
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            self._in_head, self._unfinished = True, 0
            super().on_message_complete()

    def on_response_complete(self) -> None:
        self._clients.forget(self.transport)  # to go to the back of the line
        super().on_response_complete()
        self._account()

    def _parse(self, data: bytes) -> None:
        self._unfinished += len(data)
        try:
            self.parser.feed_data(data)
        except HttpParserUpgrade as upgrade:
            self._decline_upgrade(data[upgrade.args[0] :])
        except HttpParserError as error:
            self._refuse(HTTPStatus.BAD_REQUEST, f"not a plain HTTP/1 request: {error}")
        if self._in_head and self._unfinished > MAX_HEAD_BYTES:
            message = f"the headers are over the limit of {MAX_HEAD_BYTES:,} bytes"
            self._refuse(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE, message)

    def _decline_upgrade(self, rest: bytes) -> None:
        """Parse the request again without its `Upgrade` header.

        Java's client offers HTTP/2 with every POST, and uvicorn would then lose the body.
        """
        kept = [b": ".join(header) for header in self.headers if header[0] != b"upgrade"]
        if len(kept) == len(self.headers):
            return self._refuse(HTTPStatus.BAD_REQUEST, "this is not a proxy")
        start = b"%b %b HTTP/1.1" % (self.parser.get_method(), self.url)
        self.parser, self._unfinished = HttpRequestParser(self), 0
        self._parse(b"\r\n".join([start, *kept, b"", rest]))

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        if not self.transport.is_closing():
            response = Response.error(status, message)
            head = [*map(b": ".join, response.headers()), b"connection: close"]
            self.transport.write(STATUS_LINE[status] + b"\r\n".join([*head, b"", response.body]))
            self.transport.close()

    def _account(self) -> None:
        if self.transport.is_closing():
            return
        held = len(self.pipeline) * _QUEUED_REQUEST_BYTES
        if self._unfinished and (self._in_head or not self.cycle.response_complete):
            held += self._unfinished + len(self.headers or ()) * _HEADER_BYTES
        if self.flow.write_paused:
            held += _UNREAD_ANSWERS_BYTES
        self._clients.hold(self.transport, held)
