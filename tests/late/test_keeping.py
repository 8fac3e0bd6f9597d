"""The file of waiting records stays in step with whichever checkpoint is resumed."""

import json
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from streamsvm import StateError
from streamsvm.protocols import Batch, Records, Source
from streamsvm.run.loop import Schedule, drive
from streamsvm.run.resuming import StateFolder
from streamsvm.settings import RunSettings
from streamsvm.store import file
from tests.late.shop import CASES, Shop, feed
from tests.library.support import new_run, run_state
from tests.support import contents, streamsvm

pytestmark = pytest.mark.slow


class Events(Source):
    def __init__(self, events, size=500):
        self.events, self.size = events, size

    def open(self, position, schema):
        self.at = position or 0

    def read(self):
        part = self.events[self.at : self.at + self.size]
        self.at += len(part)
        return Batch(Records(part)) if part else None

    def position(self):
        return self.at


def go_on(path, events, size=500, every=1000, **settings):
    with StateFolder(path) as folder:
        run = folder.resume(RunSettings(**settings))
        drive(run, Events(events, size), (), folder, Schedule(checkpoint_records=every))
    return run


def story(name="labels are corrected", orders=12_000):
    shop = Shop(orders=orders, lean=-2.0)
    events, settings = shop.case(name)
    return shop.history() + events, shop.settings | settings


class Killed(Exception):
    pass


@pytest.mark.parametrize("name", CASES)
def test_batches_and_restarts_change_nothing(name, tmp_path):
    (events, settings), chance = story(name, 4000), random.Random(name)
    whole = new_run(**settings)
    drive(whole, Events(events, len(events)))
    for stop in [*sorted(chance.sample(range(len(events)), 8)), len(events)]:
        run = go_on(tmp_path, events[:stop], chance.choice([1, 7, 300]), **settings)
    assert run_state(run) == run_state(whole)


@pytest.mark.parametrize("damaged", [False, True], ids=["latest", "previous"])
@pytest.mark.parametrize("writes", [4, 17])
def test_a_kill_between_the_file_and_the_checkpoint(writes, damaged, tmp_path, monkeypatch):
    (events, settings), real_write, left = story(), file.write, iter(range(writes, -1, -1))

    def write(path, *arguments, **options):
        if path.stem == "checkpoint" and not next(left):
            raise Killed
        real_write(path, *arguments, **options)

    monkeypatch.setattr(file, "write", write)
    with pytest.raises(Killed):
        go_on(tmp_path / "broken", events, **settings)
    monkeypatch.undo()
    if damaged:
        (tmp_path / "broken/checkpoint").write_bytes(b"")
    # What comes next need not be what the killed run saw: partitions may interleave otherwise.
    saved = StateFolder(tmp_path / "broken").load().summary().records
    events = events[:saved] + events[saved + 100 :]
    whole = go_on(tmp_path / "whole", events, **settings)
    assert run_state(go_on(tmp_path / "broken", events)) == run_state(whole)


def test_resuming_again_drops_what_was_not_saved(tmp_path):
    events, settings = story()
    with StateFolder(tmp_path / "broken") as folder:
        run = folder.resume(RunSettings(**settings))
        drive(run, Events(events[:9000]), (), folder)
        feed(run, events[:9000:-1])
        feed(run, [])
        run = folder.resume(RunSettings())
        drive(run, Events(events), (), folder)
    assert run_state(run) == run_state(go_on(tmp_path / "whole", events, **settings))


def test_going_back_to_the_start_finds_what_waited_then(tmp_path):
    first = [{"id": "first", "t": 0, "x": 1, "label": True}]
    orders = [{"id": n, "t": n, "x": n % 5} for n in range(12_000)]
    labels = [{"id": n, "t": n + 900.5, "label": n % 5 == 0} for n in range(12_000)]
    events = first + sorted(orders + labels, key=lambda event: event["t"])
    settings = {"id": "id", "time": "t", "max_age": 1000}
    for name in ("right", "mistyped"):
        go_on(tmp_path / name, events[:800], **settings)
    assert go_on(tmp_path / "mistyped", events, label="lable").summary().expired > 10_000
    right = go_on(tmp_path / "right", events)
    assert right.samples == 12_001
    assert run_state(go_on(tmp_path / "mistyped", events, label="label")) == run_state(right)


def test_a_copied_folder_goes_on(tmp_path):
    events, settings = story()
    go_on(tmp_path / "first", events[:9000], **settings)
    shutil.copytree(tmp_path / "first", tmp_path / "copy")
    assert run_state(go_on(tmp_path / "copy", events)) == run_state(
        go_on(tmp_path / "first", events)
    )


def test_readers_write_nothing(tmp_path):
    events, settings = story(orders=3000)
    state = tmp_path / "state"
    go_on(state, events[:2500], **settings)
    before = contents(state)
    (tmp_path / "new.jsonl").write_text(json.dumps(events[0]) + "\n")
    assert streamsvm("inspect", state).returncode == 0
    assert streamsvm("predict", tmp_path / "new.jsonl", "--state", state).returncode == 0
    loaded = StateFolder(state).load()
    feed(loaded, events[2500:])
    assert contents(state) == before
    assert loaded.summary() == go_on(state, events).summary()


def test_the_file_is_bounded_by_age(tmp_path):
    orders = [{"id": n, "t": n, "x": n / 7} for n in range(60_000)]
    settings, sizes = {"id": "id", "time": "t", "max_age": 2000, "expired_label": False}, []
    for stop in (20_000, 60_000):
        go_on(tmp_path, orders[:stop], **settings)
        sizes.append((tmp_path / "waiting.sqlite").stat().st_size)
    assert sizes[1] < 1.2 * sizes[0]


@pytest.mark.parametrize("harm", ["missing", "changed", "no database"])
def test_a_damaged_file_is_named_and_teaches_nothing(harm, tmp_path):
    events, settings = story(orders=3000)
    samples, path = go_on(tmp_path, events[:2500], **settings).samples, tmp_path / "waiting.sqlite"
    if harm == "changed":
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("UPDATE entries SET data = zeroblob(length(data))")
    else:
        path.unlink() if harm == "missing" else path.write_bytes(b"x" * 5000)
    with pytest.raises(StateError, match=r"waiting\.sqlite"):
        go_on(tmp_path, events)
    assert StateFolder(tmp_path).load().samples == samples
