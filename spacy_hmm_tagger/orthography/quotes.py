"""Tells opening from closing straight quotation marks, by what touches them."""

from dataclasses import replace

import numpy as np

from ..data.batch import Batch
from ..data.strings import Strings, either

_BEFORE_OPENING, _AFTER_CLOSING = (
    np.isin(np.arange(256), list(marks)) for marks in (b"([{", b".,;:!?)]}")
)


def straight_quotes(words: Strings) -> np.ndarray:
    """The rows of the words that are just the mark."""
    if b'"' not in words.data:
        return np.zeros(0, np.int64)
    short = np.flatnonzero(words.sizes == 1)
    return short[words.take(short).first_bytes() == ord('"')]


def with_curly_quotes(batch: Batch) -> Batch:
    """A mark that is free on both sides, or on neither, stays straight."""
    rows = straight_quotes(batch.words)
    if batch.spaces is None or len(rows) == 0:
        return batch
    is_free = batch.spaces | batch.ends_sentence()  # on its right; the last word is, too
    before, after = (batch.words.take((rows + step) % len(batch)) for step in (-1, 1))
    opens = is_free[rows - 1] | _BEFORE_OPENING[before.first_bytes()]
    closes = is_free[rows] | _AFTER_CLOSING[after.first_bytes()]
    clear = opens != closes
    return replace(batch, words=batch.words.replaced(rows[clear], either(opens[clear], "“", "”")))
