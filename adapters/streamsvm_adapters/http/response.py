"""An HTTP response."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Self

import msgspec

Header = tuple[bytes, bytes]


@dataclass(slots=True)
class Response:
    """A status and a body, with any headers that only some responses have."""

    status: HTTPStatus
    body: bytes
    content_type: bytes = b"application/json"
    extra_headers: tuple[Header, ...] = ()

    @classmethod
    def json(cls, status: HTTPStatus, value: object) -> Self:
        return cls(status, msgspec.json.encode(value) + b"\n")

    @classmethod
    def error(cls, status: HTTPStatus, message: str) -> Self:
        return cls.json(status, {"error": message})

    def headers(self) -> list[Header]:
        length = b"%d" % len(self.body)
        return [
            (b"content-type", self.content_type),
            (b"content-length", length),
            *self.extra_headers,
        ]
