"""How old a labelled record must be, so that learning it favours no class.

It follows from a table that counts the late labels by class and by lag. Each class is compared with
all the others together.
"""

import math

import numpy as np
from numpy.typing import NDArray

STEPS_AN_OCTAVE, SHORTEST_LAG, STEPS = 8, 1 / 16, 320

UNEQUAL, LEVEL = 0.2, 0.05
"""Speeds differ if, at some age, one class has got this much more of its labels than the others.
Labels are then held until the lead has shrunk to the second figure."""
SURPRISE = 12.0
"""Chance gives evidence of this strength less than once in 100,000 times."""
HINT, MINORITY = 2.5, 0.25
"""Less evidence will do while a minority's labels are the only ones. Learned, even two would sway
the model until others come; held in error, they wait only for the next label."""
LOPSIDED, EXTREME = 2.0, 10.0
"""Factors by which a class's odds exceed its usual ones."""
FEW_LABELS, FEW_SAMPLES = 10, 100

Counts = NDArray[np.float64]


def longest_lag(step: int) -> float:
    """That of a column of the table."""
    return SHORTEST_LAG * 2 ** (step / STEPS_AN_OCTAVE)


def horizon(table: Counts, usual: Counts, bounds: Counts, watched: float) -> float:
    """0 if the classes come equally fast, and infinite while some have yet to show their speed.

    `usual` counts the samples that the model had learned, and `bounds` has the largest share that
    is plausible for each class before any sample. Labels have had `watched` time to come.
    """
    arrived = table.cumsum(axis=1)
    everybody, age = arrived.sum(axis=0), 0.0
    shares = (usual + 2 * bounds) / (usual.sum() + 2)
    for own, share in zip(arrived, shares, strict=True):
        if own[-1] > 0:
            others = everybody - own
            excess = _excess(own[-1], others[-1], share)
            is_extreme = excess > EXTREME and usual.sum() >= FEW_SAMPLES
            if is_extreme or (excess > LOPSIDED and not _have_all_come(others, watched)):
                return math.inf
            age = max(age, _end_of_lead(own, others))
    return age


def _excess(own: float, others: float, share: float) -> float:
    """A class's odds as a multiple of its usual odds, or 1 if chance may account for them."""
    total = own + others
    if own <= share * total or share >= 1:
        return 1.0
    evidence = own * math.log(own / total / share)
    if others > 0:
        evidence += others * math.log(others / total / (1 - share))
    if evidence < (HINT if others <= 0 and share < MINORITY else SURPRISE):
        return 1.0
    return own / others * (1 - share) / share if others > 0 else math.inf


def _have_all_come(arrived: Counts, watched: float) -> bool:
    """Whether labels have had twice the time that nine in ten of these took."""
    slow = int(np.searchsorted(arrived, 0.9 * arrived[-1]))
    return bool(arrived[-1] >= FEW_LABELS and watched >= 2 * longest_lag(slow))


def _end_of_lead(own: Counts, others: Counts) -> float:
    """The age from which a class is no longer ahead. The test is Kolmogorov and Smirnov's."""
    if others[-1] <= 0:
        return 0.0
    lead = own / own[-1] - others / others[-1]
    by_chance = math.sqrt(SURPRISE / 2 * (1 / own[-1] + 1 / others[-1]))
    if lead.max() < max(UNEQUAL, by_chance):
        return 0.0
    return longest_lag(int(np.flatnonzero(lead > LEVEL)[-1]) + 1)
