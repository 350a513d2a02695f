"""Turns ready words back into running text, so that its sentences can be found."""

import numpy as np

from ..compiled.jit import kernel
from ..data.strings import SHORT_BLOCK, put_bytes

_LINE_FEED = ord("\n")


@kernel
def write_out(
    words: bytes,
    starts: np.ndarray,
    ends: np.ndarray,
    spaces: bytes,
    space_starts: np.ndarray,
    space_ends: np.ndarray,
    sentence_starts: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The text's bytes, and where each word starts. A blank line follows each known sentence."""
    room = 2 * len(sentence_starts) + SHORT_BLOCK
    for i in range(len(starts)):
        room += ends[i] - starts[i] + space_ends[i] - space_starts[i]
    text, edges, at = np.empty(room, np.uint8), np.zeros(len(starts) + 1, np.int64), 0
    for sentence in range(len(sentence_starts) - 1):
        last = sentence_starts[sentence + 1] - 1
        for i in range(sentence_starts[sentence], last + 1):
            at = put_bytes(text, at, words, starts[i], ends[i])
            if i < last:
                at = put_bytes(text, at, spaces, space_starts[i], space_ends[i])
            else:
                text[at], text[at + 1], at = _LINE_FEED, _LINE_FEED, at + 2
            edges[i + 1] = at
    return text[:at], edges
