"""A date or a time gives the hour of the day and the day of the week."""

import datetime
import random

import numpy as np
import pandas as pd
import pytest

from streamsvm import OnlineSVM
from tests.library.support import new_run, send, state, train

MOMENT = datetime.datetime(2024, 5, 26, 19, 8, 9)  # a Sunday
EAST = datetime.timezone(datetime.timedelta(hours=5, minutes=30))


def features_of(value):
    model = OnlineSVM()
    model.learn_one({"at": value}, True)
    once = list(model.weights)
    model.learn_one({"at": value}, False)  # now by the short cut for a familiar form
    assert list(model.weights) == once
    return [name.removeprefix("at.") for name in once]


@pytest.mark.parametrize(
    "value",
    [
        MOMENT,
        pd.Timestamp(MOMENT),
        np.datetime64(MOMENT, "ns"),
        MOMENT.replace(tzinfo=datetime.UTC).astimezone(EAST),
        *("2024-05-26T19:08:09", " 2024-05-26 19:08 ", "2024-05-26T19:08:09.123456789Z"),
        *("2024-05-27T00:38:09+05:30", "2024-05-26 14:08:09 -0500", "2024/5/26 19:08 UTC"),
        *("26.05.2024 19:08", "26.05.24, 19:08", "26/05/2024 19:08", "5/26/24 7:08 PM"),
        *("26 May 2024 19:08", "May 26, 2024 7:08pm", "26/May/2024:21:08:09 +0200"),
        "Sun, 26 May 2024 19:08:09 GMT",
    ],
)
def test_every_spelling_gives_the_same(value):
    assert features_of(value) == ["hour=19", "weekday=Sun"]


@pytest.mark.parametrize(
    ("value", "features"),
    [
        (MOMENT.date(), ["hour=0", "weekday=Sun"]),
        ("2024-05-26", ["hour=0", "weekday=Sun"]),
        ("26-MAY-24", ["hour=0", "weekday=Sun"]),
        (MOMENT.time(), ["hour=19"]),
        ("12:05 am", ["hour=0"]),
        ("01/02/2024 07:00", ["hour=7"]),
        ("2024-13-45", []),
        ("45:10", []),
        (pd.NaT, []),
        (np.datetime64("NaT"), []),
    ],
)
def test_what_is_not_known_is_left_out(value, features):
    assert features_of(value) == features


def test_what_is_remembered_of_an_hour_holds_for_no_other():
    rng, model = random.Random(0), OnlineSVM(adaptive=False)
    forms = ["%Y-%m-%d %H:%M:%S", "%d/%b/%y:%H:%M:%S %z", "%Y-%m-%dT%H:%M:%S.%f%z", "%I:%M %p"]
    for form in forms:
        for _ in range(100):
            zone = datetime.timezone(datetime.timedelta(minutes=rng.choice([0, 120, 330, 360])))
            at = MOMENT.replace(tzinfo=zone) + datetime.timedelta(seconds=rng.randrange(30_000))
            model.learn_one({"at": f"{at:{form}}"}, True)
            hour = (at.astimezone(datetime.UTC) if "%z" in form else at).hour
            assert f"at.hour={hour} " in model.debug_one({"at": f"{at:{form}}"})


def test_an_ambiguous_date_gets_a_notice(caplog):
    send(new_run(), *[{"at": "01/02/2024", "label": 1}] * 3)
    assert caplog.text.count("'at' has dates such as 01/02/2024") == 1


def payments(count):
    rng = random.Random(0)
    for _ in range(count):
        at = MOMENT + datetime.timedelta(minutes=rng.randrange(10**5))
        yield at.replace(tzinfo=datetime.UTC), at.hour < 6


def test_fraud_that_comes_at_night_is_learned():
    samples = [({"at": at.isoformat()}, at_night) for at, at_night in payments(1500)]
    model = train(OnlineSVM(), samples[:1000])
    assert all(model.predict_one(x) == y for x, y in samples[1000:])


def test_the_time_field_gives_them_too_also_from_a_number():
    models = []
    for spell in (datetime.datetime.isoformat, lambda at: 1000 * at.timestamp()):
        run = new_run(time="meta.at", features="x")
        send(
            run,
            *({"x": {"a": 1}, "meta": {"at": spell(at)}, "label": y} for at, y in payments(900)),
        )
        assert run.summary().accuracy > 0.9
        assert run.view.kinds()["meta.at"] == "time"
        models.append(state(run.model))
    assert models[0] == models[1]


def test_an_ignored_time_field_gives_nothing():
    run = new_run(time="at", ignore=["at"])
    send(run, {"a": 1, "at": "2024-05-26", "label": 1})
    assert list(run.model.weights) == ["a"]


def test_a_late_label_with_a_time_is_no_sample():
    run = new_run(id="id", time="at")
    send(run, {"id": 1, "a": 1, "at": "2024-05-26T03:00"})
    send(run, {"id": 1, "label": 1, "at": "2024-05-27T15:00"})
    assert set(run.model.weights) == {"a", "at.hour=3", "at.weekday=Sun"}
