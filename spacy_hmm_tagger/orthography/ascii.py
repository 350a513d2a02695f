"""Reads code points as ASCII, for the rules about tokens that have one form in every language."""

import string
from typing import NamedTuple

import numpy as np

from ..compiled.jit import helper, int64
from .characters import COMBINING, character
from .symbols import LETTER, LOWER

OTHER_LETTER = 128
ALPHANUMERIC = string.ascii_lowercase + string.digits


def ascii_set(members: str, with_letters: bool = True) -> np.ndarray:
    """A table by `ascii_at`. `with_letters`, it holds all letters beyond ASCII too."""
    return np.append(np.isin(np.arange(OTHER_LETTER), list(members.encode())), with_letters)


def packed(text: str) -> int:
    return int.from_bytes(text.encode(), "big")


IS_NAME, IS_LETTER = ascii_set(ALPHANUMERIC), ascii_set(string.ascii_lowercase)


class Codes(NamedTuple):
    codes: np.ndarray
    characters: np.ndarray


@helper
def ascii_at(text: Codes, i: int) -> int:
    """ASCII in lower case, OTHER_LETTER, or 0 for anything else and beyond the ends."""
    if i < 0 or i >= len(text.codes):
        return 0
    code, own = int64(text.codes[i]), character(text.characters, text.codes[i])
    if code < OTHER_LETTER:
        return code + own["fold"]
    return OTHER_LETTER * (LOWER <= own["symbol"] <= LETTER or own["properties"] & COMBINING > 0)


@helper
def read_packed(text: Codes, start: int, size: int) -> int:
    """Up to seven characters as one number, to compare with what `packed` gives."""
    number = 0
    for i in range(start, start + size):
        number = number << 8 | ascii_at(text, i)
    return number


@helper
def skip(members: np.ndarray, text: Codes, at: int, step: int = 1) -> int:
    """The first place from `at` on that holds no member, within a limit that keeps time linear."""
    limit = at + 1000 * step
    while members[ascii_at(text, at)] and at != limit:
        at += step
    return at
