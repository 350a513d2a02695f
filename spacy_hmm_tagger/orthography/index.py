"""Finds words in a fixed list of them."""

import numpy as np

from ..compiled.hashing import find_all, hash_table
from ..data.strings import Strings
from .normalising import normalised


def keys_of(words: Strings) -> tuple[np.ndarray, np.ndarray]:
    """Keys for a hash table, and the number of the word that each stands for.

    A model of format 1 may hold a word such as "ﬁrst". It is also found as "first".
    """
    keys, normal = words.hashes(), normalised(words)
    changed = (
        np.flatnonzero(~normal.equals(words)) if normal is not words else np.zeros(0, np.int64)
    )
    return np.append(keys, normal.take(changed).hashes()), np.append(np.arange(len(keys)), changed)


class StringIndex:
    def __init__(self, words: Strings) -> None:
        self._table = hash_table(*keys_of(words))

    def find(self, strings: Strings) -> np.ndarray:
        """The place of each normalised word in the list, or -1."""
        return strings.compute(lambda values: find_all(self._table, values.hashes()))
