"""Tables as people and spreadsheets save them."""

import csv
import re
from datetime import datetime, timedelta

import pytest

from streamsvm.errors import StreamsvmError
from streamsvm_adapters import read
from tests.files.samples import FORMATS, LINEAR, as_csv, learn, records

ROWS = records()
CLEAN = as_csv(ROWS).decode()


def cells(change, **dialect):
    return as_csv([{k: change(k, v) for k, v in row.items()} for row in ROWS], **dialect)


def european(name, value):
    return str(value).replace(".", ",") if isinstance(value, float) else value


def grouped(thousands, point):
    marks = str.maketrans({",": thousands, ".": point})
    return lambda name, value: f"{value:,}".translate(marks) if isinstance(value, float) else value


def amounts(positive, negative):
    return cells(
        lambda name, value: (
            (negative if value < 0 else positive).format(abs(value)) if name == "amount" else value
        )
    )


def with_lines(change):
    return as_csv(ROWS, lineterminator="\r\n").decode().replace("\r\n", change)


def quoted(value):
    if isinstance(value, str):
        return '"' + value.replace('"', '""') + '"'
    return "NA" if value is None else str(value)


SAVED = {
    "semicolons": as_csv(ROWS, delimiter=";"),
    "tabs": as_csv(ROWS, delimiter="\t"),
    "bars": as_csv(ROWS, delimiter="|"),
    "decimal commas": cells(european, delimiter=";"),
    "decimal commas and tabs": cells(european, delimiter="\t"),
    "decimal commas in quotes": cells(european),
    "thousands commas": cells(grouped(",", ".")),
    "thousands points": cells(grouped(".", ","), delimiter=";"),
    "thousands spaces": cells(grouped("\u00a0", ","), delimiter=";"),
    "typographic minus": amounts("{}", "\u2212{}"),
    "trailing minus": amounts("{}", "{}-"),
    "accounting": amounts("${:,}", "(${:,})"),
    "units": amounts("{} kg", "-{} kg"),
    "BOM": "\ufeff" + CLEAN,
    "CR LF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "all quoted": as_csv(ROWS, quoting=csv.QUOTE_ALL),
    "spaces around cells": cells(lambda name, value: f" {'' if value is None else value} "),
    "spaces around quotes": re.sub(r'",(?=\d\n)', '" , ', CLEAN).replace(',"', ', "'),
    "blank rows": with_lines("\n\n  \n"),
    "bare separators": with_lines("\n,,,,,\n"),
    "an empty last column": with_lines(",\n"),
    "a title": "Sales, by day\n\n" + CLEAN,
    "a padded title": "Sales,,,,,\nExported,2024-01-02,,,,\n,,,,,\n" + CLEAN,
    "a separator hint": b"sep=;\n" + as_csv(ROWS, delimiter=";"),
    "group names": "money,kind,kind,count,text,result\n" + CLEAN,
    "an index column": as_csv([{"": n} | row for n, row in enumerate(ROWS)]),
    "row names, as R writes them": as_csv([{"": f"r{n}"} | row for n, row in enumerate(ROWS)])[1:],
    "unnamed last columns": as_csv([row | {"": "seen", " ": n} for n, row in enumerate(ROWS)]),
    "escaped quotes, as Spark writes them": CLEAN.replace('""no""', r"\"no\""),
    "single spaces": as_csv(ROWS, delimiter=" "),
    "aligned with spaces": "".join(
        "".join(f"{quoted(value):>24}" for value in row) + " \n"
        for row in [ROWS[0], *map(dict.values, ROWS)]
    ),
    "two files joined": as_csv(ROWS[:70]) + as_csv(ROWS[70:]),
    "a capital label": CLEAN.replace("label", "LABEL ", 1),
    **{
        f"missing as {spelling}": cells(lambda _, value, s=spelling: s if value is None else value)
        for spelling in ("-nan(ind)", "NA", "n/a", "?", "NULL", "NaN", " ? ")
    },
}


@pytest.mark.parametrize("way", SAVED)
def test_each_way_of_saving_gives_the_clean_model(way, replayed, save):
    outcome = replayed("saved.CSV", SAVED[way])
    assert (outcome.rejects, outcome.model) == ([], learn(save("clean.csv", CLEAN)).model)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_asked_for_by_name(encoding, replayed, save):
    content = CLEAN.replace("\n", "\r\n").encode(encoding)
    with pytest.raises(StreamsvmError, match="--encoding"):
        learn(save("a.csv", content))
    assert replayed("a.csv", content, encoding=encoding).model == learn(save("b.csv", CLEAN)).model


