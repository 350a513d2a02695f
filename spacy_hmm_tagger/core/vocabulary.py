"""Builds the kernels' view of the known words."""

from functools import cache
from typing import NamedTuple

import numpy as np

from . import storage
from .arrays import count_table, log, starts_of
from .kernels import spelling
from .kernels.candidates import NEW_CASE_COSTS
from .kernels.hashing import hash_table, sieve_of
from .kernels.spelling import CHARACTER, ENTRY, WORD, Vocabulary
from .states import States
from .text import END, code_points

_TABLED_CHARACTERS = 0x20000  # no character beyond has a case
_ALL_CHARACTERS = 0x110000
# Upper case merges these letters; the quotation marks differ only in looks.
_FOLDS = {"ı": "i", "ς": "σ", "“": '"', "”": '"', "„": '"', "‘": "'"}
# Typographers' and typists' spellings of a mark. One that the corpus lacks is read as the first
# of the others that it has.
_STAND_INS = {
    "“": ("``", '"'),
    "”": ("''", '"'),
    "„": ("``", '"'),
    "‘": ("`", "'"),
    "``": ("“", '"'),
    "''": ("”", '"'),
    '"': ("''", "”"),
    "…": ("...",),
    "...": ("…",),
    "—": ("--", "–", "-"),
    "–": ("--", "—", "-"),
    "(": ("-LRB-",),
    ")": ("-RRB-",),
}


class Spelling(NamedTuple):
    ends: np.ndarray
    form_keys: np.ndarray
    family_keys: np.ndarray
    cases: np.ndarray
    kinds: np.ndarray


@cache
def _characters() -> np.ndarray:
    codes = np.arange(_TABLED_CHARACTERS, dtype="<i4")
    everything = codes.tobytes().decode("utf-32-le", "surrogatepass")
    # İ is the one letter whose lower case is two.
    folded = code_points(everything.replace("İ", "i").lower()).copy()
    letters = codes.view("<U1")
    table = np.zeros(len(codes), CHARACTER)
    table["category"] = np.select(
        [
            folded != codes,
            np.char.islower(letters),
            np.char.isdigit(letters),
            np.char.isalpha(letters),
        ],
        [spelling.BIG, spelling.SMALL, spelling.DIGIT, spelling.LETTER],
    )
    table["category"][-1] = spelling.LETTER
    folded[list(map(ord, _FOLDS))] = list(map(ord, _FOLDS.values()))
    table["fold"] = folded - codes
    return table


def spell(text: str) -> Spelling:
    spelled = np.empty((len(Spelling._fields), text.count(END)), np.int64)
    spelling.spell(code_points(text), _characters(), spelled)
    return Spelling(*spelled)


def find_families(spelled: Spelling) -> np.ndarray:
    """Number each form's family, in order of first appearance."""
    _, firsts, places = np.unique(spelled.family_keys, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[places]


def vocabulary_fields(
    text: str, families: np.ndarray, forms: np.ndarray, states: np.ndarray, counts: np.ndarray
) -> storage.Fields:
    """What is stored: the forms, their families, and each form's states with their counts."""
    fields: storage.Fields = {
        "words": text,
        "family_steps": np.diff(families, prepend=0),
        "entry_sizes": np.bincount(forms).astype(np.uint16),
        "entry_states": states.astype(np.uint16),
    }
    storage.put_counts(fields, "entry_counts", counts)
    return fields


def _character_model(text: str) -> np.ndarray:
    """ln P(character) in the known words, where END counts as one. It sums to 1 over Unicode."""
    codes = np.minimum(code_points(text), _TABLED_CHARACTERS - 1)
    counts = np.bincount(codes, minlength=_TABLED_CHARACTERS).astype(float)
    counts[-1] /= _ALL_CHARACTERS - _TABLED_CHARACTERS + 1
    new = np.count_nonzero(counts)
    return np.log((counts + new / _ALL_CHARACTERS) / (len(codes) + new))


def _stand_ins(text: str) -> tuple[np.ndarray, np.ndarray]:
    """The keys of marks that are read as other forms, and the numbers of those forms."""
    text = END + text
    marks, forms = [], []
    for mark, others in _STAND_INS.items():
        places = (text.find(END + other + END) for other in others)
        place = next((place for place in places if place >= 0), None)
        if place is not None:
            marks.append(mark + END)
            forms.append(text.count(END, 0, place))
    return spell("".join(marks)).form_keys, np.array(forms, np.int64)


def build_vocabulary(fields: storage.Fields, states: States) -> Vocabulary:
    text = storage.take_text(fields, "words")
    storage.require(text.endswith(END), "it has no words")
    spelled = spell(text)
    n_forms = len(spelled.ends)
    families = np.cumsum(storage.take(fields, "family_steps", "i8", (n_forms,), -n_forms, n_forms))
    in_range = families.min() >= 0 and families.max() < n_forms
    storage.require(in_range and np.bincount(families).all(), "a family has no word")
    n_families = int(families.max()) + 1
    sizes = storage.take(fields, "entry_sizes", "u2", (n_forms,), least=1)
    entry_states = storage.take(
        fields, "entry_states", "u2", (int(sizes.sum()),), 1, len(states) - 1
    )
    counts = storage.take_counts(fields, "entry_counts", len(entry_states))
    forms = np.repeat(np.arange(n_forms), sizes)
    entry_families = families[forms]

    entries = np.empty(len(forms), ENTRY)
    order = np.argsort(entry_families, kind="stable")
    entries["form"], entries["state"], entries["count"] = (
        forms[order],
        entry_states[order],
        counts[order],
    )

    words = np.zeros(n_forms + n_families + 1, WORD)
    form_counts, family_counts = np.bincount(forms, counts), np.bincount(entry_families, counts)
    words["log_count"][:-1] = log(np.append(form_counts, family_counts))
    expected = np.exp(-NEW_CASE_COSTS)[spelled.cases]
    words["surprise"][:n_forms] = log((family_counts[families] + 1) / (form_counts + expected))
    words["family"][:n_forms] = n_forms + families
    words["case"][:n_forms], words["kind"][:n_forms] = spelled.cases, spelled.kinds
    words["first_entry"][n_forms:] = starts_of(np.bincount(entry_families))
    if "top_classes" not in fields:  # slow to derive for a large vocabulary, so it is stored
        shape = (n_families, states.n_classes)
        by_class = count_table(entry_families, states.state_class[entry_states], counts, shape)
        fields["top_classes"] = by_class.argmax(1).astype(np.uint8)
    top_classes = storage.take(fields, "top_classes", "u1", (n_families,), 1, states.n_classes - 1)
    top_classes = np.pad(top_classes, (n_forms, 1))

    characters = _characters().copy()
    characters["log_probability"] = _character_model(text)
    family_keys = np.empty(n_families, np.int64)
    family_keys[families] = spelled.family_keys
    mark_keys, mark_forms = _stand_ins(text)
    index = hash_table(
        np.concatenate([spelled.form_keys, family_keys, mark_keys]),
        np.append(np.arange(n_forms + n_families), mark_forms),
    )
    return Vocabulary(characters, index, sieve_of(family_keys), words, top_classes, entries)
