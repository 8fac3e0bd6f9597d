"""A stand-in for a schema registry, on loopback, for the tests and the benchmarks.

It has as much of the REST API as Confluent's serializers and a consumer use, and checks no schema.
"""

import json
import re
import ssl
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qs, unquote, urlsplit

Answer = tuple[int, dict[str, Any]]


class JsonServer(ThreadingHTTPServer):
    """Answers with `answer` while its `with` block runs."""

    def __init__(self, tls: ssl.SSLContext | None = None) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.down = False
        """While it is set, each connection is closed unanswered."""
        self.authorization: str | None = None
        """The header that it demands, if any."""
        self.requests: list[str] = []

    def answer(self, path: str, query: dict[str, list[str]], body: bytes) -> Answer:
        raise NotImplementedError

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: JsonServer

    def do_GET(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.server.down:
            return
        self.server.requests.append(self.path)
        url = urlsplit(self.path)
        if self.server.authorization in (None, self.headers.get("Authorization")):
            status, answer = self.server.answer(url.path, parse_qs(url.query), body)
        else:
            status, answer = 401, {"error_code": 401, "message": "Unauthorized"}
        text = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    do_POST = do_GET

    def log_message(self, *_: Any) -> None:
        pass


class Registry(JsonServer):
    def __init__(self, tls: ssl.SSLContext | None = None) -> None:
        super().__init__(tls)
        self._schemas: list[dict[str, Any]] = []
        self._subjects: dict[str, list[int]] = {}

    def answer(self, path: str, query: dict[str, list[str]], body: bytes) -> Answer:
        if found := re.fullmatch(r"/subjects/([^/]+)(/versions)?", path):
            return 200, self._register(unquote(found[1]), json.loads(body))
        if found := re.fullmatch(r"/subjects/([^/]+)/versions/(\d+)", path):
            number = self._subjects[unquote(found[1])][int(found[2]) - 1]
        elif found := re.fullmatch(r"/schemas/ids/(\d{1,9})", path):
            number = int(found[1])
        elif found := re.fullmatch(r"/schemas/guids/([-\w]+)", path):
            number = uuid.UUID(found[1]).int
        else:
            return 404, {"error_code": 404, "message": "HTTP 404 Not Found"}
        if not 0 < number <= len(self._schemas):
            return 404, {"error_code": 40403, "message": "Schema not found"}
        schema = self._described(number)
        if schema.get("schemaType") == "PROTOBUF" and query.get("format") != ["serialized"]:
            schema["schema"] = 'syntax = "proto3"; // a registry gives the source here'
        return 200, schema

    def _register(self, subject: str, given: dict[str, Any]) -> dict[str, Any]:
        schema = {
            name: given[name] for name in ("schema", "schemaType", "references") if given.get(name)
        }
        if schema.get("schemaType") == "AVRO":  # the default, which a registry leaves out
            del schema["schemaType"]
        if schema not in self._schemas:
            self._schemas.append(schema)
        number, versions = self._schemas.index(schema) + 1, self._subjects.setdefault(subject, [])
        if number not in versions:
            versions.append(number)
        return self._described(number) | {"subject": subject, "version": versions.index(number) + 1}

    def _described(self, number: int) -> dict[str, Any]:
        return self._schemas[number - 1] | {"id": number, "guid": str(uuid.UUID(int=number))}