def test_names_in_another_case_continue_the_same_weights(save):
    first, second = save("1.csv", as_csv(ROWS[:60])), as_csv(ROWS[60:]).decode()
    header, rest = second.split("\n", 1)
    shouted = save("2.csv", f"{header.upper()}\n{rest}")
    assert learn(first, shouted, block_size=300).model == learn(save("all.csv", CLEAN)).model


@pytest.mark.parametrize("label", ["6", "-1"])
def test_without_a_header_columns_are_numbered(label, replayed, save):
    outcome = replayed("a.csv", as_csv(ROWS, header=False), header=False, label=label, **LINEAR)
    assert outcome.scores == learn(save("b.csv", CLEAN), **LINEAR).scores
    assert {"1", "2=red"} <= set(outcome.run.model.weights)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1.5,red,1\n2.5,blue,0\n", "--no-header"),
        ("a,b,y\n1,2,1\n", "The fields are 'a', 'b', 'y'"),
        ("a,a,label\n1,2,1\n", "columns 1 and 2 are both named 'a'"),
        ("a\tlabel\n1,234\t1\n17\t0\n", "'1,234' in 'a' may mark decimals or thousands"),
        ('a,"label\n1,1\n2,0\n', "line 1: a quote is not closed"),
    ],
)
def test_what_is_ambiguous_is_named(content, cause, save):
    with pytest.raises(StreamsvmError, match=cause):
        learn(save("a.csv", content))


@pytest.mark.parametrize(("mark", "plain"), [(",", "1.234"), (".", "1234")])
def test_the_decimal_mark_can_be_given(mark, plain, replayed):
    given = replayed("a.tsv", "a\tlabel\n1,234\t1\n17\t0\n", decimal=mark)
    assert given.model == replayed("b.csv", f"a,label\n{plain},1\n17,0\n").model


def test_codes_that_look_like_numbers_stay_categories(replayed):
    rows = "net,address,id,label\n4G,10.100.200.250,v1,1\n5G,10.100.200.251,v2,0\n"
    assert {"net=4G", "address=10.100.200.250", "id=v1"} <= set(replayed("a.csv", rows).model[1])


def test_an_escaped_quote_far_down_the_file(replayed):
    start = "note,label\n" + "plain,0\n" * 3000
    escaped = replayed("a.csv", start + '"a 12\\"",1\n",x",0\n"C:\\",1\n')
    assert escaped.model == replayed("b.csv", start + '"a 12""",1\n",x",0\n"C:\\",1\n').model
    assert (escaped.rejects, escaped.run.samples) == ([], 3003)


def test_columns_of_spaces_without_a_header(replayed):
    rows = " 180.35  0.43  lo\n  10.82  0.13  hi\n 144.70  0.50  lo\n"
    model = replayed("a.data", rows, header=False, label="-1", multiclass=True).run.model
    assert (model.classes, list(model.weights["lo"])) == (["lo", "hi"], ["1", "2"])


def test_one_column_of_text_is_not_split_at_its_spaces(save):
    path = save("a.txt", "city\nNew York\nLos Angeles\n")
    assert [x for x, _ in read(path)] == [{"city": "New York"}, {"city": "Los Angeles"}]


@pytest.mark.parametrize("form", ["%d/%m/%Y %H:%M", "%m/%d/%y %I:%M %p", "%d.%m.%Y %H:%M:%S"])
@pytest.mark.parametrize("rules", [{}, {"time": "at"}])
def test_the_files_other_dates_tell_the_day_from_the_month(form, rules, replayed):
    times = [datetime(2024, 1, 1) + timedelta(hours=7 * n) for n in range(120)]
    models = [
        replayed(
            "a.csv", as_csv([{"at": f"{t:{one}}", "label": t.day % 2} for t in times]), **rules
        )
        for one in (form, "%Y-%m-%dT%H:%M")
    ]
    assert models[0].model == models[1].model
    assert models[0].run.summary().features == 24 + 7


@pytest.mark.parametrize("form", ["csv", "jsonl", "parquet"])
def test_only_a_misspelt_name_gets_a_notice(form, save, caplog):
    learn(save(f"a.{form}", FORMATS[form](ROWS)), ignore=["note", "color"])
    assert caplog.messages == [
        "--ignore: no record so far has a field 'color'; the nearest is 'colour'"
    ]


def test_a_class_is_not_mistaken_for_the_header(save):
    with pytest.raises(StreamsvmError, match="The fields are 'text', 'type'"):
        learn(save("a.csv", "text,type\nhi,ham\nwin,spam\ncash,spam\n"), label="spam")
