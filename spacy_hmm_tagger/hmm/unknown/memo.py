"""Remembers the candidates of unknown words, since a text repeats its names and terms.

A list depends only on its word, so the memo changes no result. Each thread has its own.
"""

from typing import NamedTuple

import numpy as np

from ...compiled.hashing import MISSING, extend, find, insert
from ...compiled.jit import helper
from .candidates import LIST_BLOCK, MAX_LISTED

MEMO_WORDS = 2**17


class Memo(NamedTuple):
    lookup: np.ndarray  # hash table from a word to its number
    starts: np.ndarray  # by number: where its list starts in the next two
    states: np.ndarray
    costs: np.ndarray
    size: np.ndarray  # one item: the number of words


def new_memo(n_words: int = MEMO_WORDS) -> Memo:
    room = n_words * MAX_LISTED + LIST_BLOCK
    return Memo(
        # With np.zeros, each page would fault when it is first read, and again when written.
        np.full(1 << (2 * n_words - 1).bit_length(), 0, np.int64),
        np.zeros(n_words + 1, np.int64),
        np.empty(room, np.uint16),
        np.empty(room, np.uint8),
        np.zeros(1, np.int64),
    )


@helper
def enter_words(memo: Memo, tokens: np.ndarray, unknown: np.ndarray, new: np.ndarray) -> int:
    """Note in each unknown token its word's number. Returns how many of them `new` lists."""
    if memo.size[0] + len(unknown) >= len(memo.starts):  # it is full, and starts afresh
        for slot in range(len(memo.lookup)):
            memo.lookup[slot] = 0
        memo.size[0] = 0
    n = 0
    for i in unknown:
        key = extend(tokens[i]["key"], tokens[i]["caseless"])
        number = find(memo.lookup, key)
        if number == MISSING:
            number, new[n] = memo.size[0] + n, i
            insert(memo.lookup, key, number)
            n += 1
        tokens[i]["number"] = number
    memo.size[0] += n
    return n
