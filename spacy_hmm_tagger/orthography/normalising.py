"""Gives the words of a column their normal form."""

import numpy as np

from ..compiled.instructions import bytes_below
from ..compiled.jit import helper, kernel
from ..data.strings import Strings
from .characters import IRREGULAR, character_table, normalised_word, properties_in


@helper
def is_irregular(data: bytes, start: int, end: int, table: np.ndarray) -> bool:
    """Whether normalising may change a text."""
    size = end - start
    if size < 64 and start + 64 <= len(data):
        beyond_ascii = ~bytes_below(data, start, 0x80) & ~(-1 << size)
        if beyond_ascii == 0:
            return False
    return properties_in(data, start, end, table) & IRREGULAR != 0


@kernel
def _irregular_rows(
    data: bytes, starts: np.ndarray, ends: np.ndarray, table: np.ndarray
) -> np.ndarray:
    rows, n = np.empty(len(starts), np.int64), 0
    for i in range(len(starts)):
        rows[n] = i
        n += is_irregular(data, starts[i], ends[i], table)
    return rows[:n]


def normalised(words: Strings) -> Strings:
    """`normalised_word` for a column. Python sees only the distinct words that may change."""
    if words.data.isascii():
        return words
    rows = _irregular_rows(*words.spans, character_table())
    return words.replaced(rows, words.take(rows).map(normalised_word)) if len(rows) else words
