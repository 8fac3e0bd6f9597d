"""Parquet files of very many columns, which are decoded a band at a time."""

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from streamsvm.errors import StreamsvmError
from tests.files.samples import as_jsonl, as_parquet, learn, learn_messages, state
from tests.files.test_limits import on_linux, replayed_with_peak

PARQUET = "streamsvm_adapters.files.formats.parquet"
TYPES = [pa.float64(), pa.int8(), pa.float32(), pa.uint64(), pa.int32()]


def wide_table(rows=130, width=300):
    """Numbers of several types with gaps, and other columns between them."""
    rng = np.random.default_rng(0)
    columns = {}
    for j in range(width):
        gaps = rng.random(rows) < 0.05 * (j % 3 == 0)
        columns[f"f{j}"] = pa.array(rng.integers(0, 100, rows), TYPES[j % 5], mask=gaps)
        if j % 100 == 7:
            columns[f"word{j}"] = rng.choice(["red", "green", "blue"], rows)
            columns[f"nest{j}"] = [{"a": float(x), "b": "up"} for x in rng.random(rows)]
        if j == 150:
            columns["label"] = rng.integers(0, 2, rows)
    return pa.table(columns)


@pytest.mark.parametrize(
    "limits",
    [
        {},
        {"bands.VALUES_AT_ONCE": 20},
        {"bands.VALUES_AT_ONCE": 2000, "bands.MOST_VALUES": 0},
        {"groups._HEAVY_BYTES": 0, "groups._SIP": 3},
    ],
)
def test_bands_give_the_model_of_the_same_messages(limits, save, monkeypatch):
    for name, value in limits.items():
        monkeypatch.setattr(f"{PARQUET}.{name}", value)
    table = wide_table()
    expected = state(learn_messages(as_jsonl(table.to_pylist()).splitlines()))
    path = save("a.parquet", as_parquet(table))
    for size in (40, 9000, 2**22):
        assert learn(path, block_size=size).model == expected


def test_a_wide_file_is_taken_up_in_the_middle_of_a_part(save):
    path = save("a.parquet", as_parquet(wide_table()))
    begun = learn(path, block_size=9000, stop_after=5).run
    assert 50 < begun.samples < 100
    assert learn(path, run=begun).model == learn(path).model


def test_a_full_disk_is_not_blamed_on_the_file(save, monkeypatch, tmp_path):
    monkeypatch.setattr(f"{PARQUET}.bands.MOST_VALUES", 0)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "gone"))
    with pytest.raises(StreamsvmError, match="set TMPDIR"):
        learn(save("a.parquet", as_parquet(wide_table())))


@on_linux
@pytest.mark.slow
@pytest.mark.parametrize(("rows", "width"), [(30_000, 600), (140_000, 130)])
def test_one_large_row_group_takes_little_memory(rows, width, tmp_path):
    column = pa.array(np.random.default_rng(0).random(rows))
    columns = {f"f{j}": column for j in range(width)} | {"label": [0, 1] * (rows // 2)}
    parquet.write_table(pa.table(columns), tmp_path / "a.parquet")
    summary, peak = replayed_with_peak(tmp_path / "a.parquet")
    assert summary["samples"] == rows
    assert peak < 400
