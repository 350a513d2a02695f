"""Picks out the few characters that a loop must look at, many at a time."""

import numpy as np

from ..compiled.instructions import MASK_BYTES, bytes_below, lowest
from ..compiled.jit import helper, inlined, unsigned


@inlined
def all_skipped(n: int) -> np.ndarray:
    """A flag for each of n characters, with room for `places_left` to read beyond them."""
    return np.ones(n + MASK_BYTES, np.uint8)


@helper
def places_left(is_skipped: np.ndarray, places: np.ndarray) -> int:
    """List where a flag was cleared, and return how many such places there are."""
    n = 0
    for block in range(0, len(is_skipped) - MASK_BYTES, MASK_BYTES):
        left = bytes_below(is_skipped, block, 1)
        while left:
            places[unsigned(n)], n, left = block + lowest(left), n + 1, left & left - 1
    return n
