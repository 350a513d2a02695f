"""The known words, as the kernels look them up."""

from typing import NamedTuple

import numpy as np

from ..compiled.hashing import bloom_filter, hash_table
from ..data.arrays import log, starts_of
from ..data.strings import Strings
from ..orthography.characters import TABLED, character_table
from ..orthography.index import keys_of
from ..orthography.spelling import spell
from .casing import NEW_CASE_COSTS, SHORT_WORD
from .listings import Listings
from .parameters import KnownWords
from .relatives import Relatives, build_relatives, no_relatives
from .states import States

_ALL_CHARACTERS = 0x110000
# Typographers', typists' and Penn's spellings of a mark. One that the corpus lacks is read as
# the first of the others that it has.
_STAND_INS = {
    "“": ("``", '"'),
    "”": ("''", '"'),
    "„": ("``", '"'),
    "‘": ("`", "'"),
    "«": ("“", "``", '"'),
    "»": ("”", "''", '"'),
    "``": ("“", '"'),
    "''": ("”", '"'),
    '"': ("''", "”"),
    "—": ("--", "–", "-"),
    "–": ("--", "—", "-"),
    "(": ("-LRB-",),
    ")": ("-RRB-",),
    "[": ("-LSB-", "-LRB-", "("),
    "]": ("-RSB-", "-RRB-", ")"),
    "{": ("-LCB-", "-LRB-", "("),
    "}": ("-RCB-", "-RRB-", ")"),
    "-LRB-": ("(",),
    "-RRB-": (")",),
    "-LSB-": ("[", "("),
    "-RSB-": ("]", ")"),
    "-LCB-": ("{", "("),
    "-RCB-": ("}", ")"),
}

KNOWN_WORD = np.dtype(
    [
        ("log_count", "f8"),
        ("surprise", "f4"),  # -ln P(form | its case-folded form)
        ("folded", "i4"),
        ("first_candidate", "i4"),  # in the tag dictionary
        ("first_entry", "i4"),
        ("n_candidates", "u1"),
        ("case", "u1"),
        ("kind", "u1"),
        ("is_long", "?"),
    ],
    align=True,
)
ENTRY = np.dtype([("form", "i4"), ("state", "i4"), ("count", "f8")])


class Vocabulary(NamedTuple):
    """Words are numbered: first the forms, then the case-folded forms, then one sentinel."""

    characters: np.ndarray  # CHARACTER by code point
    log_characters: np.ndarray  # ln P(character) in a word, by code point
    lookup: np.ndarray  # hash table from a word's key to its number
    folded_filter: np.ndarray  # a Bloom filter of the case-folded forms' keys
    words: np.ndarray  # KNOWN_WORD
    top_classes: np.ndarray  # hash table from such a key to the form's commonest class
    entries: np.ndarray  # ENTRY: how often a form had a state, grouped by case-folded form
    relatives: Relatives
    listings: Listings


def _character_model(codes: np.ndarray) -> np.ndarray:
    """ln P(character) in the known words, where a word's end is one. It sums to 1 over Unicode."""
    counts = np.bincount(np.minimum(codes, TABLED - 1), minlength=TABLED).astype(float)
    counts[-1] /= _ALL_CHARACTERS - TABLED + 1
    distinct = np.count_nonzero(counts)
    return np.log((counts + distinct / _ALL_CHARACTERS) / (len(codes) + distinct))


def _stand_ins(form_keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The keys of marks that may be read as other forms, and the places of those forms' keys."""
    marks = Strings.of([mark for mark, others in _STAND_INS.items() for _ in others]).hashes()
    others = Strings.of([other for others in _STAND_INS.values() for other in others]).hashes()
    forms = np.flatnonzero(np.isin(form_keys, others))
    pairs, places = np.nonzero(others[:, None] == form_keys[forms])
    return marks[pairs], forms[places]


def build_vocabulary(known: KnownWords, states: States, listings: Listings) -> Vocabulary:
    spelled, folded = spell(known.forms), known.folded
    n_forms, n_folded = len(folded), len(known.top_classes)
    entry_folded = folded[known.entry_forms]

    entries = np.empty(len(entry_folded), ENTRY)
    order = np.argsort(entry_folded, kind="stable")
    entries["form"] = known.entry_forms[order]
    entries["state"] = known.entry_states[order]
    entries["count"] = known.entry_counts[order]

    words = np.zeros(n_forms + n_folded + 1, KNOWN_WORD)
    form_counts = np.bincount(known.entry_forms, known.entry_counts)
    folded_counts = np.bincount(entry_folded, known.entry_counts)
    words["log_count"][:-1] = log(np.append(form_counts, folded_counts))
    words["first_entry"][n_forms:] = starts_of(np.bincount(entry_folded))
    forms = words[:n_forms]
    pseudo_counts = np.exp(-NEW_CASE_COSTS)[spelled.cases]
    forms["surprise"] = log((folded_counts[folded] + 1) / (form_counts + pseudo_counts))
    forms["folded"], forms["case"], forms["kind"] = n_forms + folded, spelled.cases, spelled.kinds
    forms["is_long"] = spelled.ends - spelled.starts > SHORT_WORD

    characters = character_table(), _character_model(spelled.codes)
    folded_keys = np.empty(n_folded, np.int64)
    folded_keys[folded] = spelled.folded_keys
    form_keys, form_numbers = keys_of(known.forms)
    mark_keys, mark_forms = _stand_ins(form_keys)
    lookup = hash_table(
        np.concatenate([form_keys, folded_keys, mark_keys]),
        np.concatenate([form_numbers, n_forms + np.arange(n_folded), form_numbers[mark_forms]]),
    )
    top_classes = hash_table(folded_keys, known.top_classes)
    relatives = no_relatives()
    if known.has_relatives:
        order = np.argsort(-known.entry_counts, kind="stable")
        order = order[known.top_classes[entry_folded[order]] > 0]
        labels = states.state_label[known.entry_states[order]]
        own_words = n_forms + entry_folded[order]
        relatives = build_relatives(spelled, known.entry_forms[order], own_words, labels)
    folded_filter = bloom_filter(folded_keys)
    return Vocabulary(
        *characters, lookup, folded_filter, words, top_classes, entries, relatives, listings
    )
