"""A bad row is rejected with its true line, and costs no other row."""

import gzip

import pytest

from streamsvm.errors import StreamsvmError
from streamsvm.records.values import MAX_FIELDS, MAX_RECORD_BYTES
from streamsvm_adapters.messages import recording
from streamsvm_adapters.messages.message import Message
from tests.files.samples import FORMATS, as_csv, as_jsonl, as_parquet, learn, records, zstd

ROWS = records(1100)
BAD = [
    ("csv", b"1,red,0.5,2,ok", "this row 5"),
    ("csv", b"1,red,0.5,2,ok,1,9", "this row 7"),
    ("csv", b'1,red,0.5,2,"unclosed,1', "quote is not closed"),
    ("csv", b"many,red,0.5,2,ok,1", "'amount' holds numbers, not 'many'"),
    ("csv", b"inf,red,0.5,2,ok,1", "infinite"),
    ("csv", b"1,red,0.5,2,caf\xe9,1", "--encoding"),
    ("csv", b"1,red,0.5,2,ok,maybe", "maybe"),
    ("numbers.csv", b"1,red,0.5,1", "this row 4"),
    ("numbers.csv", b"1,red,0.5,2,1,9", "this row 6"),
    ("numbers.csv", b"1e,red,0.5,2,1", "not '1e'"),
    ("numbers.csv", b"1,caf\xe9,0.5,2,1", "--encoding"),
    ("jsonl", b'{"amount":', "not JSON"),
    ("jsonl", b'{"amount": 01, "label": 1}', "not JSON"),
    ("jsonl", b'{"amount": 1, "colour": "\\x", "label": 1}', "not JSON"),
    ("jsonl", b'{"amount": 1, "label": 1}}', "not JSON"),
    ("jsonl", b'{"amount": "many", "label": 1}', "'amount' holds numbers"),
    ("jsonl", b'{"amount": 1e999, "label": 1}', "infinite"),
    ("jsonl", b'{"colour": "caf\xe9", "label": 1}', "--encoding"),
    ("jsonl", b"[]", "JSON object"),
    ("recording", b'{"topic": "t"', "not a line of a recording"),
    ("libsvm", b"1 1:2 7:many", "'7:many' is no feature"),
    ("libsvm", b"1 1:2 1:3", "'1:3' is repeated"),
    ("libsvm", b"1 1:2 7:1e999", "infinite"),
    ("vw", b"1 amount:2", "no |"),
    ("vw", b"1 heavy |n amount:2", "not 'heavy'"),
    ("vw", b"1 |n amount:2x", "'amount:2x' is no feature"),
    ("vw", b"1 |c caf\xe9", "--encoding"),
]


@pytest.mark.parametrize(("form", "bad", "reason"), BAD)
@pytest.mark.slow
def test_a_bad_row_costs_only_itself(form, bad, reason, replayed, save):
    good, above = FORMATS[form](ROWS), FORMATS[form](ROWS[:1050])
    outcome = replayed(
        f"a.{form}", above + b"\n" + bad + b"\n" + good.removeprefix(above), numeric=["amount"]
    )
    [(line, message, raw)] = outcome.rejects
    assert (line, raw) == (above.count(b"\n") + 2, bad)
    assert reason in message
    assert outcome.model == learn(save(f"good.{form}", good), numeric=["amount"]).model


def test_an_unclosed_quote_with_no_other_after_it(replayed):
    outcome = replayed("a.csv", 'a,label\n1,1\n"2,0\n' + "3,1\n" * 50)
    assert (outcome.lines, outcome.run.samples) == ([3], 51)


def test_a_row_that_spans_lines_is_placed_at_its_first(replayed):
    outcome = replayed(
        "a.csv", 'a,b,label\n1,"x\ny",1\n2,z,0\nmany,"x\n\ny",1\n3,z,0\n', numeric=["a"]
    )
    assert [(line, raw) for line, _, raw in outcome.rejects] == [(5, b'many,"x\n\ny",1')]


def test_a_parquet_row_is_placed_by_its_number(replayed):
    rows = [{"a": float("inf") if n == 70 else n / 2, "label": n % 2} for n in range(1, 100)]
    assert replayed("a.parquet", as_parquet(rows)).lines == [70]


