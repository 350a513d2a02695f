"""How often each of some strings occurred."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .counting import quantised
from .strings import Strings, concatenate


@dataclass(frozen=True)
class Tally:
    strings: Strings
    counts: np.ndarray

    def __len__(self) -> int:
        return len(self.counts)

    @classmethod
    def of(cls, strings: Strings, counts: np.ndarray | None = None) -> "Tally":
        distinct, codes = strings.factorized()
        return cls(distinct.packed(), np.bincount(codes, counts, len(distinct)).astype(float))

    @classmethod
    def sum(cls, parts: Sequence["Tally"]) -> "Tally":
        counts = np.concatenate([np.zeros(0), *(part.counts for part in parts)])
        return cls.of(concatenate([part.strings for part in parts]), counts)

    def take(self, rows: np.ndarray) -> "Tally":
        return Tally(self.strings.take(rows).packed(), self.counts[rows])

    def in_order(self) -> "Tally":
        return self.take(self.strings.order())

    def weighted(self, weight: float) -> "Tally":
        return Tally(self.strings, quantised(self.counts * weight))
