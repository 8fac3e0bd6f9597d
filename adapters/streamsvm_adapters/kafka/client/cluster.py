"""Make kafka-python's clients for one cluster."""

import socket
from typing import Any

from kafka.errors import KafkaError, KafkaTimeoutError

from streamsvm_adapters.errors import Outage
from streamsvm_adapters.kafka.client.errors import explain
from streamsvm_adapters.kafka.client.login import Login
from streamsvm_adapters.kafka.client.private import Network
from streamsvm_adapters.kafka.options import ConnectionSettings

_DEFAULTS = {
    "client_id": "streamsvm",
    "bootstrap_timeout_ms": 5000,
    "reconnect_backoff_max_ms": 5000,
    # Azure's load balancers drop a connection that is idle for 240 seconds, and tell neither end.
    "connections_max_idle_ms": 180_000,
    "metadata_max_age_ms": 180_000,
    "metrics_enabled": False,
    "socket_options": [
        (socket.IPPROTO_TCP, socket.TCP_NODELAY, 1),
        (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1),
    ],
}


class Cluster:
    """Remembers the brokers that its clients hear of, for when the given ones are gone."""

    def __init__(self, settings: ConnectionSettings) -> None:
        self.settings = settings
        self._login = Login(settings)
        self._heard_of: list[str] = []
        self._given_answer = True

    def connect(self, kind: Any, **defaults: Any) -> Any:
        """A connected consumer, producer or admin client. The user's settings beat `defaults`."""
        config = _DEFAULTS | defaults | self.settings.client | self._login.client_settings()
        config = {name: value for name, value in config.items() if name in kind.DEFAULT_CONFIG}
        try:
            return self._connect(kind, config)
        except Outage:
            if set(self._heard_of) <= set(self.settings.brokers):
                raise
            self._given_answer = not self._given_answer
            return self._connect(kind, config)

    def _connect(self, kind: Any, config: dict[str, Any]) -> Any:
        """Never from both lists at once: a given name may have come to mean another cluster."""
        addresses = list(self.settings.brokers if self._given_answer else self._heard_of)
        networks: list[Network] = []
        failures: list[Exception] = []

        def network(**config: Any) -> Network:
            networks.append(Network(failures.append, **config))
            networks[-1].cluster.add_listener(self._remember)
            return networks[-1]

        try:
            return kind(bootstrap_servers=addresses, kafka_client=network, **config)
        except KafkaError as error:
            # The first failure tells most, as later attempts may be cut short by the deadline.
            cause = failures[0] if failures and isinstance(error, KafkaTimeoutError) else error
            for left_open in networks:  # by a constructor that failed, with a thread and sockets
                left_open.close()
            raise explain(f"connect to {', '.join(addresses)}", cause) from None

    def _remember(self, metadata: Any) -> None:
        addresses = [
            f"[{broker.host}]:{broker.port}"
            if ":" in broker.host
            else f"{broker.host}:{broker.port}"
            for broker in metadata.brokers()
        ]
        self._heard_of = addresses or self._heard_of
