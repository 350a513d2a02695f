"""Reads words from an array of code points, in which a zero ends each word.

A *form* is a word as written. Its *family* is all forms that differ from it in letter case alone.
"""

from typing import NamedTuple

import numpy as np

from .hashing import extend
from .jit import helper, kernel

# What a character is.
SYMBOL, SMALL, BIG, DIGIT, LETTER = range(5)
# The letter case of a word: "3", "the", "The", "I", "THE", "tHe".
UNCASED, LOWER, CAPITAL, INITIAL, UPPER, MIXED = range(6)
# A label has one state for each kind of word that is too rare for a state of its own.
PLAIN, CAPITALISED, NUMERIC = range(3)
KINDS = 3

FAMILY_SALT = 0x3C6EF372FE94F82B

CHARACTER = np.dtype([("fold", "i4"), ("category", "i4"), ("log_probability", "f8")])
WORD = np.dtype(
    [
        ("log_count", "f8"),
        ("surprise", "f4"),  # -ln P(form | family)
        ("family", "i4"),
        ("first_listed", "i4"),
        ("first_entry", "i4"),
        ("case", "u1"),
        ("kind", "u1"),
    ],
    align=True,
)
ENTRY = np.dtype([("form", "i4"), ("state", "i4"), ("count", "f8")])


class Vocabulary(NamedTuple):
    """The known words. Forms are numbered first, then families, then one sentinel."""

    characters: np.ndarray  # CHARACTER by code point; the last stands for all higher ones
    lookup: np.ndarray  # hash table from a form's or a family's key to its number
    family_sieve: np.ndarray
    words: np.ndarray  # WORD
    top_classes: np.ndarray  # by word: a family's commonest class; 0 for the sentinel
    entries: np.ndarray  # ENTRY: how often a form had a state, grouped by family


@helper
def character(characters: np.ndarray, code: int) -> np.void:
    return characters[min(code, len(characters) - 1)]


@helper
def read_form(text: np.ndarray, start: int) -> tuple[int, int]:
    """Where the word at `start` ends, and its key."""
    end, key = start, 0
    while text[end]:
        key = extend(key, text[end])
        end += 1
    return end, key


@helper
def read_family(
    text: np.ndarray, start: int, end: int, characters: np.ndarray
) -> tuple[int, int, int]:
    """The key of a word's family, the word's letter case and its kind."""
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
    return key ^ FAMILY_SALT, case, kind


@kernel
def spell(text: np.ndarray, characters: np.ndarray, spelled: np.ndarray) -> None:
    """Fill the rows of `spelled` with each word's end, form key, family key, case and kind."""
    start = 0
    for i in range(spelled.shape[1]):
        end, spelled[1, i] = read_form(text, start)
        spelled[2, i], spelled[3, i], spelled[4, i] = read_family(text, start, end, characters)
        spelled[0, i] = end
        start = end + 1
