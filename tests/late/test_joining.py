"""Joining labels to the records that came before or after them."""

import random
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from streamsvm import OnlineSVM, SettingsError
from streamsvm.records.batch import Batch, Samples
from streamsvm.records.columns import Values
from streamsvm.records.rows import NonZeros, Records
from streamsvm.run.resuming import StateFolder
from streamsvm.run.run import Run
from streamsvm.settings import RunSettings
from tests.late.shop import feed
from tests.library.support import PLAIN, messy, new_run, run_state, send, state, train

JOIN = {"id": "id", "time": "t", "ignore": ["t"], "max_age": 100}


def test_each_id_is_learned_once_across_a_restart(tmp_path):
    settings = RunSettings(**JOIN, **PLAIN)
    with StateFolder(tmp_path) as folder:
        run = folder.resume(settings)
        send(run, {"id": "A", "t": 0, "a": 1}, {"id": "B", "t": 1, "b": 1}, {"id": "B", "label": 1})
        folder.save(run)
    run = StateFolder(tmp_path).load()
    send(run, {"id": "A", "label": 1}, {"id": "A", "label": 1}, {"id": "C", "label": 0})
    send(run, {"id": "C", "t": 5, "c": 1}, {"id": "D", "t": 6, "d": 1})
    send(run, *({"id": name, "t": 107, "e": 1} for name in "EFG"))

    summary = run.summary()
    assert (summary.samples, summary.duplicates, summary.expired, summary.pending) == (3, 1, 1, 3)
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


def test_a_full_buffer_settles_its_oldest_record_with_a_warning(caplog):
    run = new_run(**JOIN, max_pending=2, expired_label="no")
    send(run, {"id": "a", "t": 0, "a": 1}, {"id": "a", "t": 0, "label": "yes"})
    send(run, *({"id": name, "t": 0, name: 1} for name in "bcd"))
    summary = run.summary()
    assert (summary.evicted, summary.expired, summary.pending) == (2, 0, 2)
    assert (summary.classes, [sum(row) for row in summary.confusion]) == (["no", "yes"], [1, 1])
    assert {"a", "b"} == set(run.model.weights) & set("abcd")
    assert caplog.text.count("Raise --max-pending") == 1


def test_the_transports_time_is_the_clock_without_a_time_field():
    run = new_run(id="id", max_age="1m")
    send(run, {"id": 1, "a": 1}, {"id": 2, "a": 1})
    send(run, {"id": 1, "label": 1}, times=[1e9])
    send(run, *({"id": n, "a": 1} for n in (3, 4, 5)), times=[1e9 + 61] * 3)
    assert (run.summary().samples, run.summary().expired) == (1, 1)


def test_a_learned_id_is_remembered_for_max_age_after_it_was_learned():
    run = new_run(**JOIN)
    for second in range(200):
        send(run, {"id": f"tick {second}", "t": second, "a": 1})
        if second in (0, 150, 160):
            send(run, {"id": "again", "t": second, "a": 1})
        if second in (55, 170):
            send(run, {"id": "again", "t": second, "label": 1})
    assert (run.summary().samples, run.summary().duplicates) == (2, 1)


def test_max_pending_also_bounds_the_remembered_ids():
    run = new_run(**JOIN, max_pending=5)
    send(run, *({"id": n, "t": n, "a": 1, "label": 1} for n in [*range(20), 15, 14]))
    assert (run.summary().samples, run.summary().duplicates) == (21, 1)


@pytest.mark.parametrize("label_first", [False, True])
def test_until_a_record_is_learned_its_last_label_stands(label_first):
    run = new_run(**JOIN, **PLAIN, expired_label=False)
    record, labels = {"id": "A", "t": 0, "a": 1}, [{"id": "A", "label": y} for y in (0, 0, 1)]
    send(run, *([*labels, record] if label_first else [record, *labels]))
    assert (run.summary().held, run.samples, run.verdict()) == (1, 0, None)
    send(run, *({"id": n, "t": 101, "b": 1} for n in range(3)))
    summary = run.summary()
    assert (summary.corrections, summary.duplicates, summary.expired) == (1, 1, 0)
    assert (summary.confusion, summary.judged_age_seconds) == ([[0, 0], [1, 0]], 101)
    assert run.model.weights == train(OnlineSVM(**PLAIN), [({"a": 1}, True)]).weights


