"""Cuts each word's candidates down to those that fit the words on both sides of it.

The coarse model finds the cost of the best path through each candidate. The full model then scores
only the near ones.
"""

import numpy as np

from ...compiled.instructions import copy_bytes
from ...compiled.jit import helper, indexes, int64, kernel, unsigned
from ..coarse import (
    COST_STEPS,
    STATE_FIELDS,
    STATE_SIZE,
    CoarseModel,
    prefetch_state,
    transition_cost,
)

_BOUNDARY_BEAM = round(2.5 * COST_STEPS)  # how far a sentence boundary may fall behind the best
_DROPPED = 1 << 60  # more than any path costs
# `forward` is the best cost up to here, with the emission; `backward` the same from here on.
_CANDIDATE = np.dtype([*STATE_FIELDS, ("forward", "i8"), ("backward", "i8"), ("emission", "i8")])


@helper
def _describe(
    coarse: CoarseModel,
    states: np.ndarray,
    log_shares: np.ndarray,
    first: int,
    stop: int,
    found: np.ndarray,
) -> None:
    for k in indexes(first, stop):
        state = int64(states[k])
        prefetch_state(coarse, state)
        copy_bytes(found, k, coarse.states, state, STATE_SIZE)
        found[k]["emission"] = int64(log_shares[k] * -COST_STEPS) + found[k]["log_prior"]


@helper
def _search_forward(
    coarse: CoarseModel,
    first: int,
    stop: int,
    starts: np.ndarray,
    found: np.ndarray,
    ended: np.ndarray,
) -> None:
    """ended[i] becomes the best cost of a sentence that ends with word i.

    No loop's length hangs on a cost, so the processor can run ahead of its waits for memory.
    """
    before, opened = starts[first], 0
    for i in indexes(first, stop):
        best_end = _DROPPED
        for candidate in indexes(starts[i], starts[unsigned(i + 1)]):
            own = found[candidate]
            cost = opened + own["opening"]
            for k in indexes(before, starts[i]):
                cost = min(cost, found[k]["forward"] + transition_cost(coarse, found[k], own))
            own["forward"] = cost = cost + own["emission"]
            best_end = min(best_end, cost + own["closing"])
        ended[i], opened, before = best_end, best_end + coarse.continuing, starts[i]


@helper
def _search_backward(
    coarse: CoarseModel,
    beam: int,
    first: int,
    stop: int,
    starts: np.ndarray,
    found: np.ndarray,
    ended: np.ndarray,
    near: np.ndarray,
    n: int,
) -> int:
    """List the candidates on near paths, so that they end before near[n]; return the new n.

    `starts` comes to point into `near`, and `ended` to say if such a path ends a sentence there.
    """
    best, opened = ended[stop - 1], 0  # `opened` is the cost of the rest, as a new sentence
    after_end = n
    for back in range(stop - first):
        i, following = unsigned(stop - 1 - back), unsigned(stop - back)
        ended[i] = ended[i] + opened <= best + _BOUNDARY_BEAM
        after, best_opened, end = n, _DROPPED, starts[following]
        starts[following] = n
        for candidate in range(end - 1, starts[i] - 1, -1):
            own = found[unsigned(candidate)]
            cost = opened + own["closing"]
            for k in indexes(after, after_end):
                later = found[near[k]]
                cost = min(cost, later["backward"] + transition_cost(coarse, own, later))
            own["backward"], near[unsigned(n - 1)] = cost + own["emission"], candidate
            best_opened = min(best_opened, own["backward"] + own["opening"])
            n -= own["forward"] + cost <= best + beam
        after_end, opened = after, best_opened + coarse.continuing
    return n


@kernel
def prune(
    coarse: CoarseModel,
    beam: float,
    sentence_starts: np.ndarray,
    starts: np.ndarray,
    states: np.ndarray,
    log_shares: np.ndarray,
) -> np.ndarray:
    """Drop in place each candidate whose best path is more than `beam` nats behind the best.

    Returns 1 for each word after which a boundary may fall.
    """
    n_words, end = len(starts) - 1, starts[len(starts) - 1]
    found, near = np.empty(end, _CANDIDATE), np.empty(end, np.uint32)
    may_end, n, steps = np.empty(n_words, np.int64), end, int64(beam * COST_STEPS)
    described = end
    for sentence in range(len(sentence_starts) - 1, 0, -1):
        first, stop = sentence_starts[sentence - 1], sentence_starts[sentence]
        # One sentence ahead, so that what it loads arrives in time and is not pushed out again.
        ahead = starts[sentence_starts[max(sentence - 2, 0)]]
        _describe(coarse, states, log_shares, ahead, described, found)
        described = ahead
        if first < stop:
            _search_forward(coarse, first, stop, starts, found, may_end)
            n = _search_backward(coarse, steps, first, stop, starts, found, may_end, near, n)
    kept = near[n:]
    for k in range(len(kept)):
        states[k], log_shares[k] = states[kept[k]], log_shares[kept[k]]
    for i in range(1, n_words + 1):
        starts[i] -= n
    return may_end
