"""Finds a known word that differs from another only in its last or first few letters.

Its label tells what spelling cannot: Welsh "gath" has the gender of "cath".
"""

from typing import NamedTuple

import numpy as np

from ..compiled.hashing import extend, find_or, hash_table, part_hash
from ..compiled.jit import helper, int64, kernel
from ..orthography.characters import character, character_table
from ..orthography.spelling import Spelling

# A word has a key for each of these: up to four letters cut from its end, or two from its start.
END_CUTS, N_CUTS = 5, 8
_LEAST_START, _LEAST_END = 3, 4  # letters that must be left
NO_KEY = 0
# With more words than this, few are unknown, and the table would only cost time.
MAX_RELATED_WORDS = 50_000

# The commonest word with a key, and a second label that stands in where that word itself asks.
_RELATIVE = np.dtype([("word", "i4"), ("label", "u2"), ("other_label", "u2")])


class Relatives(NamedTuple):
    lookup: np.ndarray  # hash table from a key to its row
    rows: np.ndarray  # _RELATIVE; the last is empty


@helper
def relative_key(prefixes: np.ndarray, start: int, end: int, cut: int) -> int:
    if cut < END_CUTS:
        is_long = end - cut - start >= _LEAST_START
        return part_hash(prefixes, start, end - cut) ^ 1 if is_long else NO_KEY
    start += cut - END_CUTS
    return part_hash(prefixes, start, end) ^ 2 if end - start >= _LEAST_END else NO_KEY


@helper
def relative_label(relatives: Relatives, key: int, word: int) -> int:
    """The label of another word than `word` that has the key, or 0."""
    row = relatives.rows[find_or(relatives.lookup, key, len(relatives.rows) - 1)]
    return int64(row["other_label"] if row["word"] == word else row["label"])


@kernel
def _keys(codes: np.ndarray, ends: np.ndarray, characters: np.ndarray) -> np.ndarray:
    prefixes, keys = np.zeros(len(codes) + 1, np.int64), np.empty((len(ends), N_CUTS), np.int64)
    for at, code in enumerate(codes):
        prefixes[at + 1] = extend(prefixes[at], code + character(characters, code)["fold"])
    for word, end in enumerate(ends):
        for cut in range(N_CUTS):
            keys[word, cut] = relative_key(prefixes, ends[word - 1] + 1 if word else 0, end, cut)
    return keys


def no_relatives() -> Relatives:
    return Relatives(np.zeros(1, np.int64), np.zeros(1, _RELATIVE))


def build_relatives(
    spelled: Spelling, forms: np.ndarray, words: np.ndarray, labels: np.ndarray
) -> Relatives:
    """From entries, commonest first: each has a form, a case-folded word and a label."""
    keys = _keys(spelled.codes, spelled.ends, character_table())[forms]
    entries = np.nonzero(keys != NO_KEY)[0]
    distinct, firsts, places = np.unique(keys[keys != NO_KEY], True, True)
    rows = np.zeros(len(distinct) + 1, _RELATIVE)
    rows["word"][:-1], rows["label"][:-1] = words[entries[firsts]], labels[entries[firsts]]
    others = np.flatnonzero(words[entries] != rows["word"][places])
    shared, firsts = np.unique(places[others], return_index=True)
    rows["other_label"][shared] = labels[entries[others[firsts]]]
    return Relatives(hash_table(distinct), rows)
