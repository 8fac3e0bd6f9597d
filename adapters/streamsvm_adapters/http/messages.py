"""An HTTP request and its response."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Self

import msgspec


@dataclass(slots=True)
class Request:
    """A request that has arrived whole."""

    method: str
    path: str
    body: bytes
    keep_alive: bool


@dataclass(slots=True)
class Response:
    """A status and a body, with any header lines that only some responses have."""

    status: HTTPStatus
    body: bytes
    content_type: str = "application/json"
    headers: str = ""

    @classmethod
    def json(cls, status: HTTPStatus, value: object, headers: str = "") -> Self:
        return cls(status, msgspec.json.encode(value) + b"\n", headers=headers)

    @classmethod
    def error(cls, status: HTTPStatus, message: str, headers: str = "") -> Self:
        return cls.json(status, {"error": message}, headers)

    def head(self, keep_alive: bool) -> bytes:
        """All that is sent before the body."""
        return (
            f"HTTP/1.1 {self.status:d} {self.status.phrase}\r\n"
            f"Content-Type: {self.content_type}\r\n"
            f"Content-Length: {len(self.body)}\r\n"
            f"Connection: {'keep-alive' if keep_alive else 'close'}\r\n"
            f"{self.headers}\r\n"
        ).encode()
