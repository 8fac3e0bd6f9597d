"""Judged answers, side by side: to count many in one loop is quicker than to count each alone."""

import numpy as np


class Verdicts:
    """The first `size` entries of each array, oldest first."""

    def __init__(self, room: int) -> None:
        self.size = 0
        self.truths, self.guesses = np.empty((2, room), np.short)
        self.beyonds = np.empty(room, np.byte)
        """Whether the answer was right, and beyond the margin."""
        self.hinges, self.probabilities = np.empty((2, room))
