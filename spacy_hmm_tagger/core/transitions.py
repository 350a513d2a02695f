"""Smoothed transition tables, from counts of (state, state, next class).

Every level is interpolated with the one below it in the manner of Witten and Bell: a context
leaves more to its lower level the more distinct outcomes it has had.
"""

import numpy as np

from . import storage
from .arrays import log
from .kernels import trellis
from .kernels.hashing import hash_table
from .kernels.pruning import COST_STEPS, Sketch
from .kernels.sets import SET_BITS, numbering
from .kernels.trellis import BOUNDARY, PAIR, Transitions
from .states import States
from .steps import discounted, take_shares, take_table

CLASS_SMOOTHING = 5.0
TRIGRAM_SMOOTHING = 8.0
TRIGRAM_POWER = 0.8
LABEL_SMOOTHING = 10.0
STATE_SMOOTHING = 15.0
GO_ON = 0.1  # the chance that another sentence follows, where no boundary is given


def _smoothed(
    counts: np.ndarray, groups: np.ndarray, lower: np.ndarray, smoothing: float
) -> np.ndarray:
    """P(column | row, the column's group), given the same at the lower level."""
    n_groups = int(groups.max()) + 1
    cells = np.flatnonzero(counts > 0)
    rows, columns = np.divmod(cells, counts.shape[1])
    contexts = rows * n_groups + groups[columns]
    shares, left = discounted(contexts, counts.ravel()[cells], len(counts) * n_groups, smoothing)
    table = left.reshape(-1, n_groups).take(groups, axis=1)
    table *= lower
    table.ravel()[cells] += shares
    return table


def _summed_rows(counts: np.ndarray, row_class: np.ndarray) -> np.ndarray:
    return np.array([counts[row_class == c].sum(0) for c in range(row_class.max() + 1)])


