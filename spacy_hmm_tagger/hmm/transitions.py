"""A: the transition probabilities. A transition picks the next class, then a state of that class:

    P(s' | s₋₁, s) = P(class' | s₋₁, s) · P(s' | s, class')

Class 0 is the sentence boundary, which may also fall between two words of one sequence. The
textbook model has one other class.
"""

from typing import NamedTuple

import numpy as np

from ..compiled.hashing import MISSING, find
from ..compiled.jit import float64, helper, int64, kernel
from ..compiled.sets import rank
from .states import BOUNDARY

# Fields of Transitions.by_class[state, class]. Each is a logarithm.
NEXT_CLASS = 0  # P(class | state)
HISTORY_NORM = 1  # what normalises the trigram factor, after that class and this state
PAIR_BACKOFF = 2  # the mass of the class's states that never followed this state
AFTER_CLASS = 3  # P(state | its label, that class before it)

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
    pair_index: np.ndarray  # hash table from first << 16 | second to a row of `pairs`
    pairs: np.ndarray  # PAIR
    log_followers: np.ndarray  # float32: P(class' | pair)
    log_ends: np.ndarray  # by state; the textbook's end transition, in full precision
    log_continue: float  # P(another sentence | boundary)
    log_stop: float  # P(no more words | boundary)


@helper
def find_pair(transitions: Transitions, previous: int, state: int) -> int:
    if len(transitions.pairs) == 0:
        return MISSING
    return find(transitions.pair_index, previous << 16 | state)


@helper
def log_backed_off(transitions: Transitions, previous: int, state: int) -> float:
    """ln P(state | the label of the previous state, its own class)."""
    labels = transitions.state_label
    after_class = transitions.by_class[state, transitions.state_class[previous], AFTER_CLASS]
    return transitions.log_label_transitions[labels[previous], labels[state]] + after_class


@helper
def log_next_state(transitions: Transitions, previous: int, state: int, pair: int) -> float:
    """ln P(state | previous state, its own class)."""
    if pair != MISSING:
        return float64(transitions.pairs[pair]["log_next_state"])
    backoff = transitions.by_class[previous, transitions.state_class[state], PAIR_BACKOFF]
    return backoff + log_backed_off(transitions, previous, state)


@helper
def log_next_class(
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


@kernel
def log_class_row(transitions: Transitions, previous: int, state: int) -> np.ndarray:
    """ln P(next class | previous state, state) for every class."""
    row = np.empty(transitions.by_class.shape[1], np.float64)
    pair = find_pair(transitions, previous, state)
    for next_class in range(len(row)):
        row[next_class] = log_next_class(transitions, previous, state, pair, next_class)
    return row


@kernel
def log_state_row(transitions: Transitions, previous: int, states: np.ndarray) -> np.ndarray:
    """ln P(state | previous state, its own class) for the given states."""
    row = np.empty(len(states), np.float64)
    for i in range(len(states)):
        pair = find_pair(transitions, previous, int64(states[i]))
        row[i] = log_next_state(transitions, previous, int64(states[i]), pair)
    return row
