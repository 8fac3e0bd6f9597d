import contextlib
import json
import re
import socket
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from streamsvm.errors import SettingsError
from streamsvm_adapters.http import limits
from streamsvm_adapters.http.monitor import Monitor
from streamsvm_adapters.http.server import MAX_BODY_BYTES
from streamsvm_adapters.http.status import Status
from tests.ops.serving import Client, answer, connect, post
from tests.support import require

RECORD = b'{"amount": 2}'
JAVA_CLIENT = """
import java.net.URI;
import java.net.http.*;

class Ask {
    public static void main(String[] given) throws Exception {
        var body = HttpRequest.BodyPublishers.ofString(given[1]);
        var request = HttpRequest.newBuilder(URI.create(given[0])).POST(body).build();
        var text = HttpResponse.BodyHandlers.ofString();
        System.out.print(HttpClient.newHttpClient().send(request, text).body());
    }
}
"""


def dropped(connection):
    with contextlib.suppress(ConnectionResetError):
        return connection.recv(1) == b""
    return True


@pytest.mark.parametrize(
    ("health", "healthz", "livez"),
    [
        ("starting", 503, 200),
        ("learning", 200, 200),
        ("idle", 200, 200),
        ("stalled", 503, 503),
        ("cut_off", 503, 200),
    ],
)
def test_probes(client, status, health, healthz, livez):
    status.health = health
    for path, code in {"/healthz": healthz, "/livez": livez, "/readyz": 200}.items():
        assert client.json("GET", path) == (code, {"status": health})


def test_without_a_model_it_is_alive_but_not_ready():
    with Monitor("0", Status) as monitor, Client(monitor.address) as client:
        assert client.ask("GET", "/livez")[0] == 200
        assert client.ask("GET", "/readyz")[0] == 503
        assert client.predict({"amount": 1}) == (503, {"error": "no model is loaded yet"})
        assert client.metrics()["streamsvm_health", "starting"] == 1


@pytest.mark.parametrize("address", ["0", ":0", "localhost:0"])
def test_it_listens_on_loopback_unless_a_host_is_named(address):
    with Monitor(address, Status) as monitor:
        assert re.fullmatch(r"127\.0\.0\.1:[1-9]\d+", monitor.address)


@pytest.mark.parametrize("address", ["", "localhost", "http://localhost:80", "127.0.0.1:70000"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(SettingsError, match="HOST:PORT"), Monitor(address, Status):
        pass


def test_a_port_in_use_is_named(monitor):
    words = f"cannot listen on {monitor.address}: Address already in use. Give another --http"
    with pytest.raises(SettingsError, match=words), Monitor(monitor.address, Status):
        pass


def test_leaving_drops_clients_and_frees_the_port():
    with Monitor("0", Status) as monitor:
        connection = connect(monitor)
        connection.sendall(b"GET /livez HTTP/1.1\r\n\r\n")
        assert answer(connection)[0] == 200
    with connection, Monitor(monitor.address, Status):
        assert dropped(connection)


def test_wrong_paths_and_methods(client):
    assert client.json("GET", "/predict") == (405, {"error": "/predict takes POST"})
    status, text = client.ask("GET", "/")
    assert (status, "/predict" in text) == (404, True)
    assert client.ask("HEAD", "/metrics") == (200, "")
    assert client.ask("GET", "/healthz?verbose")[0] == 200


def test_a_fault_of_our_own_is_logged_and_the_server_goes_on(caplog):
    with Monitor("0", lambda: 1 / 0) as monitor, Client(monitor.address) as client:
        assert client.ask("GET", "/healthz")[0] == 500
        assert client.ask("GET", "/")[0] == 404
    assert "ZeroDivisionError" in caplog.text


def test_a_body_may_be_as_large_as_the_limit_or_come_in_chunks(client):
    expected = client.predict({"amount": 2})
    assert client.json("POST", "/predict", RECORD.ljust(MAX_BODY_BYTES)) == expected
    assert client.json("POST", "/predict", iter([RECORD[:5], RECORD[5:]])) == expected


@pytest.mark.parametrize("chunked", [False, True])
def test_a_client_that_sends_too_much_still_gets_to_read_why(client, chunked):
    body = RECORD.ljust(8 * MAX_BODY_BYTES)
    refusal = {"error": "the body is over the limit of 1,048,576 bytes"}
    assert client.json("POST", "/predict", iter([body]) if chunked else body) == (413, refusal)


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"POST /predict HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n", 413),
        (b"GET /metrics HTTP/1.1\r\nCookie: " + b"a" * 100_000, 431),
        (post(RECORD, b"Content-Encoding: gzip\r\n"), 415),
        (b"POST /predict HTTP/1.1\r\nContent-Length: -1\r\n\r\n", 400),
        (b"CONNECT localhost:80 HTTP/1.1\r\n\r\n", 400),
        (b"\x16\x03\x01 a TLS greeting", 400),
    ],
    ids=range(6),
)
def test_what_cannot_be_read_is_refused_without_waiting_for_more(monitor, sent, status):
    with connect(monitor) as connection:
        connection.sendall(sent)
        got, body = answer(connection)
    assert (got, list(body)) == (status, ["error"])


