"""Remembers short strings by their keys, from call to call. Each thread needs its own.

A key has two rows. A new one pushes out the older of those that are there.
"""

import numpy as np

from .hashing import resident_zeros, top_bits
from .instructions import copy_bytes, prefetch
from .jit import helper

_BITS = 16
MEMO_STRINGS = 2 << _BITS
LONGEST = 23  # bytes, of a string that is kept
_ROW = np.dtype([("string", f"S{LONGEST}"), ("size", "u1"), ("key", "i8")])
_ROW_SIZE = _ROW.itemsize


def new_string_memo() -> np.ndarray:
    return resident_zeros(MEMO_STRINGS * _ROW_SIZE // 8).view(_ROW)


@helper
def prefetch_string(memo: np.ndarray, key: int) -> None:
    prefetch(memo, 2 * top_bits(key, _BITS))


@helper
def recall(memo: np.ndarray, key: int, data: np.ndarray, at: int) -> int:
    """Write a key's string, and return its size; that is 0 if the memo lacks it."""
    row = 2 * top_bits(key, _BITS)
    row += memo[row]["key"] != key
    copy_bytes(data, at, memo, row, LONGEST)
    return memo[row]["size"] * (memo[row]["key"] == key)


@helper
def remember(memo: np.ndarray, key: int, data: np.ndarray | bytes, at: int, size: int) -> None:
    if size <= LONGEST:
        row = 2 * top_bits(key, _BITS)
        copy_bytes(memo, row + 1, memo, row, _ROW_SIZE)
        copy_bytes(memo, row, data, at, size)
        memo[row]["size"], memo[row]["key"] = size, key
