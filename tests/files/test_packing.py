"""Files within archives and within folders that are named after fields."""

import pandas as pd
import pytest

from streamsvm.errors import StreamsvmError
from streamsvm_adapters import read
from tests.files.samples import (
    as_csv,
    as_jsonl,
    as_parquet,
    learn,
    learn_messages,
    published,
    records,
    state,
    zipped,
)

ROWS = records()


def test_a_zip_of_one_file_is_that_file_whatever_a_desktop_adds(save):
    members = {"data/": b"", "data/a.parquet": as_parquet(ROWS), "__MACOSX/data/._a": b"\0"}
    assert learn(save("a.zip", zipped(members))).model == learn(save("a.csv", as_csv(ROWS))).model


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"a.csv": b"", "b.csv": b""}, "holds 2 files, not one.*a.csv.*b.csv"),
        ({"[Content_Types].xml": b"", "xl/workbook.xml": b""}, "a workbook.*CSV"),
    ],
)
def test_another_zip_is_refused_with_the_reason(members, cause, save):
    with pytest.raises(StreamsvmError, match=cause):
        learn(save("a.zip", zipped(members)))


def test_partitions_are_the_fields_that_pandas_reads(tmp_path):
    frame = pd.DataFrame(ROWS).assign(shop=["north / east", "south"] * 60)
    frame.to_parquet(tmp_path / "run=1", partition_cols=["shop", "visits"], index=False)
    expected = pd.read_parquet(tmp_path / "run=1")
    found = [x for x, _ in read(tmp_path / "run=1")]
    assert [(x["shop"], x["visits"], x["amount"]) for x in found] == list(
        zip(expected["shop"], expected["visits"], expected["amount"], strict=True)
    )
    assert not any("run" in x for x in found)


@pytest.mark.parametrize(("form", "write"), [("csv", as_csv), ("jsonl", as_jsonl)])
def test_partitions_of_text_are_learned_and_published(form, write, save, tmp_path):
    parts = {"label=0/shop=a": (0, "a"), "label=1/shop=__HIVE_DEFAULT_PARTITION__": (1, None)}
    whole = []
    for folder, (label, shop) in parts.items():
        rows = [{"amount": row["amount"]} for row in ROWS if row["label"] == label]
        save(f"in/{folder}/part-0.{form}", write(rows))
        whole += [row | {"label": label, "shop": shop} for row in rows]
    expected = state(learn_messages(as_jsonl(whole).splitlines()))
    assert learn(tmp_path / "in").model == expected
    assert state(learn_messages(value for _, value, _ in published(tmp_path / "in"))) == expected
