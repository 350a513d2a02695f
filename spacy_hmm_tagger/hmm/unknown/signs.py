"""Unseen words whose characters say what they are: currency signs, emoji, brackets, addresses."""

import unicodedata

import numpy as np

from ...compiled.jit import helper
from ...data.characters import look_up, table_of_characters

NO_SIGN, CURRENCY, SYMBOL, DASH, OPENING, CLOSING, PUNCTUATION, ADDRESS = range(8)
N_SIGNS = 8
_JOINER = N_SIGNS  # it goes with any sign, as a skin tone or U+FE0F does

_BY_CATEGORY = {
    **{"Sc": CURRENCY, "So": SYMBOL, "Sm": SYMBOL},
    **{"Pd": DASH, "Ps": OPENING, "Pe": CLOSING, "Po": PUNCTUATION},
    **dict.fromkeys(("Sk", "Mn", "Me", "Cf"), _JOINER),
}
_AT, _STOP, _COLON, _SLASH = b"@.:/"


@table_of_characters
def sign_table(characters: str) -> np.ndarray:
    table = np.array([_BY_CATEGORY.get(unicodedata.category(c), NO_SIGN) for c in characters])
    table[list(b"<>|")] = NO_SIGN  # typists use them as brackets and rules
    table[0x1F900:0x1FB00] = SYMBOL  # emoji that are newer than this Python's Unicode
    return table


@helper
def _is_address(word: np.ndarray) -> bool:
    has_at = False
    for i in range(2, len(word) - 1):
        has_at |= word[i - 1] == _AT and word[0] != _AT
        if (
            has_at
            and word[i] == _STOP
            or word[i - 1] == _COLON
            and word[i] == word[i + 1] == _SLASH
        ):
            return True
    return False


@helper
def sign_of(word: np.ndarray, table: np.ndarray) -> int:
    """The kind of sign that all of a word's characters are."""
    sign = NO_SIGN
    for code in word:
        own = look_up(table, code)
        if own != _JOINER:
            if own == NO_SIGN or sign != NO_SIGN and own != sign:
                return ADDRESS if _is_address(word) else NO_SIGN
            sign = own
    return sign
