"""Starting again with other flags, or with none."""

import random

import pytest

from streamsvm import SettingsError
from streamsvm.run.resuming import StateFolder
from streamsvm.run.succession import promote, roll_back
from streamsvm.settings import RunSettings
from tests.late.shop import feed
from tests.lifecycle.kit import JOINED, answers, learn

JOIN = {"id": "id", "time": "t"}


def orders(start, stop, is_noise=False):
    """One a second. A tenth are frauds, which `x` half gives away."""
    for n in range(start, stop):
        draw = random.Random(n)
        is_fraud = draw.random() < 0.1
        label = draw.random() < 0.5 if is_noise else is_fraud
        yield {"id": n, "t": n, "x": draw.gauss(2 * is_fraud, 1), "label": label}


def apart(records, longest_lag):
    """With each label on its own, after a lag that is left to chance."""
    events = []
    for record in records:
        lag = random.Random(str(record["id"])).uniform(0.5, longest_lag)
        events += [
            record,
            {"id": record["id"], "t": record["t"] + lag, "label": record.pop("label")},
        ]
    return sorted(events, key=lambda event: event["t"])


def between(events, start, stop):
    return [event for event in events if start <= event["t"] < stop]


def go_on(state, events, **settings):
    with StateFolder(state) as folder:
        run = folder.resume(RunSettings(**settings))
        folder.save(run)
        feed(run, events)
        folder.save(run)
        return run.summary()


@pytest.mark.parametrize("lag", [0, 4000])
def test_a_new_threshold_is_no_drift_and_hides_none(state, lag):
    """With late labels, the answers under three thresholds are judged mixed."""
    events = [*orders(0, 20_000), *orders(20_000, 26_000, is_noise=True)]
    events = apart(events, lag) if lag else events
    before = go_on(state, between(events, 0, 8000), **JOIN)
    go_on(state, between(events, 8000, 9500), threshold=0.05)
    after = go_on(state, between(events, 9500, 20_000), threshold=0.005)
    assert after.rolling_accuracy < before.rolling_accuracy - 0.2
    assert after.drift_events == 0

    calm = state.with_name("calm")
    go_on(calm, between(events, 0, 8000), threshold=0.4, **JOIN)
    assert go_on(calm, between(events, 8000, 26_000), threshold=0.5).drift_events > 0


def test_nor_is_a_promotion_or_a_rollback(state):
    before = go_on(state, orders(0, 3000), challenger={"keen": {"threshold": 0.02}}, **JOIN)
    with StateFolder(state) as folder:
        promote(folder, "keen")
    assert go_on(state, orders(3000, 6000)).rolling_accuracy < before.rolling_accuracy - 0.2
    go_on(state, orders(6000, 16_000), threshold=0.5)
    with StateFolder(state) as folder:
        roll_back(folder, 6001)
    after = go_on(state, orders(16_000, 19_000))
    assert after.rolling_accuracy < before.rolling_accuracy - 0.2
    assert after.drift_events == 0


@pytest.mark.parametrize("change", ["threshold", "promotion"])
def test_nor_is_a_change_while_a_delay_holds_earlier_answers(state, change):
    late, keen = {"delay": 1500, "ignore": ["id", "t"]}, {"threshold": 0.02}
    before = go_on(state, orders(0, 5000), challenger={"keen": keen}, **late)
    if change == "promotion":
        with StateFolder(state) as folder:
            promote(folder, "keen")
    after = go_on(state, orders(5000, 9000), **late, **(keen if change == "threshold" else {}))
    assert after.rolling_accuracy < before.rolling_accuracy - 0.1
    assert after.drift_events == 0
    flipped = [order | {"label": order["x"] < -1} for order in orders(9000, 12_000)]
    assert go_on(state, flipped, **late).drift_events > 0


def test_a_start_with_the_same_settings_hides_no_drift(state):
    go_on(state, orders(0, 3000), threshold=0.3, **JOIN)
    assert go_on(state, orders(3000, 3190, is_noise=True), threshold=0.3).drift_events == 1


def chargebacks_only(stop):
    return [event for event in apart(orders(0, stop), 50) if event.get("label") is not False]


@pytest.mark.parametrize("later", [{}, {"ignore": ["remark"]}, {"kernel": "linear"}])
def test_what_is_held_for_the_first_weeks_outlasts_other_flags(state, later):
    """Nothing is learned before max_age, and yet the settings have proved right."""
    events = chargebacks_only(3000)
    first = go_on(state, between(events, 0, 500), max_age=1000, expired_label=False, **JOIN)
    assert (first.samples, first.pending) == (0, 500)
    last = go_on(state, between(events, 500, 3000), **later)
    frauds = sum(order["label"] for order in orders(0, 1999))
    assert [sum(row) for row in last.confusion] == [1999 - frauds, frauds]


def test_the_classes_are_fixed_once_labels_are_held(state):
    go_on(state, chargebacks_only(500), max_age=1000, expired_label=False, **JOIN)
    with pytest.raises(SettingsError, match="multiclass"):
        go_on(state, [], multiclass=True)


def test_how_long_records_wait_holds_though_no_label_has_come(state):
    go_on(state, orders(0, 100), **JOIN)
    waiting = [order | {"label": None} for order in orders(100, 400)]
    go_on(state, waiting[:50], max_age=200, expired_label=False)
    assert go_on(state, waiting[50:]).samples == 100 + 99


def test_predict_takes_an_id_though_the_model_has_learned_with_a_delay(state):
    learn(state, orders(0, 100), "--ignore", "id,t", "--delay", 5)
    assert answers(state, orders(7, 8), "--id", "id")[0]["id"] == 7


@pytest.mark.parametrize("settings", [{}, {"id": "id"}, {"delay": 1}])
def test_whole_numbers_of_any_length_outlast_a_restart(state, settings):
    """Or one such message would stop the daemon at its next checkpoint, after each start."""
    labels = [10**30, -(10**30), 1]
    events = [{"id": n, "x": 10**25 * n, "label": labels[n % 3]} for n in range(12)]
    go_on(state, events[:6], multiclass=True, **settings)
    found = go_on(state, events[6:], **settings)
    assert (found.classes, found.samples + found.pending) == (labels, 12)


def test_an_empty_expired_label_takes_it_off(state):
    waiting = [order | {"label": None} for order in orders(100, 400)]
    learn(state, orders(0, 100), *JOINED, "--max-age", 200, "--expired-label", "false")
    found = learn(state, waiting, "--expired-label", "")
    assert (found["samples"], found["expired"]) == (100, 99)
