#!/usr/bin/env python3
"""Run a one-node Apache Kafka on loopback until Ctrl-C. Needs Java 17 and Maven, not Docker."""

import argparse
import base64
import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from kafka import KafkaAdminClient
from kafka.errors import KafkaError

VERSION = "4.3.2"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "streamsvm"
START_SECONDS = 180

POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>streamsvm</groupId><artifactId>broker</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId>
      <version>{VERSION}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version>
    </dependency>
  </dependencies>
</project>
"""

# A small heap and the quick compiler alone: this broker should start fast and leave the cores free.
JVM = [
    "-Xmx384m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
]

PROPERTIES = {
    "controller.listener.names": "CONTROLLER",
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 1,
    "group.initial.rebalance.delay.ms": 0,
    "log.retention.ms": -1,  # or a published recording, with its old timestamps, would soon vanish
    "log.cleaner.dedupe.buffer.size": 2**22,
    "log.index.size.max.bytes": 2**20,
    # After a kill, the broker cannot register again until its old session has run out.
    "broker.session.timeout.ms": 4000,
    "broker.heartbeat.interval.ms": 500,
}


def jars() -> Path:
    """The folder of Kafka's jars. Maven fills it on first use."""
    folder = CACHE / f"kafka-{VERSION}"
    if not folder.exists():
        print(f"Fetching Apache Kafka {VERSION} into {folder}", file=sys.stderr)
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as work:
            Path(work, "pom.xml").write_text(POM)
            goal = "dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory=jars"
            subprocess.run(["mvn", "-B", "-q", *goal.split()], cwd=work, check=True)
            with contextlib.suppress(OSError):  # Another process may have been quicker.
                Path(work, "jars").rename(folder)
    return folder


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


class Broker:
    """A broker whose data and log are in `folder`. It can be killed and started again.

    `listeners` are further ones, as protocol and port, such as `{"SASL_SSL": 9094}`. With
    `joins`, it is a further broker in that one's cluster, and no controller.
    """

    def __init__(
        self,
        folder: Path,
        port: int | None = None,
        listeners: Mapping[str, int] | None = None,
        properties: Mapping[str, object] | None = None,
        joins: "Broker | None" = None,
        java_options: Sequence[str] = (),
    ) -> None:
        self._java_options = java_options
        self.folder = Path(folder).resolve()
        self.folder.mkdir(parents=True, exist_ok=True)
        ports = {"PLAINTEXT": port or free_port(), **(listeners or {})}
        self._members: list[Broker] = joins._members if joins else []
        self._members.append(self)
        self.node = len(self._members)
        if joins:
            self._cluster_id: str = joins._cluster_id
            self._controller_port: int = joins._controller_port
        else:
            self._cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
            self._controller_port = ports["CONTROLLER"] = free_port()
        self.address = f"127.0.0.1:{ports['PLAINTEXT']}"
        self.log = self.folder / "broker.log"
        self._config = self.folder / "server.properties"
        settings = PROPERTIES | {
            "node.id": self.node,
            "process.roles": "broker" if joins else "broker,controller",
            "log.dirs": (self.folder / "data").as_posix(),
            "listeners": ",".join(f"{name}://127.0.0.1:{at}" for name, at in ports.items()),
            "listener.security.protocol.map": ",".join(
                f"{name}:{'PLAINTEXT' if name == 'CONTROLLER' else name}"
                for name in {*ports, "CONTROLLER"}
            ),
            "controller.quorum.voters": f"1@127.0.0.1:{self._controller_port}",
            **(properties or {}),
        }
        self._config.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))

    def start(self) -> None:
        """Start the broker, and wait until it serves clients."""
        if not (self.folder / "data").exists():
            arguments = ["format", f"--cluster-id={self._cluster_id}", f"--config={self._config}"]
            if self._java("kafka.tools.StorageTool", arguments).wait():
                raise RuntimeError(f"Kafka could not format its storage:\n{self.log.read_text()}")
        self.process = self._java("kafka.Kafka", [str(self._config)])
        deadline = time.monotonic() + START_SECONDS
        while not self._ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"Kafka did not start:\n{self.log.read_text()}")
            time.sleep(0.2)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def _java(self, main: str, arguments: Sequence[str]) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            command = [
                "java",
                *JVM,
                *self._java_options,
                "-cp",
                str(jars() / "*"),
                main,
                *arguments,
            ]
            return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def _ready(self) -> bool:
        """The port opens some time before the broker lists itself."""
        host, port = self.address.split(":")
        try:
            # A client whose constructor fails would go on trying for ever.
            socket.create_connection((host, int(port))).close()
            admin = KafkaAdminClient(bootstrap_servers=self.address, bootstrap_timeout_ms=20_000)
            with contextlib.closing(admin):
                brokers = admin.describe_cluster()["brokers"]
            return any(one["broker_id"] == self.node and not one["is_fenced"] for one in brokers)
        except (KafkaError, OSError):
            return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=9092, help="(default: 9092)")
    parser.add_argument("--data", type=Path, help="keep the topics here (default: throw them away)")
    options = parser.parse_args()
    if missing := [program for program in ("java", "mvn") if not shutil.which(program)]:
        sys.exit(f"This needs {' and '.join(missing)} on the PATH.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        contextlib.suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory() as scratch,
        Broker(options.data or Path(scratch), options.port) as broker,
    ):
        print(f"Kafka is ready at {broker.address}. Ctrl-C stops it.", flush=True)
        broker.process.wait()
        sys.exit(f"Kafka stopped:\n{broker.log.read_text()}")


if __name__ == "__main__":
    main()
