"""Clean text as the classifiers see it, with the decisions that no evidence may overrule.

Gap i lies before character i, which is no space. A space may stand in the gap.
"""

from typing import NamedTuple

import numpy as np

from ..compiled.hashing import extend
from ..compiled.jit import helper, int64, kernel
from ..orthography.addresses import find_address
from ..orthography.characters import character, character_table
from ..orthography.symbols import (
    DIGIT,
    EDGE,
    FIRST_CONNECTOR,
    IN_NUMBER,
    IN_WORD,
    LOWER,
    MARK,
    N_CONNECTORS,
    PICTURE,
    SPACE,
)
from .characters import EDGE_CODE, EDGE_WIDTH

# What is known of a gap.
ASK, NO, YES = range(3)

_STOP, _COLON, _AT = b".:@"
_NON_JOINER, _JOINER = 0x200C, 0x200D
_TAGS_AND_SELECTORS = 0xE0  # the high bits of their code points
_FIRST_FLAG_LETTER, _LAST_FLAG_LETTER = 0x1F1E6, 0x1F1FF


class Text(NamedTuple):
    folded: np.ndarray  # the code points, case-folded
    hashes: np.ndarray  # of each prefix of those
    symbols: np.ndarray
    forced: np.ndarray  # by gap: whether a token ends there; mostly ASK


@helper
def is_alphanumeric(symbol: int) -> bool:
    return LOWER <= symbol <= DIGIT


@helper
def left_of(text: Text, gap: int) -> int:
    """The last character before a gap that is no space."""
    return gap - 1 - (text.symbols[gap - 1] == SPACE)


@helper
def _attach(text: Text, i: int) -> None:
    """Keep a mark with its base, what a joiner joins, and the two letters of a flag."""
    code, before = text.folded[i], text.folded[i - 1]
    has_base = text.symbols[i - 1] > SPACE
    if text.symbols[i] == MARK or code >> 12 == _TAGS_AND_SELECTORS:
        text.symbols[i] = text.symbols[i - 1] if has_base else PICTURE
        text.forced[i] = NO if has_base else ASK
    elif before == _JOINER or before == _NON_JOINER:
        text.forced[i] = NO if text.symbols[i] == text.symbols[i - 1] else ASK
    elif min(code, before) >= _FIRST_FLAG_LETTER and max(code, before) <= _LAST_FLAG_LETTER:
        text.forced[i] = YES if text.forced[i - 1] == NO else NO


@helper
def _is_final_stop(text: Text, i: int) -> bool:
    """Whether a paragraph ends with a word and its full stop. "U.S." is left to the model."""
    if text.symbols[i + 1] != EDGE or not is_alphanumeric(text.symbols[i - 1]):
        return False
    return text.symbols[i - 1] == DIGIT or text.folded[i - 2] != _STOP


@kernel
def _analyse(codes: np.ndarray, table: np.ndarray) -> Text:
    n = len(codes)
    folded, hashes = np.empty(n, np.int32), np.empty(n + 1, np.int64)
    text = Text(folded, hashes, np.empty(n, np.uint8), np.empty(n, np.uint8))
    marks, n_marks = np.empty(n, np.int32), 0
    hashed = hashes[0] = 0
    for i in range(n):
        code = int64(codes[i])
        symbol = EDGE if code == EDGE_CODE else int64(character(table, code)["symbol"])
        text.folded[i] = code + character(table, code)["fold"]
        hashed = hashes[i + 1] = extend(hashed, text.folded[i])
        text.symbols[i], text.forced[i] = symbol, ASK
        marks[n_marks] = i
        n_marks += symbol >= FIRST_CONNECTOR
        if code >= 0x80:
            _attach(text, i)

    floor = EDGE_WIDTH  # where the last address ended
    for i in marks[:n_marks]:
        code, left, right = text.folded[i], text.symbols[i - 1], text.symbols[i + 1]
        is_connector = text.symbols[i] < FIRST_CONNECTOR + N_CONNECTORS
        if is_connector and is_alphanumeric(left) and is_alphanumeric(right):
            text.symbols[i] += IN_NUMBER if left == right == DIGIT else IN_WORD
        if i >= floor and (code == _STOP or code == _COLON or code == _AT):
            start, end = find_address(text.folded, table, i, floor)
            if start < end:
                for inner in range(start + 1, end):
                    text.forced[inner] = NO
                text.forced[start] = text.forced[end] = YES
                floor = end
            elif code == _STOP and _is_final_stop(text, i):
                text.forced[i] = YES
    return text


def analyse(codes: np.ndarray) -> Text:
    return _analyse(codes, character_table())
