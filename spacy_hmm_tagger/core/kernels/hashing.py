"""Hashes of strings, and a table from hashes to numbers.

A string's hash is a polynomial in its code points that wraps at 64 bits, so the hashes of its
prefixes give the hash of any part of it in constant time.
"""

import numpy as np

from .jit import helper, kernel

BASE = 0x2545F4914F6CDD1D
SPREAD = 0x5851F42D4C957F2D
MISSING = -1


@helper
def extend(hashed: int, code: int) -> int:
    return hashed * BASE + code


@helper
def top_bits(key: int, bits: int) -> int:
    """Reduce a key to a well-spread number below 2**bits."""
    return (((key ^ (key >> 29)) * SPREAD) >> (64 - bits)) & ((1 << bits) - 1)


@helper
def _slot_of(table: np.ndarray, key: int) -> int:
    last = len(table) - 1
    slot = top_bits(key, 32) & last
    while table[slot, 0] != key and table[slot, 1] != MISSING:
        slot = (slot + 1) & last
    return slot


@helper
def find(table: np.ndarray, key: int) -> int:
    """The value of a key, or MISSING."""
    return table[_slot_of(table, key), 1]


@kernel
def _fill(table: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    for i in range(len(keys)):
        slot = _slot_of(table, keys[i])
        if table[slot, 1] == MISSING:
            table[slot, 0] = keys[i]
            table[slot, 1] = values[i]


def hash_table(keys: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
    """An open-addressing table of (key, value) rows. The first of equal keys wins."""
    values = np.arange(len(keys)) if values is None else values
    table = np.full((1 << (2 * len(keys)).bit_length(), 2), MISSING, np.int64)
    _fill(table, keys.astype(np.int64), values.astype(np.int64))
    return table
