"""What a stateful part is given to merge itself from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass
class Parts:
    """The same part of several models that all went on from one base."""

    members: Sequence[Any]
    shares: NDArray[np.float64]
    """Each one's share of the samples that they added."""

    def __iter__(self) -> Iterator[Any]:
        return iter(self.members)

    def of(self, name: str) -> "Parts":
        """The attribute `name` of each."""
        return Parts([getattr(member, name) for member in self.members], self.shares)

    def mean(self, name: str) -> Any:
        """An attribute's mean, weighted by the shares."""
        return self.shares @ np.array([np.asarray(value) for value in self.of(name)])

    def total(self, name: str, base: Any) -> Any:
        """A count's total, in which what the base had counted is taken once."""
        before = getattr(base, name)
        return before + sum(count - before for count in self.of(name))
