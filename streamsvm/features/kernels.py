"""Curved boundaries: a linear model on an expanded row.

All that a kernel does with a feature follows from the fingerprint of its name, so features may
appear at any time, and models that met them in another order can be merged.
"""

import math
from collections.abc import Hashable
from itertools import combinations_with_replacement
from typing import Any

import cython
import numpy as np

from streamsvm.errors import RecordError
from streamsvm.records import values
from streamsvm.settings import Parameters
from streamsvm.store.merging import Parts

if not cython.compiled:
    from math import cos, sin, sqrt

    from streamsvm.features.vector import SparseVector
    from streamsvm.features.vocabulary import GOLDEN, Vocabulary, scramble

LARGEST = values.LARGEST
MAX_PRODUCTS = 2_000_000
NAMED_PRODUCTS = 20_000
GAMMA = 1.0  # the default, over the rows' mean squared length
AMPLITUDE = 0.5
MEMORY = 10_000.0
POOL = 2**16


class Kernel:
    STORED = ""

    def __init__(self, vocabulary: Vocabulary, width: int) -> None:
        self.vocabulary = vocabulary
        self.width = width
        self.row = SparseVector()

    def key(self, slot: int) -> int:
        own = slot < self.vocabulary.limit
        return scramble(GOLDEN + (self.vocabulary.keys[slot] if own else slot))

    def longest(self, features: int) -> int:
        """The most entries that a row of this many features expands to. Refuses too long a row."""
        return self.width

    def expand(self, z: SparseVector) -> None:
        """Fill `row`, which has room for the `longest` expansion."""

    def observe(self, z: SparseVector) -> None:
        """Take note of a row that is being learned."""

    def merge(self, base: Any, parts: Parts) -> None:
        """Become what `parts` have made of `base`."""

    def names(self) -> dict[int, Hashable]:
        """What the slots of the expanded row stand for."""
        raise NotImplementedError


class Poly(Kernel):
    """Every product of up to `degree` features, in a table indexed by the sum of their keys."""

    def __init__(self, vocabulary: Vocabulary, parameters: Parameters) -> None:
        Kernel.__init__(self, vocabulary, parameters.max_features)
        self.degree = parameters.degree

    def longest(self, features: int) -> int:
        products: int = math.comb(features + self.degree, self.degree)
        if products > MAX_PRODUCTS:
            message = f"the row's {features:,} features have over {MAX_PRODUCTS:,} products"
            raise RecordError(message, "too_large")
        return products

    def expand(self, z: SparseVector) -> None:
        self.row.size = 0
        self._multiply(z, 0, 0, 1.0, self.degree)

    def _multiply(self, z: SparseVector, first: int, so_far: int, value: float, room: int) -> None:
        for k in range(first, z.size):
            if z.values[k] != 0:
                key = so_far + self.key(z.slots[k])
                product = min(LARGEST, max(-LARGEST, value * z.values[k]))
                self.row.append(self.slot(key), product)
                if room > 1:
                    self._multiply(z, k, key, product, room - 1)

    def slot(self, key: int) -> int:
        return (scramble(key) >> 32) * self.width >> 32

    def names(self) -> dict[int, Hashable]:
        """Products are named only among the first features, as far as they are few enough."""
        keys = {name: self.key(slot) for slot, name in enumerate(self.vocabulary.names)}
        first = list(keys)[: int(NAMED_PRODUCTS ** (1.0 / self.degree))]
        found: dict[int, Hashable] = {}
        for degree in range(self.degree, 1, -1):
            for factors in combinations_with_replacement(first, degree):
                key = sum([keys[name] for name in factors]) % 2**64
                found[self.slot(key)] = "*".join(map(str, factors))
        return found | {self.slot(key): name for name, key in keys.items()}


class Rbf(Kernel):
    """Random Fourier features of exp(−gamma·‖z − z'‖²) (Rahimi and Recht): cos and sin of ω·z.

    Each feature's frequencies are a stretch of one pool of normal numbers.
    """

    STORED = "square rows"

    def __init__(self, vocabulary: Vocabulary, parameters: Parameters) -> None:
        pairs = parameters.n_components // 2
        Kernel.__init__(self, vocabulary, 2 * pairs)
        self.gamma = parameters.gamma or 0.0
        # numpy promises that this generator, unlike its newer ones, never changes.
        self.pool = np.random.RandomState(parameters.seed).standard_normal(POOL + pairs)
        self.angles = np.zeros(pairs)
        self.square = self.rows = 0.0
        for slot in range(self.width):
            self.row.push(slot, 0.0)
        self.row.classify()

    def expand(self, z: SparseVector) -> None:
        gamma = self.gamma or (GAMMA / self.square if self.square > 1e-9 else 0.0)
        pairs = len(self.angles)
        self.angles[:] = 0.0
        for k in range(z.size):
            start, value = self.key(z.slots[k]) % POOL, sqrt(2 * gamma) * z.values[k]
            for j in range(pairs):
                self.angles[j] += value * self.pool[start + j]
        for j in range(pairs):
            angle = self.angles[j]
            self.row.values[j] = AMPLITUDE * cos(angle)
            self.row.values[pairs + j] = AMPLITUDE * sin(angle)

    def observe(self, z: SparseVector) -> None:
        square = 0.0
        for k in range(z.size):
            square += z.values[k] * z.values[k]
        self.rows += 1
        self.square += (square - self.square) * max(2 / (self.rows + 1), 1 / MEMORY)

    def merge(self, base: Any, parts: Parts) -> None:
        self.square, self.rows = parts.mean("square"), parts.total("rows", base)

    def names(self) -> dict[int, Hashable]:
        return {slot: f"rbf[{slot}]" for slot in range(self.width)}
