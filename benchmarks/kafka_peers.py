"""What people run in place of `streamsvm consume`. Each prints its seconds and its accuracy.

    python -m benchmarks.kafka_peers PEER ADDRESS TOPIC ANSWERS COUNT [Avro|Protobuf REGISTRY]

The clock starts at the first record, so imports and connecting are free for the peers. So is the
last flush of their answers.
"""

import json
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from datetime import datetime
from typing import Any

HOURS = [f"hour={hour}" for hour in range(24)]
WEEKDAYS = [f"weekday={day}" for day in range(7)]


class Learner:
    """river's scaler and hinge model, with two rolling metrics. A pipeline would be slower, as it
    scales and scores each record once more."""

    def __init__(self) -> None:
        from river import linear_model, metrics, optim, preprocessing, utils

        self.scaler = preprocessing.StandardScaler()
        self.model = linear_model.LogisticRegression(loss=optim.losses.Hinge())
        self.accuracy = utils.Rolling(metrics.Accuracy(), window_size=1000)
        self.f1 = utils.Rolling(metrics.F1(), window_size=1000)
        self.version = 0
        self.began = self.ended = 0.0

    def __call__(self, record: dict[str, Any], key: bytes, place: Any) -> dict[str, Any]:
        """Answer for a record, and learn it. The hour and the weekday are features."""
        self.began = self.began or time.perf_counter()
        y, at = record.pop("label"), datetime.fromisoformat(record.pop("at"))
        self.scaler.learn_one(record)
        x = self.scaler.transform_one(record)
        x[HOURS[at.hour]] = x[WEEKDAYS[at.weekday()]] = 1.0
        probability = self.model.predict_proba_one(x)[True]
        label = probability > 0.5
        self.accuracy.update(y, label)
        self.f1.update(y, label)
        self.model.learn_one(x, y)
        self.version += 1
        self.ended = time.perf_counter()
        return {
            "label": label,
            "probability": probability,
            "model_version": self.version - 1,
            "topic": place.topic,
            "partition": place.partition,
            "offset": place.offset,
            "key": key.decode(),
        }

    def result(self) -> tuple[float, float]:
        return self.ended - self.began, self.accuracy.get()


def polls(address: str, topic: str, count: int) -> Iterator[list[Any]]:
    from kafka import KafkaConsumer

    config = {"auto_offset_reset": "earliest", "max_poll_records": 5000, "metrics_enabled": False}
    with KafkaConsumer(topic, bootstrap_servers=address, **config) as consumer:
        while count > 0:
            for messages in consumer.poll(1000).values():
                yield messages[: max(count, 0)]
                count -= len(messages)


def river_loop(address: str, topic: str, answers: str, count: int) -> tuple[float, float]:
    from kafka import KafkaProducer

    learn, config = Learner(), {"linger_ms": 50, "batch_size": 2**17, "metrics_enabled": False}
    with KafkaProducer(bootstrap_servers=address, **config) as producer:
        for messages in polls(address, topic, count):
            for message in messages:
                answer = learn(json.loads(message.value), message.key, message)
                producer.send(answers, json.dumps(answer).encode(), message.key)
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


def quix(
    address: str, topic: str, answers: str, count: int, *framing: str, learner: Any = Learner
) -> tuple[float, float]:
    from quixstreams import Application, message_context

    learn = learner()
    with tempfile.TemporaryDirectory() as state:
        app = Application(
            address,
            consumer_group=str(uuid.uuid4()),
            auto_offset_reset="earliest",
            producer_extra_config={"linger.ms": 50},
            consumer_extra_config={"fetch.queue.backoff.ms": 10},  # or it idles when it is ahead
            state_dir=state,
            loglevel="WARNING",
        )
        records = app.dataframe(app.topic(topic, value_deserializer=quix_deserializer(*framing)))
        answered = records.apply(
            lambda record, key, *_: learn(record, key, message_context()), metadata=True
        )
        answered.to_topic(app.topic(answers))
        app.run(count=count, collect=False)
    return learn.result()


if __name__ == "__main__":
    name, address, topic, answers, count, *framing = sys.argv[1:]
    peer = {one.__name__: one for one in (river_loop, quix)}[name]
    print(json.dumps(peer(address, topic, answers, int(count), *framing)))
