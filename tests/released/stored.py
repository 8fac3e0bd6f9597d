"""The files that commit 396bd91 wrote, and what it answered. `write_format1.py` tells how.

At opening, every answer must be the release's. After more learning only the counts must be, since
the step may improve from one release to the next.
"""

import json
import shutil
from pathlib import Path

import pytest

FORMAT_1 = Path(__file__).with_name("format1")

COUNTS = (
    "records",
    "samples",
    "model_version",
    "unlabelled",
    "tombstones",
    "rejected",
    "rejected_by_reason",
    "pending",
    "duplicates",
    "expired",
    "evicted",
    "window",
    "classes",
)
ACCURACY_ALLOWANCE = 0.07

# The next step's rate belongs to today's learner. The other two are laid out as their owners
# please: scores show that the kinds were kept, and going on shows that the position was.
_NOT_COMPARED = ("learning_rate", "kinds", "position")


def expected(name):
    return json.loads((FORMAT_1 / f"{name}.json").read_text())


def unpack(name, folder):
    shutil.unpack_archive(FORMAT_1 / f"{name}.tar.xz", folder)
    return folder


def assert_includes(found, wanted, where="answers"):
    """Today's answers may have more keys than the release's. All else is equal, but for the last
    digits of a float."""
    if isinstance(wanted, dict):
        assert wanted.keys() <= found.keys(), where
        for key in wanted:
            assert_includes(found[key], wanted[key], f"{where}[{key}]")
    elif isinstance(wanted, list):
        assert len(found) == len(wanted), where
        for index, item in enumerate(wanted):
            assert_includes(found[index], item, f"{where}[{index}]")
    elif isinstance(wanted, float):
        assert found == pytest.approx(wanted, rel=1e-9, abs=1e-12), where
    else:
        assert (found, type(found)) == (wanted, type(wanted)), where


def assert_same_counts(summary, wanted):
    assert {name: summary[name] for name in COUNTS} == {name: wanted[name] for name in COUNTS}
    samples_by_class = [sum(row) for row in summary["confusion"]]
    assert samples_by_class == [sum(row) for row in wanted["confusion"]]


def assert_opens_whole(found, wanted):
    """Both are what `answers.of_state` gives."""
    shown = {name: value for name, value in wanted["inspect"].items() if name not in _NOT_COMPARED}
    shown["settings"] = shown["settings"] | {"max_pending": None}  # the default limit is lifted
    assert_includes(found, wanted | {"inspect": shown})


LATER_ORDERS = [
    {"order": f"later {n}", "at": "2024-05-09T11:20:00Z", "amount": 1} for n in range(30)
]
"""The release's last order came so late that all others expired. Today that takes more of them."""


def with_later_orders(wanted):
    counts = wanted["inspect"]
    more = {name: counts[name] + len(LATER_ORDERS) for name in ("records", "unlabelled", "pending")}
    return wanted | {"inspect": counts | more}


def assert_went_on(found, wanted):
    assert_same_counts(found["inspect"], wanted["inspect"])
    assert found["accuracy"] >= wanted["accuracy"] - ACCURACY_ALLOWANCE