def test_a_word_far_down_a_column_of_numbers_is_learned(save):
    rows = "".join(f"{n % 17}.5,{n % 2}\n" for n in range(100_000))
    outcome = learn(save("a.csv", f"a,label\n{rows}oops,1\n2,0\n"))
    assert (outcome.lines, outcome.run.samples) == ([], 100_002)
    assert list(outcome.run.model.weights) == ["a", "a=oops"]


def test_empty_cells_are_absent_features_and_labels(replayed):
    rows = [
        {"a": None, "b": 1, "label": 1},
        {"a": 5, "b": None, "label": 0},
        {"a": 3, "b": 1, "label": None},
    ]
    table, lines = replayed("a.csv", as_csv(rows)), replayed("a.jsonl", as_jsonl(rows))
    assert (table.run.samples, table.run.summary().unlabelled, len(table.scores)) == (2, 1, 3)
    assert table.model == lines.model


def test_a_recording_of_bad_messages(replayed):
    good = [b'{"x": 1, "label": 1}', b'{"x": 2, "label": 0}']
    values = [good[0], b'{"x":', b"\xff\xfe", None, b"[]", good[1]]
    lines = b"".join(
        recording.line(Message("t", 0, n, n, None, value)) for n, value in enumerate(values)
    )
    outcome = replayed("a.jsonl", lines)
    assert (outcome.lines, outcome.run.summary().tombstones) == ([2, 3, 5], 1)
    assert outcome.model == replayed("b.jsonl", b"\n".join(good)).model


@pytest.mark.parametrize("form", ["csv", "jsonl", "libsvm", "vw"])
@pytest.mark.parametrize("size", [MAX_RECORD_BYTES + 1, 10 * MAX_RECORD_BYTES])
def test_a_line_past_the_limit_is_rejected(form, size, save):
    good, above = FORMATS[form](ROWS), FORMATS[form](ROWS[:1050])
    outcome = learn(save(f"a.{form}", above + b"1" * size + b"\n" + good.removeprefix(above)))
    assert [reject[:2] for reject in outcome.rejects] == [
        (above.count(b"\n") + 1, "the record is over 4 MiB")
    ]
    assert outcome.run.samples == len(ROWS)


def test_too_many_fields_are_refused(save):
    with pytest.raises(StreamsvmError, match="100,001 columns"):
        learn(save("a.csv", ",".join(f"c{n}" for n in range(MAX_FIELDS)) + ",label\n"))
    wide = "1 " + " ".join(f"{n}:1" for n in range(MAX_FIELDS + 1))
    assert learn(save("a.libsvm", f"1 1:1\n{wide}\n0 2:1\n")).lines == [2]


@pytest.mark.parametrize(
    ("name", "content", "what"),
    [
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1", "a workbook"),
        ("a.json", '[{"a": 1, "label": 1}]', "one JSON array"),
        ("a.json", '{\n  "a": 1,\n  "label": 1\n}\n', "JSON that spans lines"),
        ("a.xml", '<?xml version="1.0"?>\n<rows/>', "XML"),
        ("a.npy", b"\x93NUMPY\x01\0v\0{'descr': '<f8'}", "binary"),
    ],
)
def test_another_format_gets_the_list_of_those_that_are_read(name, content, what, save):
    with pytest.raises(StreamsvmError, match=f"{what}.*CSV, TSV, JSON Lines.*Parquet.*LIBSVM"):
        learn(save(name, content))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv.gz", gzip.compress(as_csv(ROWS))),
        ("a.csv.zst", zstd(as_csv(ROWS))),
        ("a.parquet", as_parquet(ROWS)),
        *((f"a.{form}", FORMATS[form](ROWS)) for form in ("libsvm.bz2", "vw.xz", "zip")),
    ],
    ids=["gzip", "zstd", "parquet", "bzip2", "xz", "zip"],
)
def test_a_file_that_is_cut_short_is_an_error(name, content, save):
    with pytest.raises(StreamsvmError, match=f"{name}.*(cut short|not a sound Parquet)"):
        learn(save(name, content[:-20]))
