"""Predictions, metrics and log lines."""

import json

from streamsvm import OnlineSVM
from tests.streaming.kit import consume, learned, samples


def test_predictions_are_those_of_the_model_before_each_step(new_topic, state):
    topic, predictions, records = new_topic(), new_topic(), list(samples(200))
    del records[150]["label"]
    topic.send(records, lambda index, _: {"key": b"k%d" % index if index else None})
    consume(topic, state, "--predictions-topic", predictions.name)

    model, expected, version = OnlineSVM(), [], 0
    for offset, x in enumerate(records):
        y = x.pop("label", None)
        expected.append(
            {
                "label": model.predict_one(x),
                "score": model.decision_one(x),
                "probability": model.predict_proba_one(x)[True],
                "model_version": version,
                "topic": topic.name,
                "partition": 0,
                "offset": offset,
                "key": f"k{offset}" if offset else None,
            }
        )
        if y is not None:
            model.learn_one(x, y)
            version += 1
    assert predictions.values() == expected
    assert [m.key for m in predictions.messages()] == [m.key for m in topic.messages()]


def test_predictions_carry_the_id_and_labels_get_none(topic, state):
    topic.send([{"order": "A-1", "x": 1}, {"order": "A-1", "label": True}])
    created = f"{topic.name}-answers"
    consume(topic, state, "--id", "order", "--predictions-topic", created)
    topic.name = created
    assert [answer["id"] for answer in topic.values()] == ["A-1"]


def test_metrics_go_out_while_idle_and_at_the_end(new_topic, state, start):
    topic, metrics = new_topic(2), new_topic()
    daemon = start(topic, state, "--metrics-topic", metrics.name, "--report-seconds", 0.2)
    daemon.says(r"(?s)idle learned=0 .*accuracy=- .*idle learned=0")
    topic.send(samples(500))
    daemon.says(r"learning learned=500 .*lag=0 per_second=[1-9].* accuracy=0\.\d+")
    daemon.stop()

    first, *_, last = metrics.values()
    assert (first["event"], first["health"], first["accuracy"]) == ("metrics", "idle", None)
    assert last["lag"] == {f"{topic.name}:0": 0, f"{topic.name}:1": 0}
    assert json.loads(learned(state)[2].model_dump_json()).items() <= last.items()


def test_drift_is_logged_and_sent(new_topic, state):
    topic, metrics = new_topic(), new_topic()
    reversed_ = [record | {"label": not record["label"]} for record in samples(2000, seed=1)]
    topic.send([*samples(5000), *reversed_])
    assert "drift: the error rose" in consume(topic, state, "--metrics-topic", metrics.name).stderr
    (drift,) = [message for message in metrics.values() if message["event"] == "drift"]
    assert 5000 < drift["samples"] < 6000
    assert drift["error_after"] > drift["error_before"]


def test_the_fields_are_shown_at_first_and_when_they_are_new(topic, state, start):
    topic.send(samples(10))
    daemon = start(topic, state, "--report-seconds", 0.2)
    daemon.says(r"\(2\) +a, b\n")
    daemon.says(r"\(1\) +shop\n")
    topic.send([{"a": 1, "coupon": 5, "label": True}])
    daemon.says("new fields: coupon\n")
