"""Records and settings whose fields are not those that the user thinks."""

import pickle

import pandas as pd
import pytest

from streamsvm import OnlineSVM, RecordError
from streamsvm.run.run import Run
from tests.library.support import new_run, send


def sales(count):
    return [
        {"country": ["Spain", "France"][n % 2], "amount": n % 7, "tags": ["a"], "label": n % 2}
        | ({"coupon": 1} if n % 3 else {})
        for n in range(count)
    ]


@pytest.fixture
def run():
    run = new_run()
    send(run, *sales(100))
    return Run(pickle.loads(pickle.dumps(run.model)), run.settings)


def test_a_record_with_none_of_the_learned_fields_is_refused(run):
    wrapped = {"payload": {"country": "Spain", "amount": 1}}
    [error] = run.view.predict([wrapped])
    assert "none of the fields 'payload.country', 'payload.amount'" in str(error)
    assert "it has learned 'country', 'amount'" in str(error)
    assert list(send(run, wrapped, wrapped | {"label": 1}).errors) == [0]


@pytest.mark.parametrize("record", [{"country": "Peru"}, {"tags": ["new"], "id": 7}, {}])
def test_new_words_in_known_fields_are_answered(run, record):
    [answer] = run.view.predict([record])
    assert answer["model_version"] == 100


def test_an_array_is_refused_by_a_model_of_a_frame_but_any_dict_is_answered():
    frame, model = pd.DataFrame({"a": [1.0, -1.0], "b": [2.0, 0.5]}), OnlineSVM()
    model.learn_many(frame, pd.DataFrame({"label": [True, False]})[["label"]])
    with pytest.raises(RecordError, match="none of the fields 0, 1; it has learned 'a', 'b'"):
        model.predict_many(frame.to_numpy())
    assert len(model.predict_many(pd.DataFrame({"a": [None, 1.0], "id": [1, 2]}))) == 2
    assert model.predict_one({"other": 1}) in (False, True)
    with pytest.raises(RecordError, match="y must be one column"):
        model.learn_many(frame, frame)


def renamed(records):
    return [{name.replace("country", "land"): one[name] for name in one} for one in records]


def test_a_field_that_goes_gets_a_notice_and_a_metric_until_it_is_back(run, caplog):
    send(run, *sales(5))
    send(run, *renamed(sales(10)))
    assert (run.summary().missing_fields, caplog.text) == (0, "")
    for _ in range(30):
        send(run, *renamed(sales(50)))
    assert run.summary().missing_fields == caplog.text.count("the records lack 'country',") == 1
    send(run, *sales(1))
    assert run.summary().missing_fields == 0


def test_requests_that_never_had_the_field_are_noticed_at_once(run, caplog):
    run.view.predict(renamed(sales(1)))
    assert run.summary().missing_fields == caplog.text.count("the requests lack 'country',") == 1


def test_late_labels_lack_nothing(caplog):
    run = new_run(id="id")
    records = [record | {"id": n} for n, record in enumerate(sales(200))]
    send(run, *(record | {"label": None} for record in records))
    for some in (records[:100], records[100:]):
        send(run, *({"id": one["id"], "label": one["label"], "why": "x"} for one in some))
    assert "lack" not in caplog.text


@pytest.mark.parametrize("flag", ["ignore", "categorical", "numeric"])
def test_a_misspelt_name_gets_the_nearest_field(flag, caplog):
    run = new_run(**{flag: ["crad", "of.size"]})
    for _ in range(2):
        send(run, {"card": 1, "of": {"size": 2}, "label": 1})
    assert caplog.messages == [
        f"--{flag}: no record so far has a field 'crad'; the nearest is 'card'"
    ]


def test_a_name_may_include_the_envelope(caplog):
    run = new_run(features="payload", ignore=["payload.card"], categorical=["payload.zip"])
    send(run, {"payload": {"card": 1, "zip": 7, "a": 2}, "label": 1})
    assert (set(run.model.weights), caplog.text) == ({"zip=7", "a"}, "")
