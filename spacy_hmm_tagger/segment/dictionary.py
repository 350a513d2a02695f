"""The tokens and words that training met, case-folded."""

import re
from typing import NamedTuple

import numpy as np

from ..compiled.hashing import AHEAD, MISSING, find_or, hash_table, part_hash, prefetch_key
from ..compiled.jit import helper, unsigned
from ..data.strings import Strings
from ..orthography.spelling import FOLDED_SALT, spell

NO_RULE = -1
_EDGE_HYPHENS = re.compile(r"^-[^\W\d]"), re.compile(r"\w-$")
_SOME_FORMS, _SOME_SHARE = 4, 0.0008  # from which something is a habit of the treebank
KNOWN_TOKEN = np.dtype(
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
    entries: np.ndarray  # KNOWN_TOKEN; the last is that of an unknown token
    edge_hyphens: tuple[bool, bool]  # whether tokens start with one, as "-je", and end so, as "il-"


def folded_keys_of(forms: Strings) -> np.ndarray:
    return spell(forms).folded_keys ^ FOLDED_SALT


def build_dictionary(forms: Strings, entries: np.ndarray) -> Dictionary:
    entries = np.append(entries, np.zeros(1, KNOWN_TOKEN))
    entries[MISSING]["rule"] = NO_RULE
    hyphenated = forms.take(np.flatnonzero(forms.contains(b"-"))).tolist()
    least = max(_SOME_FORMS, _SOME_SHARE * len(forms))
    starts, ends = (sum(map(bool, map(edge.search, hyphenated))) >= least for edge in _EDGE_HYPHENS)
    order = np.argsort(-entries["as_token"][:-1], kind="stable")  # so the commonest need one probe
    return Dictionary(hash_table(folded_keys_of(forms)[order], order), entries, (starts, ends))


@helper
def _number_of(dictionary: Dictionary, key: int) -> int:
    return find_or(dictionary.lookup, key, len(dictionary.entries) - 1)


@helper
def entry_of(dictionary: Dictionary, key: int) -> np.void:
    return dictionary.entries[unsigned(_number_of(dictionary, key))]


@helper
def find_entries(
    dictionary: Dictionary,
    hashes: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    numbers: np.ndarray,
) -> None:
    """The entries of many tokens, whose waits for memory overlap."""
    for i in range(len(numbers)):
        numbers[i] = part_hash(hashes, starts[i], ends[i])
    for i in range(len(numbers)):
        prefetch_key(dictionary.lookup, numbers[unsigned(min(i + AHEAD, len(numbers) - 1))])
        numbers[i] = _number_of(dictionary, numbers[i])


@helper
def frequency_band(count: float) -> int:
    """0 for unknown, up to 3. Training takes an example's own count off first."""
    return (count > 0.01) + (count > 2.01) + (count > 10.01)
