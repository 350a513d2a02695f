"""Estimates B: lists each known word's states, and sums each state's row to normalise it."""

import numpy as np

from ...data.arrays import owners_of
from ...data.labels import Label
from ...orthography.spelling import KINDS, NUMERIC, PLAIN, UNCASED
from ..candidates import EXP_OF_MINUS, MAX_LISTED, list_known_words
from ..parameters import CandidateLists, Normalisers
from ..states import generic_state
from ..unknown.model import UnknownWordModel
from .examples import TrainingWords
from .unknown_words import NewClasses

FLOOR = 1e-4  # the count that a word has of all the labels that nothing suggests for it
_BACKGROUND_SHARE = 0.05  # of the unseen words follow the labels' frequencies, not the rare words
_WORDS_AT_ONCE = 16_384


def list_candidates(words: TrainingWords, model: UnknownWordModel) -> CandidateLists:
    new_classes = NewClasses(words)
    parts = []
    for first in range(0, len(words.tokens), _WORDS_AT_ONCE):
        chosen = np.arange(first, min(first + _WORDS_AT_ONCE, len(words.tokens)))
        states = np.empty(len(chosen) * MAX_LISTED + 1, np.uint16)
        costs = np.empty(len(states), np.uint8)
        tokens, new = words.tokens[chosen], new_classes(chosen)
        starts = np.zeros(len(chosen) + 1, np.int64)
        list_known_words(
            words.codes, tokens, chosen - first, words.vocabulary, model, new, starts, states, costs
        )
        sizes = np.diff(starts).astype(np.uint8)
        parts.append((sizes, states[: sizes.sum()].copy(), costs[: sizes.sum()].copy()))
    return CandidateLists(*map(np.concatenate, zip(*parts, strict=True)))


def _floor_labels(words: TrainingWords, labels: list[Label], counts: np.ndarray) -> np.ndarray:
    """For each tag and each UPOS, the label that the most words have. The commonest come first."""
    entry_labels = words.states.state_label[words.vocabulary.entries["state"]]
    n_words = np.bincount(entry_labels, minlength=len(labels))
    commonest: dict[tuple[str, str], int] = {}
    for number in (np.argsort(-n_words[1:], kind="stable") + 1).tolist():
        commonest.setdefault(("tag", labels[number].tag), number)
        commonest.setdefault(("pos", labels[number].pos), number)
    floors = np.array(list(dict.fromkeys(commonest.values())))
    return floors[np.argsort(-counts[floors], kind="stable")]


class _RowSums:
    """The three parts of each state's total weight, over the words that `emitted` marks."""

    def __init__(self, words: TrainingWords, lists: CandidateLists, emitted: np.ndarray) -> None:
        self._words, self._states, self._emitted = words, lists.states, emitted
        self._owners, self._n_states = owners_of(lists.sizes), len(words.states)
        self._weights = (words.counts * emitted)[self._owners] * EXP_OF_MINUS[lists.costs]

    def _by_state(self, weights: np.ndarray) -> np.ndarray:
        return np.bincount(self._states, weights, self._n_states)

    def listed(self) -> np.ndarray:
        return self._by_state(self._weights)

    def floors(self, floor_labels: np.ndarray, floor_counts: np.ndarray) -> np.ndarray:
        """A floor state has its count from each word of its kind that does not list it."""
        tokens, floors = self._words.tokens, np.zeros(self._n_states)
        for kind in range(KINDS):
            floors[generic_state(floor_labels, kind)] = floor_counts
        state_kinds = (np.arange(self._n_states) - 1) % KINDS
        kinds = np.where(tokens["caseless"] & (tokens["kind"] != NUMERIC), PLAIN, tokens["kind"])
        n_of_kind = np.bincount(kinds[self._emitted], minlength=KINDS)[state_kinds]
        lists_it = self._emitted[self._owners] & (kinds[self._owners] == state_kinds[self._states])
        return floors * (n_of_kind - self._by_state(lists_it))

    def unseen(self, unseen_count: float, label_shares: np.ndarray) -> np.ndarray:
        """Unseen words divide among the generic states as the words seen once do."""
        states = self._words.states
        is_rare = (self._words.counts <= 1)[self._owners] & (self._states < states.n_generic)
        is_generic = np.arange(self._n_states) < states.n_generic
        background = np.where(is_generic, label_shares[states.state_label], 0)
        weights = self._by_state(self._weights * is_rare)
        weights = weights + background * (_BACKGROUND_SHARE * unseen_count + 1) / KINDS
        return unseen_count * weights / weights.sum()


def normalise(
    words: TrainingWords, lists: CandidateLists, labels: list[Label], label_counts: np.ndarray
) -> Normalisers:
    """Sum each state's weights over all words, as written and regardless of letter case."""
    label_shares = label_counts / label_counts.sum()
    floor_labels = _floor_labels(words, labels, label_counts)
    floor_counts = FLOOR * np.maximum(label_shares[floor_labels], 1e-30)
    is_form = ~words.tokens["caseless"]
    # After Good and Turing, unseen words are as frequent as all the words seen once.
    unseen_count = words.counts[is_form & (words.counts <= 1)].sum() + 1
    # Where case is ignored, a word with no cased letter is still emitted as its form.
    is_caseless = is_form == (words.tokens["case"] == UNCASED)
    masses = []
    for emitted in (is_form, is_caseless):
        sums = _RowSums(words, lists, emitted)
        mass = sums.listed() + sums.floors(floor_labels, floor_counts)
        masses.append(mass + sums.unseen(unseen_count, label_shares))
    log_mass = np.log(np.maximum(masses, 1e-12))
    return Normalisers(log_mass, floor_labels, np.log(floor_counts), float(np.log(unseen_count)))
