"""What training estimates and a model file holds. The kernels' tables are built from these."""

from typing import NamedTuple

import numpy as np

from ..data.strings import Strings
from ..dictionary.forms import NO_FORMS, Forms
from ..learning.backoff import Shares
from .states import States

MAX_VALUES = 64  # feature values that the unknown-word model tells apart, with 0 for none
MAX_LABEL_VALUES = 12


class SparseTable(NamedTuple):
    """The filled cells of a table, in order. A cell is row * n_columns + column."""

    cells: np.ndarray
    values: np.ndarray

    def dense(self, n_rows: int, n_columns: int) -> np.ndarray:
        table = np.zeros((n_rows, n_columns))
        table.ravel()[self.cells] = self.values
        return table


class TransitionCounts(NamedTuple):
    """The four back-off levels as counts, and the two top levels as discounted shares."""

    state_class: SparseTable  # (state, next class)
    label_label: SparseTable  # (label, next label)
    class_state: SparseTable  # (class, next state)
    class_trigram: SparseTable  # ((class, class), next class)
    pairs: SparseTable  # (state, next state): its share of P(next state | state, next class)
    followers: SparseTable  # (pair, next class): its share of P(next class | pair)


class KnownWords(NamedTuple):
    """The forms of the training data. An entry is a form with a state; they are in form order."""

    forms: Strings
    folded: np.ndarray  # by form: the number of its case-folded form
    top_classes: np.ndarray  # by case-folded form: its commonest class, or 0 if it is too rare
    entry_forms: np.ndarray
    entry_states: np.ndarray
    entry_counts: np.ndarray
    has_relatives: bool  # whether the unknown-word model looks for them


class ClassWeights(NamedTuple):
    """P(class | spelling), and the odds of feature values within a class, by regression."""

    endings: Strings  # what most often extends a known word into another, such as -s
    slots: np.ndarray  # the hashed features that have weights, in order
    weights: np.ndarray  # int8 (slot, class - 1)
    label_values: np.ndarray  # (label, k): the numbers of its feature values, from 1, or 0
    value_weights: np.ndarray  # int8 (slot, value - 1)
    sign_shares: np.ndarray  # (kind of sign, label); for those, it stands in for the regression


class SuffixShares(NamedTuple):
    """P(label | class, suffix)."""

    labels: Shares  # by suffix key << SET_BITS | class
    capital_rates: np.ndarray  # by label: how many of its rare words are capitalised


class CandidateLists(NamedTuple):
    """The states of each form and then of each case-folded form, with -ln P(state | word)."""

    sizes: np.ndarray
    states: np.ndarray
    costs: np.ndarray


class Normalisers(NamedTuple):
    """What turns P(state | word) into P(word | state). TagDictionary describes the fields."""

    log_mass: np.ndarray
    floor_labels: np.ndarray
    log_floors: np.ndarray
    log_unseen_count: float


class DictionaryWeights(NamedTuple):
    """A dictionary, and what its tags say about the labels."""

    forms: Forms
    weights: np.ndarray  # int8 (part of a tag, value of a label)
    informs_tags: bool  # or else it only gives lemmas


NO_DICTIONARY = DictionaryWeights(NO_FORMS, np.zeros((0, 0), np.int8), False)


class LexicalisedParameters(NamedTuple):
    """Of the `bigram` and `trigram` variants."""

    states: States
    transitions: TransitionCounts
    words: KnownWords
    class_weights: ClassWeights
    suffix_shares: SuffixShares
    candidates: CandidateLists
    normalisers: Normalisers
    dictionary: DictionaryWeights


class SparseEmissions(NamedTuple):
    """B by column. A word lists some states; the last column is that of the unseen words."""

    sizes: np.ndarray  # by word
    states: np.ndarray  # from 0
    probabilities: np.ndarray
    unlisted: np.ndarray  # by state: the probability of a word that does not list it

    @classmethod
    def of(cls, table: np.ndarray) -> "SparseEmissions":
        """From a dense (word, state) table."""
        words, states = np.nonzero(table)
        sizes = np.bincount(words, minlength=len(table))
        return cls(sizes, states, table[words, states], np.zeros(table.shape[1]))


class TextbookParameters(NamedTuple):
    """λ = (A, B, π), with one state for each label."""

    forms: Strings
    start: np.ndarray  # π
    transitions: np.ndarray  # A
    emissions: SparseEmissions  # B
    end: np.ndarray | None = None  # by state: P(the sentence ends | state)


Parameters = LexicalisedParameters | TextbookParameters
