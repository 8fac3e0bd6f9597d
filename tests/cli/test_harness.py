"""The benchmarks' measuring tools are fair."""

import sys

import pytest

from benchmarks.__main__ import cells
from benchmarks.harness import Figure, Row, Timing, process, race, race_at_best


def test_sides_take_turns_and_keep_their_best_round():
    calls, seconds = [], iter([5, 4, 6, 2, 3, 7])

    def side(name):
        return lambda: calls.append(name) or Timing(next(seconds), name)

    assert race(side("ours"), side("theirs")) == [Timing(2, "ours"), Timing(4, "theirs")]
    assert calls == ["ours", "theirs", "theirs", "ours", "ours", "theirs"]


@pytest.mark.parametrize("best", ["free", "bound"])
def test_a_peer_gets_the_better_of_its_set_ups(best, monkeypatch):
    monkeypatch.setattr("benchmarks.harness.SET_UPS", {"free": ["free"], "bound": ["bound"]})

    def peer(word):
        return Timing(2 if word == best else 5, word)

    assert race_at_best(lambda: Timing(1, "ours"), peer) == (
        Timing(1, "ours"),
        Timing(2, best),
        best,
    )


def test_peak_memory_is_the_child_s_own():
    ballast = b"x" * 200_000_000
    assert 50 < process(sys.executable, "-c", "b'x' * 50_000_000").peak_mb < len(ballast) / 2e6


def test_a_failed_process_is_no_timing():
    with pytest.raises(RuntimeError, match="broken"):
        process(sys.executable, "-c", "raise SystemExit('bro' + 'ken')")


def test_a_miss_shows():
    assert cells(Row("work", "peer", 199, 100, "rows/s", 2))[4:7] == ["1.99x", "2x", "NO"]
    assert cells(Figure("memory", 400, "MB", 400))[6] == "yes"
