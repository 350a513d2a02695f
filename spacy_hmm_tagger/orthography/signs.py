"""Words whose characters say what they are: currency signs, emoji, brackets, addresses, markup."""

import numpy as np

from ..compiled.jit import helper, int64
from .addresses import is_address
from .ascii import Codes
from .characters import ADDRESS, ANY_SIGN, NO_SIGN, PUNCTUATION_SIGN, SYMBOL_SIGN, character
from .wholes import emoticon_end, markup_end


@helper
def sign_of(word: np.ndarray, characters: np.ndarray) -> int:
    """The kind of sign that all of a word's characters are. Mixed marks are punctuation."""
    text = Codes(word, characters)
    if len(word) > 1 and max(markup_end(text, 0), emoticon_end(text, 0)) == len(word):
        return SYMBOL_SIGN
    sign = NO_SIGN
    for code in word:
        own = int64(character(characters, code)["sign"])
        if own == NO_SIGN:
            return ADDRESS if is_address(word, characters) else NO_SIGN
        if own != ANY_SIGN:
            sign = own if sign == NO_SIGN or sign == own else PUNCTUATION_SIGN
    return SYMBOL_SIGN if sign == NO_SIGN and len(word) else sign
