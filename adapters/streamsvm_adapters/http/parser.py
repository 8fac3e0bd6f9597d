"""Turns a connection's bytes into requests, within the size limits. httptools does the parsing."""

from collections import deque
from http import HTTPStatus

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser

from streamsvm_adapters.http.messages import Request, Response

MAX_BODY_BYTES = 2**20
MAX_HEAD_BYTES = 2**16
_ITEM_BYTES = 256


class Parser:
    """Takes bytes through `feed`. The `on_` methods are httptools' callbacks."""

    def __init__(self) -> None:
        self.requests: deque[Request] = deque()
        self.refusal: Response | None = None
        """The answer to a request that cannot be read. Nothing after it is parsed."""
        self.awaits_go_ahead = False
        """Whether the client wants a `100 Continue` before it sends its body."""
        self._unfinished = 0
        self._parser = HttpRequestParser(self)
        self.on_message_begin()

    def feed(self, data: bytes) -> None:
        self._unfinished += len(data)
        try:
            self._parser.feed_data(data)
        except HttpParserUpgrade as upgrade:
            self._decline_upgrade(data[upgrade.args[0] :])
        except HttpParserError as error:
            self._refuse(HTTPStatus.BAD_REQUEST, f"not a plain HTTP/1 request: {error}")
        if self._in_head and self._unfinished > MAX_HEAD_BYTES:
            self._refuse(
                HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE,
                f"the headers are over the limit of {MAX_HEAD_BYTES:,} bytes",
            )

    def held(self) -> int:
        """About how many bytes of memory the unanswered requests take."""
        queued = self.requests[0].body if self.requests else b""
        items = len(self._headers) + len(self.requests)
        return self._unfinished + len(queued) + items * _ITEM_BYTES

    def close(self) -> None:
        """Break the cycle with httptools, so that the memory need not wait for the collector."""
        del self._parser

    def on_message_begin(self) -> None:
        self._in_head = True
        self._url = b""
        self._headers: dict[bytes, bytes] = {}
        self._body = bytearray()

    def on_url(self, part: bytes) -> None:
        self._url += part

    def on_header(self, name: bytes, value: bytes) -> None:
        if self._in_head:
            self._headers[name.lower()] = value

    def on_headers_complete(self) -> None:
        self._in_head = False
        self.awaits_go_ahead = b"expect" in self._headers
        self._check_size(int(self._headers.get(b"content-length", 0)))
        if self._headers.get(b"content-encoding", b"identity") != b"identity":
            self._refuse(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "send the body uncompressed")

    def on_body(self, part: bytes) -> None:
        self._body += part
        self._check_size(len(self._body))

    def on_message_complete(self) -> None:
        if self.refusal or self._parser.should_upgrade():
            return
        method = self._parser.get_method().decode()
        path = self._url.partition(b"?")[0].decode("latin-1")
        keep_alive = self._parser.should_keep_alive()
        self.requests.append(Request(method, path, bytes(self._body), keep_alive))
        self._unfinished, self.awaits_go_ahead = 0, False
        self.on_message_begin()

    def _decline_upgrade(self, rest: bytes) -> None:
        """Parse the request again without its `Upgrade` header.

        Java's client offers HTTP/2 with every POST, and httptools then skips the body.
        """
        if self._headers.pop(b"upgrade", None) is None:
            return self._refuse(HTTPStatus.BAD_REQUEST, "this is not a proxy")
        start = b"%b %b HTTP/1.1" % (self._parser.get_method(), self._url)
        self._parser = HttpRequestParser(self)
        self.feed(b"\r\n".join([start, *map(b": ".join, self._headers.items()), b"", rest]))

    def _check_size(self, size: int) -> None:
        if size > MAX_BODY_BYTES:
            self._refuse(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
                f"the body is over the limit of {MAX_BODY_BYTES:,} bytes",
            )

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        self.refusal = self.refusal or Response.error(status, message)
