import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from streamsvm_adapters.http.predict import MAX_RECORDS
from tests.ops.serving import Client, learn, records, trained


def test_a_record_gets_the_answer_that_the_stream_would_give(client, run):
    record = {"amount": 1.5, "country": "A"}
    status, served = client.predict(record)
    [(_, streamed)] = learn(run, [record]).predictions()
    assert (status, served) == (200, streamed)
    assert served["label"] is True
    assert served["model_version"] == 200


def test_a_list_is_answered_in_order_with_errors_in_place(client):
    status, answers = client.predict([{"amount": 2}, {"amount": "much"}, {"amount": -2}])
    assert status == 200
    assert [answer.get("label") for answer in answers] == [True, None, False]
    assert answers[1]["reason"] == "value"
    assert "amount" in answers[1]["error"]
    assert client.predict([]) == (200, [])


def test_nothing_is_learned_or_counted(client, run):
    before = run.summary(), run.model.weights, dict(run.view.kinds())
    assert client.predict([*records(50), {"new": "field", "label": True}])[0] == 200
    assert (run.summary(), run.model.weights, dict(run.view.kinds())) == before


def test_the_record_rules_apply(client, monitor):
    rows = [{"y": "spam" if row.pop("label") else "ham", "x": row} for row in records(200)]
    monitor.open(None, trained(rows, features="x", label="y", labels=("ham", "spam")).view)
    plain = client.predict({"x": {"amount": 2}})
    assert plain[1]["label"] == "spam"
    assert client.predict({"x": {"amount": "2", "country": None}, "y": "ham"}) == plain


def test_nan_is_a_missing_value_in_a_list_too(client):
    absent = client.predict({"country": "A"})[1]
    record = {"amount": float("nan"), "country": "A"}
    assert client.predict(record) == (200, absent)
    assert client.predict([record]) == (200, [absent])


def test_a_file_that_windows_saved_can_be_posted(client):
    saved = '[\r\n  {"amount": 2}\r\n]\r\n'.encode("utf-8-sig")
    assert client.json("POST", "/predict", saved) == client.predict([{"amount": 2}])


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b"", 400, "JSON"),
        (b'{"amount":', 400, "JSON"),
        (b'[{"amount": 1},', 400, "JSON"),
        (b'[{"amount": 1}], "more": 1', 400, "JSON"),
        (b'[{"country": "\xff"}]', 400, "UTF-8"),
        pytest.param(b"[" * 500_000, 400, "recursion", id="deep"),
        (b"7", 400, "object"),
        (b'[{"amount": 1}, 7]', 400, "item 1"),
        (b'{"amount": "much"}', 422, "amount"),
        (b'[{"amount": "much"}]', 422, "amount"),
        pytest.param(json.dumps([{}] * (MAX_RECORDS + 1)), 413, "10,000 records", id="long"),
    ],
)
def test_bad_input_is_explained_and_the_connection_goes_on(client, body, status, words):
    got, text = client.ask("POST", "/predict", body)
    assert got == status
    assert words in text
    assert client.sock is not None
    assert client.predict({"amount": 1})[0] == 200


_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.dictionaries(st.text() | st.just("amount"), inner),
    max_leaves=8,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(body=st.binary() | _VALUES.map(json.dumps))
def test_any_body_is_answered_or_refused_in_json(client, body):
    assert client.json("POST", "/predict", body)[0] in (200, 400, 413, 422)


def test_an_answer_during_learning_is_that_of_a_whole_model_version(monitor, run):
    probe, twin = {"amount": 0.3, "country": "B"}, trained()
    scores = {200: twin.view.predict([dict(probe)])[0]["score"]}
    for version, record in enumerate(records(10_000, seed=1), 201):
        learn(twin, [record])
        scores[version] = twin.view.predict([dict(probe)])[0]["score"]

    def ask_until_learned():
        with Client(monitor.address) as client:
            answers = [client.predict(probe)[1]]
            while not learning.done():
                answers.append(client.predict(probe)[1])
        return answers

    with ThreadPoolExecutor() as pool:
        learning = pool.submit(learn, run, records(10_000, seed=1))
        answers = pool.submit(ask_until_learned).result()
    assert all(answer["score"] == scores[answer["model_version"]] for answer in answers)


def test_a_record_may_come_in_its_envelope(client):
    record = {"amount": 1.5}
    change = {"before": None, "after": record, "op": "c"}
    assert client.predict({"schema": None, "payload": change}) == client.predict(record)
    assert client.predict(change | {"op": "d"})[0] == 400
