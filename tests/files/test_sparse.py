"""LIBSVM and Vowpal Wabbit text."""

import random
import struct

import pytest
from sklearn.datasets import load_svmlight_file

from streamsvm_adapters import read
from streamsvm_adapters.files.formats import sparse_text
from tests.files.samples import learn, learn_messages, state


def test_libsvm_is_read_as_scikit_learn_reads_it(save):
    path = save(
        "a.svm",
        "# made by hand\n+1 qid:3 1:0.5 10:-2e-3 # why\n\n-1\t2:1  003:7 600000:1 700000:2 \n1\n",
    )
    features, labels = load_svmlight_file(str(path), zero_based=True)
    expected = [dict(zip(map(str, row.indices), row.data, strict=True)) for row in features]
    assert list(read(path)) == list(zip(expected, labels, strict=True))


@pytest.mark.parametrize(
    ("line", "x", "y"),
    [
        ("1 | a b:2.5", {"a": 1, "b": 2.5}, 1),
        (
            "-1 |user age:30 |text:2 hi hi there",
            {"user.age": 30, "text.hi": 4, "text.there": 2},
            -1,
        ),
        ("1 2.5 'tag|a x|b x:nan y:0", {"a.x": 1, "b.y": 0}, 1),
        ("'tag |a x", {"a.x": 1}, None),
        ("7|a x", {"a.x": 1}, None),
        ("|a x", {"a.x": 1}, None),
        ("1 2 0.5 'tag | x", {"x": 1}, 1),
        ("id7\t-1 | a", {"a": 1}, -1),
        ("1\t| a", {"a": 1}, 1),
        ("1 |a:2 colour:red size:2 y:", {"a.colour=red": 1, "a.size": 4, "a.y=": 1}, 1),
        ("1 | :3 :4 |a :5", {"0": 3, "1": 4, "a.0": 5}, 1),
        ("1 | 7:1 3:2 7:4 007:8 0:1 3 x 7:1", {"7": 6, "3": 3, "007": 8, "0": 1, "x": 1}, 1),
        ("1 | 1:1 2:red 900000:2 900000:3", {"1": 1, "2=red": 1, "900000": 5}, 1),
        ("1 |a 1:1|b 1:2 |a 1:4", {"a.1": 5, "b.1": 2}, 1),
        ("1 |a x |a 1:2 x", {"a.x": 2, "a.1": 2}, 1),
        ("1 |a:2 1:1 2:3", {"a.1": 2, "a.2": 6}, 1),
        ("1 |a |b 1:2 |a 1:3", {"b.1": 2, "a.1": 3}, 1),
        ("1 |a x:1 | a.x:2 b.x:3", {"a.x": 1, "^a.x": 2, "b.x": 3}, 1),
        ("1 |a.b x:1 |a b.x:2", {"a.b.x": 1, "a^b.x": 2}, 1),
    ],
)
def test_vw_lines(line, x, y, save):
    assert list(read(save("a.vw", line))) == [(x, y)]


def test_vw_text_is_read_as_vowpal_wabbit_reads_it(save):
    vowpalwabbit = pytest.importorskip("vowpalwabbit")
    rng, lines = random.Random(0), []
    headers = ["1 ", "-1 2 ", "1 2 0.5 'tag ", "-1 tag", "id7\t1 ", "id7\t-1 3 't"]
    features = ["x", "y:2.5", "a.x:-1", "colour:red", "colour:blue", ":3", "7:.5", "z:1e2"]
    for _ in range(200):
        spaces = rng.sample(["|", "|a", "|b:2", "|a.x"], rng.randint(1, 3))
        parts = (" ".join([space, *rng.sample(features, 3)]) for space in spaces)
        lines.append(rng.choice(headers) + " ".join(parts))
    workspace = vowpalwabbit.Workspace("--quiet --noconstant --bit_precision 24")
    indices = {}
    for line, (x, y) in zip(lines, read(save("a.vw", "\n".join(lines))), strict=True):
        example = workspace.parse(line)
        theirs = list(example.iter_features())
        assert y == example.get_simplelabel_label()
        assert sorted(x.values()) == sorted(value for _, value in theirs), line
        if len(set(x.values())) == len(x):
            by_value = {value: index for index, value in theirs}
            for name, value in x.items():
                assert indices.setdefault(name, by_value[value]) == by_value[value]
        workspace.finish_example(example)
    assert len(set(indices.values())) == len(indices) > 20


def test_vw_importance_is_the_weight_and_the_tag_is_the_id(save):
    path = save("a.vw", "1 3 'first| a:1\n-1 second| a:2\n")
    values = [b'{"a": 1, "w": 3, "label": 1}', b'{"a": 2, "label": -1}']
    assert learn(path).model == state(learn_messages(values, weight="w"))
    late = learn(save("b.vw", "'x| a:1\n'y| a:2\n-1 'y|\n"), id="tag").run
    assert (late.samples, late.summary().pending) == (1, 1)


def test_numbers_are_rounded_as_python_rounds_them(save):
    rng = random.Random(0)
    texts = [
        "9007199254740993",
        "18446744073709551616",
        "0.000000000000000000001234567890123456789",
    ]
    texts += ["4.9e-324", "1e-400", "1.", ".5", "-0", "1E+22", "1e23", "9007199254740992.5"]
    for _ in range(20_000):
        value = rng.uniform(-1, 1) * 10 ** rng.randint(-30, 30)
        texts += [repr(value), f"{value:.{rng.randrange(22)}e}", f"{value:.{rng.randrange(22)}f}"]
        # Midway between two doubles, where rounding twice goes wrong.
        texts.append(f"{2 * rng.randrange(2**52, 2**53) + 1}{rng.choice(['', '.01', '.001'])}")
    found = [x["1"] for x, _ in read(save("a.svm", "".join(f"1 1:{text}\n" for text in texts)))]
    assert [struct.pack("d", x) for x in found] == [struct.pack("d", float(t)) for t in texts]


def test_short_numbers_are_read_as_python_reads_them(save):
    runs = ["0", *("987654321"[:count] for count in range(1, 10))]
    texts = [
        f"{sign}{whole}{fraction}{exponent}"
        for sign in ("", "-")
        for whole in runs
        for fraction in ("", ".", *(f".{digits}" for digits in runs))
        for exponent in ("", "e2", "E-1")
    ]
    in_lines = read(save("a.svm", "".join(f"1 1:{text}\n" for text in texts)))
    in_table = read(save("a.csv", "label,1\n" + "".join(f"1,{text}\n" for text in texts * 9)))
    expected = [struct.pack("d", float(text)) for text in texts]
    assert [struct.pack("d", x["1"]) for x, _ in in_lines] == expected
    assert [struct.pack("d", float(x["1"])) for x, _ in in_table] == expected * 9


@pytest.mark.parametrize("name", ["a.svm", "a.vw"])
@pytest.mark.parametrize("text", ["", "\n", "# nothing\n"])
def test_a_file_without_lines_has_no_records(name, text, save):
    assert list(read(save(name, text))) == []


def test_numbering_names_anew_changes_nothing(save, monkeypatch):
    path = save("a.vw", "".join(f"{n % 2} | w{n} w{n % 5} w{n % 2}\n" for n in range(3000)))
    expected = learn(path).model
    monkeypatch.setattr(sparse_text, "_MOST_NAMES", 100)
    assert learn(path, block_size=1000).model == expected
