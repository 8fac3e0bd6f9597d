"""A trained run, and clients of the HTTP port."""

import json
import random
import socket
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from streamsvm.protocols import Batch
from streamsvm.records.rows import Records
from streamsvm.run.run import Run
from streamsvm.settings import RunSettings

ROOT = Path(__file__).parents[2]


def records(count, seed=0):
    draw = random.Random(seed)
    rows = [{"amount": draw.gauss(0, 1), "country": draw.choice("AB")} for _ in range(count)]
    return [row | {"label": row["amount"] + draw.gauss(0, 0.3) > 0} for row in rows]


def learn(run, rows):
    return run.process(Batch(Records(rows)))


def trained(rows=None, **settings):
    run = Run.of(RunSettings.of(settings))
    learn(run, records(200) if rows is None else rows)
    return run


class Client(HTTPConnection):
    """One kept-alive connection."""

    def __init__(self, address):
        super().__init__(address, timeout=30)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def ask(self, method, path, body=None, headers=()):
        self.request(method, path, body, dict(headers))
        response = self.getresponse()
        return response.status, response.read().decode()

    def json(self, *request):
        status, text = self.ask(*request)
        return status, json.loads(text)

    def predict(self, value):
        return self.json("POST", "/predict", json.dumps(value))

    def metrics(self):
        """Each value by name and label values."""
        families = text_string_to_metric_families(self.ask("GET", "/metrics")[1])
        return {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}


def connect(monitor):
    host, port = monitor.address.split(":")
    return socket.create_connection((host, int(port)), timeout=30)


def answer(connection):
    """The status and the JSON body of the one response that is due on a socket."""
    response = HTTPResponse(connection)
    response.begin()
    return response.status, json.loads(response.read())


def post(body, headers=b""):
    head = b"POST /predict HTTP/1.1\r\nHost: x\r\n%bContent-Length: %d\r\n\r\n"
    return head % (headers, len(body)) + body