@pytest.mark.parametrize("options", [{}, {"multiclass": True, "labels": (0, 1, 2)}])
def test_a_later_correction_is_learned_and_puts_the_lifetime_counts_right(options):
    corrected, truthful = (new_run(**JOIN, **PLAIN, **options) for _ in range(2))
    for run, labels in ((corrected, [0, 1, 1]), (truthful, [1])):
        send(run, {"id": "B", "t": 0, "a": 1, "label": 0}, {"id": "A", "t": 0, "a": 1})
        send(run, *({"id": "A", "t": 1, "label": y} for y in labels))
    summary = corrected.summary()
    assert (summary.corrections, summary.duplicates, summary.model_version) == (1, 1, 3)
    assert summary.confusion == truthful.summary().confusion
    for name in ("samples", "accuracy", "hinge_loss", "beyond_margin"):
        assert getattr(summary, name) == pytest.approx(getattr(truthful.summary(), name)), name
    taught = [({"a": 1}, y) for y in (0, 0, 1)]
    assert corrected.model.weights == train(corrected.model.clone(), taught).weights


def test_an_answer_is_judged_by_the_threshold_under_which_it_was_served():
    run = new_run(**JOIN, threshold=0.001)
    results = send(run, {"id": "A", "t": 0, "a": 1})
    run.model.threshold = 0.999
    send(run, {"id": "A", "label": True})
    assert (results.labels[0], run.summary().confusion) == (True, [[0, 0], [0, 1]])


def test_a_held_label_keeps_its_weight():
    run = new_run(**JOIN, **PLAIN, expired_label=False, weight="w")
    send(run, {"id": "A", "t": 0, "a": 1, "w": 2}, {"id": "B", "t": 0, "b": 1, "w": 2})
    send(run, {"id": "A", "label": True, "w": 5}, {"id": "A", "label": False, "w": 3})
    send(run, *({"id": n, "t": 101, "c": 1} for n in range(3)))
    assert run.model.weights == pytest.approx({"a": -0.3, "b": -0.2})


@pytest.mark.parametrize("remarks", [{"reason": "stolen"}, {"case": {"number": 7, "t": 1.5}}])
@pytest.mark.parametrize("trained", [False, True])
def test_a_label_with_remarks_is_no_sample(trained, remarks):
    model = train(OnlineSVM(), [({"a": 1}, True)] * trained)
    run = Run(model, RunSettings(**JOIN))
    send(run, *[{"id": "waits", "t": 0, "a": 1}] * (not trained))
    results = send(run, {"id": "early", "t": 1, "label": True, **remarks})
    assert (run.samples, list(results.predictions())) == (0, [])
    send(run, {"id": "early", "t": 2, "a": 2})
    assert run.samples == 1
    assert not [name for name in model.weights if name.startswith(tuple(remarks))]


def test_a_stream_that_begins_with_a_label_learns_no_more_of_its_kind():
    run = new_run(**JOIN)
    labels = [{"id": n, "t": 0, "label": True, "reason": "stolen"} for n in range(5)]
    send(run, labels[0], {"id": "waits", "t": 0, "a": 1}, *labels[1:])
    assert run.samples == 1


of_any_type = pytest.mark.parametrize(
    "value",
    [
        *(timedelta(seconds=90), pd.Timedelta(90, "s"), np.timedelta64(90 * 10**9, "ns")),
        *(datetime(2024, 5, 6, 7), pd.Timestamp("2024-05-06 07:00+02:00"), date(2024, 5, 6)),
        *(np.datetime64("2024-05-06T07", "ns"), time(7, 8), pd.NA, pd.NaT),
        *(Decimal(7), Fraction(1, 3), np.float32(0.5), [Decimal(7)], {"took": timedelta(1)}),
    ],
    ids=repr,
)


