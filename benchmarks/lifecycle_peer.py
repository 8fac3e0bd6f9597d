"""A pipeline of payment features, and the same in Quix Streams, with our own model at its end.

    python -m benchmarks.lifecycle_peer ADDRESS TOPIC ANSWERS COUNT

It prints its seconds, from the first record on, and its accuracy. It saves no state.
"""

import json
import sys
import time
from typing import Any

from river import compose, feature_extraction, stats

from benchmarks.kafka_peers import quix
from streamsvm import OnlineSVM


def build() -> Any:
    return (
        compose.Select("amount", "country")
        + feature_extraction.Agg(on="amount", by="card", how=stats.Mean())
        + feature_extraction.TargetAgg(by="shop", how=stats.BayesianMean(0.3, 2))
    )


class Learner:
    def __init__(self) -> None:
        self.model = build() | OnlineSVM()
        self.version = self.hits = 0
        self.began = self.ended = 0.0

    def __call__(self, record: dict[str, Any], key: bytes, place: Any) -> dict[str, Any]:
        self.began = self.began or time.perf_counter()
        y = record.pop("label")
        probability = self.model.predict_proba_one(record)[True]
        self.model.learn_one(record, y)
        self.hits += (probability > 0.5) == y
        self.version += 1
        self.ended = time.perf_counter()
        answer = {"label": probability > 0.5, "probability": probability, "key": key.decode()}
        return answer | {"partition": place.partition, "offset": place.offset}

    def result(self) -> tuple[float, float]:
        return self.ended - self.began, self.hits / self.version


if __name__ == "__main__":
    address, topic, answers, count = sys.argv[1:]
    print(json.dumps(quix(address, topic, answers, int(count), learner=Learner)))
