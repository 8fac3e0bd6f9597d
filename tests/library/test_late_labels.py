"""Joining labels to the records that came before or after them."""

import pytest

from streamsvm import OnlineSVM, SettingsError
from streamsvm.run.resuming import StateFolder
from streamsvm.settings import RunSettings
from tests.library.support import PLAIN, messy, new_run, run_state, send, state, train

JOIN = {"id": "id", "time": "t", "ignore": ["t"], "max_age": 100}


def test_each_id_is_learned_once_across_a_restart(tmp_path):
    settings = RunSettings(**JOIN, **PLAIN)
    with StateFolder(tmp_path) as folder:
        run = folder.resume(settings)
        send(run, {"id": "A", "t": 0, "a": 1}, {"id": "B", "t": 1, "b": 1}, {"id": "B", "label": 1})
        folder.save(run)
    with StateFolder(tmp_path) as folder:
        run = folder.resume(settings)
    send(run, {"id": "A", "label": 1}, {"id": "A", "label": 1}, {"id": "C", "label": 0})
    send(
        run, {"id": "C", "t": 5, "c": 1}, {"id": "D", "t": 6, "d": 1}, {"id": "E", "t": 107, "e": 1}
    )

    summary = run.summary()
    assert (summary.samples, summary.duplicates, summary.expired, summary.pending) == (3, 1, 1, 1)
    learned = [({"b": 1}, 1), ({"a": 1}, 1), ({"c": 1}, 0)]
    assert run.model.weights == train(OnlineSVM(**PLAIN), learned).weights
    # A and B were served the score 0, although A would have got 0.1 when its label came.
    assert summary.hinge_loss == pytest.approx((1 + 1 + 1.2) / 3)


def test_a_join_learns_what_a_delay_does():
    samples, delay = list(messy(300)), 20
    delayed, joined = new_run(delay=delay), new_run(id="id")
    send(delayed, *(x | {"label": y} for x, y in samples))
    delayed.finish()
    for i in range(len(samples) + delay):
        if i < len(samples):
            send(joined, samples[i][0] | {"id": i})
        if i >= delay:
            send(joined, {"id": str(i - delay), "label": samples[i - delay][1]})
    assert state(joined.model) == state(delayed.model)
    assert joined.trainee.scorecard.figures() == delayed.trainee.scorecard.figures()


def test_a_delay_survives_a_restart(tmp_path):
    records, settings = [x | {"label": "yes" if y else "no"} for x, y in messy(60)], {"delay": 40}
    whole = new_run(**settings)
    send(whole, *records)
    for part in (records[:30], records[30:]):
        with StateFolder(tmp_path) as folder:
            run = folder.resume(RunSettings(**settings))
            send(run, *part)
            folder.save(run)
    assert run_state(run) == run_state(whole)


def test_only_expiry_by_age_gives_the_default_label():
    run = new_run(**JOIN, max_pending=2, expired_label="no")
    send(run, *({"id": name, "t": 0, name: 1} for name in "abc"))
    send(run, {"id": "z", "t": 101, "label": 1}, {"id": "b", "t": 102, "label": 1})
    summary = run.summary()
    assert (summary.evicted, summary.expired, summary.duplicates) == (1, 2, 1)
    assert set(run.model.weights) == {"b", "c"}
    assert max(run.model.weights.values()) < 0


def test_the_transports_time_is_the_clock_without_a_time_field():
    run = new_run(id="id", max_age="1m")
    send(run, {"id": 1, "a": 1}, {"id": 2, "a": 1})
    send(run, {"id": 1, "label": 1}, {"id": 2, "label": 1}, times=[1e9, 1e9 + 61])
    assert (run.summary().samples, run.summary().expired) == (1, 1)


def test_the_memory_of_finished_ids_is_bounded():
    run = new_run(**JOIN, max_pending=5)
    send(run, *({"id": i, "t": i, "a": 1, "label": 1} for i in range(20)))
    assert len(run.pending.finished) == 5
    send(run, {"id": "later", "t": 500, "a": 1})
    assert not run.pending.finished


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        ({"label": 1}, "id"),
        ({"id": [1], "a": 1}, "id"),
        ({"id": 1, "t": "soon", "label": 1}, "time"),
        ({"id": 1, "t": 999, "label": "maybe"}, "label"),
    ],
)
def test_a_bad_record_leaves_the_buffer_alone(record, reason):
    run = new_run(**JOIN)
    results = send(run, {"id": 1, "t": 0, "a": 1}, record, {"id": 1, "t": 1, "label": 1})
    assert {index: error.reason for index, error in results.errors.items()} == {1: reason}
    assert run.summary().samples == 1


@pytest.mark.parametrize("settings", [{"id": "id", "delay": 5}, {"expired_label": "maybe"}])
def test_settings_that_cannot_work(settings):
    with pytest.raises(SettingsError):
        new_run(**settings)
