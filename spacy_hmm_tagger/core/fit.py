"""From a tally to the stored tables of the `bigram` and `trigram` variants."""

import numpy as np

from . import storage
from .arrays import owners_of
from .emissions import build_guess
from .fit_guess import NewClasses, fit_classes, fit_suffixes
from .kernels.fitting import collect_lists
from .kernels.guess import EXP_OF_MINUS, MAX_CLASSES, MAX_LISTED, Guess, generic_state
from .kernels.spelling import KINDS, NUMERIC, PLAIN, UNCASED
from .labels import Label, assign_classes
from .specimens import Specimens
from .states import choose_states
from .steps import count_steps
from .tally import Tally
from .text import END
from .vocabulary import build_vocabulary, find_families, spell, vocabulary_fields

FLOOR = 1e-4
_WORDS_AT_ONCE = 16_384


def fit_tables(tally: Tally, trigram: bool) -> storage.Fields:
    forms, labels, counts = tally.entry_words[1:], tally.entry_labels[1:], tally.entry_counts[1:]
    label_counts = np.bincount(labels, counts, len(tally.labels))
    label_class = np.append(0, assign_classes(tally.labels[1:], label_counts[1:], MAX_CLASSES - 1))
    text = "".join(word + END for word in tally.words)
    spelled = spell(text)
    families = find_families(spelled)
    states, entry_states = choose_states(
        label_class, families[forms], labels, spelled.kinds[forms], counts
    )

    fields = states.to_fields() | count_steps(tally, states, entry_states, trigram)
    fields |= vocabulary_fields(text, families, forms, entry_states, counts)
    specimens = Specimens(text, spelled, build_vocabulary(fields, states), states)
    fields |= fit_classes(specimens) | fit_suffixes(specimens)
    lists = _list_known_words(specimens, build_guess(fields, states))
    fields["list_sizes"], fields["list_states"], fields["list_costs"] = lists
    return fields | _normalise(specimens, *lists, tally.labels, label_counts)


def _list_known_words(
    specimens: Specimens, guess: Guess
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    new_classes = NewClasses(specimens)
    parts = []
    for first in range(0, len(specimens.tokens), _WORDS_AT_ONCE):
        words = np.arange(first, min(first + _WORDS_AT_ONCE, len(specimens.tokens)))
        states = np.empty(len(words) * MAX_LISTED + 1, np.uint16)
        costs = np.empty(len(states), np.uint8)
        tokens, vocabulary, new = specimens.tokens[words], specimens.vocabulary, new_classes(words)
        collect_lists(specimens.codes, tokens, words - first, vocabulary, guess, new, states, costs)
        sizes = tokens["n_listed"].astype(np.uint8)
        parts.append((sizes, states[: sizes.sum()].copy(), costs[: sizes.sum()].copy()))
    sizes, states, costs = map(np.concatenate, zip(*parts, strict=True))
    return sizes, states, costs


def _floor_labels(labels: list[Label], counts: np.ndarray) -> np.ndarray:
    """For each tag and each UPOS, the label that the most words have."""
    commonest: dict[tuple[int, str], int] = {}
    for number in (np.argsort(-counts[1:], kind="stable") + 1).tolist():
        commonest.setdefault((0, labels[number].tag), number)
        commonest.setdefault((1, labels[number].pos), number)
    return np.array(list(dict.fromkeys(commonest.values())))


def _normalise(
    specimens: Specimens,
    sizes: np.ndarray,
    listed: np.ndarray,
    costs: np.ndarray,
    labels: list[Label],
    label_counts: np.ndarray,
) -> storage.Fields:
    """Sum each state's weights over all words, as written and regardless of letter case."""
    states, tokens, counts = specimens.states, specimens.tokens, specimens.counts
    entry_labels = states.state_label[specimens.vocabulary.entries["state"]]
    floor_labels = _floor_labels(labels, np.bincount(entry_labels, minlength=len(labels)))
    label_shares = label_counts / label_counts.sum()
    floor_labels = floor_labels[np.argsort(-label_counts[floor_labels], kind="stable")]
    floors = np.zeros(len(states))
    for kind in range(KINDS):
        floors[generic_state(floor_labels, kind)] = FLOOR * label_shares[floor_labels]  # type: ignore[arg-type]
    state_kinds = (np.arange(len(states)) - 1) % KINDS
    floor_kinds = np.where(tokens["caseless"] & (tokens["kind"] != NUMERIC), PLAIN, tokens["kind"])
    owners, shares = owners_of(sizes), EXP_OF_MINUS[costs]
    generic = listed < states.n_generic
    is_floor = floor_kinds[owners] == state_kinds[listed]

    # Unseen words are as many as the words seen once, and share their states in the same way.
    is_form = ~tokens["caseless"]
    unseen_count = counts[is_form & (counts <= 1)].sum() + 1
    background = np.where(
        np.arange(len(states)) < states.n_generic, label_shares[states.state_label], 0
    )
    masses = []
    for emitted in (is_form, is_form == (tokens["case"] == UNCASED)):
        weights = (counts * emitted)[owners] * shares
        mass = np.bincount(listed, weights, len(states))
        n_unlisted = np.bincount(floor_kinds[emitted], minlength=KINDS)[state_kinds]
        n_unlisted = n_unlisted - np.bincount(listed, is_floor & emitted[owners], len(states))
        unseen = np.bincount(listed, weights * (generic & (counts <= 1)[owners]), len(states))
        unseen = unseen + background * (0.05 * unseen_count + 1) / KINDS
        masses.append(mass + floors * n_unlisted + unseen_count * unseen / unseen.sum())
    return {
        "log_mass": np.log(np.maximum(masses, 1e-12)),
        "floor_labels": floor_labels.astype(np.uint16),
        "log_floors": np.log(FLOOR * label_shares[floor_labels]),
        "log_unseen_count": np.log([unseen_count]),
    }
