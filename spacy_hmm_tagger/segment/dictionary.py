"""The tokens and words that training met, case-folded."""

from typing import NamedTuple

import numpy as np

from ..compiled.hashing import MISSING, extend, find_or, hash_table
from ..compiled.jit import helper
from ..data.strings import Strings
from ..hmm.spelling import FOLDED_SALT, spell

NO_RULE = -1
ENTRY = np.dtype(
    [
        ("as_token", "f4"),  # counts
        ("in_lower_case", "f4"),
        ("as_word", "f4"),
        ("rule", "i2"),  # by which the token is a multiword token
        ("has_rival", "?"),  # whether it may also stay whole
        ("word_class", "u1"),  # its commonest, from 1
    ]
)


class Dictionary(NamedTuple):
    lookup: np.ndarray
    entries: np.ndarray  # ENTRY; the last is that of an unknown token


def keys_of(forms: Strings) -> np.ndarray:
    return spell(forms).folded_keys ^ FOLDED_SALT


def build_dictionary(forms: Strings, entries: np.ndarray) -> Dictionary:
    entries = np.append(entries, np.zeros(1, ENTRY))
    entries[MISSING]["rule"] = NO_RULE
    return Dictionary(hash_table(keys_of(forms)), entries)


@helper
def key_of(folded: np.ndarray, start: int, end: int) -> int:
    key = 0
    for at in range(start, end):
        key = extend(key, folded[at])
    return key


@helper
def entry_of(dictionary: Dictionary, key: int) -> np.void:
    return dictionary.entries[find_or(dictionary.lookup, key, len(dictionary.entries) - 1)]


@helper
def frequency_band(count: float) -> int:
    """0 for unknown, up to 3. Training takes an example's own count off first."""
    return (count > 0.01) + (count > 2.01) + (count > 10.01)
