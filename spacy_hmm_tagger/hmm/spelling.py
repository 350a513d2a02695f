"""Reads a word's letters from an array of code points, in which a zero ends each word.

A *form* is a word as written. Forms that differ in letter case alone share a *case-folded form*.
"""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from ..compiled.hashing import extend
from ..compiled.jit import helper, kernel
from ..compiled.snapshots import kept
from ..data.characters import TABLED, code_points, recased
from ..data.strings import Strings, join, text_of
from .states import CAPITALISED, NUMERIC, PLAIN

# What a character is.
SYMBOL, SMALL, BIG, DIGIT, LETTER = range(5)
# The letter case of a word: "3", "the", "The", "I", "THE", "tHe".
UNCASED, LOWER, CAPITAL, INITIAL, UPPER, MIXED = range(6)

FOLDED_SALT = 0x3C6EF372FE94F82B  # keeps the keys of case-folded forms apart from others

# `fold` is what case folding adds to the code point.
CHARACTER = np.dtype([("fold", "i4"), ("category", "i4"), ("log_probability", "f8")])
# Upper case merges these letters; the quotation marks differ only in looks.
_FOLDS = {"ı": "i", "ς": "σ", "“": '"', "”": '"', "„": '"', "‘": "'"}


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


@cache
def character_table() -> np.ndarray:
    """CHARACTER by code point. The last stands for all higher ones."""
    return kept(_build_character_table, unicodedata.unidata_version)


def _build_character_table() -> np.ndarray:
    codes = np.arange(TABLED, dtype="<i4")
    everything = codes.tobytes().decode("utf-32-le", "surrogatepass")
    # İ is the one letter whose lower case is two.
    folded = code_points(everything.replace("İ", "i").lower()).copy()
    letters = codes.view("<U1")
    table = np.zeros(len(codes), CHARACTER)
    tests = [np.char.islower(letters), np.char.isdigit(letters), np.char.isalpha(letters)]
    table["category"] = np.select([folded != codes, *tests], [BIG, SMALL, DIGIT, LETTER])
    table["category"][-1] = LETTER
    folded[list(map(ord, _FOLDS))] = list(map(ord, _FOLDS.values()))
    table["fold"] = folded - codes
    return table


@helper
def character(characters: np.ndarray, code: int) -> np.void:
    return characters[min(code, len(characters) - 1)]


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
        is_big = letter["category"] == BIG
        starts_big |= is_big & (small + big == 0)
        big += is_big
        small += letter["category"] == SMALL
        has_digit |= letter["category"] == DIGIT
    if big == 0:
        case = LOWER if small else UNCASED
    elif small == 0:
        case = UPPER if big > 1 else INITIAL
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


def fold_case(words: Strings) -> Strings:
    """As the kernels fold: one character for one."""
    return recased(words, character_table()["fold"])
