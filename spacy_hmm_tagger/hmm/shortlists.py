"""Takes from each word's list of candidates the head that is worth a search.

A rare reading can win only where the usual one fits badly. So the worse a word's likeliest state
fits those of its neighbours, the longer is its shortlist: "process" is a verb after "will".
"""

from typing import NamedTuple

import numpy as np

from ..compiled.instructions import copy_bytes, count_bits, eight_bytes_up_to
from ..compiled.jit import helper, int64, unsigned
from .candidates import LIST_BLOCK
from .coarse import COST_STEPS, CoarseModel, misfit
from .states import BOUNDARY
from .unknown.model import WEIGHT_STEPS

# How far down a list to go, as -ln P(state | word). Lower figures cost accuracy on dev data.
_USUAL_COST, _LEAST_COST = round(5.5 * WEIGHT_STEPS), round(4.0 * WEIGHT_STEPS)
_COST_PER_MISFIT = round(0.5 * WEIGHT_STEPS / COST_STEPS)
# A capitalised verb or adverb is rare on the whole, but not at the start of a sentence.
_FIRST_WORD_COST = round(1.5 * WEIGHT_STEPS)
_ANY_COST = 255


class Lists(NamedTuple):
    """Lists of candidates, each likeliest first, and then LIST_BLOCK spare items."""

    states: np.ndarray
    costs: np.ndarray


@helper
def limit_costs(
    coarse: CoarseModel,
    sentence_starts: np.ndarray,
    wants_all: np.ndarray,
    tokens: np.ndarray,
) -> None:
    for sentence in range(len(sentence_starts) - 1):
        first, stop = sentence_starts[sentence], sentence_starts[sentence + 1]
        state, before = BOUNDARY, 0
        for i in range(first, stop + 1):
            previous, state = (
                state,
                int64(tokens[unsigned(i)]["top_state"]) if i < stop else BOUNDARY,
            )
            after = misfit(coarse, previous, state)
            if i > first:
                cost = _USUAL_COST + _COST_PER_MISFIT * (before + after)
                cost += _FIRST_WORD_COST * (i - 1 == first)
                tokens[unsigned(i - 1)]["most_cost"] = min(max(cost, _LEAST_COST), _ANY_COST)
            before = after
        for i in range(first, stop if len(wants_all) else 0):
            # A neighbour that is limited may not have its likeliest state.
            if wants_all[max(i - 1, first)] | wants_all[i] | wants_all[min(i + 1, stop - 1)]:
                tokens[i]["most_cost"] = _ANY_COST


@helper
def _copy_list(lists: Lists, token: np.void, copies: Lists, n: int) -> int:
    """In whole blocks, since a loop of the list's own length would be mispredicted."""
    at, left = int64(token["first_candidate"]), int64(token["n_candidates"])
    most = max(token["most_cost"], lists.costs[unsigned(at)])
    while True:
        copy_bytes(copies.states, n, lists.states, at, 2 * LIST_BLOCK)
        copy_bytes(copies.costs, n, lists.costs, at, LIST_BLOCK)
        taken = count_bits(eight_bytes_up_to(lists.costs, at, most) & (1 << left) - 1)
        n, at, left = n + taken, at + taken, left - taken
        if taken < LIST_BLOCK:
            return n


@helper
def copy_lists(
    known: Lists, guessed: Lists, tokens: np.ndarray, starts: np.ndarray, copies: Lists
) -> None:
    starts[0] = 0
    for i in range(len(tokens)):
        if tokens[i]["is_known"]:
            starts[i + 1] = _copy_list(known, tokens[i], copies, starts[i])
        else:
            starts[i + 1] = _copy_list(guessed, tokens[i], copies, starts[i])