def test_a_client_that_asks_first_is_told_to_go_ahead(monitor):
    with connect(monitor) as connection:
        connection.sendall(post(RECORD, b"Expect: 100-continue\r\n").removesuffix(RECORD))
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(RECORD)
        assert answer(connection)[0] == 200


def test_javas_client_is_understood_though_it_offers_http_2(monitor, client, tmp_path):
    require("java", "javac")
    (tmp_path / "Ask.java").write_text(JAVA_CLIENT)
    command = ["java", tmp_path / "Ask.java", f"http://{monitor.address}/predict", RECORD]
    printed = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout
    assert json.loads(printed) == client.predict({"amount": 2})[1]


def test_pipelined_requests_are_all_answered_in_order(monitor):
    with connect(monitor) as connection:
        connection.sendall((post(RECORD) + post(b"{")) * 200)
        connection.sendall(post(RECORD, b"Connection: close\r\n"))
        text = connection.makefile("rb").read()
    assert re.findall(rb"HTTP/1.1 (\d+)", text) == [b"200", b"400"] * 200 + [b"200"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)
@given(amounts=st.lists(st.integers(-9, 9), max_size=4), step=st.integers(1, 200))
def test_an_offer_of_http_2_is_declined_wherever_packets_end(monitor, client, amounts, step):
    offer = b"Connection: Upgrade\r\nUpgrade: h2c\r\n"
    with connect(monitor) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        for amount in amounts:
            sent = post(b'{"amount": %d}' % amount, offer)
            for start in range(0, len(sent), step):
                connection.sendall(sent[start : start + step])
            assert answer(connection) == client.predict({"amount": amount})


def test_serving_changes_nothing_process_wide():
    program = """
import asyncio, logging, signal, sys
def process():
    levels = logging.getLevelNamesMapping()
    signals = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    loop = type(asyncio.new_event_loop())
    return levels, list(logging.root.handlers), signals, sys.getswitchinterval(), loop
before = process()
from streamsvm_adapters.http.monitor import Monitor, Status
with Monitor("0", Status):
    assert process() == before
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)


def test_silent_clients_give_way_to_working_ones(monitor, client, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CONNECTIONS", 10)
    with contextlib.ExitStack() as stack:
        silent = []
        for _ in range(30):
            silent.append(stack.enter_context(connect(monitor)))
            silent[-1].sendall(b"POST /pre")
            assert client.predict({"amount": 2})[0] == 200
        assert all(map(dropped, silent[:20]))


def test_unfinished_bodies_give_way_when_memory_is_short(monitor, client):
    request = post(RECORD.ljust(MAX_BODY_BYTES))
    room = limits.MAX_HELD_BYTES // MAX_BODY_BYTES
    assert client.predict({"amount": 2})[0] == 200
    with contextlib.ExitStack() as stack:
        slow = [stack.enter_context(connect(monitor)) for _ in range(2 * room)]
        for connection in slow:
            with contextlib.suppress(ConnectionError):
                connection.sendall(request[:-1])
        assert all(map(dropped, slow[:room]))
        slow[-1].sendall(request[-1:])
        assert answer(slow[-1])[0] == 200
    assert client.predict({"amount": 2})[0] == 200


def test_a_client_that_does_not_read_gets_no_more_work_done(monitor, client):
    requests = post(json.dumps([{}] * 1000).encode()) * 10_000
    with connect(monitor) as connection:
        connection.settimeout(1)
        with pytest.raises((TimeoutError, ConnectionError)):
            connection.sendall(requests)
        answered = None
        while answered != (answered := client.metrics()["streamsvm_predict_requests_total", "200"]):
            pass
        assert answered < 1000