def _class_tables(
    fields: storage.Fields, states: States
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """P(class' | state), the factor for the class before, and what renormalises their product."""
    n, state_class = states.n_classes, states.state_class
    next_counts = take_table(fields, "state_class", len(states), n)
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
    trigram = _smoothed(
        take_table(fields, "class_trigram", n * n, n), one_group, bigram, TRIGRAM_SMOOTHING
    )
    factors = ((trigram / bigram) ** TRIGRAM_POWER).reshape(n, n, n)
    norms = np.ones_like(next_class)
    for c in range(1, n):
        norms[state_class == c] = next_class[state_class == c] @ factors[:, c].T
    return next_class, factors, norms


def _state_tables(
    fields: storage.Fields, states: States, state_mass: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """P(label' | label, class') and P(state' | label', class)."""
    label_class, state_label = states.label_class, states.state_label
    label_mass = np.bincount(state_label, state_mass)
    counts = take_table(fields, "label_label", len(label_class), len(label_class))
    unigram = label_mass / np.bincount(label_class, label_mass)[label_class]
    by_class = _smoothed(_summed_rows(counts, label_class), label_class, unigram, LABEL_SMOOTHING)
    label_steps = _smoothed(counts, label_class, by_class[label_class], LABEL_SMOOTHING)
    counts = take_table(fields, "class_state", states.n_classes, len(states))
    return label_steps, _smoothed(
        counts, state_label, state_mass / label_mass[state_label], STATE_SMOOTHING
    ).T


def _left_over(contexts: np.ndarray, shares: np.ndarray, n_contexts: int) -> np.ndarray:
    left = 1.0 - np.bincount(contexts, shares, n_contexts)
    storage.require((left > 0).all(), "its shares sum to more than 1")
    return left


def build_transitions(
    fields: storage.Fields, states: States, state_mass: np.ndarray
) -> Transitions:
    n_states, n_classes, state_class = len(states), states.n_classes, states.state_class
    next_class, factors, norms = _class_tables(fields, states)
    label_steps, after_class = _state_tables(fields, states, state_mass)

    first, second, shares = take_shares(fields, "pairs", n_states, n_states)
    n_pairs, first_class, second_class = len(first), state_class[first], state_class[second]
    pairs = np.zeros(n_pairs, PAIR)
    contexts = first * n_classes + second_class
    backoff = _left_over(contexts, shares, n_states * n_classes)
    lower = label_steps[states.state_label[first], states.state_label[second]]
    pairs["log_step"] = log(shares + backoff[contexts] * lower * after_class[second, first_class])

    pair_of, following, shares = take_shares(fields, "followers", n_pairs, n_classes)
    left = _left_over(pair_of, shares, n_pairs)
    lower = next_class.ravel()[(second * n_classes)[pair_of] + following]
    lower *= factors.ravel()[
        ((first_class * n_classes + second_class) * n_classes)[pair_of] + following
    ]
    followers = shares + (left / norms[second, first_class])[pair_of] * lower
    pairs["log_backoff"] = log(left)
    pairs["followers"], firsts = numbering(pair_of << SET_BITS | following, n_pairs).T
    pairs["first_follower"] = firsts - 1

    by_class = np.empty((n_states, n_classes, 4), np.float32)
    by_class[..., trellis.NEXT_CLASS] = next_class
    by_class[..., trellis.HISTORY_NORM] = norms
    by_class[..., trellis.PAIR_BACKOFF] = backoff.reshape(n_states, n_classes)
    by_class[..., trellis.AFTER_CLASS] = after_class
    return Transitions(
        state_label=states.state_label.astype(np.uint16),
        state_class=state_class.astype(np.uint8),
        by_class=log(by_class),
        log_label_steps=np.log(label_steps, out=label_steps),
        log_trigrams=log(factors.astype(np.float32)),
        pair_index=hash_table(first << 16 | second),
        pairs=pairs,
        log_followers=log(followers.astype(np.float32)),
        log_ends=np.zeros(n_states),
        log_go_on=float(np.log(GO_ON)),
        log_stop=float(np.log1p(-GO_ON)),
    )


def plain_transitions(start: np.ndarray, steps: np.ndarray, end: np.ndarray) -> Transitions:
    """π, A and the end transition as they are, with all states in one class."""
    n_states = len(start) + 1
    table = np.zeros((n_states, n_states))
    table[BOUNDARY, 1:], table[1:, 1:] = start, steps
    return Transitions(
        state_label=np.arange(n_states, dtype=np.uint16),
        state_class=np.minimum(np.arange(n_states), 1).astype(np.uint8),
        by_class=np.zeros((n_states, 2, 4), np.float32),
        log_label_steps=log(table),
        log_trigrams=np.zeros((2, 2, 2), np.float32),
        pair_index=np.zeros(1, np.int64),
        pairs=np.zeros(0, PAIR),
        log_followers=np.zeros(0, np.float32),
        log_ends=log(np.append(0, end)),
        log_go_on=-np.inf,
        log_stop=0.0,
    )


def sketch_of(transitions: Transitions, log_mass: np.ndarray) -> Sketch:
    """The rough first-order model that prunes."""

    def costs(log_probabilities: np.ndarray) -> np.ndarray:
        scaled = np.multiply(log_probabilities, -COST_STEPS, dtype=np.float32)
        return np.clip(scaled, 0, 254, out=scaled).round(out=scaled).astype(np.uint8)

    labels, classes = transitions.state_label, transitions.state_class
    fields = (trellis.NEXT_CLASS, trellis.AFTER_CLASS)
    by_class = np.stack([costs(transitions.by_class[..., field]) for field in fields], axis=1)
    by_label = costs(transitions.log_label_steps)
    opening = by_class[BOUNDARY, 0, classes].astype(np.int16) + by_label[BOUNDARY, labels]
    go_on = round(-COST_STEPS * transitions.log_go_on) if transitions.log_go_on > -np.inf else -1
    return Sketch(
        labels,
        classes,
        by_class,
        by_label,
        opening + by_class[:, 1, BOUNDARY],
        costs(log_mass[0] - np.logaddexp.reduce(log_mass[0])),
        log_mass,
        go_on,
    )
