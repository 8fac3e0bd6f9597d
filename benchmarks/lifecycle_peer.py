"""A pipeline of payment features, and the same in Quix Streams, with our own model at its end.

    python -m benchmarks.lifecycle_peer ADDRESS TOPIC COUNT

It prints its seconds, from the first record on, and its accuracy. It saves no state.
"""

import json
import sys
import tempfile
import time
import uuid
from typing import Any

from river import compose, feature_extraction, stats


def build() -> Any:
    return (
        compose.Select("amount", "country")
        + feature_extraction.Agg(on="amount", by="card", how=stats.Mean())
        + feature_extraction.TargetAgg(by="shop", how=stats.BayesianMean(0.3, 2))
    )


def quix(address: str, topic: str, count: int) -> tuple[float, float]:
    from quixstreams import Application

    from streamsvm import OnlineSVM

    model, hits, began, ended = build() | OnlineSVM(), [], 0.0, 0.0

    def learn(x: dict[str, Any]) -> None:
        nonlocal began, ended
        began, y = began or time.perf_counter(), x.pop("label")
        hits.append(model.predict_one(x) == y)
        model.learn_one(x, y)
        ended = time.perf_counter()

    with tempfile.TemporaryDirectory() as state:
        settings: Any = {"auto_offset_reset": "earliest", "state_dir": state, "loglevel": "WARNING"}
        app = Application(address, consumer_group=str(uuid.uuid4()), **settings)
        app.dataframe(app.topic(topic, value_deserializer="json")).update(learn)
        app.run(count=count, collect=False)
    return ended - began, sum(hits) / count


if __name__ == "__main__":
    print(json.dumps(quix(sys.argv[1], sys.argv[2], int(sys.argv[3]))))
