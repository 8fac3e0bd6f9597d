"""The figures for rare classes, against scikit-learn's on the same answers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from streamsvm import MulticlassSVM, OnlineSVM, replay
from streamsvm.metrics.scorecard import Scorecard
from streamsvm.protocols import Sink
from streamsvm.store.packing import pack
from streamsvm.store.parts import restore, snapshot
from tests.library.support import new_run, send, stream

EXACT = {
    "roc_auc": metrics.roc_auc_score,
    "average_precision": metrics.average_precision_score,
    "log_loss": metrics.log_loss,
}


def answers(count, offset, spread, seed=0):
    """Labels, and their true probabilities."""
    random = np.random.default_rng(seed)
    p = 1 / (1 + np.exp(-offset - spread * random.normal(size=count)))
    return random.random(count) < p, p


def scored(y, p, window=1000):
    scorecard = Scorecard(window, many=False)
    for truth, probability in zip(y.tolist(), p.tolist(), strict=True):
        scorecard.count(truth, probability > 0.5, 0.0, probability)
    scorecard.settle()
    return scorecard


@pytest.mark.parametrize(
    ("offset", "spread"), [(0, 0.1), (0, 2), (0, 15), (-4, 1), (-7, 0.3), (-9, 2), (-30, 9), (8, 2)]
)
def test_they_are_scikit_learns(offset, spread):
    y, p = answers(200_000, offset, spread)
    figures = scored(y, p).figures()
    last = figures["ranking_window"]
    for name, exact in EXACT.items():
        assert figures[name] == pytest.approx(exact(y, p), abs=0.005)
        assert figures[f"rolling_{name}"] == pytest.approx(exact(y[-last:], p[-last:]), abs=0.005)
    assert figures["log_loss"] == pytest.approx(metrics.log_loss(y, p), rel=1e-4)


def test_the_window_is_as_long_as_a_rare_class_needs_and_no_longer():
    assert scored(*answers(5000, 0, 1)).figures()["ranking_window"] == 1000
    y, p = answers(100_000, -6, 1)
    last = scored(y, p).figures()["ranking_window"]
    assert (y[-last:].sum(), y[-last + 1 :].sum()) == (100, 99)


def test_memory_is_bounded_without_any_positive():
    scorecard = scored(np.zeros(600_000, bool), np.full(600_000, 0.01))
    figures = scorecard.figures()
    assert (figures["roc_auc"], figures["average_precision"]) == (None, None)
    assert len(pack(snapshot(scorecard))) < 2e6


def test_each_threshold_flags_and_catches_what_a_recount_does():
    y, p = answers(50_000, -3, 3)
    p[:1000] = 0.5
    cuts = scored(y, p).ranking.cuts()
    assert len(cuts) == 15
    for cut in cuts:
        flagged = p > cut["threshold"]
        recount = flagged.mean(), y[flagged].mean(), flagged[y].mean()
        assert (cut["flagged"], cut["precision"], cut["recall"]) == pytest.approx(recount)


def test_a_correction_puts_the_lifetime_figures_right():
    y, p = answers(3000, -1, 2)
    corrected = scored(np.zeros(len(y), bool), p)
    for probability in p[y].tolist():
        corrected.correct(0, 1, probability > 0.5, 0.0, 0.0, probability)
    right = scored(y, p)
    assert corrected.reliability() == right.reliability()
    for name in ("accuracy", "f1", *EXACT):
        assert corrected.figures()[name] == right.figures()[name]


@given(st.lists(st.integers(0, 700), min_size=1, max_size=4), st.floats(-4, 4), st.integers(1, 400))
def test_merged_and_restored_parts_give_the_figures_of_the_whole(sizes, offset, window):
    y, p = answers(sum(sizes), offset, 1)
    merged, ends = Scorecard(window, many=False), np.cumsum([0, *sizes])
    for start, stop in zip(ends, ends[1:], strict=False):  # noqa: RUF007
        part = Scorecard(window, many=False)
        restore(part, snapshot(scored(y[start:stop], p[start:stop], window)))
        merged.merge(part, np.arange(2))
    assert merged.figures() == pytest.approx(scored(y, p, window).figures())


@given(st.integers(1, 600), st.integers(1, 300), st.floats(-5, 5))
def test_it_makes_no_difference_how_many_answers_are_counted_together(window, together, offset):
    y, p = answers(1500, offset, 1)
    scorecard = Scorecard(window, many=False)
    for k, (truth, probability) in enumerate(zip(y.tolist(), p.tolist(), strict=True)):
        scorecard.count(truth, probability > 0.5, 0.0, probability)
        if k % together == 0:
            scorecard.settle()
    scorecard.settle()
    assert pack(snapshot(scorecard)) == pack(snapshot(scored(y, p, window)))


def test_a_run_judges_the_answers_that_it_served():
    class Answers(Sink):
        name, served = "answers", ()

        def write(self, results):
            self.served += tuple(answer for _, answer in results.predictions())

    samples, sink = stream(3000), Answers()
    summary = replay(samples, OnlineSVM(threshold=0.2), sinks=[sink], delay=50)
    y, p = [y for _, y in samples], np.array([one["probability"] for one in sink.served])
    assert [one["label"] for one in sink.served] == (p > 0.2).tolist()
    assert summary.flagged == (p > 0.2).mean()
    assert summary.confusion == metrics.confusion_matrix(y, p > 0.2).tolist()
    shares = summary.beyond_margin, summary.inside_margin, summary.zero_one_loss
    assert min(shares) > 0
    assert sum(shares) == pytest.approx(1)
    for name, exact in EXACT.items():
        assert getattr(summary, name) == pytest.approx(exact(y, p), abs=0.005)


def test_the_flagged_share_needs_no_labels():
    run = new_run(adaptive=False)
    send(run, {"a": 1, "label": True}, *({"a": a} for a in (5, 5, 5, -5)))
    assert run.summary().flagged == run.summary().rolling_flagged == 3 / 5


def test_many_classes_have_none_of_them():
    summary = replay([({"a": n % 3}, n % 3) for n in range(50)], MulticlassSVM())
    assert [getattr(summary, name) for name in (*EXACT, "flagged")] == [None] * 4
