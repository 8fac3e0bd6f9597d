"""How well the probabilities rank and price the positive class, whatever the threshold.

Probabilities are counted in bins. Those are about 1% wide in the distance from 0 or from 1,
whichever is nearer, so they are as fine for a class of one in a million as for a common one.
"""

from typing import Any

import cython
import numpy as np

from streamsvm.metrics.summary import Cut

if not cython.compiled:
    from math import log as logf

    from cython.cimports.libc.string import memcpy

    from streamsvm.metrics.rare_counts import RareCounts
    from streamsvm.metrics.verdicts import Verdicts

HALF = 2048  # bins on each side of ½
LEAST_CHANCE = 2.0**-52  # so that a wrong certainty has a finite loss
LOSS_UNIT = 2.0**-24
THRESHOLDS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)


def _bin(probability: float) -> int:
    """The side of ½ is a toss-up to the processor, so nothing branches on it."""
    is_high, rest = probability > 0.5, 1 - probability
    distance = rest if rest < probability else probability
    steps = min(_leading_bits(500.0) - _leading_bits(1000 * distance), HALF - 1)
    return HALF - 1 - steps + is_high * (2 * steps + 1)


def _leading_bits(thousandths: float) -> int:
    """A double's exponent and its next six bits. In thousandths, round thresholds are edges."""
    bits = 0
    memcpy(cython.address(bits), cython.address(thousandths), 8)
    return bits >> 46


def _first_bin_above(threshold: float) -> int:
    """An edge belongs to the bin on its side towards ½."""
    return _bin(threshold + 1e-9) if threshold > 0.5 else _bin(threshold) + (threshold == 0.5)


def _loss(truth: int, probability: float) -> int:
    chance = max(1 - truth + (2 * truth - 1) * probability, LEAST_CHANCE)
    return int(0.5 - logf(chance) * (1 / LOSS_UNIT))


def _figures(counts: Any, losses: float) -> dict[str, float | None]:
    """Within a bin, positives and negatives are taken to be evenly mixed."""
    positives = negatives = pairs_in_order = precisions = 0.0
    for code in range(len(counts) - 2, -1, -2):
        if counts[code] or counts[code + 1]:
            new_negatives, new_positives = float(counts[code]), float(counts[code + 1])
            pairs_in_order += new_negatives * (positives + new_positives / 2)
            caught = positives + (new_positives + 1) / 2
            flagged = positives + negatives + (new_positives + new_negatives + 1) / 2
            precisions += new_positives * caught / flagged
            positives += new_positives
            negatives += new_negatives
    return {
        "roc_auc": pairs_in_order / (positives * negatives) if positives * negatives else None,
        "average_precision": precisions / positives if positives else None,
        "log_loss": losses * LOSS_UNIT / (positives + negatives) if positives + negatives else None,
    }


class Ranking:
    STORED = "judged"

    def __init__(self, window: int) -> None:
        self.judged = RareCounts(window, 4 * HALF)
        """A sample's code is twice its bin, plus 1 if it is positive. Its amount is its loss."""
        self.codes, self.losses = np.empty(1, np.ushort), np.empty(1, np.intc)

    def add(self, verdicts: Verdicts) -> None:
        if verdicts.size > len(self.losses):
            self.codes = np.empty(len(verdicts.truths), np.ushort)
            self.losses = np.empty(len(verdicts.truths), np.intc)
        codes, losses = cython.address(self.codes[0]), cython.address(self.losses[0])
        for k in range(verdicts.size):
            codes[k] = 2 * _bin(verdicts.probabilities[k]) + verdicts.truths[k]
        for k in range(verdicts.size):
            losses[k] = _loss(verdicts.truths[k], verdicts.probabilities[k])
        self.judged.add(codes, losses, verdicts.size)

    def correct(self, old_truth: int, truth: int, probability: float) -> None:
        old_code = 2 * _bin(probability) + old_truth
        if self.judged.counts[old_code]:  # or it was judged before these counts were kept
            self.judged.count(old_code, _loss(old_truth, probability), -1)
        self.judged.count(2 * _bin(probability) + truth, _loss(truth, probability), 1)

    def figures(self) -> dict[str, Any]:
        return _figures(self.judged.counts, self.judged.amount) | {
            "ranking_window": self.judged.size
        }

    def rolling_figures(self) -> dict[str, Any]:
        return _figures(self.judged.rolling_counts, self.judged.rolling_amount)

    def cuts(self) -> list[Cut]:
        """What each of some round thresholds would have done on all the samples so far."""
        flagged, caught = self._from_each_bin_up()
        return [
            Cut(
                threshold=threshold,
                flagged=flagged[at] / flagged[0],
                precision=caught[at] / flagged[at] if flagged[at] else None,
                recall=caught[at] / caught[0],
            )
            for threshold, at in zip(THRESHOLDS, map(_first_bin_above, THRESHOLDS), strict=True)
            if caught[0]
        ]

    def curve(self) -> list[tuple[float, float]]:
        """The recall and the precision at each bin that holds a positive, the highest first."""
        flagged, caught = self._from_each_bin_up()
        bins = np.flatnonzero(np.asarray(self.judged.counts)[1::2]).tolist()
        return [(caught[at] / caught[0], caught[at] / flagged[at]) for at in reversed(bins)]

    def _from_each_bin_up(self) -> tuple[list[int], list[int]]:
        """How many samples lie in it or above, and how many positives."""
        above = np.asarray(self.judged.counts).reshape(-1, 2)[::-1].cumsum(axis=0)[::-1]
        return above.sum(axis=1).tolist(), above[:, 1].tolist()

    def merge(self, other: "Ranking") -> None:
        self.judged.merge(other.judged)
