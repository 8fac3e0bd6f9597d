"""Late labels on a real broker, with the records on one topic and their labels on another."""

import random

import pytest

from tests.late.shop import CASES, Shop, frauds_counted
from tests.streaming.kit import consume, learned, replayed


def flags_of(settings):
    return [f"--{name}={value}".replace("_", "-") for name, value in settings.items()]


def publish(events, orders, labels):
    """Whatever has no feature goes to the topic of labels."""
    orders.send([event for event in events if "basket" in event])
    labels.send([event for event in events if "basket" not in event])


@pytest.mark.parametrize("name", CASES)
def test_each_case_ends_as_an_unbroken_replay_does(name, new_topic, state, start, tmp_path):
    shop, chance = Shop(orders=9000, lean=-2.5), random.Random(name)
    events, settings = shop.case(name)
    events, orders, labels = shop.history() + events, new_topic(), new_topic(2)
    publish(events, orders, labels)
    flags, recording = flags_of(shop.settings | settings), tmp_path / "recording.jsonl"
    live = [*flags, "--label-topic", labels.name, "--record", recording]
    for moment in sorted(chance.sample(range(3000, len(events)), 2)):
        daemon = start(orders, state, *live, "--checkpoint-records", chance.randrange(1, 3000))
        daemon.has_read(moment)
        daemon.kill()
    consume(orders, state, *live)

    weights, _, summary = learned(state)
    assert summary.records == len(events)
    assert summary.samples > 0.75 * len(shop.orders)
    assert abs(frauds_counted(summary) - shop.frauds_among_oldest(summary.samples)) <= 5
    assert not [name for name in weights if "reason" in name]
    assert learned(state) == replayed(tmp_path / "unbroken", recording, *flags)


def test_a_message_on_the_label_topic_is_never_a_sample(new_topic, state, tmp_path):
    orders, labels, recording = new_topic(), new_topic(), tmp_path / "recording.jsonl"
    orders.send([{"id": n, "amount": n, "label": n > 2} for n in range(5)])
    labels.send([{"id": "unknown", "amount": 9, "label": True}, {"id": 1, "amount": 9}])
    consume(orders, state, "--id", "id", "--label-topic", labels.name, "--record", recording)
    summary = learned(state)[2]
    assert (summary.samples, summary.pending, summary.rejected_by_reason) == (5, 1, {"label": 1})
    assert learned(state) == replayed(tmp_path / "replayed", recording, "--id", "id")


def test_times_far_ahead_hold_back_no_partition(new_topic, state):
    orders, labels, count = new_topic(), new_topic(), 8000

    def stamp(late):
        def each(index, _):
            is_wrong = index % 7 == 3 and not late
            return {"timestamp_ms": 1000 * (10**9 + index + late + is_wrong * 10**8)}

        return each

    orders.send([{"id": n, "x": n % 7} for n in range(count)], stamp(0))
    labels.send([{"id": n, "label": n % 7 > 3} for n in range(count)], stamp(5))
    consume(orders, state, "--id", "id", "--max-age", 200, "--label-topic", labels.name)
    summary = learned(state)[2]
    assert (summary.samples, summary.expired) == (count, 0)
    assert summary.stray_times == len(range(3, count, 7))
