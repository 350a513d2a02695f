"""The transition model, and the trellis that every decoder walks.

A transition picks the next class, then a state of that class:

    P(s' | s₋₁, s) = P(class' | s₋₁, s) · P(s' | s, class')

A node is a word's candidate together with the class of the next word, which makes the chain
over nodes first-order. Class 0 is the sentence boundary, which may also fall between two words.
The textbook model has one other class, so there a node is just a candidate.
"""

from typing import NamedTuple

import numpy as np

from .hashing import MISSING, expect, find
from .instructions import count_bits, lowest, prefetch
from .jit import float64, helper, inlined, int64, kernel
from .sets import rank

BOUNDARY = 0  # as a state, a label and a class

# Fields of Transitions.by_class[state, class]. Each is a logarithm.
NEXT_CLASS = 0  # P(class | state)
HISTORY_NORM = 1  # what normalises the trigram factor, after that class and this state
PAIR_BACKOFF = 2  # the mass of the class's states that never followed this state
AFTER_CLASS = 3  # P(state | its label, that class before it)

PAIR = np.dtype(
    [
        ("followers", "i8"),  # the set of classes seen after the pair
        ("first_follower", "i4"),
        ("log_step", "f4"),  # P(second | first, its class)
        ("log_backoff", "f4"),  # the mass of the classes not among the followers
    ],
    align=True,
)


class Transitions(NamedTuple):
    state_label: np.ndarray
    state_class: np.ndarray
    by_class: np.ndarray  # float32 (state, class, field)
    log_label_steps: np.ndarray  # (label, label'): P(label' | label, class')
    log_trigrams: np.ndarray  # float32 (class₋₁, class, class'): the factor for class₋₁
    pair_index: np.ndarray  # hash table from first << 16 | second to a row of `pairs`
    pairs: np.ndarray  # PAIR
    log_followers: np.ndarray  # float32: P(class' | pair)
    log_ends: np.ndarray  # by state; the textbook's end transition, in full precision
    log_go_on: float  # P(another sentence | boundary)
    log_stop: float  # P(no more words | boundary)


class Lattice(NamedTuple):
    """The candidates of a batch of sentences. Word i owns starts[i]:starts[i + 1]."""

    bounds: np.ndarray  # sentence s is the words bounds[s]:bounds[s + 1]
    starts: np.ndarray
    states: np.ndarray
    log_emissions: np.ndarray
    next_classes: np.ndarray  # by word: the set of classes that may follow it
    n_nodes: int
    most_nodes: int  # at one word
    most_edges: int


class Edges(NamedTuple):
    """The edges into one word's nodes. Nodes are numbered within their word."""

    sources: np.ndarray
    targets: np.ndarray
    log_scores: np.ndarray


@inlined
def new_edges(lattice: Lattice) -> Edges:
    size = lattice.most_edges
    return Edges(np.empty(size, np.uint32), np.empty(size, np.uint32), np.empty(size, np.float64))


@helper
def count_nodes(lattice: Lattice, i: int) -> int:
    return (lattice.starts[i + 1] - lattice.starts[i]) * count_bits(lattice.next_classes[i])


@helper
def candidate_of(lattice: Lattice, i: int, node: int) -> int:
    return lattice.starts[i] + node // count_bits(lattice.next_classes[i])


@helper
def find_pair(transitions: Transitions, previous: int, state: int) -> int:
    if len(transitions.pairs) == 0:
        return MISSING
    return find(transitions.pair_index, previous << 16 | state)


@helper
def log_smooth_step(transitions: Transitions, previous: int, state: int) -> float:
    """ln P(state | the label of the previous state, its own class)."""
    labels = transitions.state_label
    after_class = transitions.by_class[state, transitions.state_class[previous], AFTER_CLASS]
    return transitions.log_label_steps[labels[previous], labels[state]] + after_class


@helper
def log_state_step(transitions: Transitions, previous: int, state: int, pair: int) -> float:
    """ln P(state | previous state, its own class)."""
    if pair != MISSING:
        return float64(transitions.pairs[pair]["log_step"])
    backoff = transitions.by_class[previous, transitions.state_class[state], PAIR_BACKOFF]
    return backoff + log_smooth_step(transitions, previous, state)


@helper
def log_class_step(
    transitions: Transitions, previous: int, state: int, pair: int, next_class: int
) -> float:
    """ln P(next class | previous state, state)."""
    score = transitions.log_ends[state] if next_class == BOUNDARY else 0.0
    if pair != MISSING:
        seen = transitions.pairs[pair]
        if seen["followers"] >> next_class & 1:
            at = seen["first_follower"] + rank(seen["followers"], next_class)
            return float64(transitions.log_followers[at])
        score += seen["log_backoff"]
    history = transitions.state_class[previous]
    score += transitions.by_class[state, next_class, NEXT_CLASS]
    score += transitions.log_trigrams[history, transitions.state_class[state], next_class]
    return score - transitions.by_class[state, history, HISTORY_NORM]


