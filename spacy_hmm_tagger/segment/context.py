"""Tokens in a text, and what the classifiers of sentences and multiword tokens see of each."""

from typing import NamedTuple

import numpy as np

from ..compiled.hashing import part_hash
from ..compiled.jit import helper, indexes, int64, unsigned
from ..orthography.spelling import extend_shape
from ..orthography.symbols import EDGE, LOWER, UPPER
from .dictionary import Dictionary, entry_of, frequency_band
from .text import Text

OUTER_CHARACTERS = 4  # of a token two places away, only so many near characters are seen


class Tokens(NamedTuple):
    starts: np.ndarray
    ends: np.ndarray


class Seen(NamedTuple):
    """All are 0 for a token beyond the paragraph."""

    key: int
    shape: int
    ending: int
    word_class: int  # 0 if it is unknown
    usual_case: int  # how often it has been seen in lower case, and how often not


@helper
def start_of(tokens: Tokens, token: int) -> int:
    """Unsigned, as `last_of` is: only for indexing, in the loops that meet every token."""
    return unsigned(tokens.starts[unsigned(token)])


@helper
def last_of(tokens: Tokens, token: int) -> int:
    """The place of its last character."""
    return unsigned(tokens.ends[unsigned(token)] - 1)


@helper
def opens_paragraph(text: Text, tokens: Tokens, token: int) -> bool:
    if token == len(tokens.starts):
        return True
    return text.symbols[unsigned(start_of(tokens, token) - 1)] == EDGE


@helper
def has_space_before(tokens: Tokens, token: int) -> int:
    return int64(token == 0 or tokens.starts[unsigned(token)] > tokens.ends[unsigned(token - 1)])


@helper
def neighbour(text: Text, tokens: Tokens, token: int, step: int) -> int:
    """The token before or after one in its paragraph, or -1."""
    if token < 0 or opens_paragraph(text, tokens, max(token, token + step)):
        return -1
    return token + step


@helper
def shape_of(text: Text, start: int, end: int) -> int:
    """The symbols, with runs cut to two."""
    shape, previous, run = 0, -1, 0
    for at in indexes(start, min(end, start + 12)):
        symbol = int64(text.symbols[at])
        (shape, run), previous = extend_shape(shape, run, previous, symbol), symbol
    return shape


@helper
def see(text: Text, tokens: Tokens, dictionary: Dictionary, token: int, own: float) -> Seen:
    """In training, `own` is the example's count, which does not make its own tokens known."""
    if token < 0:
        return Seen(0, 0, 0, 0, 0)
    start, end = tokens.starts[token], tokens.ends[token]
    key = part_hash(text.hashes, start, end)
    entry = entry_of(dictionary, key)
    lower = entry["in_lower_case"] - own * (text.symbols[start] == LOWER)
    other = entry["as_token"] - entry["in_lower_case"] - own * (text.symbols[start] != LOWER)
    usual_case = 2 * (frequency_band(lower) + 4 * frequency_band(other)) + (lower > other)
    return Seen(
        key,
        shape_of(text, start, end),
        part_hash(text.hashes, max(start, end - 2), end),
        int64(entry["word_class"]) * (frequency_band(entry["as_token"] - own) > 0),
        2 * usual_case + (text.symbols[start] == UPPER),
    )


@helper
def glimpse(text: Text, tokens: Tokens, token: int, step: int) -> tuple[int, int]:
    """The near characters of a token that lies two places back or ahead, and its nearest symbol."""
    if token < 0:
        return 0, 0
    start, end = tokens.starts[token], tokens.ends[token]
    if step < 0:
        start = max(start, end - OUTER_CHARACTERS)
    end = min(end, start + OUTER_CHARACTERS)
    return part_hash(text.hashes, start, end), int64(text.symbols[end - 1 if step < 0 else start])
