"""Takes an unknown word's lemma from a dictionary."""

import numpy as np

from ..compiled.jit import helper, int64
from ..dictionary.forms import readings_of
from ..hmm.listings import SCORE_STEPS, Listings
from .edits import key_of

SUITS, CLASHES = range(2)  # how a word's best tag goes with its label
_CLASH = 4 * SCORE_STEPS
_AGREEMENT = 2 * SCORE_STEPS  # for a reading whose lemma the edits give too


@helper
def write_reading(listings: Listings, reading: np.void, word: np.ndarray, lemma: np.ndarray) -> int:
    """Write its lemma, and return the length."""
    forms, n = listings.forms, 0
    for at in range(int64(reading["cut_start"]), len(word) - int64(reading["cut_end"])):
        lemma[n], n = word[at], n + 1
    for at in range(forms.put_starts[reading["put"]], forms.put_starts[reading["put"] + 1]):
        lemma[n], n = forms.put_codes[at], n + 1
    return n


@helper
def best_reading(
    listings: Listings, group: int, label: int, lower: np.ndarray, guess: int, lemma: np.ndarray
) -> tuple[int, int]:
    """Its place among the word's readings, and how it goes with the label.

    `guess` is the key of the lemma that the edits give.
    """
    best, place, fit = -(2**15), 0, -(2**15)
    for k, reading in enumerate(readings_of(listings.forms, group)):
        score = int64(listings.scores[reading["tag"], label])
        fit = max(fit, score)
        score += _AGREEMENT * (
            key_of(lemma[: write_reading(listings, reading, lower, lemma)]) == guess
        )
        if score > best:
            best, place = score, k
    return place, SUITS if fit > -_CLASH else CLASHES
