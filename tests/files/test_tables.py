"""Tables as people and spreadsheets save them."""

import csv
import re

import pytest

from streamsvm.errors import StreamsvmError
from tests.files.samples import as_csv, learn, records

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
    "two files joined": as_csv(ROWS[:70]) + as_csv(ROWS[70:]),
    "a capital label": CLEAN.replace("label", "LABEL ", 1),
    **{
        f"missing as {spelling}": cells(lambda _, value, s=spelling: s if value is None else value)
        for spelling in ("NA", "n/a", "?", "NULL", "NaN", " ? ")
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
    outcome = replayed("a.csv", as_csv(ROWS, header=False), header=False, label=label)
    assert outcome.scores == learn(save("b.csv", CLEAN)).scores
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


def test_a_class_is_not_mistaken_for_the_header(save):
    with pytest.raises(StreamsvmError, match="The fields are 'text', 'type'"):
        learn(save("a.csv", "text,type\nhi,ham\nwin,spam\ncash,spam\n"), label="spam")
