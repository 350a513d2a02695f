"""Finds strings in a fixed list of them."""

import numpy as np

from ..compiled.hashing import find_all, hash_table
from .strings import Strings


class StringIndex:
    def __init__(self, strings: Strings) -> None:
        self._table = hash_table(strings.hashes())

    def find(self, strings: Strings) -> np.ndarray:
        """The place of each string in the list, or -1."""
        return strings.compute(lambda values: find_all(self._table, values.hashes()))