@helper
def expect_edges(
    transitions: Transitions, lattice: Lattice, first: int, stop: int, keys: np.ndarray
) -> None:
    """Start to load what Viterbi will need for some words. Each pass fetches for the next one."""
    n, starts = 0, lattice.starts
    for i in range(max(first, 1), stop):
        if starts[i + 1] - starts[i - 1] > 2 or count_bits(lattice.next_classes[i]) > 1:
            following = lowest(lattice.next_classes[i]) << 32
            for candidate in range(starts[i], starts[i + 1]):
                for before in range(starts[i - 1], starts[i]):
                    pair = int64(lattice.states[before]) << 16 | lattice.states[candidate]
                    expect(transitions.pair_index, pair)
                    keys[n] = following | pair
                    n += n < len(keys) - 1
    n_classes, n_fields = transitions.by_class.shape[1:]
    labels, classes = transitions.state_label, transitions.state_class
    for k in range(n):
        following, previous, state = keys[k] >> 32, keys[k] >> 16 & 0xFFFF, keys[k] & 0xFFFF
        keys[k] = find_pair(transitions, previous, state)
        prefetch(transitions.pairs, keys[k])
        history = int64(classes[previous]) * n_classes + classes[state]
        prefetch(transitions.log_trigrams, history * n_classes + following)
        prefetch(transitions.by_class, (state * n_classes + classes[previous]) * n_fields)
        prefetch(transitions.by_class, (state * n_classes + following) * n_fields)
        previous *= keys[k] == MISSING  # a seen pair needs no smoothed step
        prefetch(transitions.by_class, (previous * n_classes + classes[state]) * n_fields)
        label_row = labels[previous] * len(transitions.log_label_steps)
        prefetch(transitions.log_label_steps, label_row + labels[state])
    for pair in keys[: n if len(transitions.pairs) else 0]:
        prefetch(transitions.log_followers, transitions.pairs[pair]["first_follower"])


@helper
def list_edges(transitions: Transitions, lattice: Lattice, i: int, first: int, edges: Edges) -> int:
    """Fill `edges` for word i of the sentence that starts at word `first`; return how many.

    An edge's score holds the choice of the word's state, its emission and the next class.
    """
    classes = lattice.next_classes[i]
    n_classes = count_bits(classes)
    # Before the first word stands one node: the boundary.
    before, n_before, classes_before, log_go_on = 0, 1, 1 << BOUNDARY, 0.0
    if i > first:
        before = lattice.starts[i - 1]
        n_before = lattice.starts[i] - before
        classes_before, log_go_on = lattice.next_classes[i - 1], transitions.log_go_on
    stride = count_bits(classes_before)
    n_direct = n_before if i > first else 0
    n_broken = n_before if classes_before >> BOUNDARY & 1 else 0

    n = target = 0
    for candidate in range(lattice.starts[i], lattice.starts[i + 1]):
        state = int64(lattice.states[candidate])
        word_class = int64(transitions.state_class[state])
        place = rank(classes_before, word_class)
        for way in range(n_direct + n_broken):
            score = lattice.log_emissions[candidate]
            if way < n_direct:
                previous, source = int64(lattice.states[before + way]), way * stride + place
            else:
                previous, source = BOUNDARY, (way - n_direct) * stride
                score += log_go_on + transitions.by_class[BOUNDARY, word_class, NEXT_CLASS]
            pair = find_pair(transitions, previous, state)
            score += log_state_step(transitions, previous, state, pair)
            remaining = classes
            for k in range(n_classes):
                next_class = lowest(remaining)
                remaining ^= 1 << next_class
                step = log_class_step(transitions, previous, state, pair, next_class)
                edges.sources[n], edges.targets[n] = source, target + k
                edges.log_scores[n] = score + step
                n += 1
        target += n_classes
    return n


@kernel
def log_class_row(transitions: Transitions, previous: int, state: int) -> np.ndarray:
    """ln P(next class | previous state, state) for every class."""
    row = np.empty(transitions.by_class.shape[1], np.float64)
    pair = find_pair(transitions, previous, state)
    for next_class in range(len(row)):
        row[next_class] = log_class_step(transitions, previous, state, pair, next_class)
    return row


@kernel
def log_state_row(transitions: Transitions, previous: int, states: np.ndarray) -> np.ndarray:
    """ln P(state | previous state, its own class) for the given states."""
    row = np.empty(len(states), np.float64)
    for i in range(len(states)):
        pair = find_pair(transitions, previous, int64(states[i]))
        row[i] = log_state_step(transitions, previous, int64(states[i]), pair)
    return row
