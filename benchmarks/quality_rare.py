"""Rare classes on generated streams, where the true probabilities are known.

The peer is scikit-learn's gradient boosting, fitted anew to all earlier rows after every 200
positives. It shows what so few positives allow.
"""

import argparse

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import f1_score, roc_auc_score

from streamsvm.protocols import Batch
from streamsvm.records.batch import Samples
from streamsvm.records.columns import Numbers
from streamsvm.records.rows import Matrix
from streamsvm.run.run import Run
from streamsvm.settings import RunSettings

RATES = (0.001, 0.005, 0.02)
POSITIVES, UNJUDGED, REFIT = 900, 300, 200
CONCEPTS = {
    "linear": lambda X, line: 1.5 * line,
    "box": lambda X, line: 0.75 * line + 2.5 * ((X[0] > 1) & (X[1] < 0)) + abs(X[2]),
    "product": lambda X, line: 0.5 * line + 1.2 * X[0] * X[1],
    "ring": lambda X, line: 0.6 * (X[:3] ** 2).sum(axis=0),
    "wave": lambda X, line: 0.5 * line + 1.5 * np.sin(2 * X[0]) + 0.8 * abs(X[1]),
    "bump": lambda X, line: 0.4 * line + 4 * np.exp(-((X[:2] - 0.7) ** 2).sum(axis=0) / 0.7),
}
"""Log odds, less a constant, from the columns and from a standardised linear score."""
BOOSTING = {
    "default": {},
    "tuned": {"max_depth": 3, "learning_rate": 0.05, "max_iter": 150, "min_samples_leaf": 40},
}


def rare_stream(concept, rate, random):
    """X, y and the true probabilities."""
    X, w = random.normal(size=(int(POSITIVES / rate), 8)), random.normal(size=8)
    log_odds = CONCEPTS[concept](X.T, X @ w / np.linalg.norm(w))
    truth = expit(log_odds + brentq(lambda b: expit(log_odds + b).mean() - rate, -30, 5))
    return X, random.random(len(X)) < truth, truth


def stated(X, y):
    """Each row's probability, before it is learned."""
    batch = Batch(Samples(Matrix(range(X.shape[1]), X), Numbers(y)))
    return np.asarray(Run.of(RunSettings()).process(batch).probabilities)


def boosted(X, y, options):
    """It is fitted on all positives, and on ten negatives for each."""
    probabilities = np.zeros(len(y))
    is_used = y | (np.random.default_rng(0).random(len(y)) < 10 * y.mean())
    starts = np.flatnonzero(y)[UNJUDGED::REFIT].tolist()
    for start, stop in zip(starts, [*starts[1:], len(y)], strict=True):
        used = np.flatnonzero(is_used[:start])
        peer = HistGradientBoostingClassifier(early_stopping=False, **options).fit(X[used], y[used])
        probabilities[start:stop] = peer.predict_proba(X[start:stop])[:, 1]
    return probabilities


def measure(concept, rate, random, peers):
    """Our stated rate over the true one, and how far our AUC and the peers' are under the best."""
    X, y, truth = rare_stream(concept, rate, random)
    judged = slice(np.flatnonzero(y)[UNJUDGED], None)
    answers = [stated(X, y), *(boosted(X, y, BOOSTING[peer]) for peer in peers)]
    best, *others = (roc_auc_score(y[judged], one[judged]) for one in (truth, *answers))
    return answers[0][judged].mean() / truth[judged].mean(), *(best - auc for auc in others)


def tail_rule(draw, random):
    """The F1 over a whole stream of 50,000 rows, for the rule that an amount is over 1,000."""
    X = random.normal(size=(50_000, 6))
    X[:, 0] = draw(len(X))
    return f1_score(X[:, 0] > 1000, stated(X, X[:, 0] > 1000) > 0.5)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality_rare", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    random, peers = np.random.default_rng(options.seed), () if options.no_peer else tuple(BOOSTING)
    print("| Concept | Stated / true rate | AUC lost: mean (worst) |", *(f"{p} |" for p in peers))
    for concept in CONCEPTS:
        rates, *lost = np.transpose([measure(concept, rate, random, peers) for rate in RATES])
        cells = [f"{each.mean():.3f} ({each.max():.3f}) |" for each in lost]
        print(f"| {concept} | {rates.min():.2f} to {rates.max():.2f} |", *cells, flush=True)
    draws = lambda n: random.lognormal(3, 1.5, n), lambda n: 10 * (1 + random.pareto(1.2, n))
    scores = [tail_rule(draw, random) for draw in 5 * draws]
    print(f"F1 of a rule on the far tail: mean {np.mean(scores):.2f}, worst {min(scores):.2f}")


if __name__ == "__main__":
    main()
