"""An HTTP server that shares a process with the learner, and so bounds what clients can cost.

One thread serves every client, and sleeps when there is none. A slow client costs only a place:
when places or memory run short, the client that was answered longest ago is dropped.
"""

import asyncio
import logging
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from typing import cast

from streamsvm_adapters.http.messages import Request, Response
from streamsvm_adapters.http.parser import Parser

MAX_CONNECTIONS = 512
MAX_HELD_BYTES = 16 * 2**20
_LINGER_SECONDS = 5
_READ_BYTES = 2**16

Handler = Callable[[Request], Response]


class Clients:
    """The open connections, longest unanswered first, and the bytes held for each."""

    def __init__(self) -> None:
        self.held: dict[Connection, int] = {}
        self.total = 0
        self.inbox = memoryview(bytearray(_READ_BYTES))
        """Where every connection reads into."""

    def hold(self, connection: "Connection", size: int) -> None:
        """Record what a connection now costs, and drop clients until all fit."""
        self.total += size - self.held.get(connection, 0)
        self.held[connection] = size
        if len(self.held) > MAX_CONNECTIONS:
            next(iter(self.held)).drop()
        while self.total > MAX_HELD_BYTES:
            next(other for other, held in self.held.items() if held).drop()

    def forget(self, connection: "Connection") -> None:
        self.total -= self.held.pop(connection, 0)


class Connection(asyncio.BufferedProtocol):
    """One client. It gets one answer a turn, and is not read while an answer waits."""

    def __init__(self, handler: Handler, clients: Clients) -> None:
        self._handler = handler
        self._clients = clients
        self._parser = Parser()
        self._linger: asyncio.TimerHandle | None = None
        """Set once the last answer is written: it drops a client that does not leave."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.set_write_buffer_limits(0)
        self._transport.get_extra_info("socket").setsockopt(
            socket.IPPROTO_TCP, socket.TCP_NODELAY, True
        )
        self._clients.hold(self, 0)

    def connection_lost(self, error: Exception | None) -> None:
        self._clients.forget(self)
        self._parser.close()
        if self._linger:
            self._linger.cancel()

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._clients.inbox

    def buffer_updated(self, nbytes: int) -> None:
        if not self._linger:
            self._parser.feed(bytes(self._clients.inbox[:nbytes]))
            self._advance()

    def resume_writing(self) -> None:
        asyncio.get_running_loop().call_soon(self._advance)

    def drop(self) -> None:
        self._clients.forget(self)
        self._transport.abort()

    def _advance(self) -> None:
        """Send the next answer, and then wait for the client or for another turn."""
        transport = self._transport
        if transport.is_closing():
            return
        parser = self._parser
        if not self._linger:
            self._answer(parser)
        unsent = transport.get_write_buffer_size()
        waiting = not self._linger and bool(parser.requests or parser.refusal)
        if unsent or waiting:
            transport.pause_reading()
        else:
            transport.resume_reading()
        if waiting and not unsent:
            asyncio.get_running_loop().call_soon(self._advance)
        self._clients.hold(self, parser.held() + unsent)

    def _answer(self, parser: Parser) -> None:
        if parser.requests:
            request = parser.requests.popleft()
            self._send(self._handle(request), request.keep_alive, request.method != "HEAD")
        elif parser.refusal:
            self._send(parser.refusal, keep_alive=False)
        elif parser.awaits_go_ahead:
            parser.awaits_go_ahead = False
            self._transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")

    def _handle(self, request: Request) -> Response:
        try:
            return self._handler(request)
        except Exception:
            logging.getLogger("streamsvm").exception("an HTTP request failed")
            return Response.error(HTTPStatus.INTERNAL_SERVER_ERROR, "see the daemon's log")

    def _send(self, response: Response, keep_alive: bool, with_body: bool = True) -> None:
        self._clients.forget(self)  # to go to the back of the line
        self._transport.write(response.head(keep_alive) + (response.body if with_body else b""))
        if not keep_alive:
            # Closing on unread bytes would reset the connection and lose the answer.
            self._linger = asyncio.get_running_loop().call_later(_LINGER_SECONDS, self.drop)
            with suppress(OSError):  # the client has gone already
                self._transport.write_eof()


@contextmanager
def serve(listener: socket.socket, handler: Handler) -> Iterator[None]:
    """Answer requests on a thread of their own until the block ends."""
    loop, clients, stop = asyncio.new_event_loop(), Clients(), asyncio.Event()

    async def listen() -> None:
        server = await loop.create_server(lambda: Connection(handler, clients), sock=listener)
        await stop.wait()
        server.close()
        for connection in list(clients.held):
            connection.drop()

    thread = threading.Thread(target=loop.run_until_complete, args=[listen()], daemon=True)
    thread.start()
    try:
        yield
    finally:
        loop.call_soon_threadsafe(stop.set)
        thread.join()
        loop.close()
