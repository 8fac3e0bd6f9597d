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


class DriftDetector:
    """Sums the log-likelihood ratio of "the error has risen" against "it is as usual"."""

    STORED = "samples error if_wrong if_right evidence error_before recent recent_errors"

    def __init__(self) -> None:
        self.samples = 0
        """Since the last alarm."""
        self.error = self.if_wrong = self.if_right = 0.0
        self.evidence = self.error_before = 0.0
        self.recent = self.recent_errors = 0
        """Since the evidence was last at 0, when the usual error was `error_before`."""

    def update(self, wrong: bool) -> bool:
        """Whether this sample raises the alarm. The usual error is then learned anew."""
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
