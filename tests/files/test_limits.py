"""What a file may cost: memory, and nothing that the rest of the process shares."""

import json
import subprocess
import sys

import pyarrow as pa
import pytest
from pyarrow import parquet

from tests.files.samples import as_csv, learn, records

MEASURED = """
import re, sys
from streamsvm_adapters.cli import main
main(["replay", "--json", *sys.argv[1:]])
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], file=sys.stderr)
"""

pytestmark = pytest.mark.slow
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")


def replayed_with_peak(path):
    """The summary, and the most megabytes that the process held."""
    done = subprocess.run([sys.executable, "-c", MEASURED, path], capture_output=True, check=True)
    return json.loads(done.stdout), int(done.stderr.split()[-1]) / 1024


@on_linux
@pytest.mark.parametrize("distinct", [True, False])
def test_long_texts_after_short_ones_in_parquet(distinct, tmp_path):
    long = "x" * 96_000
    texts = [f"short {n}" for n in range(1000)] + [f"{n * distinct} {long}" for n in range(4000)]
    parquet.write_table(pa.table({"text": texts, "label": [0, 1] * 2500}), tmp_path / "a.parquet")
    summary, peak = replayed_with_peak(tmp_path / "a.parquet")
    assert summary["samples"] == 5000
    assert peak < 400


def test_heavy_and_light_parquet_columns_stay_in_step(save, tmp_path, monkeypatch):
    rows = records(1000)
    parquet.write_table(pa.Table.from_pylist(rows), tmp_path / "a.parquet", row_group_size=700)
    expected = learn(save("a.csv", as_csv(rows))).model
    monkeypatch.setattr("streamsvm_adapters.files.formats.parquet.groups._HEAVY_BYTES", 0)
    for size in (1, 900, 5000, 2**22):
        assert learn(tmp_path / "a.parquet", block_size=size).model == expected


@on_linux
@pytest.mark.parametrize(("length", "features"), [(50_000, 10_000), (900, 400_000)])
def test_a_vw_line_whose_names_would_be_huge_is_refused_at_once(length, features, save):
    line = f"1 |{'n' * length} {' '.join(f'f{n}' for n in range(features))}\n"
    summary, peak = replayed_with_peak(save("a.vw", f"1 | a\n{line}-1 | b\n"))
    assert (summary["samples"], summary["rejected_by_reason"]) == (2, {"too_large": 1})
    assert peak < 400


def test_a_cell_may_be_as_long_as_a_record(replayed):
    outcome = replayed("a.csv", f'a,label\n"{"word " * 50_000}\nend",1\nb,0\n')
    assert (outcome.run.samples, outcome.rejects) == (2, [])


def test_reading_changes_nothing_process_wide(save):
    program = """
import csv, gc, os, sys
def shared():
    return sys.getswitchinterval(), csv.field_size_limit(), gc.isenabled(), dict(os.environ)
before = shared()
from streamsvm_adapters import read
assert [shared() for _ in read(sys.argv[1])] == [before] * 5
"""
    subprocess.run([sys.executable, "-c", program, save("a.csv", as_csv(records(5)))], check=True)
