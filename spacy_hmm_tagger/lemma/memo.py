"""Remembers lemmas from call to call. It changes no result. Each thread has its own.

A key, of a word and a label, has two rows. A new one pushes out the older of those that are there.
"""

import numpy as np

from ..compiled.hashing import resident_zeros, top_bits
from ..compiled.instructions import copy_bytes, prefetch
from ..compiled.jit import helper

_BITS = 16
MEMO_LEMMAS = 2 << _BITS
LONGEST = 23  # bytes, of a lemma that is kept
_ROW = np.dtype([("lemma", f"S{LONGEST}"), ("size", "u1"), ("key", "i8")])
_ROW_SIZE = _ROW.itemsize


def new_lemma_memo() -> np.ndarray:
    return resident_zeros(MEMO_LEMMAS * _ROW_SIZE // 8).view(_ROW)


@helper
def prefetch_lemma(memo: np.ndarray, key: int) -> None:
    prefetch(memo, 2 * top_bits(key, _BITS))


@helper
def recall(memo: np.ndarray, key: int, data: np.ndarray, at: int) -> int:
    """Write a key's lemma, and return its size; that is 0 if the memo lacks it."""
    row = 2 * top_bits(key, _BITS)
    row += memo[row]["key"] != key
    copy_bytes(data, at, memo, row, LONGEST)
    return memo[row]["size"] * (memo[row]["key"] == key)


@helper
def remember(memo: np.ndarray, key: int, data: np.ndarray, at: int, size: int) -> None:
    if size <= LONGEST:
        row = 2 * top_bits(key, _BITS)
        copy_bytes(memo, row + 1, memo, row, _ROW_SIZE)
        copy_bytes(memo, row, data, at, LONGEST)
        memo[row]["size"], memo[row]["key"] = size, key
