"""Finds where sentences end among words that no blank line or markup divides."""

import numpy as np

from ..data.strings import Strings
from ..orthography.symbols import TERMINALS

_END_TAGS = frozenset({"SENT"})  # TreeTagger's
_TERMINALS = frozenset(TERMINALS)
_CLOSERS = frozenset({*")]}”’»", "''", "-RRB-"})
_MAX_MARK_BYTES = 6


def _short_ones(strings: Strings, wanted: frozenset[str], repeated: bool = False) -> np.ndarray:
    found, sizes = np.zeros(len(strings), bool), strings.sizes
    rows = np.flatnonzero((sizes > 0) & (sizes <= _MAX_MARK_BYTES))
    found[rows] = strings.take(rows).test(wanted.issuperset if repeated else wanted.__contains__)
    return found


def _moved_past_closers(words: Strings, is_terminal: np.ndarray) -> np.ndarray:
    """The quotes, brackets and further marks after a terminal one are still of its sentence."""
    is_quote = (words.sizes == 1) & (words.first_bytes() == ord('"'))
    is_closer, quotes_before = _short_ones(words, _CLOSERS), is_quote.cumsum().tolist()
    ends, quotes_so_far = np.zeros(len(words), bool), 0
    last = -1
    for word in np.flatnonzero(is_terminal).tolist():
        if word <= last:
            continue
        last = word
        while last + 1 < len(words):
            is_open = (quotes_before[last] - quotes_so_far) % 2
            if not (is_closer[last + 1] or is_terminal[last + 1] or is_quote[last + 1] and is_open):
                break
            last += 1
        ends[last], quotes_so_far = True, quotes_before[last]
    return ends


def ends_by_tags(tags: Strings | None, words: Strings) -> np.ndarray:
    """Marks the last word of each sentence that a tag ends."""
    if tags is None or b"SENT" not in tags.data:
        return np.zeros(len(words), bool)
    return _moved_past_closers(words, _short_ones(tags, _END_TAGS))


def ends_by_punctuation(words: Strings) -> np.ndarray:
    """Marks the last word of each sentence that a terminal mark ends. "..." is none."""
    is_terminal = _short_ones(words, _TERMINALS, repeated=True) & ~words.contains(b"..")
    return _moved_past_closers(words, is_terminal)
