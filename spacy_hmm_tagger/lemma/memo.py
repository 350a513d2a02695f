"""Remembers lemmas from batch to batch. It changes no result. Each thread has its own."""

from typing import NamedTuple

import numpy as np

from ..compiled.hashing import find, insert, prefetch_key
from ..compiled.instructions import copy_bytes, prefetch
from ..compiled.jit import kernel

MEMO_LEMMAS = 2**17
_ROW = 16  # bytes: a lemma, and in the last of them its size. A longer lemma is not kept.
_AHEAD = 16  # keys between a prefetch and its use


class Memo(NamedTuple):
    lookup: np.ndarray  # hash table from the key of a word and label to a row, less 1
    rows: np.ndarray  # row 0 is empty
    size: np.ndarray  # one item: the number of lemmas


def new_memo() -> Memo:
    rows = np.zeros((MEMO_LEMMAS + 1) * _ROW, np.uint8)
    lookup = np.full(2 * MEMO_LEMMAS, 0, np.int64)  # np.zeros would fault twice on each page
    return Memo(lookup, rows, np.zeros(1, np.int64))


@kernel
def recall(memo: Memo, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The bytes of the keys' lemmas, and their edges. One that the memo lacks is empty."""
    data, edges = np.empty(len(keys) * _ROW, np.uint8), np.empty(len(keys) + 1, np.int64)
    for i in range(len(keys)):
        prefetch_key(memo.lookup, keys[min(i + _AHEAD, len(keys) - 1)])
        edges[i + 1] = (find(memo.lookup, keys[i]) + 1) * _ROW
        prefetch(memo.rows, edges[i + 1])
    edges[0] = 0
    for i in range(len(keys)):
        copy_bytes(data, edges[i], memo.rows, edges[i + 1], _ROW)
        edges[i + 1] = edges[i] + memo.rows[edges[i + 1] + _ROW - 1]
    return data[: edges[-1]], edges


@kernel
def remember(memo: Memo, keys: np.ndarray, data: np.ndarray, edges: np.ndarray) -> None:
    for i in range(len(keys)):
        if memo.size[0] == MEMO_LEMMAS:  # it is full, and starts afresh
            for slot in range(len(memo.lookup)):
                memo.lookup[slot] = 0
            memo.size[0] = 0
        size, row = edges[i + 1] - edges[i], (memo.size[0] + 1) * _ROW
        if size < _ROW:
            insert(memo.lookup, keys[i], memo.size[0])
            copy_bytes(memo.rows, row, data, edges[i], size)
            memo.rows[row + _ROW - 1] = size
            memo.size[0] += 1
