"""The library leaves the process, and its caller's data, as it found them."""

import copy
import subprocess
import sys

from streamsvm import OnlineSVM, replay
from streamsvm.protocols import Batch, Records, Sink, Source
from tests.library.support import messy, state, train


class Listed(Source):
    def __init__(self, records):
        self.batches = [records[:30], records[30:]]

    def read(self):
        return Batch(Records(self.batches.pop(0))) if self.batches else None


def test_a_source_of_ones_own_is_replayed_and_keeps_its_records():
    records = [{"order": {"x": x, "paid": y}} for x, y in messy(100)]
    before, model = copy.deepcopy(records), OnlineSVM()
    assert replay(Listed(records), model, label="order.paid", features="order.x").samples == 100
    assert state(model) == state(train(OnlineSVM(), messy(100)))
    assert records == before


def test_a_sink_sees_the_run_and_cannot_reach_the_model():
    class Curious(Sink):
        name = "curious"

        def open(self, position, run):
            self.run = run

    sink = Curious()
    summary = replay(messy(100), sinks=[sink])
    sink.run.history()[0].clear()
    assert sink.run.summary() == summary
    assert sink.run.history()[0]["samples"] == 1
    assert not any(hasattr(sink.run, name) for name in ("model", "process", "positions"))


def test_reading_and_replaying_change_nothing_process_wide_and_need_no_fcntl(tmp_path):
    (tmp_path / "day.csv").write_text("a,label\n" + '"1",1\n2,0\n' * 50)
    script = """
import csv, gc, logging, os, signal, sys
import numpy, pydantic, river.base
sys.modules["fcntl"] = None
def process():
    return (sys.getswitchinterval(), csv.field_size_limit(), gc.isenabled(), dict(os.environ),
            signal.getsignal(signal.SIGINT), list(logging.root.handlers))
before = process()
from streamsvm import replay
from streamsvm_adapters import read
for _ in read("day.csv"):
    assert process() == before
print(replay(read("day.csv")).samples, process() == before)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, cwd=tmp_path)
    assert done.stdout == b"100 True\n", done.stderr
