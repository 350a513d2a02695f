"""Fits the guess: which labels an unseen word may have, and which new ones a known word."""

import numpy as np

from . import storage
from .arrays import starts_of, sum_by_key
from .emissions import MAX_CLUE_ROWS, SHARE_STEPS
from .kernels.features import LONG_SUFFIX, MAX_SUFFIX, SHORT_SUFFIX, SLOT_BITS, SLOT_MASK, TYPE_BITS
from .kernels.fitting import collect_suffix_keys
from .kernels.guess import WEIGHT_STEPS
from .kernels.sets import SET_BITS
from .kernels.spelling import CAPITALISED, UNCASED
from .regression import PASSES, Examples, fit_weights, predict
from .specimens import Specimens, sample_of

CASELESS_EVERY = 6  # one pass in so many shows a word without its letter case
DROPOUT = 0.25
SUFFIX_SMOOTHING = 1.0
MAX_SHARES = 12
PURE = 0.95  # a class with this share of its word types under one label needs no suffixes


def _numbered(slots: np.ndarray, least: int) -> tuple[np.ndarray, np.ndarray]:
    """The commonest slots in order, and each slot's number among them from 1, or else 0."""
    uses = np.bincount(slots, minlength=SLOT_MASK + 1)
    kept = np.flatnonzero(uses >= least)
    kept = np.sort(kept[np.argsort(-uses[kept], kind="stable")[:MAX_CLUE_ROWS]])
    rows = np.zeros(SLOT_MASK + 1, np.int64)
    rows[kept] = np.arange(1, len(kept) + 1)
    return kept, rows


def _in_rows(clues: Examples, rows: np.ndarray) -> Examples:
    features = rows[clues.features & SLOT_MASK]
    return Examples(clues.starts, features).where(features > 0)


def fit_classes(specimens: Specimens) -> storage.Fields:
    """P(class | spelling), with one example for each word type, so mostly rare words."""
    forms = sample_of(np.arange(specimens.n_forms))
    families = specimens.tokens["family"][forms]
    alone = specimens.counts[families] == specimens.counts[forms]
    caseless = alone & (specimens.tokens["case"][forms] != UNCASED)
    clues = specimens.clues(np.append(forms, families[caseless]))
    counts = specimens.class_counts(np.append(forms, families[caseless]))[:, 1:]
    targets = counts / np.maximum(counts.sum(1, keepdims=True), 1)

    cased = np.arange(len(forms))
    other = np.where(caseless, len(forms) + np.cumsum(caseless) - 1, cased)
    passes = [np.where((cased + n) % CASELESS_EVERY, cased, other) for n in range(PASSES)]
    slots, rows = _numbered(clues.features & SLOT_MASK, least=1)
    weights = fit_weights(_in_rows(clues, rows), targets, len(slots) + 1, passes, DROPOUT)[1:]
    weights = np.clip(np.rint(weights * WEIGHT_STEPS), -127, 127).astype(np.int8)
    useful = weights.any(1)
    fields: storage.Fields = {"endings": specimens.endings, "clue_weights": weights[useful]}
    storage.put_sorted(fields, "clue_slots", slots[useful])
    return fields


