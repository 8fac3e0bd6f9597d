"""What is handed to the waiting store comes back as it was."""

import random

import pytest

from streamsvm.protocols import Records
from streamsvm.run.late.agenda import Pupil
from streamsvm.run.late.pending import Pending
from streamsvm.settings import Waiting
from streamsvm.store.database import Database
from streamsvm.store.parts import restore, snapshot


class Listener(Pupil):
    def __init__(self):
        self.heard = []

    def learn(self, entry, label, weight):
        self.heard.append((entry.features, label, entry.attachment))
        return True

    def correct(self, entry, old_label, label, weight):
        return self.learn(entry, label, weight)

    def learned(self):
        return []


def test_an_attachment_comes_back_with_each_lesson():
    pending, listener = Pending(Waiting(), True), Listener()
    pending.entries.open()
    pending.begin(listener, 0)
    attachments = [b"\x00\xff" * 300, None, b""] * 20
    for n, attachment in enumerate(attachments):
        pending.add_record(str(n), Records([{"x": n}]), 0, True, [0.5], 0, 2.0, attachment)
    for label in ("first", "second"):
        for n in range(len(attachments)):
            pending.add_label(str(n), pending.code_of(label, -1), 1)
    assert listener.heard == [
        ({"x": n}, label, attachment)
        for label in ("first", "second")
        for n, attachment in enumerate(attachments)
    ]


def test_whole_numbers_of_any_size_can_wait(tmp_path):
    pending, listener = opened(tmp_path / "waiting")
    record = {"small": -5, "large": 2**40, "huge": 2**70, "within": {"all": [-(2**70), 0.1, "x"]}}
    pending.add_record("a", Records([record]), 0, True, [], pending.code_of("yes", -1), 1)
    assert listener.heard == [(record, "yes", None)]


def opened(path, state=None):
    pending, listener = Pending(Waiting(), True), Listener()
    if state:
        restore(pending, state)
    pending.entries.open_database = lambda: Database(path)
    pending.entries.open()
    pending.begin(listener, 0)
    return pending, listener


@pytest.mark.parametrize("seed", range(3))
def test_records_of_any_size_outlast_cutting_back(seed, tmp_path):
    chance, path, state, kept = random.Random(seed), tmp_path / "waiting", None, {}
    for turn in range(8):
        pending, _ = opened(path, state)
        for is_saved in (True, False):
            for n in range(chance.choice([1, 5, 3000])):
                key = f"é{turn}.{is_saved}.{n}"
                attachment = chance.randbytes(chance.choice([0, 9, 9, 200, 200, 200, 3990, 9000]))
                pending.add_record(key, Records([{"x": n}]), 0, True, [], 0, 1, attachment)
                if is_saved:
                    kept[key] = ({"x": n}, "yes", attachment)
            pending.entries.commit()
            state = snapshot(pending) if is_saved else state
        pending.entries.close()

    pending, listener = opened(path, state)
    keys = chance.sample(list(kept), len(kept))
    for key in [*keys, "é7.False.0"]:
        pending.add_label(key, pending.code_of("yes", -1), 1)
    pending.release_all()
    assert sorted(listener.heard, key=repr) == sorted(kept.values(), key=repr)


@pytest.mark.parametrize("size", [200, 330, 360])
def test_little_of_the_file_is_wasted(size, tmp_path):
    pending, _ = opened(tmp_path / "waiting")
    for n in range(10_000):
        pending.add_record(f"{n:036}", Records([{}]), 0, True, [], 0, 1, bytes(size - 51))
    pending.entries.commit()
    assert (tmp_path / "waiting").stat().st_size / 10_000 < 1.12 * size
