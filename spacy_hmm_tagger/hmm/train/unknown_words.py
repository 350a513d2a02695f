"""Fits the unknown-word model, and its sister for known words that take a new class."""

from collections.abc import Sequence

import numpy as np

from ...compiled.jit import kernel
from ...compiled.sets import SET_BITS
from ...data.labels import Label
from ...learning.adagrad import in_steps
from ...learning.backoff import fit_shares
from ...learning.softmax import PASSES, Examples, fit_softmax, predict
from ...orthography.spelling import CAPITALISED, UNCASED
from ..parameters import ClassWeights, SuffixShares
from ..states import MAX_CLASSES
from ..unknown.features import (
    LISTED,
    LONG_SUFFIX,
    MAJOR_SHARE,
    MAX_LETTERS,
    MAX_SUFFIX,
    SHORT_SUFFIX,
    SLOT_BITS,
    SLOT_MASK,
    TYPE_BITS,
    hash_prefixes,
    suffix_key,
)
from ..unknown.model import MAX_WEIGHT_ROWS, WEIGHT_STEPS
from .examples import TrainingWords, sample_of
from .morphology import fit_values
from .signs import fit_signs

CASELESS_EVERY = 6  # one pass in so many shows a word without its letter case
_DROPOUT = 0.25
SUFFIX_SMOOTHING = 6.0
MAX_SHARES = 24  # labels for one suffix and class
PURE = 0.95  # a class with this share of its word types under one label needs no suffixes
_LEAST_TARGET = 0.1  # a class with a smaller count makes no example of a new one
_HALF_TRUST = 200  # examples at which the model of new classes is believed by half
_MANY = 16  # words seen more often than this count as equally frequent


