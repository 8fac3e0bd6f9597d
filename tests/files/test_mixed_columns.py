"""Each value stands alone, so no reader's way of parsing a column shows in the model."""

import json
import random
from contextlib import suppress

import pyarrow as pa
import pytest

from streamsvm.protocols import Batch
from streamsvm_adapters import arrow
from tests.files.samples import (
    LINEAR,
    as_csv,
    as_jsonl,
    as_parquet,
    learn,
    learn_messages,
    new_run,
    published,
    state,
)

pytestmark = pytest.mark.slow

CELLS = [
    lambda rng: str(rng.randrange(-5, 50)),
    lambda rng: repr(round(rng.gauss(0, 90), 3)),
    lambda rng: f"{rng.randrange(200):03}",
    lambda rng: str(rng.randrange(10**18, 10**20)),
    lambda rng: f"{rng.getrandbits(32):08x}",
    lambda rng: f"{rng.randrange(1, 99)}e{rng.randrange(10_000, 99_999)}",
    lambda rng: rng.choice(["unknown", "5more", "true", "FALSE", "1e5", "+3", ".5", "1_000"]),
    lambda rng: rng.choice(["", "NA", "?", "nan", " 7 ", "2024-05-06", "café", 'a "b", c\nd']),
    lambda rng: f"QX {rng.randrange(10**5)}",
]


def column(rng, count):
    """Cells of one sort with some of others, where the main sort may change on the way."""
    sorts, change = rng.choices(CELLS, k=4), rng.choice([0, 40, 1050])
    share = rng.choice([0, 0.01, 0.4])
    return [
        (rng.choice(sorts) if rng.random() < share else sorts[n >= change])(rng)
        for n in range(count)
    ]


def as_json_would_have_it(text):
    """The number that JSON writes as `text`, or else the text."""
    for kind in (int, float):
        with suppress(ValueError):
            if json.dumps(kind(text)) == text and not text.endswith(".0"):
                return kind(text)
    return text


@pytest.mark.parametrize("seed", range(12))
def test_every_way_in_gives_one_model(seed, save):
    rng, count = random.Random(seed), 1200
    columns = {name: column(rng, count) for name in "abcde"}
    rows = [
        {name: cells[n] for name, cells in columns.items()} | {"label": rng.randrange(2)}
        for n in range(count)
    ]
    rules = {"categorical": ["a"], "ignore": ["b"]} if seed % 2 else {}
    expected = state(learn_messages(as_jsonl(rows).splitlines(), **rules))
    assert expected[0] == count

    typed = [{name: as_json_would_have_it(str(row[name])) for name in row} for row in rows]
    files = {
        "a.csv": as_csv(rows),
        "a.jsonl": as_jsonl(rows),
        "typed.jsonl": as_jsonl(typed),
        "a.parquet": as_parquet(rows, row_group_size=700),
        "plain.parquet": as_parquet(rows, use_dictionary=False),
    }
    for name, content in files.items():
        path = save(name, content)
        for size in (3000, 2**22):
            assert learn(path, block_size=size, **rules).model == expected, (name, size)
        sent = [value for _, value, _ in published(path, **rules)]
        assert state(learn_messages(sent, **rules)) == expected, name

    as_spark_hands_it_over = new_run(**rules)
    table = arrow.table(pa.RecordBatch.from_pylist(rows), as_spark_hands_it_over.schema)
    as_spark_hands_it_over.process(Batch(table))
    assert state(as_spark_hands_it_over) == expected


def test_tickets_of_numbers_and_words_are_all_learned(replayed):
    tickets = [f"QX {n}" if n % 4 == 0 else str(60_000 + n) for n in range(120)]
    outcome = replayed("a.csv", as_csv([{"ticket": t, "label": len(t) % 2} for t in tickets]))
    assert (outcome.run.samples, outcome.rejects) == (120, [])
    assert {"ticket", "ticket=qx"} <= set(outcome.run.model.weights)


def test_a_word_among_levels_is_published_as_it_is_learned(save):
    doors = ["2", "3", "4", "5more"] * 30
    path = save("a.csv", as_csv([{"doors": one, "label": int(one > "3")} for one in doors]))
    sent = [value for _, value, _ in published(path)]
    assert sent[2:4] == [b'{"doors":4,"label":"1"}', b'{"doors":"5more","label":"1"}']
    assert state(learn_messages(sent)) == learn(path).model
    assert set(learn(path, **LINEAR).run.model.weights) == {"doors", "doors=5more"}


def test_a_published_code_keeps_its_zeros_for_a_consumer_that_declares_it(save):
    path = save("a.csv", "zip,label\n007,1\n75001,0\n")
    run = learn_messages([value for _, value, _ in published(path)], categorical=["zip"])
    assert set(run.model.weights) == {"zip=007", "zip=75001"}


@pytest.mark.parametrize("word", ["unknown", "word {}"])
def test_decimal_commas_are_read_in_a_column_that_begins_with_words(word, replayed):
    cells = [word.format(n) for n in range(1100)] + ["12.5", "3.25"]
    rows = [{"a": cell, "b": n / 4, "label": n % 2} for n, cell in enumerate(cells)]
    european = as_csv(rows, delimiter=";").replace(b".", b",")
    assert replayed("a.csv", european).model == replayed("b.csv", as_csv(rows)).model


@pytest.mark.parametrize(("name", "write"), [("a.csv", as_csv), ("a.jsonl", as_jsonl)])
def test_words_among_numbers_are_read_in_bulk(name, write, save, only_in_bulk):
    rows = [{"a": "unknown" if n % 9 == 0 else n / 8, "label": n % 2} for n in range(2000)]
    weights = learn(save(name, write(rows)), block_size=4096, kernel="linear").run.model.weights
    assert set(weights) == {"a", "a=unknown"}
