"""Make kafka-python's clients."""

import logging
import socket
import ssl
from pathlib import Path
from typing import Any

from kafka.errors import KafkaError, KafkaTimeoutError
from kafka.net.compat import KafkaNetClient
from kafka.net.transport import KafkaSSLTransport, KafkaTCPTransport
from pydantic import SecretStr

from streamsvm.errors import SettingsError
from streamsvm_adapters.kafka.client.errors import explain
from streamsvm_adapters.kafka.options import ConnectionSettings

_AUTO_CREATE = "allow_auto_create_topics"
_DEFAULTS = {
    "client_id": "streamsvm",
    "bootstrap_timeout_ms": 5000,
    "reconnect_backoff_max_ms": 5000,
    "metrics_enabled": False,
    "socket_options": [
        (socket.IPPROTO_TCP, socket.TCP_NODELAY, 1),
        (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1),
    ],
}


class _FirstFailure(logging.Handler):
    """The client raises a bare timeout whatever kept it out. The cause is only in its log."""

    error: BaseException | None = None

    def emit(self, record: logging.LogRecord) -> None:
        # Later attempts may only be cut short by the deadline.
        if self.error is None and str(record.msg).startswith("Bootstrap connection"):
            self.error = next((a for a in record.args or () if isinstance(a, Exception)), None)


# The client logs every retry as an error, and its settings, password too, for debugging.
_client_log = logging.getLogger("kafka")
_client_log.setLevel(logging.WARNING)
_client_log.propagate = False


def _hear_last_words(transport: Any) -> None:
    """The client drops bytes that it reads together with the connection's end. A broker refuses a
    password in just that way, which would then look like an outage, and be waited out for ever."""
    receive = transport._sock_recv

    def receive_before_failing(self: Any) -> tuple[bytes, Exception | None]:
        data, error = receive(self)
        return data, None if data else error  # the next read meets the end again

    transport._sock_recv = receive_before_failing


_hear_last_words(KafkaTCPTransport)
_hear_last_words(KafkaSSLTransport)


def connect(kind: Any, connection: ConnectionSettings, **defaults: Any) -> Any:
    """A connected consumer, producer or admin client. The user's settings beat `defaults`."""
    networks = []

    def network(**config: Any) -> Any:
        made = KafkaNetClient(**config)
        # The client takes this setting, but does not pass it on.
        made.cluster.config[_AUTO_CREATE] = config.get(_AUTO_CREATE, False)
        networks.append(made)
        return made

    config = _DEFAULTS | defaults | connection.client | _security(connection)
    config = {name: value for name, value in config.items() if name in kind.DEFAULT_CONFIG}
    failure = _FirstFailure()
    _client_log.addHandler(failure)
    try:
        return kind(bootstrap_servers=list(connection.brokers), kafka_client=network, **config)
    except KafkaError as error:
        for left_open in networks:  # by a constructor that failed, with a thread and sockets
            left_open.close()
        cause = (isinstance(error, KafkaTimeoutError) and failure.error) or error
        raise explain(f"connect to {', '.join(connection.brokers)}", cause) from None
    finally:
        _client_log.removeHandler(failure)


def _security(connection: ConnectionSettings) -> dict[str, Any]:
    """Files are read for each new client, so that a rotated secret is picked up."""
    return {
        "security_protocol": connection.security_protocol,
        "ssl_context": _tls(connection) if "SSL" in connection.security_protocol else None,
        "sasl_mechanism": connection.sasl_mechanism,
        "sasl_plain_username": connection.sasl_username,
        "sasl_plain_password": secret(connection.sasl_password, connection.sasl_password_file),
    }


def _tls(connection: ConnectionSettings) -> ssl.SSLContext:
    password = secret(connection.ssl_password, connection.ssl_password_file)
    source = f"--ssl-cafile {connection.ssl_cafile}"
    try:
        context = ssl.create_default_context(cafile=connection.ssl_cafile)
        if connection.ssl_certfile:
            source = f"--ssl-certfile {connection.ssl_certfile} with its key and password"
            context.load_cert_chain(connection.ssl_certfile, connection.ssl_keyfile, password)
        if ciphers := connection.client.get("ssl_ciphers"):
            source = "ssl_ciphers"
            context.set_ciphers(ciphers)
    except OSError as error:
        raise SettingsError(f"cannot use {source}: {error.strerror or error}") from None
    context.check_hostname = connection.client.get("ssl_check_hostname", True)
    return context


def secret(value: SecretStr | None, file: Path | None) -> str:
    if file is None:
        return value.get_secret_value() if value else ""
    try:
        return file.read_text("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise SettingsError(f"{file} is not UTF-8 text") from None
