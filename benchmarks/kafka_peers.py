"""What people run in place of `streamsvm consume`. Each prints its seconds and its accuracy.

    python -m benchmarks.kafka_peers PEER ADDRESS TOPIC COUNT [Avro|Protobuf REGISTRY]

The clock starts at the first record, so imports and connecting are free for the peers.
"""

import json
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from typing import Any


class Learner:
    """river's scaler and hinge model, with two rolling metrics."""

    def __init__(self) -> None:
        from river import linear_model, metrics, optim, preprocessing, utils

        hinge = linear_model.LogisticRegression(loss=optim.losses.Hinge())
        self.model = preprocessing.StandardScaler() | hinge
        self.accuracy = utils.Rolling(metrics.Accuracy(), window_size=1000)
        self.f1 = utils.Rolling(metrics.F1(), window_size=1000)
        self.began = self.ended = 0.0

    def __call__(self, x: dict[str, Any]) -> None:
        self.began = self.began or time.perf_counter()
        y = x.pop("label")
        answer = self.model.predict_one(x)
        self.accuracy.update(y, answer)
        self.f1.update(y, answer)
        self.model.learn_one(x, y)
        self.ended = time.perf_counter()

    def result(self) -> tuple[float, float]:
        return self.ended - self.began, self.accuracy.get()


def polls(address: str, topic: str, count: int) -> Iterator[list[Any]]:
    from kafka import KafkaConsumer

    config = {"auto_offset_reset": "earliest", "max_poll_records": 5000, "metrics_enabled": False}
    with KafkaConsumer(topic, bootstrap_servers=address, **config) as consumer:
        while count > 0:
            for messages in consumer.poll(1000).values():
                count -= len(messages)
                yield messages


def bare_poll(address: str, topic: str, count: int) -> tuple[float, None]:
    times = [time.perf_counter() for _ in polls(address, topic, count)]
    return times[-1] - times[0], None


def river_loop(address: str, topic: str, count: int) -> tuple[float, float]:
    learn = Learner()
    for messages in polls(address, topic, count):
        for message in messages:
            learn(json.loads(message.value))
    return learn.result()


def quix_deserializer(form: str = "JSON", registry: str = "") -> Any:
    if form == "JSON":
        return "json"
    from quixstreams.models import SchemaRegistryClientConfig
    from quixstreams.models.serializers.avro import AvroDeserializer
    from quixstreams.models.serializers.protobuf import ProtobufDeserializer

    from benchmarks.kafka_formats import protobuf_class

    client = SchemaRegistryClientConfig(url=registry)
    if form == "Avro":
        return AvroDeserializer(schema_registry_client_config=client)
    return ProtobufDeserializer(protobuf_class(), schema_registry_client_config=client)


def quix(address: str, topic: str, count: int, *framing: str) -> tuple[float, float]:
    from quixstreams import Application

    learn = Learner()
    with tempfile.TemporaryDirectory() as state:
        app = Application(
            address,
            consumer_group=str(uuid.uuid4()),
            auto_offset_reset="earliest",
            state_dir=state,
            loglevel="WARNING",
        )
        app.dataframe(app.topic(topic, value_deserializer=quix_deserializer(*framing))).update(
            learn
        )
        app.run(count=count, collect=False)
    return learn.result()


if __name__ == "__main__":
    peer = {one.__name__: one for one in (bare_poll, river_loop, quix)}[sys.argv[1]]
    print(json.dumps(peer(sys.argv[2], sys.argv[3], int(sys.argv[4]), *sys.argv[5:])))
