"""Counts that add up exactly and in any order, so that any split of the work gives one model."""

import math
from collections.abc import Callable, Iterable, Sized
from typing import TypeVar

import numpy as np

QUANTUM = 2.0**-16  # counts are multiples of this, so their sums are not rounded
_LEAST_BACKLOG = 2**19

Part = TypeVar("Part", bound=Sized)


def quantised(counts: np.ndarray) -> np.ndarray:
    return np.round(counts / QUANTUM) * QUANTUM


def checked_weight(weight: float) -> float:
    if not (math.isfinite(weight) and 1e-3 <= weight <= 1e6):
        raise ValueError(f"the weight must lie between 0.001 and 1,000,000; got {weight}")
    return weight


def sum_as_they_come(parts: Iterable[Part], add: Callable[[list[Part]], Part]) -> Part:
    """Adding only when the backlog rivals the total keeps time near linear, and memory flat."""
    total, backlog, size = add([]), [], 0
    for part in parts:
        backlog.append(part)
        size += len(part)
        if size > max(len(total), _LEAST_BACKLOG):
            total, backlog, size = add([total, *backlog]), [], 0
    return add([total, *backlog])
