"""Words that are easily misread: in another letter case, spelled like a gap, or never repeated."""

import pickle
import random

import numpy as np
import pytest

from streamsvm import OnlineSVM
from streamsvm.features.texts import TokenizedTexts
from streamsvm.model.merge import merge_learners
from streamsvm.protocols import Batch
from streamsvm.records.columns import Values
from streamsvm.records.rows import Table
from tests.library.support import new_run, send, state, train


def in_every_shape(cells, labels, **settings):
    """The run that has learned a column, which must be the same however the column is held."""
    distinct = sorted(set(cells))
    encoded = [cell.encode() for cell in cells]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.intc)
    columns = [
        Values(distinct, np.array([distinct.index(cell) for cell in cells])),
        TokenizedTexts("a", offsets, b"".join(encoded)),
    ]
    run = new_run(**settings)
    send(run, *({"a": cell, "label": y} for cell, y in zip(cells, labels, strict=True)))
    for column in columns:
        other = new_run(**settings)
        other.process(Batch(Table({"a": column, "label": Values(labels)}, len(cells))))
        assert state(other.model) == state(run.model)
    return run


@pytest.mark.parametrize("settings", [{}, {"categorical": ["a"]}])
def test_a_category_is_one_in_any_letter_case(settings):
    cells = ["Spain", "Åland", "SPAIN", "åLAND", "spain", "ÅLAND"] * 20
    run = in_every_shape(cells, [0, 1] * 60, **settings)
    assert list(run.model.weights) == ["a=Spain", "a=Åland"]
    model = pickle.loads(pickle.dumps(run.model))
    assert model.decision_one({"a": "sPAIN"}) == model.decision_one({"a": "Spain"}) < 0


def test_typographic_marks_are_the_plain_ones():
    cells = ["d'Azur", "1-2 days", "d\u2019Azur", "1\u20132 days"] * 5
    assert in_every_shape(cells, [0, 1] * 10).summary().features == 5


def test_a_code_that_was_saved_as_a_float_is_the_same_category():
    run = in_every_shape(["75001", "1.50", "75001.0", "v1.0"] * 5, [0, 1] * 10, categorical=["a"])
    assert list(run.model.weights) == ["a=75001", "a=1.50", "a=v1.0"]


def test_tags_ignore_letter_case_and_fields_do_not():
    run = new_run()
    send(run, {"tags": ["Red", "NA"], "x": 1, "label": 1}, {"tags": ["RED"], "X": 1, "label": 0})
    assert set(run.model.weights) == {"tags=Red", "tags=NA", "x", "X"}


@pytest.mark.parametrize("word", ["NA", "None"])
def test_among_words_na_is_a_word(word):
    cells = [word, word, *random.Random(0).choices([word, "EU", "APAC"], k=300)]
    run = in_every_shape(cells, [int(cell == word) for cell in cells])
    assert f"a={word}" in run.model.weights
    assert run.summary().accuracy > 0.95


@pytest.mark.parametrize("gap", ["NA", "None", " NA ", "-nan(ind)", "1.#QNAN", "#DIV/0!", "ＮＡ"])  # noqa: RUF001
def test_among_numbers_it_is_a_gap(gap):
    cells, labels = [gap, "1.5", gap, "２．５", "3"] * 20, [0, 1] * 50  # noqa: RUF001
    expected = in_every_shape(["", "1.5", "", "2.5", "3"] * 20, labels).model.weights
    assert in_every_shape(cells, labels).model.weights == expected


def orders(count, seed=0):
    rng = random.Random(seed)
    for _ in range(count):
        user = rng.randrange(4000)
        yield {"order": f"o{rng.getrandbits(48):x}z", "user": f"u{user}", "label": user % 2}


def test_ids_stop_taking_names_and_users_do_not(caplog):
    run = new_run()
    send(run, *orders(30_000))
    names = list(run.model.weights)
    assert sum(name.startswith("order=") for name in names) <= 2000
    assert sum(name.startswith("user=") for name in names) > 3980
    assert not any(name.startswith("order=") for name, *_ in run.model.heaviest(10_000))
    assert run.summary().rolling_accuracy > 0.9
    assert caplog.text.count("seldom come again") == caplog.text.count("--ignore order") == 1


def test_ids_with_a_common_placeholder_or_in_few_rows_stop_too():
    cells = [f"id{n}" if n % 3 == 0 else "unknown" for n in range(9000)]
    run = new_run()
    send(run, *({"a": cell, "label": n % 2} for n, cell in enumerate(cells)))
    assert run.summary().features <= 2000


def test_a_word_that_does_come_again_is_learned_in_a_field_of_ids():
    cells = [f"id{n}" for n in range(2500)] + ["often", "id9999"] + ["often"] * 5
    weights = in_every_shape(cells, [0] * 2500 + [1] * 7).model.weights
    assert "a=often" in weights
    assert "a=id9999" not in weights


def test_phrases_that_never_come_again_leave_the_room_to_their_words():
    rng = random.Random(0)
    words = [[rng.randrange(300) for _ in range(4)] for _ in range(6000)]
    cells = [" ".join(f"w{word}" for word in text) for text in words] + ["New York"] * 2
    run = in_every_shape(
        cells, [int(sum(word % 2 for word in text) > 2) for text in words] + [1, 1]
    )
    names = run.model._learner.encoder.vocabulary.names
    assert sum(" " in name for name in names) == 2000 + 1
    assert {"a=New York", *(f"a=w{word}" for word in range(300))} <= set(names)
    assert run.model._learner.encoder.fields.seldom_repeating() == []


def test_in_a_full_model_ids_stay_out_of_the_shared_slots():
    run = new_run(max_features=4500)
    send(run, *orders(5000))
    assert run.summary().features == 4500
    before = run.summary().hashed_values
    send(run, *({"order": one["order"], "label": one["label"]} for one in orders(1000, seed=1)))
    assert run.summary().hashed_values == before > 0


def test_a_full_model_reads_texts_alike_in_every_shape():
    rng = random.Random(0)
    cells = [" ".join(f"w{rng.randrange(9000)}" for _ in range(n % 4 + 1)) for n in range(7000)]
    run = in_every_shape(cells, [n % 2 for n in range(7000)], max_features=9000)
    assert run.summary().hashed_values > 0


def test_the_probation_outlasts_saving_and_merging():
    samples = [({"order": one["order"], "user": one["user"]}, one["label"]) for one in orders(4000)]
    half = train(OnlineSVM(), samples[:2100])
    parts = [
        train(pickle.loads(pickle.dumps(half)), some) for some in (samples[2100:], samples[3000:])
    ]
    assert state(parts[0]) == state(train(OnlineSVM(), samples))
    merged = merge_learners(half._learner, [part._learner for part in parts])
    assert merged.encoder.fields.seldom_repeating() == ["order"]


def test_a_word_counts_once_in_each_text_however_many_texts_have_passed():
    model = train(OnlineSVM(), [({"a": "rare word"}, True), ({"a": "other words"}, False)])
    score = model.decision_one({"a": "rare rare"})
    for between in (2**16 - 2, 2**16 - 1):
        for _ in range(between):
            model.decision_one({"a": "other words"})
        assert model.decision_one({"a": "rare rare"}) == score
    assert score != model.decision_one({})
