"""A: the transition probabilities. A transition picks the next class, then a state of that class:

    P(s' | s₋₁, s) = P(class' | s₋₁, s) · P(s' | s, class')

Class 0 is the sentence boundary, which may also fall between two words of one sequence. The
textbook model has one other class.
"""

from typing import NamedTuple

import numpy as np

from ..compiled.hashing import find
from ..compiled.instructions import prefetch
from ..compiled.jit import helper, int64, kernel
from ..compiled.sets import rank
from .states import BOUNDARY

# Fields of Transitions.by_class[state, class]. Each is a logarithm.
NEXT_CLASS = 0  # P(class | state)
HISTORY_NORM = 1  # what normalises the trigram factor, after that class and this state
PAIR_BACKOFF = 2  # the mass of the class's states that never followed this state
AFTER_CLASS = 3  # P(state | its label, that class before it)

NO_PAIR = 0
PAIR = np.dtype(
    [
        ("followers", "i8"),  # the set of classes seen after the pair
        ("first_follower", "i4"),
        ("log_next_state", "f4"),  # P(second | first, its class)
        ("log_backoff", "f4"),  # the mass of the classes not among the followers
    ],
    align=True,
)


class Transitions(NamedTuple):
    state_label: np.ndarray
    state_class: np.ndarray
    by_class: np.ndarray  # float32 (state, class, field)
    log_label_transitions: np.ndarray  # (label, label'): P(label' | label, class')
    log_trigrams: np.ndarray  # float32 (class₋₁, class, class'): the factor for class₋₁
    pair_index: np.ndarray  # hash table from first << 16 | second to a row of `pairs`, less 1
    pairs: np.ndarray  # PAIR; row NO_PAIR is all zeros
    log_followers: np.ndarray  # float32: P(class' | pair), from 1; item 0 is 0
    log_ends: np.ndarray  # by state; the textbook's end transition, in full precision, or else 0
    log_continue: float  # P(another sentence | boundary)
    log_stop: float  # P(no more words | boundary)


@helper
def find_pair(transitions: Transitions, previous: int, state: int) -> int:
    return find(transitions.pair_index, previous << 16 | state) + 1


@helper
def find_follower(pair: np.void, next_class: int) -> int:
    """A class's place in `log_followers`, or 0 if it was never seen after the pair."""
    place = pair["first_follower"] + rank(pair["followers"], next_class)
    return place * (pair["followers"] >> next_class & 1)


@helper
def log_unseen_pair(transitions: Transitions, previous: int, state: int) -> float:
    """ln P(state | previous state, its own class), where they are no known pair."""
    labels, classes = transitions.state_label, transitions.state_class
    score = transitions.log_label_transitions[labels[previous], labels[state]]
    score += transitions.by_class[state, classes[previous], AFTER_CLASS]
    return score + transitions.by_class[previous, classes[state], PAIR_BACKOFF]


@helper
def log_unseen_follower(
    transitions: Transitions, previous: int, state: int, pair: int, next_class: int
) -> float:
    """ln P(next class | previous state, state), where it is no known follower."""
    history = transitions.state_class[previous]
    score = transitions.log_ends[state] if next_class == BOUNDARY else 0.0
    score += transitions.pairs[pair]["log_backoff"]
    score += transitions.by_class[state, next_class, NEXT_CLASS]
    score += transitions.log_trigrams[history, transitions.state_class[state], next_class]
    return score - transitions.by_class[state, history, HISTORY_NORM]


@helper
def prefetch_unseen(transitions: Transitions, previous: int, state: int, next_class: int) -> None:
    """Start to load what the last two need."""
    labels, (_, n_classes, n_fields) = transitions.state_label, transitions.by_class.shape
    history, own = int64(transitions.state_class[previous]), transitions.state_class[state]
    label_row = labels[previous] * len(transitions.log_label_transitions)
    prefetch(transitions.log_label_transitions, label_row + labels[state])
    prefetch(transitions.log_trigrams, (history * n_classes + own) * n_classes + next_class)
    prefetch(transitions.by_class, (previous * n_classes + own) * n_fields)
    prefetch(transitions.by_class, (state * n_classes + history) * n_fields)
    prefetch(transitions.by_class, (state * n_classes + next_class) * n_fields)


@kernel
def log_class_row(transitions: Transitions, previous: int, state: int) -> np.ndarray:
    """ln P(next class | previous state, state) for every class."""
    row = np.empty(transitions.by_class.shape[1], np.float64)
    pair = find_pair(transitions, previous, state)
    for next_class in range(len(row)):
        follower = find_follower(transitions.pairs[pair], next_class)
        row[next_class] = transitions.log_followers[follower]
        if follower == 0:
            row[next_class] = log_unseen_follower(transitions, previous, state, pair, next_class)
    return row


@kernel
def log_state_row(transitions: Transitions, previous: int, states: np.ndarray) -> np.ndarray:
    """ln P(state | previous state, its own class) for the given states."""
    row = np.empty(len(states), np.float64)
    for i in range(len(states)):
        pair = find_pair(transitions, previous, int64(states[i]))
        row[i] = transitions.pairs[pair]["log_next_state"]
        if pair == NO_PAIR:
            row[i] = log_unseen_pair(transitions, previous, int64(states[i]))
    return row
