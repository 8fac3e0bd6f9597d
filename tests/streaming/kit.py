"""Topics, daemons and states, as the tests handle them."""

import itertools
import json
import random
import re
import signal
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import contextmanager

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, OffsetSpec, TopicPartition
from kafka.errors import KafkaError
from prometheus_client.parser import text_string_to_metric_families

from streamsvm.run.resuming import StateFolder
from tests.support import COMMAND, streamsvm

PATIENCE = 120
_numbers = itertools.count()


def eventually(condition, detail=lambda: ""):
    """Wait until `condition()` is true, and return what it gave."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain\n{detail()}"
        time.sleep(0.02)
    return result


def samples(count, seed=0):
    """Records with numbers, a category and a noisy label."""
    rng = random.Random(seed)
    for _ in range(count):
        a, b, shop = rng.gauss(0, 1), rng.gauss(50, 10), rng.choice(["north", "south", "east"])
        score = a - (b - 50) / 10 + (shop == "north") + rng.gauss(0, 0.3)
        yield {"a": round(a, 4), "b": round(b, 2), "shop": shop, "label": score > 0}


def encoded(value):
    return value if value is None or isinstance(value, bytes) else json.dumps(value).encode()


def learned(folder):
    """The weights and the metrics that a state folder holds."""
    run = StateFolder(folder).load()
    return run.model.weights, run.model.intercept, run.summary()


def replayed(folder, source, *flags):
    """What `learned` gives after an unbroken replay of a file, or of a list of records."""
    if isinstance(source, list):
        records, source = source, folder.with_suffix(".jsonl")
        source.write_text("".join(json.dumps(record) + "\n" for record in records))
    done = streamsvm("replay", source, "--state", folder, *flags)
    assert done.returncode == 0, done.stderr
    return learned(folder)


def certificate(folder, name, *protection):
    """Self-signed, for 127.0.0.1."""
    files = folder / f"{name}.crt", folder / f"{name}.key"
    request = "openssl req -x509 -newkey rsa:2048 -days 2 -addext subjectAltName=IP:127.0.0.1"
    where = ["-subj", f"/CN={name}", "-out", files[0], "-keyout", files[1]]
    subprocess.run([*request.split(), *where, *protection], check=True, capture_output=True)
    return files


@contextmanager
def paused(broker):
    broker.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        broker.process.send_signal(signal.SIGCONT)


def json_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


class Topic:
    """A new topic. Every client is short-lived, so that none sees a broker die."""

    def __init__(self, broker, partitions=1, **configs):
        self.address = broker.address
        self.name = f"topic-{next(_numbers)}"
        self.create(partitions, **configs)

    def create(self, partitions=1, **configs):
        self.partitions = partitions
        configs = {name.replace("_", "."): str(value) for name, value in configs.items()}
        with self.admin() as admin:
            admin.create_topics({self.name: {"num_partitions": partitions, "configs": configs}})
        eventually(self.ends)

    def delete(self):
        with self.admin() as admin:
            admin.delete_topics([self.name])
            eventually(lambda: self.name not in admin.list_topics())

    def grow(self, partitions):
        self.partitions = partitions
        with self.admin() as admin:
            admin.create_partitions({self.name: partitions})
        eventually(self.ends)

    def admin(self):
        return KafkaAdminClient(bootstrap_servers=self.address)

    def producer(self, **config):
        return KafkaProducer(bootstrap_servers=self.address, **{"linger_ms": 20} | config)

    def ends(self):
        """None until every partition has its leader."""
        wanted = {TopicPartition(self.name, n): OffsetSpec.LATEST for n in range(self.partitions)}
        try:
            with self.admin() as admin:
                return {at: end.offset for at, end in admin.list_partition_offsets(wanted).items()}
        except KafkaError:
            return None

    def send(self, values, each=lambda index, value: {}, **config):
        """`each` gives a message's key, partition, timestamp or headers."""
        with self.producer(**config) as producer:
            sent = [
                producer.send(self.name, encoded(value), **each(index, value))
                for index, value in enumerate(values)
            ]
            for future in sent:
                future.get(PATIENCE)

    def messages(self):
        """All that the topic holds, as kafka-python itself reads it."""
        ends, found = eventually(self.ends), []
        config = {"auto_offset_reset": "earliest", "isolation_level": "read_committed"}
        with KafkaConsumer(bootstrap_servers=self.address, **config) as consumer:
            consumer.assign(list(ends))

            def all_read():
                for messages in consumer.poll(100, 10**6).values():
                    found.extend(messages)
                return all(consumer.position(at) >= end for at, end in ends.items())

            eventually(all_read)
        return found

    def values(self):
        return [json.loads(message.value) for message in self.messages()]

    def flags(self):
        return ["--brokers", self.address, "--topic", self.name]


def consume(topic, state, *flags, status=0, **options):
    """Consume to the topic's end."""
    arguments = ["--state", state, "--until-end", "--http", "off", "--json", *flags]
    done = streamsvm("consume", *topic.flags(), *arguments, **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


class Daemon:
    """A running `streamsvm consume`."""

    def __init__(self, topic, state, *flags, command=COMMAND, subcommand="consume"):
        self._state = state
        self._log = state.with_suffix(f".{next(_numbers)}.log")
        arguments = [subcommand, *topic.flags(), "--state", state, "--http", "127.0.0.1:0", *flags]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*command, *map(str, arguments)], stdout=log, stderr=log
            )

    @property
    def log(self):
        return self._log.read_text()

    def until(self, condition):
        """Wait for `condition()`, as long as the daemon lives."""

        def check():
            alive = self.process.poll() is None
            result = condition()
            assert result or alive, self.log
            return result

        return eventually(check, lambda: self.log)

    def says(self, pattern):
        return self.until(lambda: re.search(pattern, self.log))

    def get(self, path, body=None):
        url = self.says(r"http://\S+")[0] + path
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(url, body, PATIENCE) as response:
                return response.read().decode()
        except urllib.error.HTTPError as refusal:
            with refusal:
                return refusal.read().decode()

    def metric(self, name):
        """Its sum over all labels."""
        families = text_string_to_metric_families(self.get("/metrics"))
        found = [s.value for f in families for s in f.samples if s.name == f"streamsvm_{name}"]
        assert found, name
        return sum(found)

    def becomes(self, *states):
        self.until(lambda: json.loads(self.get("/healthz"))["status"] in states)

    def has_read(self, count):
        self.until(lambda: self.metric("records_total") >= count)

    def has_saved(self, count):
        self.until((self._state / "checkpoint").exists)
        self.until(lambda: learned(self._state)[2].records >= count)

    def ends(self, status):
        assert self.process.wait(PATIENCE) == status, self.log
        assert "Traceback" not in self.log, self.log

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        self.ends(0)

    def kill(self):
        self.process.kill()
        self.process.wait()
