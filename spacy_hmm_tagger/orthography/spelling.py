"""Reads a word's letters from an array of code points, in which a zero ends each word.

A *form* is a word as written. Forms that differ in letter case alone share a *case-folded form*.
"""

from typing import NamedTuple

import numpy as np

from ..compiled.hashing import extend
from ..compiled.instructions import select
from ..compiled.jit import helper, kernel
from ..data.strings import Strings, join, text_of
from .characters import BIG, NUMERAL, SMALL, TABLED, character, character_table
from .utf8 import code_points

# The letter case of a word: "3", "the", "The", "I", "THE", "tHe".
UNCASED, IN_LOWER_CASE, CAPITAL, INITIAL, IN_CAPITALS, MIXED = range(6)
# Its kind.
PLAIN, CAPITALISED, NUMERIC = range(3)
KINDS = 3

FOLDED_SALT = 0x3C6EF372FE94F82B  # keeps the keys of case-folded forms apart from others


class Spelling(NamedTuple):
    """Some words, read. All but `codes` have an item for each word."""

    codes: np.ndarray
    ends: np.ndarray
    folded_keys: np.ndarray
    cases: np.ndarray
    kinds: np.ndarray

    @property
    def starts(self) -> np.ndarray:
        return np.append(0, self.ends + 1)[:-1]


@helper
def extend_shape(shape: int, run: int, previous: int, part: int) -> tuple[int, int]:
    """The hash of a shape after one more part, with runs cut to two; and how often that repeats."""
    run = (run + 1) * (part == previous)
    return select(run < 2, extend(shape, part), shape), run


@helper
def fold_word(
    text: np.ndarray, start: int, end: int, characters: np.ndarray
) -> tuple[int, int, int]:
    """The key of a word's case-folded form, the word's letter case and its kind."""
    key = small = big = 0
    starts_big = has_digit = False
    for at in range(start, end):
        letter = character(characters, text[at])
        key = extend(key, text[at] + letter["fold"])
        is_big = letter["shape"] == BIG
        starts_big |= is_big & (small + big == 0)
        big += is_big
        small += letter["shape"] == SMALL
        has_digit |= letter["shape"] == NUMERAL
    if big == 0:
        case = IN_LOWER_CASE if small else UNCASED
    elif small == 0:
        case = IN_CAPITALS if big > 1 else INITIAL
    else:
        case = CAPITAL if starts_big and big == 1 else MIXED
    kind = NUMERIC if has_digit else CAPITALISED if starts_big else PLAIN
    return key ^ FOLDED_SALT, case, kind


@kernel
def _fold_all(text: np.ndarray, ends: np.ndarray, characters: np.ndarray) -> np.ndarray:
    read = np.empty((3, len(ends)), np.int64)
    start = 0
    for i in range(len(ends)):
        read[0, i], read[1, i], read[2, i] = fold_word(text, start, ends[i], characters)
        start = ends[i] + 1
    return read


def spell(words: Strings) -> Spelling:
    codes = code_points(text_of(join([words, "\0"]).data))
    ends = np.flatnonzero(codes == 0)
    return Spelling(codes, ends, *_fold_all(codes, ends, character_table()))


def recased(words: Strings, shifts: np.ndarray) -> Strings:
    """Add to each code point its shift. No word may hold a zero."""
    codes = code_points(text_of(join([words, "\0"]).data))
    changed = codes + shifts[np.minimum(codes, TABLED - 1)]
    return Strings.of(changed.tobytes().decode("utf-32-le", "surrogatepass").split("\0")[:-1])


def fold_case(words: Strings) -> Strings:
    """As the kernels fold: one character for one."""
    return recased(words, character_table()["fold"])
