"""Wrong times move no clock, and real pauses do."""

import random

import pytest

from streamsvm.protocols import Batch, Records
from streamsvm.run.resuming import StateFolder
from streamsvm.settings import RunSettings
from tests.late.shop import DAY, EPOCH, feed
from tests.library.support import new_run

MAX_AGE, YEAR = 1000, 365 * DAY


def new_join():
    return new_run(id="id", time="t", max_age=MAX_AGE, expired_label=False)


def orders(first, count, shift=lambda n: 0):
    """One a second."""
    return [{"id": n, "t": EPOCH + n + shift(n), "x": n % 3} for n in range(first, first + count)]


def expired_after_each_hundred(events):
    run, counts = new_join(), []
    for start in range(0, len(events), 100):
        feed(run, events[start : start + 100])
        counts.append(run.summary().expired)
    return counts


RIGHT = [max(0, n - MAX_AGE - 1) for n in range(100, 4001, 100)]


def test_a_record_expires_just_past_max_age():
    assert expired_after_each_hundred(orders(0, 4000)) == RIGHT


@pytest.mark.parametrize("error", [10 * YEAR, 2 * MAX_AGE, MAX_AGE / 4, -MAX_AGE / 4, -YEAR])
@pytest.mark.parametrize(
    "wrong",
    [
        pytest.param({1500}, id="one record"),
        pytest.param({0}, id="the first record"),
        pytest.param(set(range(1500, 1525)), id="a burst"),
        pytest.param(set(random.Random(0).sample(range(1200, 3000), 900)), id="half, for a time"),
        pytest.param(set(range(1, 4000, 3)), id="a third, always"),
    ],
)
def test_wrong_times_neither_expire_records_nor_stop_the_clock(wrong, error):
    found = expired_after_each_hundred(orders(0, 4000, lambda n: error * (n in wrong)))
    lateness = MAX_AGE / 4 if 0 in wrong else 0  # the first time has to be believed
    assert all(-30 - lateness <= one - right <= 30 for one, right in zip(found, RIGHT, strict=True))


def test_stray_times_are_counted_and_named_once(caplog):
    run = new_join()
    feed(run, orders(0, 100, lambda n: 10 * YEAR * (n in (40, 60))))
    assert run.summary().stray_times == 2
    assert caplog.text.count("2033-11-11T22:14:00Z") == caplog.text.count("move no clock") == 1


@pytest.mark.parametrize(("pause", "needed"), [(MAX_AGE / 2, 40), (3 * MAX_AGE, 100), (YEAR, 400)])
def test_a_real_pause_ages_what_came_before_it_and_nothing_else(pause, needed):
    run = new_join()
    feed(run, orders(0, 900) + orders(900, needed, lambda n: pause))
    assert run.summary().expired == min(900, 900 + needed + pause - MAX_AGE - 1)
    feed(run, orders(900 + needed, MAX_AGE - needed, lambda n: pause))
    assert run.summary().expired == 900


def test_a_wrong_time_among_those_after_a_pause_is_not_followed():
    run = new_join()
    feed(run, orders(0, 900) + orders(900, 900, lambda n: 2 * MAX_AGE + YEAR * (n % 4 == 0)))
    assert run.summary().expired == 900


def test_a_clock_that_was_believed_and_then_put_right_runs_on():
    run = new_join()
    feed(run, orders(0, 500) + orders(500, 300, lambda n: YEAR) + orders(800, 3000))
    assert MAX_AGE <= run.summary().pending <= MAX_AGE + 1


def test_a_burst_from_long_ago_is_no_pause_when_it_ends():
    run = new_join()
    feed(run, orders(0, 100) + orders(100, 300, lambda n: -YEAR) + orders(400, 500))
    assert run.summary().expired == 0


@pytest.mark.parametrize("gap", [MAX_AGE / 8, MAX_AGE / 2, 5 * MAX_AGE])
def test_a_slow_stream_moves_the_clock(gap):
    run = new_join()
    feed(run, orders(0, 100, lambda n: n * (gap - 1)))
    assert MAX_AGE // gap < run.summary().pending <= MAX_AGE // gap + 4


class Partitioned(Batch):
    def origins(self):
        return [record["x"] for record in self.rows.records]


def test_one_partition_alone_is_no_pause_until_it_has_gone_on_for_max_age():
    run = new_join()
    run.process(Partitioned(Records(orders(0, 900))))
    alone = [order | {"x": 1} for order in orders(900, 1100, lambda n: YEAR)]
    run.process(Partitioned(Records(alone[:900])))
    assert run.summary().expired == 0
    run.process(Partitioned(Records(alone[900:])))
    assert run.summary().expired == 900


def test_a_batch_of_labels_from_a_wrong_clock_is_no_pause():
    run = new_join()
    labels = [{"id": n, "t": EPOCH + YEAR, "label": True} for n in range(500)]
    feed(run, orders(0, 900) + labels + orders(900, 10))
    assert (run.summary().expired, run.summary().held) == (0, 500)


@pytest.mark.parametrize("pause", [MAX_AGE / 2, 3 * MAX_AGE])
def test_a_producer_whose_clock_has_stopped_does_not_hide_a_pause(pause):
    after = orders(1000, 3000, lambda n: pause)
    for order in after[::3]:
        order["t"] = EPOCH + 990
    expired = expired_after_each_hundred([*orders(0, 1000), *after])
    assert expired[-1] == pytest.approx(4000 - MAX_AGE, abs=30)


def test_coarse_times_still_refute_a_wrong_clock():
    def shift(n):
        return 10 * YEAR if n > 1000 and n % 3 == 0 else -(n % 40)

    found = expired_after_each_hundred(orders(0, 4000, shift))
    assert all(abs(one - right) <= 80 for one, right in zip(found, RIGHT, strict=True))


def test_what_a_doubted_pause_leaves_pending_is_learned_once_by_the_next_run(tmp_path):
    settings = RunSettings(id="id", time="t", max_age=MAX_AGE, expired_label=False)
    after = orders(900, 200, lambda n: 3 * MAX_AGE)
    found = []
    for events in (orders(0, 900) + after[:20], after[20:]):
        with StateFolder(tmp_path) as folder:
            run = folder.resume(settings)
            feed(run, events)
            folder.save(run)
            summary = run.summary()
        found.append((summary.pending, summary.samples, sum(map(sum, summary.confusion))))
    assert found == [(920, 0, 0), (200, 900, 900)]
