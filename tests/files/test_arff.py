"""ARFF, as Weka and MOA write it."""

import pytest

from streamsvm.errors import StreamsvmError
from streamsvm_adapters import read
from tests.files.samples import as_arff, as_csv, learn, records

ROWS = records()
HEADER = """% A comment
@RELATION 'the weather'

@ATTRIBUTE 'sky cover' {clear, 'a few, high', "it's dull"}
@attribute heat\tNUMERIC
@attribute note string
@attribute play{no,yes}
@DATA
"""


def test_it_gives_the_model_of_the_same_table(replayed):
    assert replayed("a.arff", as_arff(ROWS)).model == replayed("a.csv", as_csv(ROWS)).model


def test_quotes_escapes_and_comments(save):
    rows = r"""'a few, high', 1.5, 'one\ntwo \'3\'', yes % why
% between rows
"it's dull",?,'50%',no
"""
    assert list(read(save("a.arff", HEADER + rows))) == [
        ({"sky cover": "a few, high", "heat": 1.5, "note": "one\ntwo '3'"}, True),
        ({"sky cover": "it's dull", "note": "50%"}, "no"),
    ]


def test_a_sparse_row_leaves_out_zeros_and_first_levels(save):
    rows = "{1 2.5, 3 yes}\n{0 'a few, high', 2 x}\n{}\n"
    assert list(read(save("a.arff", HEADER + rows))) == [
        ({"sky cover": "clear", "heat": 2.5}, True),
        ({"sky cover": "a few, high", "note": "x"}, "no"),
        ({"sky cover": "clear"}, "no"),
    ]


def test_sparse_rows_give_the_model_of_libsvm(replayed):
    header = "@relation r\n" + "".join(f"@attribute {n} real\n" for n in range(4)) + "@data\n"
    cells = [(n % 3, row["amount"], row["label"]) for n, row in enumerate(ROWS)]
    arff = header + "".join(f"{{{index} {value}, 3 {y}}}\n" for index, value, y in cells)
    libsvm = "".join(f"{y} {index}:{value}\n" for index, value, y in cells)
    assert replayed("a.arff", arff).model == replayed("a.svm", libsvm).model


def test_rows_that_end_in_a_comma_are_read_in_bulk(save, monkeypatch):
    rows = "".join(f"clear,{n},x,{('no', 'yes')[n % 2]}\n" for n in range(1500))
    expected = learn(save("a.arff", HEADER + rows)).model
    monkeypatch.setattr("streamsvm_adapters.files.formats.arff.HEAD_RECORDS", 1)
    outcome = learn(save("b.arff", HEADER + rows.replace("\n", ",\n")))
    assert (outcome.model, outcome.batches) == (expected, 1)


def test_another_attribute_can_be_the_label(save):
    path = save("a.arff", HEADER + "clear,1,x,yes\n")
    assert list(read(path, label="HEAT")) == [
        ({"sky cover": "clear", "note": "x", "play": "yes"}, 1)
    ]


def test_nominal_levels_that_look_like_numbers_are_categories(replayed):
    content = "@relation r\n@attribute day {1,2,3}\n@attribute y {0,1}\n@data\n1,0\n2,1\n3,0\n"
    assert set(replayed("a.arff", content).run.model.weights) == {"day=1", "day=2", "day=3"}


@pytest.mark.parametrize("bad", ["clear,1,x", "clear,1,'x,yes", "{9 1}", "clear,1,x,yes,{2}"])
def test_a_bad_row_costs_only_itself(bad, replayed):
    outcome = replayed("a.arff", f"{HEADER}clear,1,x,yes\n{bad}\nclear,2,x,no\n")
    assert (outcome.lines, outcome.run.samples) == ([10], 2)


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("@attribute a real\n@attribute a real\n@data", "line 3: two attributes are named 'a'"),
        ("@attribute bag relational\n@data", "line 2: 'bag' is relational"),
        ("@attribute a real\n1", "line 3: '1' is neither"),
        ("@attribute a real", "no line @data"),
    ],
)
def test_a_bad_header_is_named(header, cause, save):
    with pytest.raises(StreamsvmError, match=cause):
        learn(save("a.arff", f"@relation r\n{header}\n"))
