"""Noticing a real rise in error: Page's cumulative sum test on the stream of mistakes."""

import cython

if not cython.compiled:
    from math import log

THRESHOLD = 25.0  # on independent mistakes, a false alarm takes about e**25 samples
ODDS = 2.5  # the rise that is looked for, in the odds of a mistake...
LEAST_RISE = 0.05  # ...and at least this much in error
MEMORY = 5000.0  # samples that the usual error is taken from
WARM_UP = 200
REFRESH = 64
JUST_ANSWERED = 2**62


class DriftDetector:
    """Sums the log-likelihood ratio of "the error has risen" against "it is as usual".

    A user who changes a setting or the model begins a new era, which has its own usual error.
    Late labels bring the answers of several eras mixed, and it follows the latest that has come.
    """

    STORED = "samples error if_wrong if_right evidence error_before recent recent_errors eras era"

    def __init__(self) -> None:
        self.samples = 0
        """Since the last alarm."""
        self.error = self.if_wrong = self.if_right = 0.0
        self.evidence = self.error_before = 0.0
        self.recent = self.recent_errors = 0
        """Since the evidence was last at 0, when the usual error was `error_before`."""
        self.eras: list[int] = []
        """Where each but the first began: the number of the next record to wait for its label."""
        self.era = 0
        """The one that it follows."""
        self.record = JUST_ANSWERED
        """The number of the record whose answer is being judged."""

    def update(self, wrong: bool) -> bool:
        """Whether this sample raises the alarm. The usual error is then learned anew."""
        era = len(self.eras)
        while era > 0 and self.record < cython.cast(cython.longlong, self.eras[era - 1]):
            era -= 1
        if era < self.era:
            return False
        if era > self.era:
            self.era, self.samples = era, 0
        if self.evidence <= 0 or self.samples == 0:
            self.evidence, self.error_before = 0.0, self.error
            self.recent = self.recent_errors = 0
        self.samples += 1
        self.error += (wrong - self.error) / min(self.samples, MEMORY)
        if self.samples < WARM_UP:
            return False
        if (self.samples - WARM_UP) % REFRESH == 0:
            self._set_stakes()
        self.recent += 1
        self.recent_errors += wrong
        self.evidence += self.if_wrong if wrong else self.if_right
        if self.evidence < THRESHOLD:
            return False
        self.samples = 0
        return True

    def _set_stakes(self) -> None:
        usual = min(max(self.error, 0.005), 0.9)
        risen = max(usual + LEAST_RISE, ODDS * usual / (1 - usual + ODDS * usual))
        self.if_wrong = log(risen / usual)
        self.if_right = log((1 - risen) / (1 - usual))
