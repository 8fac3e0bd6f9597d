"""What a release has stored opens in every later one. The files here are never written again.

Each was trained on the first 200 rows of `messy()`; the state also holds a waiting record.
"""

import json
from pathlib import Path

import pytest

from streamsvm import MulticlassSVM, OnlineSVM
from streamsvm.run.resuming import StateFolder
from tests.library.support import send

FORMAT_1 = Path(__file__).with_name("format1")
SCORES = json.loads((FORMAT_1 / "scores.json").read_text())
ROW = {"amount": 1_000_400, "colour": "red", "note": "Word1 and word2", "flag": True}


@pytest.mark.parametrize("name", ["default", "plain", "capped", "poly", "rbf"])
def test_a_saved_model(name):
    model = OnlineSVM.load(FORMAT_1 / f"{name}.svm")
    assert model.decision_one(ROW) == pytest.approx(SCORES[name], rel=1e-9)


def test_a_saved_multiclass_model():
    model = MulticlassSVM.load(FORMAT_1 / "multiclass.svm")
    assert model.decision_one(ROW) == pytest.approx(SCORES["multiclass"], rel=1e-9)


def test_a_state_folder():
    run = StateFolder(FORMAT_1).load()
    assert run.model.decision_one(ROW) == pytest.approx(SCORES["default"], rel=1e-9)
    assert (run.summary().samples, run.summary().pending, len(run.view.history())) == (200, 1, 200)
    send(run, {"id": "waits", "label": True})
    assert (run.summary().samples, run.summary().pending) == (201, 0)
