"""Sets of numbers below 64, each in one machine word."""

import numpy as np

from .instructions import count_bits
from .jit import helper

SET_BITS = 6


@helper
def rank(members: int, member: int) -> int:
    """The place of a member in a set."""
    return count_bits(members & ~(-1 << member))


def numbering(keys: np.ndarray, n_sets: int) -> np.ndarray:
    """Number rising keys from 1, in a table so small that it stays in the processor's cache.

    A key is set << SET_BITS | member. A row holds a set's members and the number of its first.
    """
    starts = keys.searchsorted(np.arange(n_sets + 1) << SET_BITS)
    sums = np.append(0, np.cumsum(1 << keys % 2**SET_BITS))  # distinct bits sum to a set
    return np.column_stack([np.diff(sums[starts]), starts[:-1] + 1])


@helper
def number_of(table: np.ndarray, row: int, member: int) -> int:
    """A key's number in a numbering, or 0."""
    return (table[row, 1] + rank(table[row, 0], member)) * (table[row, 0] >> member & 1)
