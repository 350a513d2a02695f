"""Clean text as the classifiers see it, with the decisions that no evidence may overrule.

Gap i lies before character i, which is no space. A space may stand in the gap.
"""

from typing import NamedTuple

import numpy as np

from ..compiled.hashing import extend
from ..compiled.jit import helper, inlined, int64, unsigned
from ..orthography.ascii import Codes
from ..orthography.characters import character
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
    UPPER,
    is_alphanumeric,
)
from ..orthography.wholes import find_whole
from .characters import EDGE_CODE, EDGE_WIDTH
from .places import all_skipped, places_left

# What is known of a gap.
ASK, NO, YES = range(3)

_COMMA, _AMPERSAND, _UNDERSCORE, _QUOTE, _QUESTION, _EXCLAMATION = b',&_"?!'
_NON_JOINER, _JOINER = 0x200C, 0x200D
_TAGS_AND_SELECTORS = 0xE0  # the high bits of their code points
_FIRST_FLAG_LETTER, _LAST_FLAG_LETTER = 0x1F1E6, 0x1F1FF


class Text(NamedTuple):
    folded: np.ndarray  # the code points, case-folded
    hashes: np.ndarray  # of each prefix of those
    symbols: np.ndarray
    forced: np.ndarray  # by gap: whether a token ends there; mostly ASK
    marks: np.ndarray  # the places of the characters that are no letters, digits or spaces


@helper
def left_of(text: Text, gap: int) -> int:
    """The last character before a gap that is no space."""
    return gap - 1 - (text.symbols[unsigned(gap - 1)] == SPACE)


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
def keep_whole(text: Text, start: int, end: int) -> None:
    for inner in range(start + 1, end):
        text.forced[inner] = NO
    text.forced[start] = text.forced[end + (text.symbols[end] == SPACE)] = YES


@helper
def _is_cased(symbol: int) -> bool:
    return (symbol == LOWER) | (symbol == UPPER)


@helper
def _is_cased_or_digit(symbol: int) -> bool:
    return _is_cased(symbol) or symbol == DIGIT


@helper
def _join_name(text: Text, i: int) -> int:
    """Digits after a letter make a name, as in "H1N1"; "10am" and "14h30" are left open."""
    start = end = i
    while _is_cased_or_digit(text.symbols[start - 1]):
        start -= 1
    while _is_cased_or_digit(text.symbols[end]):
        end += 1
    is_measure = text.symbols[start] == DIGIT and text.symbols[i - 2] == DIGIT
    for inner in range(start + 1, start if is_measure else end):
        text.forced[inner] = NO
    return end


@helper
def _part_exclamation(text: Text, i: int) -> None:
    """As in "what?!Really"; i is the last mark."""
    start = i - (text.folded[i - 1] == _QUESTION or text.folded[i - 1] == _EXCLAMATION)
    if text.symbols[start - 1] == LOWER and text.symbols[i + 1] == UPPER:
        text.forced[start] = text.forced[i + 1] = YES


@helper
def _join_brand(text: Text, i: int) -> None:
    """Letters in both cases after digits are no unit, as in "23andMe"; i is the first."""
    end, n_capitals = i, 0
    while _is_cased(text.symbols[end]):
        end, n_capitals = end + 1, n_capitals + (text.symbols[end] == UPPER)
    if 0 < n_capitals < end - i - 2:
        for inner in range(i, end):
            text.forced[inner] = NO


@helper
def _read(text: Text, codes: np.ndarray, table: np.ndarray) -> None:
    hashed = text.hashes[0] = 0
    for i in range(len(codes)):
        code = int64(codes[i])
        folded, symbol = code + character(table, code)["fold"], character(table, code)["symbol"]
        text.folded[i], text.symbols[i] = folded, EDGE if code == EDGE_CODE else symbol
        hashed = text.hashes[unsigned(i + 1)] = extend(hashed, folded)
        if code >= 0x80:
            _attach(text, i)


@helper
def _flag(lefts: np.ndarray, symbols: np.ndarray, no_mark: np.ndarray, no_seam: np.ndarray) -> None:
    """A mark is no letter, digit or space. A seam lies between a letter and a digit."""
    for i in range(len(symbols)):
        left, own = lefts[i], symbols[i]
        no_mark[i] = own <= DIGIT
        no_seam[i] = 1 ^ (_is_cased(left) & (own == DIGIT) | (left == DIGIT) & _is_cased(own))


@inlined
def analyse(codes: np.ndarray, table: np.ndarray) -> Text:
    n = len(codes)
    folded, hashes, marks = np.empty(n, np.int32), np.empty(n + 1, np.int64), np.empty(n, np.int32)
    text = Text(folded, hashes, np.empty(n, np.uint8), np.full(n, ASK, np.uint8), marks)
    _read(text, codes, table)
    no_mark, no_seam, seams = all_skipped(n), all_skipped(n), np.empty(n, np.int32)
    # The first character is an edge, and so is neither.
    _flag(text.symbols[:-1], text.symbols[1:], no_mark[1:], no_seam[1:])
    n_marks, n_seams = places_left(no_mark, marks), places_left(no_seam, seams)

    floor = 0  # where the last name or whole token ended
    for i in seams[:n_seams]:
        if text.symbols[i] != DIGIT:
            _join_brand(text, i)
        elif i >= floor:
            floor = _join_name(text, i)
    floor = EDGE_WIDTH
    for i in marks[:n_marks]:
        left, right = text.symbols[i - 1], text.symbols[i + 1]
        is_connector = FIRST_CONNECTOR <= text.symbols[i] < FIRST_CONNECTOR + N_CONNECTORS
        if is_connector and is_alphanumeric(left) and is_alphanumeric(right):
            text.symbols[i] += IN_NUMBER if left == right == DIGIT else IN_WORD
        if codes[i] == _UNDERSCORE and is_alphanumeric(left) and is_alphanumeric(right):
            text.forced[i] = text.forced[i + 1] = NO
        if codes[i] == _QUOTE and left > DIGIT and codes[i - 1] != _QUOTE and i >= floor:
            text.forced[i] = YES
        if (codes[i] == _QUESTION or codes[i] == _EXCLAMATION) and i >= floor:
            _part_exclamation(text, i)
        if i >= floor and codes[i] != _COMMA:
            start, end = find_whole(Codes(codes, table), i, floor)
            if start < end:
                keep_whole(text, start, end)
                if start == floor and codes[start] == _AMPERSAND:  # two may stand for one mark
                    text.forced[start] = ASK
                floor = end
    return Text(folded, hashes, text.symbols, text.forced, marks[:n_marks])
