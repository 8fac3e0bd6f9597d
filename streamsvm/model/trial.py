"""Whether the stream calls for trees at all.

On a linear stream they cost time and accuracy, so they must first prove themselves. On trial, the
linear weights learn as if alone, the leaves learn what those miss, and whichever of the two answers
has made fewer mistakes is served. Trees that lose are felled, and tried again much later.
"""

import numpy as np

RESTING, ON_TRIAL, KEPT = 0, 1, 2

RAMP = 0.25  # a margin within half this of 0 is partly a mistake, which steadies the count
WIN, LOSE = 15.0, -12.0  # leads, in mistakes, that end a trial...
TOLL, HIGHEST_TOLL = 0.002, 16.0  # ...once this much a sample, up to this much, is taken off
REST, LONGEST_REST = 8.0, 200_000.0  # as a multiple of the samples so far, and in samples

RANKED = 32  # samples of the common class that one of a rare class is ranked against...
MISRANKED = 3.0  # ...and the mistakes that it counts for if it is behind them all
RARE_LOSE = -24.0  # ranks are noisier than mistakes, so such a trial is more patient

MEMORY = 5000.0  # samples that the usual error is taken from
RISE, ALLOWANCE = 1.5, 0.02  # an error above RISE times the usual, plus this...
ALARM = 100.0  # ...by this many mistakes in all, shows that the concept has changed


def _mistake(margin: float) -> float:
    return min(1.0, max(0.0, 0.5 - margin / RAMP))


class Trial:
    """Samples are counted by their weight."""

    STORED = "state lead toll clock next_trial usual_error excess suspects common_margins commons"

    def __init__(self) -> None:
        self.state = ON_TRIAL
        self.lead = self.toll = self.clock = self.next_trial = 0.0
        self.usual_error = self.excess = self.suspects = 0.0
        """The mistakes beyond those allowed, and how many samples they were made on."""
        self.worth = 1.0
        """At the last change of concept: 1 if the accuracy held, down to 0 if it was halved."""
        self.common_margins = np.zeros(2 * RANKED)
        """The latest margins of the common class, in pairs: without the trees, and with them."""
        self.commons = 0

    def serves_trees(self) -> bool:
        return self.state == KEPT or self.lead > 0

    def rank(self, linear_margin: float, grown_margin: float, is_rare: bool, s: float) -> None:
        """Mistakes say little about a rare class, which is seldom the answer. Its ranks do."""
        if is_rare:
            for k in range(min(self.commons, RANKED)):
                linear = linear_margin + self.common_margins[2 * k] <= 0
                grown = grown_margin + self.common_margins[2 * k + 1] <= 0
                self.lead += s * (linear - grown) * (MISRANKED / RANKED)
        else:
            at = 2 * (self.commons % RANKED)
            self.common_margins[at], self.common_margins[at + 1] = linear_margin, grown_margin
            self.commons += 1

    def judge(self, linear_margin: float, grown_margin: float, cost: float, s: float) -> None:
        """Compare a sample's margins without the trees and with them, and perhaps decide."""
        self.lead += s * (_mistake(linear_margin) - _mistake(grown_margin))
        self.toll = min(HIGHEST_TOLL, self.toll + s * TOLL * cost)
        if self.lead - self.toll > WIN:
            self.state = KEPT
        elif self.lead - self.toll < (RARE_LOSE if self.commons else LOSE):
            self.state, self.lead, self.toll = RESTING, 0.0, 0.0
            self.commons = 0
            self.next_trial = self.clock + min(LONGEST_REST, REST * self.clock)

    def watch(self, is_wrong: bool, s: float) -> bool:
        """Count any sample. Returns whether the concept has changed, which also ends a rest."""
        self.clock += s
        self.usual_error += (is_wrong - self.usual_error) * s / min(self.clock, MEMORY)
        allowed = RISE * self.usual_error + ALLOWANCE
        self.excess = max(0.0, self.excess + s * (is_wrong - allowed))
        self.suspects = (self.suspects + s) * (self.excess > 0)
        has_changed = self.excess > ALARM
        if has_changed:
            accuracy = 1 - allowed - self.excess / self.suspects
            self.worth = max(0.0, 2 * accuracy / (1 - self.usual_error) - 1)
            self.excess = self.suspects = 0
        if self.state == RESTING and (has_changed or self.clock >= self.next_trial):
            self.state = ON_TRIAL
        return has_changed

    def standing(self) -> tuple[int, float]:
        """Orders trials from the worst for the trees to the best."""
        return self.state, self.lead
