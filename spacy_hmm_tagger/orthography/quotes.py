"""Tells opening from closing straight quotation marks, by what touches them."""

import numpy as np

from ..compiled.jit import helper, kernel
from ..data.batch import Batch
from ..data.strings import Strings

_BEFORE_OPENING, _AFTER_CLOSING = (
    np.isin(np.arange(256), list(marks)) for marks in (b"([{", b".,;:!?)]}")
)
_QUOTE, _CURLY, _CURLY_SIZE = ord('"'), "“”".encode(), 3


@helper
def _first_byte(data: bytes, starts: np.ndarray, ends: np.ndarray, i: int) -> int:
    return data[starts[i]] if starts[i] < ends[i] else 0


@kernel
def _curl(
    data: bytes, starts: np.ndarray, ends: np.ndarray, spaces: np.ndarray, sentences: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The words' spans, where the two curly marks follow `data`."""
    new_starts, new_ends = starts.copy(), ends.copy()
    for sentence in range(len(sentences) - 1):
        first, last = sentences[sentence], sentences[sentence + 1] - 1
        for i in range(first, last + 1):
            if ends[i] - starts[i] != 1 or data[starts[i]] != _QUOTE:
                continue
            opens = (
                i == first
                or spaces[i - 1]
                or _BEFORE_OPENING[_first_byte(data, starts, ends, i - 1)]
            )
            closes = (
                i == last or spaces[i] or _AFTER_CLOSING[_first_byte(data, starts, ends, i + 1)]
            )
            if opens != closes:
                new_starts[i] = len(data) + _CURLY_SIZE * closes
                new_ends[i] = new_starts[i] + _CURLY_SIZE
    return new_starts, new_ends


def with_curly_quotes(batch: Batch) -> Batch:
    """A mark that is free on both sides, or on neither, stays straight."""
    if batch.spaces is None or _QUOTE not in batch.words.data:
        return batch
    data, starts, ends = batch.words.spans
    curled = batch.copy()
    curled.words = Strings(
        data + _CURLY, *_curl(data, starts, ends, batch.spaces, batch.sentence_starts)
    )
    return curled
