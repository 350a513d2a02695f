"""Words whose characters say what they are: currency signs, emoji, brackets, addresses."""

import numpy as np

from ..compiled.jit import helper, int64
from .addresses import is_address
from .characters import ADDRESS, ANY_SIGN, NO_SIGN, character


@helper
def sign_of(word: np.ndarray, characters: np.ndarray) -> int:
    """The kind of sign that all of a word's characters are."""
    sign = NO_SIGN
    for code in word:
        own = int64(character(characters, code)["sign"])
        if own != ANY_SIGN:
            if own == NO_SIGN or sign != NO_SIGN and own != sign:
                return ADDRESS if is_address(word, characters) else NO_SIGN
            sign = own
    return sign
