"""Where tokens and sentences end, by the symbols beside a gap, if nothing has been learnt."""

from functools import cache

import numpy as np

from ..orthography.symbols import (
    CLOSED_TERMINAL,
    CLOSING,
    DIGIT,
    HIRAGANA,
    IDEOGRAPH,
    IN_NUMBER,
    IN_WORD,
    IS_CLOSER,
    IS_TERMINAL,
    KATAKANA,
    LETTER,
    LOWER,
    TERMINAL,
    UNSPACED,
    UPPER,
    marked,
)


@cache
def token_prior() -> np.ndarray:
    """Whether a token ends, by (a space stands between, left symbol, right symbol)."""
    joins = marked(LOWER, UPPER, LETTER, DIGIT)
    joins |= marked(marks=".,:", shift=IN_NUMBER) | marked(marks=".'_&", shift=IN_WORD)
    ends = ~np.outer(joins, joins)
    repeats = np.flatnonzero(marked(KATAKANA, HIRAGANA, UNSPACED, marks=".-!?*=_~"))
    ends[repeats, repeats] = False
    return np.stack([ends, np.ones_like(ends)])


@cache
def sentence_prior() -> np.ndarray:
    """Whether a sentence ends, by (a space stands between, left symbol, right symbol)."""
    continues = IS_TERMINAL | marked(CLOSING, marks=")]},;:")
    spaced = np.outer(IS_TERMINAL | marked(CLOSED_TERMINAL), ~continues)
    unspaced = np.outer(marked(TERMINAL), ~continues & ~IS_CLOSER)
    unspaced[CLOSED_TERMINAL, [IDEOGRAPH, HIRAGANA, KATAKANA]] = True
    return np.stack([unspaced, spaced])
