"""Smoothed transition tables, from counts of (state, state, next class).

Every level is interpolated with the one below it in the manner of Witten and Bell: a context
leaves more to its lower level the more distinct outcomes it has had.
"""

import numpy as np

from . import storage
from .arrays import count_table, log, starts_of, sum_by_key
from .kernels import trellis
from .kernels.hashing import hash_table
from .kernels.pruning import COST_STEPS, Sketch
from .kernels.trellis import BOUNDARY, PAIR, Transitions
from .states import States
from .tally import Tally

CLASS_SMOOTHING = 4.0
TRIGRAM_SMOOTHING = 5.0
TRIGRAM_POWER = 0.85
LABEL_SMOOTHING = 10.0
STATE_SMOOTHING = 15.0
PAIR_SMOOTHING = 6.0
FOLLOWER_SMOOTHING = 5.0
DISCOUNT = 0.6
GO_ON = 0.1  # the chance that another sentence follows, where no boundary is given


def count_steps(tally: Tally, states: States, entry_states: np.ndarray) -> storage.Fields:
    """Sum the windows by state. One past the last state or class stands for an unlabelled word."""
    n_states, n_classes = len(states), states.n_classes
    state_of = np.r_[BOUNDARY, entry_states, n_states]  # UNKNOWN indexes the last
    current = state_of[tally.entries]
    following = np.append(states.label_class, n_classes)[tally.next_labels]
    keys = (state_of[tally.previous] * n_states + current) * (n_classes + 1) + following
    first = tally.previous == BOUNDARY
    openings = states.state_class[current[first]] + np.int64(n_states * n_states * (n_classes + 1))
    keys, counts = sum_by_key(
        np.append(keys, openings), np.append(tally.counts, tally.counts[first])
    )
    fields: storage.Fields = {}
    storage.put_sorted(fields, "steps", keys)
    storage.put_counts(fields, "step_counts", counts)
    return fields


