"""Remembers the candidates of unknown words, since a text repeats its names and terms.

A list depends only on its word, so the memo changes no result. Each thread has its own.
"""

from typing import NamedTuple

import numpy as np

from ..compiled.hashing import Memo, enter, extend, make_room, new_memo
from ..compiled.jit import helper
from .candidates import LIST_BLOCK, MAX_LISTED

MEMO_WORDS = 2**17


class ListMemo(NamedTuple):
    words: Memo
    starts: np.ndarray  # by a word's number: where its list starts in the next two
    states: np.ndarray
    costs: np.ndarray


def new_list_memo(n_words: int) -> ListMemo:
    room = n_words * MAX_LISTED + LIST_BLOCK
    lists = np.zeros(n_words + 1, np.int64), np.empty(room, np.uint16), np.empty(room, np.uint8)
    return ListMemo(new_memo(n_words), *lists)


@helper
def enter_words(memo: ListMemo, tokens: np.ndarray, unknown: np.ndarray, new: np.ndarray) -> int:
    """Note in each unknown token its word's number. Returns how many of them `new` lists."""
    make_room(memo.words, len(unknown), len(memo.starts) - 1)
    n = 0
    for i in unknown:
        key = extend(tokens[i]["key"], tokens[i]["caseless"])
        tokens[i]["number"], is_new = enter(memo.words, key)
        new[n] = i
        n += is_new
    return n
