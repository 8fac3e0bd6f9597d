"""`--shuffle`, for files that are sorted by their label."""

import random

import pytest

from streamsvm.errors import SettingsError
from streamsvm.settings import Rules
from streamsvm_adapters.files import FileOptions, messages
from tests.files.samples import FORMATS, as_csv, learn, learn_messages, new_run, records, state

SORTED = sorted(records(300), key=lambda row: row["label"])


def test_a_sorted_file_then_teaches_both_classes(save):
    rng = random.Random(0)
    rows = [{"a": rng.gauss(n % 2, 0.5), "b": rng.random(), "label": n % 2} for n in range(2000)]
    train = sorted(rows[:1000], key=lambda row: row["label"])
    model = learn(save("a.csv", as_csv(train)), shuffle=True).run.model
    right = [
        model.predict_one({"a": row["a"], "b": row["b"]}) == row["label"] for row in rows[1000:]
    ]
    assert sum(right) / len(right) > 0.8


def test_the_order_is_the_same_for_any_format_and_any_split_into_files(replayed, save):
    expected = replayed("a.csv", as_csv(SORTED), shuffle=True).model
    assert expected != learn(save("a.csv", as_csv(SORTED))).model
    halves = save("1.parquet", FORMATS["parquet"](SORTED[:99])), save("2.csv", as_csv(SORTED[99:]))
    assert learn(*halves, shuffle=True).model == expected
    sent = messages(FileOptions.of({"files": list(map(str, halves)), "shuffle": True}), Rules())
    assert state(learn_messages(value for _, value, _ in sent)) == expected


def test_a_bad_row_keeps_its_place(save):
    outcome = learn(save("a.svm", "1 1:1\n0 1:oops\n0 1:2\n"), shuffle=True)
    assert [(line, raw) for line, _, raw in outcome.rejects] == [(2, b"0 1:oops")]


def test_it_resumes_from_every_position_and_then_is_done(save):
    path, run, scores, stops = save("a.csv", as_csv(SORTED)), new_run(), [], 0
    while (part := learn(path, run=run, shuffle=True, block_size=30_000, stop_after=1)).batches:
        scores += part.scores
        stops += 1
    assert stops > 2
    assert scores == learn(path, shuffle=True).scores
    assert learn(path, run=run).scores == learn(path, run=run, shuffle=True).scores == []


def test_other_files_start_a_new_shuffle(save, caplog):
    run = learn(save("a.csv", as_csv(SORTED)), shuffle=True, block_size=9000, stop_after=1).run
    assert len(learn(save("b.csv", as_csv(SORTED[1:])), run=run, shuffle=True).scores) == 299
    assert "starts anew" in caplog.text


def test_followed_files_cannot_be_shuffled():
    with pytest.raises(SettingsError, match="cannot be shuffled"):
        FileOptions.of({"files": ["a"], "follow": True, "shuffle": True})