@of_any_type
def test_a_programs_value_means_the_same_after_it_has_waited(value):
    late, at_once = new_run(id="id", **PLAIN), new_run(**PLAIN)
    feed(late, [{"id": 1, "a": 1, "b": value}, {"id": 1, "label": True}])
    feed(at_once, [{"a": 1, "b": value, "label": True}])
    assert late.samples == 1
    assert late.model.weights == at_once.model.weights


def check_restart_under_delay(path, rows, **settings):
    """Half of the rows are held when the run is interrupted."""
    settings["delay"] = len(rows) // 2
    unbroken, batch = new_run(**settings), Batch(rows)
    unbroken.process(batch)
    unbroken.finish()
    with StateFolder(path) as folder:
        run = folder.resume(RunSettings(**settings))
        run.process(batch)
        folder.save(run)
        run = folder.resume(RunSettings(**settings))
        run.finish()
    assert run.samples == len(rows)
    assert state(run.model) == state(unbroken.model)


@of_any_type
def test_a_programs_value_means_the_same_after_a_restart_under_delay(value, tmp_path):
    rows = [{"a": n, "b": value, "label": n % 2} for n in range(4)]
    check_restart_under_delay(tmp_path, Records(rows))


def test_an_ignored_value_that_no_model_could_take_stops_no_checkpoint(tmp_path):
    rows = [{"a": n, "b": Decimal("inf"), "label": n % 2} for n in range(4)]
    check_restart_under_delay(tmp_path, Records(rows), ignore=["b"])


def test_a_held_sparse_row_still_leaves_out_zeros_after_a_restart(tmp_path):
    with StateFolder(tmp_path) as folder:
        run = folder.resume(RunSettings(delay=2))
        run.process(Batch(Samples(Records([NonZeros(a=1.0), {"a": 2.0}]), Values([True, False]))))
        folder.save(run)
        held = folder.resume(RunSettings(delay=2)).delayed.samples
    assert [type(sample[0][0]) for sample in held] == [NonZeros, dict]


@pytest.mark.parametrize(
    ("settings", "notice"),
    [
        ({"id": "id", "time": "tiem"}, "no record so far has a time in 'tiem'"),
        ({"id": "id", "expired_label": False}, "name it with --time"),
        ({"expired_label": False}, "nothing without --id"),
        ({"id": "id", "time": "t", "expired_label": False}, None),
        ({"id": "id"}, None),
    ],
)
def test_a_setting_under_which_nothing_can_expire_gets_a_notice(settings, notice, caplog):
    run = new_run(**settings)
    for n in range(2):
        send(run, {"id": n, "t": n, "a": 1})
    assert [notice in message for message in caplog.messages] == ([True] if notice else [])


def test_a_record_is_learned_with_the_values_that_it_came_with():
    values = [0.1, -12.3456, 1 / 3, 1e-9, 214748.3648, 3e99, 7, -(2**31), 2**63, True, False]
    values += ["é" * 300, "", None, ["tag", "other"], {"inner": [1.5, 2]}]
    chance = random.Random(0)
    names = [f"field {n}" for n in range(12_000)]  # more than get a number
    records = [dict.fromkeys(names, 1.5)] + [
        {name: chance.choice(values) for name in chance.sample(names[:9] + names[-9:], 6)}
        for _ in range(200)
    ]
    joined, direct = new_run(id="id", **PLAIN), new_run(**PLAIN)
    send(joined, *(record | {"id": n} for n, record in enumerate(records)))
    send(joined, *({"id": n, "label": n % 2} for n in range(len(records))))
    send(direct, *(record | {"label": n % 2} for n, record in enumerate(records)))
    assert joined.samples == len(records)
    assert joined.model.weights == direct.model.weights


def test_every_one_of_many_ids_finds_its_own_record():
    """So many that the index grows, and some ids share their hash."""
    run, count = new_run(id="id", **PLAIN), 150_000
    feed(run, ({"id": n, "x": 1.0} for n in range(count)))
    order = random.Random(0).sample(range(count), count)
    feed(run, ({"id": n, "label": n % 2} for n in order))
    summary = run.summary()
    assert (summary.samples, summary.pending, summary.duplicates) == (count, 0, 0)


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
