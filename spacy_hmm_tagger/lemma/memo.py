"""Remembers lemmas from batch to batch. It changes no result. Each thread has its own."""

from typing import NamedTuple

import numpy as np

from ..compiled.hashing import AHEAD, Memo, enter, find, make_room, new_memo, prefetch_key
from ..compiled.instructions import copy_bytes, prefetch
from ..compiled.jit import kernel

MEMO_LEMMAS = 2**17
_ROW = 16  # bytes: a lemma, and in the last of them its size. A longer lemma is not kept.


class LemmaMemo(NamedTuple):
    keys: Memo  # of a word and a label
    rows: np.ndarray  # row 0 is empty; a key's number is one less than its row's


def new_lemma_memo() -> LemmaMemo:
    return LemmaMemo(new_memo(MEMO_LEMMAS), np.zeros((MEMO_LEMMAS + 1) * _ROW, np.uint8))


@kernel
def recall(memo: LemmaMemo, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The bytes of the keys' lemmas, and their edges. One that the memo lacks is empty."""
    data, edges = np.empty(len(keys) * _ROW, np.uint8), np.empty(len(keys) + 1, np.int64)
    for i in range(len(keys)):
        prefetch_key(memo.keys.table, keys[min(i + AHEAD, len(keys) - 1)])
        edges[i + 1] = (find(memo.keys.table, keys[i]) + 1) * _ROW
        prefetch(memo.rows, edges[i + 1])
    edges[0] = 0
    for i in range(len(keys)):
        copy_bytes(data, edges[i], memo.rows, edges[i + 1], _ROW)
        edges[i + 1] = edges[i] + memo.rows[edges[i + 1] + _ROW - 1]
    return data[: edges[-1]], edges


@kernel
def remember(memo: LemmaMemo, keys: np.ndarray, data: np.ndarray, edges: np.ndarray) -> None:
    for i in range(len(keys)):
        make_room(memo.keys, 1, MEMO_LEMMAS)
        size = edges[i + 1] - edges[i]
        if size < _ROW:
            row = (enter(memo.keys, keys[i])[0] + 1) * _ROW
            copy_bytes(memo.rows, row, data, edges[i], size)
            memo.rows[row + _ROW - 1] = size
