"""The state folder is damaged, full, in use, or at odds with the settings."""

import resource

import pytest

from tests.streaming.kit import consume, learned, replayed, samples

RECORDS = list(samples(300))


def truncate(path):
    path.write_bytes(path.read_bytes()[:-20])


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize("damage", [truncate, flip_a_bit])
def test_a_damaged_checkpoint_gives_way_to_the_previous(topic, state, tmp_path, damage):
    recording = ["--record", tmp_path / "recording.jsonl"]
    for part in (RECORDS[:100], RECORDS[100:]):
        topic.send(part)
        consume(topic, state, *recording)
    damage(state / "checkpoint")

    assert "previous" in consume(topic, state, *recording).stderr
    assert learned(state) == replayed(tmp_path / "unbroken", RECORDS)
    assert learned(state) == replayed(tmp_path / "recorded", recording[1])

    for checkpoint in state.glob("checkpoint*"):
        damage(checkpoint)
    assert "damaged" in consume(topic, state, status=1).stderr


def test_a_failing_write_stops_it_and_loses_nothing(topic, state, tmp_path):
    topic.send(RECORDS[:100])
    consume(topic, state)
    before = learned(state)
    topic.send(RECORDS[100:])

    def tiny_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))

    said = consume(topic, state, status=1, preexec_fn=tiny_disk).stderr
    assert f"error: {state}/" in said
    assert "File too large" in said
    assert learned(state) == before
    consume(topic, state)
    assert learned(state) == replayed(tmp_path / "unbroken", RECORDS)


def test_a_changed_model_setting_is_refused_by_name(topic, state):
    topic.send(RECORDS)
    consume(topic, state, "--power", 0.5)
    before = learned(state)
    refusal = consume(topic, state, "--power", 0.7, status=2).stderr
    assert "power is 0.7" in refusal
    assert learned(state) == before


def test_a_second_daemon_is_refused(topic, state, start):
    first = start(topic, state)
    first.becomes("idle")
    assert "in use" in consume(topic, state, status=1).stderr
    topic.send(RECORDS)
    first.has_read(len(RECORDS))


def test_it_goes_on_from_a_replay(topic, state, tmp_path):
    replayed(state, RECORDS[:100])
    topic.send(RECORDS[100:])
    warnings = consume(topic, state, "--record", tmp_path / "recording.jsonl").stderr
    assert "will lack 100 earlier records" in warnings
    assert learned(state) == replayed(tmp_path / "unbroken", RECORDS)


def test_a_mistyped_label_does_not_use_up_the_topic(topic, state, start, tmp_path):
    recording = ["--record", tmp_path / "recording.jsonl"]
    topic.send(RECORDS)
    daemon = start(topic, state, "--label", "lable", *recording)
    daemon.says("warning: .*lable.*shop")
    daemon.stop()
    consume(topic, state, "--label", "label", *recording)
    assert learned(state) == replayed(tmp_path / "unbroken", RECORDS)
    assert learned(state) == replayed(tmp_path / "recorded", recording[1])
