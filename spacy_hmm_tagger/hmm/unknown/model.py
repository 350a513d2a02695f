"""The tables of the unknown-word model."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...compiled.hashing import hash_table, hash_text
from ...compiled.instructions import LANES, padded
from ...compiled.jit import helper, kernel
from ...compiled.sets import SET_BITS, number_of, numbering
from ...data.labels import Label
from ...data.strings import Strings
from ...learning.backoff import Backoff, build_backoff
from ..parameters import ClassWeights, KnownWords, SuffixShares
from ..states import States
from ..vocabulary import Vocabulary
from .features import MAX_FEATURES, OUTLINE_SIZE, SLOT_BITS, SLOT_MASK, find_features, outline_word

WEIGHT_STEPS = 16  # stored weights and costs count in this many steps to a nat
MAX_WEIGHT_ROWS = 2**16 - 1
_LETTER_OR_DIGIT = re.compile(r"^(?!-[LR].B-$).*[^\W_]")  # Penn spells its brackets


class UnknownWordModel(NamedTuple):
    """P(class | word) by logistic regression, and P(label | class, word) by suffixes."""

    n_classes: int
    slot_rows: np.ndarray  # a numbering of the slots: their rows of `weights`; row 0 is zeros
    weights: np.ndarray  # int8 (row, the classes and then the values), padded to whole LANES
    label_values: np.ndarray  # (label, k): the columns of its feature values, or a column of zeros
    endings: np.ndarray  # (ending, [hash, length]): what most often extends a known word
    suffix_index: np.ndarray  # hash table from a suffix key to its row of `contexts`
    contexts: np.ndarray  # a numbering of (suffix, class); the last row is empty
    suffix_labels: Backoff
    sign_shares: np.ndarray  # (kind of sign, label)
    for_marks: np.ndarray  # by label: whether it is one of punctuation or symbols
    suits: np.ndarray  # (whether a word is marks alone, class): 1 if the class may have it
    capital_rates: np.ndarray
    state_label: np.ndarray
    state_class: np.ndarray


def ending_table(endings: Strings) -> np.ndarray:
    """The hash and length of each ending."""
    rows = [(hash_text(ending), len(ending)) for ending in endings.tolist()]
    return np.array(rows, np.int64).reshape(-1, 2)


def labels_for_marks(labels: Sequence[Label], words: KnownWords, states: States) -> np.ndarray:
    """By their UPOS; or, where there is none, by whether most of their tokens are marks alone."""
    if any(label.pos for label in labels):
        return np.array([label.pos in ("PUNCT", "SYM") for label in labels])
    are_marks = ~words.forms.test(_LETTER_OR_DIGIT.search)[words.entry_forms]
    own = states.state_label[words.entry_states]
    return np.bincount(own, words.entry_counts * (2 * are_marks - 1), len(labels)) > 0


def _suits(for_marks: np.ndarray, states: States) -> np.ndarray:
    table = np.zeros((2, states.n_classes), np.uint8)
    table[for_marks[1:].astype(int), states.label_class[1:]] = 1
    table[~table.any(1), 1:] = 1  # a corpus may have no marks, or nothing else
    return table


def build_unknown_word_model(
    classes: ClassWeights, suffixes: SuffixShares, states: States, for_marks: np.ndarray
) -> UnknownWordModel:
    n_classes, n_values = states.n_classes, classes.value_weights.shape[1]
    weights = np.zeros(
        (len(classes.slots) + 1, padded(n_classes + n_values + (n_values > 0), LANES)), np.int8
    )
    weights[1:, 1:n_classes] = classes.weights
    weights[1:, n_classes + 1 : n_classes + 1 + n_values] = classes.value_weights
    contexts = suffixes.labels.contexts
    keys, rows = np.unique(contexts >> SET_BITS, return_inverse=True)
    return UnknownWordModel(
        n_classes=states.n_classes,
        slot_rows=numbering(classes.slots, 2 ** (SLOT_BITS - SET_BITS)),
        weights=weights,
        label_values=(classes.label_values + n_classes).astype(np.uint8),
        endings=ending_table(classes.endings),
        suffix_index=hash_table(keys),
        contexts=numbering(rows << SET_BITS | contexts % 2**SET_BITS, len(keys) + 1),
        suffix_labels=build_backoff(suffixes.labels),
        sign_shares=classes.sign_shares,
        for_marks=for_marks,
        suits=_suits(for_marks, states),
        capital_rates=suffixes.capital_rates,
        state_label=states.state_label.astype(np.uint16),
        state_class=states.state_class.astype(np.uint8),
    )


@helper
def weight_row(slot_rows: np.ndarray, feature: int) -> int:
    return number_of(slot_rows, (feature & SLOT_MASK) >> SET_BITS, feature & 2**SET_BITS - 1)


@kernel
def weight_rows(slot_rows: np.ndarray, features: np.ndarray) -> np.ndarray:
    rows = np.empty(len(features), np.int64)
    for i in range(len(features)):
        rows[i] = weight_row(slot_rows, features[i])
    return rows


@kernel
def collect_features(
    text: np.ndarray,
    tokens: np.ndarray,
    vocabulary: Vocabulary,
    endings: np.ndarray,
    state_class: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return (starts, features): token i has features[starts[i]:starts[i + 1]]."""
    starts = np.zeros(len(tokens) + 1, np.int64)
    features = np.empty(len(tokens) * MAX_FEATURES, np.int64)
    outline = np.empty(OUTLINE_SIZE, np.int64)
    for i in range(len(tokens)):
        own = features[starts[i] :]
        outline_word(text, tokens[i], vocabulary, endings, outline)
        n = find_features(tokens[i], outline, vocabulary, endings, state_class, own)
        starts[i + 1] = starts[i] + n
    return starts, features[: starts[-1]]