def fit_suffixes(specimens: Specimens) -> storage.Fields:
    """P(label | class, suffix), over word types."""
    states, entries = specimens.states, specimens.vocabulary.entries
    n_labels = len(states.label_class)
    labels = states.state_label[entries["state"]]
    weights = entries["count"] / np.maximum(specimens.counts[entries["form"]], 1)
    capitals = weights * (specimens.tokens["kind"][entries["form"]] == CAPITALISED)
    rates = (np.bincount(labels, capitals, n_labels) + 0.5) / (
        np.bincount(labels, weights, n_labels) + 1
    )

    classes = states.label_class[labels]
    commonest = np.zeros(states.n_classes)
    np.maximum.at(commonest, states.label_class, np.bincount(labels, weights, n_labels))
    varied = commonest < PURE * np.bincount(classes, weights, states.n_classes)
    chosen = np.union1d(sample_of(np.arange(len(labels))), np.unique(labels, return_index=True)[1])
    keys = np.full((MAX_SUFFIX + 1, len(chosen)), -1)
    tokens = specimens.tokens[entries["form"][chosen]]
    collect_suffix_keys(specimens.codes, tokens, specimens.vocabulary.characters, keys)
    keys = keys << SET_BITS | classes[chosen]
    keys[1:, ~varied[classes[chosen]]] = -1
    present = keys >= 0
    cells, counts = sum_by_key(
        (keys * n_labels + labels[chosen])[present],
        np.broadcast_to(weights[chosen], keys.shape)[present],
    )
    contexts, owners = np.unique(cells // n_labels, return_inverse=True)
    totals = np.bincount(owners, counts)
    # The empty suffix has nothing below it to leave a share to.
    left = SUFFIX_SMOOTHING * np.maximum(np.bincount(owners, np.minimum(counts, 1)), 1)
    left[np.isin(contexts, keys[0])] = 0
    shares = counts / (totals + left)[owners]
    order = np.lexsort((-shares, owners))
    kept = order[np.arange(len(order)) - starts_of(np.bincount(owners))[owners] < MAX_SHARES]
    fields: storage.Fields = {
        "capital_rates": rates,
        "suffix_sizes": np.bincount(owners[kept]).astype(np.uint8),
        "suffix_labels": (cells[kept] % n_labels).astype(np.uint16),
        "suffix_shares": np.clip(shares[kept] * SHARE_STEPS, 1, SHARE_STEPS - 1).astype(np.uint16),
    }
    storage.put_sorted(fields, "suffix_keys", contexts)
    return fields


class NewClasses:
    """The chance that a known word also has a class that it was never seen with.

    It learns from leaving one count out: a class that a word had just once was new to the rest
    of its counts. Class 0 stands for "nothing new".
    """

    def __init__(self, specimens: Specimens) -> None:
        self._specimens = specimens
        forms = sample_of(np.flatnonzero(specimens.counts[: specimens.n_forms] >= 2))
        counts = specimens.class_counts(forms)
        single = np.where(counts <= 1, counts, 0)
        single[:, 0] = np.maximum(1 - single.sum(1), 0)
        words, classes = np.nonzero(single >= 0.1)
        targets, rest = np.zeros((len(words), counts.shape[1])), counts[words]
        targets[np.arange(len(words)), classes] = single[words, classes]
        rest[np.arange(len(words)), classes] = 0
        nothing_new = classes == 0  # there, too, one count is left out
        rest[nothing_new] *= 1 - 1 / rest[nothing_new].sum(1, keepdims=True)
        clues = self._clues(forms[words], rest)
        slots, self._rows = _numbered(clues.features, least=1)
        passes = [np.arange(len(words))] * PASSES
        self._weights = fit_weights(
            _in_rows(clues, self._rows), targets, len(slots) + 1, passes, 0.0
        )
        self._trust = len(words) / (len(words) + 200)  # an untrained model expects anything

    def _clues(self, words: np.ndarray, counts: np.ndarray) -> Examples:
        """The coarse clues of the spelling, and the word's classes, alone and with its suffix."""
        clues = self._specimens.clues(words)
        names = clues.features >> SLOT_BITS
        is_suffix = names == 2 << TYPE_BITS | SHORT_SUFFIX
        suffixes = np.zeros(len(words), np.int64)
        suffixes[clues.owners[is_suffix][::2]] = clues.features[is_suffix][::2]
        clues = clues.where(names & (2**TYPE_BITS - 1) < LONG_SUFFIX)
        totals = counts.sum(1)
        owners, classes = np.nonzero(counts)
        major = counts[owners, classes] > 0.4 * totals[owners]
        frequency = np.log2(np.clip(totals, 1, 16)).astype(np.int64)
        features = [
            clues.features,
            2 * classes + major,
            suffixes[owners] + classes,
            128 + frequency,
        ]
        return Examples.of(
            np.concatenate([clues.owners, owners, owners, np.arange(len(words))]),
            np.concatenate(features) & SLOT_MASK,
            len(words),
        )

    def __call__(self, words: np.ndarray) -> np.ndarray:
        counts = self._specimens.class_counts(words)
        chances = predict(_in_rows(self._clues(words, counts), self._rows), self._weights)
        totals = counts.sum(1, keepdims=True)
        return chances * (self._trust * totals / (totals + 1))