def _numbered(slots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The commonest slots in order, and each slot's number among them from 1, or else 0."""
    uses = np.bincount(slots, minlength=SLOT_MASK + 1)
    kept = np.flatnonzero(uses)
    kept = np.sort(kept[np.argsort(-uses[kept], kind="stable")[:MAX_WEIGHT_ROWS]])
    rows = np.zeros(SLOT_MASK + 1, np.int64)
    rows[kept] = np.arange(1, len(kept) + 1)
    return kept, rows


def _in_rows(examples: Examples, rows: np.ndarray) -> Examples:
    own_rows = rows[examples.features & SLOT_MASK]
    return Examples(examples.starts, own_rows).where(own_rows > 0)


def _rounded(weights: np.ndarray) -> np.ndarray:
    """Less row 0, which stands for the features that have no weights."""
    return in_steps(weights[1:], WEIGHT_STEPS)


def fit_classes(
    known: TrainingWords, labels: Sequence[Label], for_marks: np.ndarray
) -> ClassWeights:
    """P(class | spelling), with one example for each word type, so mostly rare words."""
    forms = sample_of(np.arange(known.n_forms))
    folded = known.tokens["folded"][forms]
    alone = known.counts[folded] == known.counts[forms]
    caseless = alone & (known.tokens["case"][forms] != UNCASED)
    examples = known.features(np.append(forms, folded[caseless]))
    counts = known.class_counts(np.append(forms, folded[caseless]))[:, 1:]
    targets = counts / np.maximum(counts.sum(1, keepdims=True), 1)

    cased = np.arange(len(forms))
    other = np.where(caseless, len(forms) + np.cumsum(caseless) - 1, cased)
    passes = [np.where((cased + n) % CASELESS_EVERY, cased, other) for n in range(PASSES)]
    slots, rows = _numbered(examples.features & SLOT_MASK)
    examples = _in_rows(examples, rows)
    weights = _rounded(fit_softmax(examples, targets, len(slots) + 1, passes, _DROPOUT))
    label_values, value_weights = fit_values(known, labels, forms, examples, len(slots) + 1)
    value_weights = _rounded(value_weights)
    useful = weights.any(1) | value_weights.any(1)
    signs = fit_signs(known, labels, for_marks)
    return ClassWeights(
        known.endings, slots[useful], weights[useful], label_values, value_weights[useful], signs
    )


@kernel
def _suffix_keys(text: np.ndarray, tokens: np.ndarray, characters: np.ndarray) -> np.ndarray:
    """At [k, i] the key of the last k letters of token i, or -1."""
    keys = np.empty((MAX_SUFFIX + 1, len(tokens)), np.int64)
    prefixes = np.empty(MAX_LETTERS + 1, np.int64)
    for i in range(len(tokens)):
        length, _, _ = hash_prefixes(text, tokens[i], characters, prefixes)
        for suffix in range(MAX_SUFFIX + 1):
            keys[suffix, i] = suffix_key(prefixes, length, suffix) if suffix <= length else -1
    return keys


def fit_suffixes(known: TrainingWords) -> SuffixShares:
    """P(label | class, suffix), over word types."""
    states, entries = known.states, known.vocabulary.entries
    n_labels = len(states.label_class)
    labels = states.state_label[entries["state"]]
    weights = known.type_shares(entries)
    capitals = weights * (known.tokens["kind"][entries["form"]] == CAPITALISED)
    rates = (np.bincount(labels, capitals, n_labels) + 0.5) / (
        np.bincount(labels, weights, n_labels) + 1
    )

    classes = states.label_class[labels]
    commonest = np.zeros(states.n_classes)
    np.maximum.at(commonest, states.label_class, np.bincount(labels, weights, n_labels))
    varied = commonest < PURE * np.bincount(classes, weights, states.n_classes)
    chosen = np.union1d(sample_of(np.arange(len(labels))), np.unique(labels, return_index=True)[1])
    tokens = known.tokens[entries["form"][chosen]]
    keys = _suffix_keys(known.codes, tokens, known.vocabulary.characters)
    keys = keys << SET_BITS | classes[chosen]
    keys[1:, ~varied[classes[chosen]]] = -1
    present = keys >= 0
    outcomes, counts = (
        np.broadcast_to(own[chosen], keys.shape)[present] for own in (labels, weights)
    )
    shares = fit_shares(keys[present], outcomes, counts, SUFFIX_SMOOTHING, MAX_SHARES, keys[0])
    return SuffixShares(shares, rates)


class NewClasses:
    """The chance that a known word also has a class that it was never seen with.

    It learns from leaving one count out: a class that a word had just once was new to the rest
    of its counts. Class 0 stands for "nothing new".
    """

    def __init__(self, known: TrainingWords) -> None:
        self._known = known
        forms = sample_of(np.flatnonzero(known.counts[: known.n_forms] >= 2))
        counts = known.class_counts(forms)
        single = np.where(counts <= 1, counts, 0)
        single[:, 0] = np.maximum(1 - single.sum(1), 0)
        words, classes = np.nonzero(single >= _LEAST_TARGET)
        targets, rest = np.zeros((len(words), counts.shape[1])), counts[words]
        targets[np.arange(len(words)), classes] = single[words, classes]
        rest[np.arange(len(words)), classes] = 0
        nothing_new = classes == 0  # there, too, one count is left out
        rest[nothing_new] *= 1 - 1 / rest[nothing_new].sum(1, keepdims=True)
        examples = self._examples(forms[words], rest)
        slots, self._rows = _numbered(examples.features)
        passes = [np.arange(len(words))] * PASSES
        self._weights = fit_softmax(
            _in_rows(examples, self._rows), targets, len(slots) + 1, passes, 0.0
        )
        self._trust = len(words) / (len(words) + _HALF_TRUST)

    def _examples(self, words: np.ndarray, counts: np.ndarray) -> Examples:
        """The spelling's coarse features, and the word's classes, alone and with its suffix."""
        examples = self._known.features(words)
        names = examples.features >> SLOT_BITS
        types = names & 2**TYPE_BITS - 1
        is_suffix = names == 2 << TYPE_BITS | SHORT_SUFFIX
        suffixes = np.zeros(len(words), np.int64)
        suffixes[examples.owners[is_suffix][::2]] = examples.features[is_suffix][::2]
        examples = examples.where((types < LONG_SUFFIX) | (types == LISTED))
        totals = counts.sum(1)
        owners, classes = np.nonzero(counts)
        major = counts[owners, classes] > MAJOR_SHARE * totals[owners]
        frequency = np.log2(np.clip(totals, 1, _MANY)).astype(np.int64)
        slots = [
            examples.features,
            2 * classes + major,
            suffixes[owners] + classes,
            2 * MAX_CLASSES + frequency,
        ]
        return Examples.of(
            np.concatenate([examples.owners, owners, owners, np.arange(len(words))]),
            np.concatenate(slots) & SLOT_MASK,
            len(words),
        )

    def __call__(self, words: np.ndarray) -> np.ndarray:
        counts = self._known.class_counts(words)
        chances = predict(_in_rows(self._examples(words, counts), self._rows), self._weights)
        totals = counts.sum(1, keepdims=True)
        return chances * (self._trust * totals / (totals + 1))
