"""The words of a block are numbered, and each column has its own dictionary of them."""

import random

import pyarrow as pa
import pytest

from streamsvm.records.schema import Schema
from streamsvm.settings import Rules
from streamsvm_adapters import arrow, read
from tests.files.samples import as_csv, as_jsonl, as_parquet, learn, learn_messages, state


def alike_words():
    """Of every length around a machine word's, and differing in one letter at any place."""
    stems = ["x" * length for length in range(1, 27)]
    return stems + [stem[:at] + "y" + stem[at + 1 :] for stem in stems for at in range(len(stem))]


@pytest.mark.parametrize(
    ("name", "write"), [("a.csv", as_csv), ("a.jsonl", as_jsonl), ("a.parquet", as_parquet)]
)
def test_words_that_are_nearly_alike_stay_apart(name, write, save, only_in_bulk):
    rng, words = random.Random(0), alike_words()
    rows = [
        {"label": rng.randrange(2), "a": rng.choice(words), "b": rng.choice(words)}
        for _ in range(3000)
    ]
    path = save(name, write(rows))
    expected = learn_messages(as_jsonl(rows).splitlines())
    assert expected.summary().features == sum(len({row[k] for row in rows}) for k in "ab")
    for size in (2000, 2**22):
        assert learn(path, block_size=size).model == state(expected)


@pytest.mark.parametrize(("name", "write"), [("a.csv", as_csv), ("a.jsonl", as_jsonl)])
def test_words_may_repeat_after_many_distinct_ones(name, write, save, only_in_bulk):
    words = [f"word {n}" if n % 2 else f"a word, {n}" for n in range(2500)]
    rows = [{"label": n % 2, "a": word} for n, word in enumerate([*words, None, *words[::-1]])]
    expected = learn_messages(as_jsonl(rows).splitlines())
    assert learn(save(name, write(rows))).model == state(expected)


def test_batches_share_a_dictionary_until_it_changes():
    memory, schema = arrow.Memory(), Schema(Rules())

    def dictionary(words):
        column = pa.DictionaryArray.from_arrays(pa.array([0, 1] * 5, pa.int32()), words)
        return arrow.table(pa.record_batch({"a": column}), schema, memory).columns["a"].dictionary

    first = dictionary(["red", "blue"])
    assert dictionary(["red", "blue"]) is first
    assert dictionary(["red", "blur"]).as_list() == ["red", "blur"]


def test_vw_names_that_are_nearly_alike_stay_apart(save):
    words = alike_words()
    line = f"1 |a {' '.join(words)} |b {' '.join(words)} |a {words[-1]}\t{words[0]}\n"
    [(x, _)] = read(save("a.vw", line))
    expected = {f"{space}.{word}": 1 for space in "ab" for word in words}
    assert x == expected | {f"a.{words[-1]}": 2, f"a.{words[0]}": 2}


def test_a_libsvm_index_is_repeated_only_within_its_own_line(replayed):
    lines = ["1 5:1 3:1 4:1", "0 4:1 5:1 3:1", "1 2:1 9:1 1:1 9:1", "0 1:1 1:2", "1 9:1 1:1 2:1"]
    assert replayed("a.libsvm", "\n".join(lines)).lines == [3, 4]


@pytest.mark.parametrize("letters", ["aB", "éÀ", "σΔ"])
def test_a_word_of_any_length_is_one_feature_in_every_text(letters, save):
    words = [(letters * 60)[:length] for length in (1, 7, 8, 9, 16, 17, 99, 100, 101, 120)]
    texts = [f"{'-' * 100} {word}{end}" for word in words for end in ("", ", x")]
    rows = [{"label": n % 2, "a": text} for n, text in enumerate(texts * 5)]
    names = learn(save("a.csv", as_csv(rows))).run.model.weights
    assert sorted(names) == sorted({f"a={word.lower()[:100]}" for word in [*words, "x"]})
