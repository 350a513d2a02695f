"""Linear classifiers over hashed features, and the tables that spare most gaps from them."""

from typing import NamedTuple

import numpy as np

from ..compiled.hashing import SPREAD, extend
from ..compiled.instructions import multiply_add
from ..compiled.jit import helper, int64, unsigned

GAP_SLOT_BITS = 18
GAP_WEIGHT_STEPS = 20  # to a nat
PRIOR_WEIGHT = GAP_WEIGHT_STEPS  # what a score starts with, for or against
MAX_GAP_FEATURES = 96


class GapModel(NamedTuple):
    """Decides whether something ends at a gap. Tables are by (space, left symbol, right symbol)."""

    decisions: np.ndarray  # ASK, NO or YES
    prior: np.ndarray
    weights: np.ndarray  # int8, by slot


@helper
def add(features: np.ndarray, n: int, name: int, value: int) -> int:
    """Append a feature's slot. `name` keeps the values of different features apart."""
    mixed = multiply_add(extend(value, name), SPREAD, 0)
    features[unsigned(n)] = mixed >> 64 - GAP_SLOT_BITS & 2**GAP_SLOT_BITS - 1
    return n + 1


@helper
def both(first: int, second: int) -> int:
    return multiply_add(first ^ first >> 31, SPREAD, second)


@helper
def score(weights: np.ndarray, features: np.ndarray, n: int) -> int:
    total = 0
    for i in range(n):
        total += int64(weights[unsigned(features[i])])
    return total
