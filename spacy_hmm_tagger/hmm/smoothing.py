"""Smoothed transition tables, from counts of (state, state, next class).

Every level is interpolated with the one below it in the manner of Witten and Bell: a context
leaves more to its lower level the more distinct outcomes it has had.
"""

import numpy as np

from ..compiled.hashing import hash_table
from ..compiled.sets import SET_BITS, numbering
from ..data.arrays import log
from ..errors import require_intact
from ..learning.backoff import witten_bell
from .parameters import TransitionCounts
from .states import BOUNDARY, States
from .transitions import AFTER_CLASS, HISTORY_NORM, NEXT_CLASS, PAIR, PAIR_BACKOFF, Transitions

# How many counts each distinct outcome of a context leaves to the level below.
CLASS_SMOOTHING = 5.0
TRIGRAM_SMOOTHING = 8.0
LABEL_SMOOTHING = 10.0
STATE_SMOOTHING = 15.0
TRIGRAM_POWER = 0.8  # damps the trigram factor, which partly repeats what the state has said
CONTINUE = 0.1  # the chance that another sentence follows, where no boundary is given


def _smoothed(
    counts: np.ndarray, groups: np.ndarray, lower: np.ndarray, smoothing: float
) -> np.ndarray:
    """P(column | row, the column's group), given the same at the lower level."""
    n_groups = int(groups.max()) + 1
    cells = np.flatnonzero(counts > 0)
    rows, columns = np.divmod(cells, counts.shape[1])
    contexts = rows * n_groups + groups[columns]
    shares, weights = witten_bell(
        contexts, counts.ravel()[cells], len(counts) * n_groups, smoothing
    )
    table = weights.reshape(-1, n_groups).take(groups, axis=1)
    table *= lower
    table.ravel()[cells] += shares
    return table


def _summed_rows(counts: np.ndarray, row_class: np.ndarray) -> np.ndarray:
    return np.array([counts[row_class == c].sum(0) for c in range(row_class.max() + 1)])


def _class_tables(
    counted: TransitionCounts, states: States
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """P(class' | state), the factor for the class before, and what renormalises their product."""
    n, state_class = states.n_classes, states.state_class
    next_counts = counted.state_class.dense(len(states), n)
    one_group = np.zeros(n, np.int64)
    unigram = (next_counts.sum(0) + 0.1) / (next_counts.sum() + 0.1 * n)

    def by_class(counts: np.ndarray) -> np.ndarray:
        return _smoothed(_summed_rows(counts, state_class), one_group, unigram, CLASS_SMOOTHING)

    # A rare state resembles the typical state of its class more than the frequent ones.
    typical = by_class(np.minimum(next_counts, np.sqrt(next_counts)))
    next_class = _smoothed(next_counts, one_group, typical[state_class], CLASS_SMOOTHING)
    next_class[BOUNDARY, BOUNDARY] = 0  # no sentence is empty
    next_class[BOUNDARY] /= next_class[BOUNDARY].sum()

    # With no counts, as in the bigram variant, every factor is 1.
    bigram = np.tile(by_class(next_counts), (n, 1))
    trigram = _smoothed(counted.class_trigram.dense(n * n, n), one_group, bigram, TRIGRAM_SMOOTHING)
    factors = ((trigram / bigram) ** TRIGRAM_POWER).reshape(n, n, n)
    norms = np.ones_like(next_class)
    for c in range(1, n):
        norms[state_class == c] = next_class[state_class == c] @ factors[:, c].T
    return next_class, factors, norms


def _state_tables(
    counted: TransitionCounts, states: States, state_mass: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """P(label' | label, class') and P(state' | label', class)."""
    label_class, state_label = states.label_class, states.state_label
    label_mass = np.bincount(state_label, state_mass)
    counts = counted.label_label.dense(len(label_class), len(label_class))
    unigram = label_mass / np.bincount(label_class, label_mass)[label_class]
    by_class = _smoothed(_summed_rows(counts, label_class), label_class, unigram, LABEL_SMOOTHING)
    label_transitions = _smoothed(counts, label_class, by_class[label_class], LABEL_SMOOTHING)
    counts = counted.class_state.dense(states.n_classes, len(states))
    return label_transitions, _smoothed(
        counts, state_label, state_mass / label_mass[state_label], STATE_SMOOTHING
    ).T


def _backoff_weights(contexts: np.ndarray, shares: np.ndarray, n_contexts: int) -> np.ndarray:
    weights = 1.0 - np.bincount(contexts, shares, n_contexts)
    require_intact((weights > 0).all(), "its shares sum to more than 1")
    return weights


def build_transitions(
    counted: TransitionCounts, states: States, state_mass: np.ndarray
) -> Transitions:
    n_states, n_classes, state_class = len(states), states.n_classes, states.state_class
    next_class, factors, norms = _class_tables(counted, states)
    label_transitions, after_class = _state_tables(counted, states, state_mass)

    (first, second), shares = np.divmod(counted.pairs.cells, n_states), counted.pairs.values
    n_pairs, first_class, second_class = len(first), state_class[first], state_class[second]
    pairs = np.zeros(n_pairs, PAIR)
    contexts = first * n_classes + second_class
    backoff = _backoff_weights(contexts, shares, n_states * n_classes)
    lower = label_transitions[states.state_label[first], states.state_label[second]]
    pairs["log_next_state"] = log(
        shares + backoff[contexts] * lower * after_class[second, first_class]
    )

    pair_of, following = np.divmod(counted.followers.cells, n_classes)
    shares = counted.followers.values
    weights = _backoff_weights(pair_of, shares, n_pairs)
    lower = next_class.ravel()[(second * n_classes)[pair_of] + following]
    histories = (first_class * n_classes + second_class) * n_classes
    lower *= factors.ravel()[histories[pair_of] + following]
    followers = shares + (weights / norms[second, first_class])[pair_of] * lower
    pairs["log_backoff"] = log(weights)
    places = numbering(pair_of << SET_BITS | following, n_pairs)
    pairs["followers"], pairs["first_follower"] = places.T

    by_class = np.empty((n_states, n_classes, 4), np.float32)
    by_class[..., NEXT_CLASS] = next_class
    by_class[..., HISTORY_NORM] = norms
    by_class[..., PAIR_BACKOFF] = backoff.reshape(n_states, n_classes)
    by_class[..., AFTER_CLASS] = after_class
    return Transitions(
        state_label=states.state_label.astype(np.uint16),
        state_class=state_class.astype(np.uint8),
        by_class=log(by_class),
        log_label_transitions=np.log(label_transitions, out=label_transitions),
        log_trigrams=log(factors.astype(np.float32)),
        pair_index=hash_table(first << 16 | second),
        pairs=np.append(np.zeros(1, PAIR), pairs),
        log_followers=log(np.append(1, followers).astype(np.float32)),
        log_ends=np.zeros(n_states),
        log_continue=float(np.log(CONTINUE)),
        log_stop=float(np.log1p(-CONTINUE)),
    )