def _discounted(
    contexts: np.ndarray, counts: np.ndarray, n_contexts: int, smoothing: float, discount: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Each outcome's own share of its context, and what each context leaves to the lower level."""
    seen = np.minimum(counts, 1)
    distinct = np.maximum(np.bincount(contexts, seen, n_contexts), 1)
    totals = np.bincount(contexts, counts, n_contexts) + smoothing * distinct
    shares = (counts - discount * seen) / totals[contexts]
    return shares, 1.0 - np.bincount(contexts, shares, n_contexts)


def _smoothed(
    counts: np.ndarray, groups: np.ndarray, lower: np.ndarray, smoothing: float
) -> np.ndarray:
    """P(column | row, the column's group), given the same at the lower level."""
    n_groups = int(groups.max()) + 1
    cells = np.flatnonzero(counts)
    rows, columns = np.divmod(cells, counts.shape[1])
    contexts = rows * n_groups + groups[columns]
    shares, left = _discounted(contexts, counts.ravel()[cells], len(counts) * n_groups, smoothing)
    table = left.reshape(-1, n_groups).take(groups, axis=1)
    table *= lower
    table.ravel()[cells] += shares
    return table


def _class_tables(
    states: States, next_counts: np.ndarray, trigram_counts: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """P(class' | state), the factor for the class before, and what renormalises their product."""
    n, state_class = states.n_classes, states.state_class
    one_group = np.zeros(n, np.int64)
    unigram = (next_counts.sum(0) + 0.1) / (next_counts.sum() + 0.1 * n)

    def by_class(counts: np.ndarray) -> np.ndarray:
        sums = np.array([counts[state_class == c].sum(0) for c in range(n)])
        return _smoothed(sums, one_group, unigram, CLASS_SMOOTHING)

    # A rare state resembles the typical state of its class more than the frequent ones.
    typical = by_class(np.minimum(next_counts, np.sqrt(next_counts)))
    next_class = _smoothed(next_counts, one_group, typical[state_class], CLASS_SMOOTHING)
    next_class[BOUNDARY, BOUNDARY] = 0  # no sentence is empty
    next_class[BOUNDARY] /= next_class[BOUNDARY].sum()

    factors, norms = np.ones((n, n, n)), np.ones_like(next_class)
    if trigram_counts is not None:
        bigram = np.tile(by_class(next_counts), (n, 1))
        trigram = _smoothed(trigram_counts, one_group, bigram, TRIGRAM_SMOOTHING)
        factors = ((trigram / bigram) ** TRIGRAM_POWER).reshape(n, n, n)
        for c in range(1, n):
            norms[state_class == c] = next_class[state_class == c] @ factors[:, c].T
    return next_class, factors, norms


def _state_tables(
    states: States,
    state_mass: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    counts: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """P(label' | label, class') and P(state' | label', class), from counts of pairs of states."""
    label_class, state_label = states.label_class, states.state_label
    n_labels, n_classes = len(label_class), states.n_classes
    first_label, second_label = state_label[first], state_label[second]
    first_class = label_class[first_label]
    label_mass = np.bincount(state_label, state_mass)

    unigram = label_mass / np.bincount(label_class, label_mass)[label_class]
    table = count_table(first_class, second_label, counts, (n_classes, n_labels))
    by_class = _smoothed(table, label_class, unigram, LABEL_SMOOTHING)
    table = count_table(first_label, second_label, counts, (n_labels, n_labels))
    label_steps = _smoothed(table, label_class, by_class[label_class], LABEL_SMOOTHING)

    table = count_table(first_class, second, counts, (n_classes, len(states)))
    unigram = state_mass / label_mass[state_label]
    return label_steps, _smoothed(table, state_label, unigram, STATE_SMOOTHING).T


def build_transitions(
    fields: storage.Fields, states: States, state_mass: np.ndarray, trigram: bool
) -> Transitions:
    n_states, n_classes, state_class = len(states), states.n_classes, states.state_class
    keys = storage.take_sorted(fields, "steps", (n_states + 1) * n_states * (n_classes + 1))
    counts = storage.take_counts(fields, "step_counts", len(keys))
    pair_keys, following = np.divmod(keys, n_classes + 1)
    is_head = np.diff(pair_keys, prepend=-1) != 0
    pair_of = np.cumsum(is_head) - 1
    first, second = np.divmod(pair_keys[is_head], n_states)
    next_counts = count_table(second[pair_of], following, counts, (n_states, n_classes + 1))[:, :-1]

    n_pairs = int(np.searchsorted(first, n_states))  # the rest follow an unlabelled word
    pair_counts = np.bincount(pair_of, counts)[:n_pairs]
    whole = np.flatnonzero((pair_of < n_pairs) & (following < n_classes) & trigram)
    pair_of, following, counts = pair_of[whole], following[whole], counts[whole]
    first, second = first[:n_pairs], second[:n_pairs]
    first_class, second_class = state_class[first], state_class[second]
    histories = (first_class * n_classes + second_class)[pair_of]
    trigram_counts = count_table(histories, following, counts, (n_classes**2, n_classes))

    next_class, factors, norms = _class_tables(
        states, next_counts, trigram_counts if trigram else None
    )
    label_steps, after_class = _state_tables(states, state_mass, first, second, pair_counts)

    pairs = np.zeros(n_pairs, PAIR)
    contexts = first * n_classes + second_class
    shares, backoff = _discounted(
        contexts, pair_counts, n_states * n_classes, PAIR_SMOOTHING, DISCOUNT
    )
    lower = label_steps[states.state_label[first], states.state_label[second]]
    pairs["log_step"] = log(shares + backoff[contexts] * lower * after_class[second, first_class])

    shares, left = _discounted(pair_of, counts, n_pairs, FOLLOWER_SMOOTHING, DISCOUNT)
    lower = (
        next_class[second[pair_of], following]
        * factors.reshape(-1, n_classes)[histories, following]
    )
    followers = shares + (left / norms[second, first_class])[pair_of] * lower
    pairs["log_backoff"] = log(left)
    starts = starts_of(np.bincount(pair_of, minlength=n_pairs))
    pairs["first_follower"] = starts[:-1]
    pairs["followers"] = np.diff(starts_of(1 << following)[starts])  # distinct bits sum to a set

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


def sketch_of(transitions: Transitions) -> Sketch:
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
    return Sketch(labels, classes, by_class, by_label, opening + by_class[:, 1, BOUNDARY], go_on)
