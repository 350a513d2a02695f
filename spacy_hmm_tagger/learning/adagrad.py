"""What every regression here is fitted with: AdaGrad, dropout, and a fixed order of examples."""

from typing import Any

import numpy as np

from ..compiled.instructions import multiply_add
from ..compiled.jit import helper


@helper
def adagrad(weights: np.ndarray, squares: np.ndarray, at: Any, gradient: float, rate: Any) -> None:
    """One step for one weight. The more it has moved, the less it moves."""
    squares[at] += gradient * gradient
    weights[at] -= rate * gradient / np.sqrt(squares[at])


@helper
def survives(noise: int, dropout: float) -> tuple[int, bool]:
    """The next number of Knuth's linear congruential generator, and whether a feature stays."""
    noise = multiply_add(noise, 6364136223846793005, 1442695040888963407)
    return noise, (noise >> 48 & 0xFFFF) >= dropout * 0x10000  # the high bits are the random ones


def shuffled(numbers: np.ndarray, seed: int) -> np.ndarray:
    # RandomState, unlike Generator, gives the same order in every release of numpy.
    return np.random.RandomState(seed).permutation(numbers)


def in_steps(weights: np.ndarray, steps: int) -> np.ndarray:
    """As int8, with so many steps to a nat."""
    return np.clip(np.rint(weights * steps), -127, 127).astype(np.int8)
