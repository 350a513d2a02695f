"""A few words in lower case with no mark, as in a search box, are no sentence of a treebank.

There, so short a sentence is mostly a signature or a heading, and its transitions favour names.
"""

from collections.abc import Sequence

import numpy as np

from ..compiled.jit import helper, kernel
from ..data.labels import Label
from ..orthography.spelling import IN_LOWER_CASE, NUMERIC, UNCASED
from .states import BOUNDARY
from .transitions import (
    NEXT_CLASS,
    NO_PAIR,
    Transitions,
    find_follower,
    find_pair,
    log_unseen_follower,
    log_unseen_pair,
)

NO_QUERY, ALONE, AMONG_FEW = range(3)
_MOST_WORDS = 5
_NAME_COST = 3.0


@helper
def query_kind(tokens: np.ndarray, first: int, stop: int) -> int:
    if not 0 < stop - first <= _MOST_WORDS:
        return NO_QUERY
    for i in range(first, stop):
        is_uncased = tokens[i]["case"] == UNCASED and stop - first > 1
        is_inner = i < stop - 1 or tokens[i]["kind"] == NUMERIC  # and so no terminal mark
        if tokens[i]["case"] != IN_LOWER_CASE and not (is_uncased and is_inner):
            return NO_QUERY
    return ALONE if stop - first == 1 else AMONG_FEW


@kernel
def _log_alone(transitions: Transitions) -> np.ndarray:
    """By state: ln P(a sentence is just that state | its first class)."""
    scores = np.zeros(len(transitions.state_class), np.float64)
    for state in range(1, len(scores)):
        pair = find_pair(transitions, BOUNDARY, state)
        follower = find_follower(transitions.pairs[pair], BOUNDARY)
        scores[state] = (
            transitions.pairs[pair]["log_next_state"] + transitions.log_followers[follower]
        )
        if pair == NO_PAIR:
            scores[state] += log_unseen_pair(transitions, BOUNDARY, state)
        if follower == 0:
            scores[state] += log_unseen_follower(transitions, BOUNDARY, state, pair, BOUNDARY)
    return scores


def query_scores(
    transitions: Transitions,
    log_mass: np.ndarray,
    labels: Sequence[Label],
    capital_rates: np.ndarray,
) -> np.ndarray:
    """What is added to a state's score, by (kind of query, state).

    A word alone has each state as often as it does anywhere. Among a few, names are held back.
    """
    first_classes = transitions.by_class[BOUNDARY, transitions.state_class, NEXT_CLASS]
    alone = (first_classes + _log_alone(transitions))[1:]
    anywhere = log_mass[1:] - np.logaddexp.reduce(log_mass[1:])
    is_name = (capital_rates > 0.5) | np.array(
        [label.pos == "X" or label.tag == "ADD" for label in labels]
    )
    scores = np.zeros((3, len(log_mass)))
    scores[ALONE, 1:] = np.logaddexp.reduce(alone) + anywhere - alone
    scores[AMONG_FEW] = -_NAME_COST * is_name[transitions.state_label]
    return scores
