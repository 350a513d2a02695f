"""Cuts each word's candidates down to those that fit the words on both sides of it.

A first-order model in whole numbers, small enough to stay in the processor's cache, finds the
cost of the best path through each candidate. The full model then scores only the near ones.
"""

from typing import NamedTuple

import numpy as np

from ...compiled.instructions import prefetch
from ...compiled.jit import helper, int64, kernel
from ..states import BOUNDARY
from ..transitions import AFTER_CLASS, NEXT_CLASS, Transitions

COST_STEPS = 8  # to a nat
# How far behind the best something may fall before it is dropped. Narrower beams cost accuracy.
_LIST_BEAM = round(6.0 * COST_STEPS)  # the rest of a word's list, by its emission alone
_FORWARD_BEAM = round(5.5 * COST_STEPS)  # a candidate, by the words up to it
_PATH_BEAM = round(3.5 * COST_STEPS)  # a candidate, by its best whole path
_BOUNDARY_BEAM = round(2.5 * COST_STEPS)  # a sentence boundary between two words

_LEAVING, _ARRIVING = range(2)
_DROPPED = 1 << 28  # more than any path costs
_AHEAD = 4  # words between a prefetch and its use

_REACHED = np.dtype(
    [
        ("state", "u4"),
        ("candidate", "u4"),
        ("forward", "i4"),
        ("backward", "i4"),
        ("emission", "i4"),
    ]
)


class CoarseModel(NamedTuple):
    """-ln P(state' | state), roughly, as the sum of three small costs."""

    state_label: np.ndarray
    state_class: np.ndarray
    by_class: np.ndarray  # uint8 (state, _LEAVING for or _ARRIVING from, class)
    by_label: np.ndarray  # uint8 (label, label')
    opening: np.ndarray  # by state: the cost of starting a sentence with it
    rarity: np.ndarray  # by state: -ln P(state)
    continuing: int  # the cost of a further sentence


def _costs(log_probabilities: np.ndarray) -> np.ndarray:
    scaled = np.multiply(log_probabilities, -COST_STEPS, dtype=np.float32)
    return np.clip(scaled, 0, 254, out=scaled).round(out=scaled).astype(np.uint8)


def coarse_model(transitions: Transitions, log_mass: np.ndarray) -> CoarseModel:
    labels, classes = transitions.state_label, transitions.state_class
    fields = (NEXT_CLASS, AFTER_CLASS)
    by_class = np.stack([_costs(transitions.by_class[..., field]) for field in fields], axis=1)
    by_label = _costs(transitions.log_label_transitions)
    opening = by_class[BOUNDARY, _LEAVING, classes].astype(np.int16) + by_label[BOUNDARY, labels]
    return CoarseModel(
        state_label=labels,
        state_class=classes,
        by_class=by_class,
        by_label=by_label,
        opening=opening + by_class[:, _ARRIVING, BOUNDARY],
        rarity=_costs(log_mass - np.logaddexp.reduce(log_mass)),
        continuing=round(-COST_STEPS * transitions.log_continue),
    )


@helper
def _transition_cost(coarse: CoarseModel, previous: int, state: int) -> int:
    cost = int64(coarse.by_label[coarse.state_label[previous], coarse.state_label[state]])
    cost += coarse.by_class[previous, _LEAVING, coarse.state_class[state]]
    return cost + coarse.by_class[state, _ARRIVING, coarse.state_class[previous]]


@helper
def _move(found: np.ndarray, source: int, target: int) -> None:
    # Copying the whole record would have to wait for its fields' stores to finish.
    found[target]["state"], found[target]["candidate"] = (
        found[source]["state"],
        found[source]["candidate"],
    )
    found[target]["emission"] = found[source]["emission"]


@helper
def _search_forward(
    coarse: CoarseModel,
    first: int,
    stop: int,
    starts: np.ndarray,
    log_shares: np.ndarray,
    states: np.ndarray,
    found: np.ndarray,
    ends: np.ndarray,
) -> None:
    """List in found[ends[i]:ends[i + 1]] the candidates of word i that a beam search reaches.

    A word's candidates come likeliest first. The worse those fit, the more of the rest are tried.
    """
    before = kept = ends[first]
    ended, last, row = 0, len(starts) - 1, 2 * coarse.by_class.shape[2]
    for i in range(first, stop):
        n, best = kept, _DROPPED
        for ahead in range(2):
            state = states[min(starts[min(i + _AHEAD, last)] + ahead, starts[last] - 1)]
            prefetch(coarse.by_class, state * row)
            prefetch(coarse.by_class, state * row + row - 1)
        for candidate in range(starts[i], starts[i + 1]):
            share = int(log_shares[candidate] * -COST_STEPS)
            if share > _LIST_BEAM + max(best, 0):
                break
            state = states[candidate]
            cost = ended + coarse.opening[state]
            for k in range(before, kept):
                cost = min(
                    cost, found[k]["forward"] + _transition_cost(coarse, found[k]["state"], state)
                )
            emission = share - coarse.rarity[state]
            reached = found[n]
            reached["state"], reached["candidate"] = state, candidate
            reached["forward"], reached["emission"] = cost + emission, emission
            best = min(best, cost + emission)
            n += 1
        before, ended = kept, _DROPPED
        for k in range(before, n):
            cost = found[k]["forward"] - best
            _move(found, k, kept)
            found[kept]["forward"] = cost
            ended = min(ended, cost + coarse.by_class[found[k]["state"], _LEAVING, BOUNDARY])
            kept += cost <= _FORWARD_BEAM
        ended += coarse.continuing
        ends[i + 1] = kept


@helper
def _search_backward(
    coarse: CoarseModel,
    first: int,
    stop: int,
    found: np.ndarray,
    ends: np.ndarray,
    sizes: np.ndarray,
    may_end: np.ndarray,
) -> None:
    """Move to the front the sizes[i] candidates on near paths; note where such a path ends."""
    opened = 0  # the cost of the rest, if a sentence starts after this word
    after = after_end = 0
    for i in range(stop - 1, first - 1, -1):
        best = best_broken = _DROPPED
        for k in range(ends[i], ends[i + 1]):
            state = found[k]["state"]
            cost = opened + coarse.by_class[state, _LEAVING, BOUNDARY]
            best_broken = min(best_broken, found[k]["forward"] + cost)
            for j in range(after, after_end):
                cost = min(
                    cost, found[j]["backward"] + _transition_cost(coarse, state, found[j]["state"])
                )
            found[k]["backward"] = cost
            best = min(best, found[k]["forward"] + cost)
        may_end[i] = best_broken <= best + _BOUNDARY_BEAM
        after = after_end = ends[i]
        opened = _DROPPED
        for k in range(ends[i], ends[i + 1]):
            near = found[k]["forward"] + found[k]["backward"] <= best + _PATH_BEAM
            cost = found[k]["backward"] + found[k]["emission"] - best
            opened = min(opened, cost + coarse.opening[found[k]["state"]])
            _move(found, k, after_end)
            found[after_end]["backward"] = cost
            after_end += near
        opened += coarse.continuing
        sizes[i] = after_end - after


@kernel
def prune(
    coarse: CoarseModel,
    sentence_starts: np.ndarray,
    starts: np.ndarray,
    states: np.ndarray,
    log_shares: np.ndarray,
) -> np.ndarray:
    """Prune the candidates in place. Returns 1 for each word after which a boundary may fall."""
    n_words = sentence_starts[-1]
    found = np.empty(starts[n_words], _REACHED)  # for one sentence at a time
    firsts, sizes = np.empty(n_words + 1, np.int64), np.empty(n_words, np.int64)
    may_end = np.empty(n_words, np.int64)
    n_kept = 0
    for sentence in range(len(sentence_starts) - 1):
        first, stop = sentence_starts[sentence], sentence_starts[sentence + 1]
        firsts[first] = 0
        _search_forward(coarse, first, stop, starts, log_shares, states, found, firsts)
        _search_backward(coarse, first, stop, found, firsts, sizes, may_end)
        for i in range(first, stop):
            starts[i] = n_kept
            for k in range(firsts[i], firsts[i] + sizes[i]):
                states[n_kept] = found[k]["state"]
                log_shares[n_kept] = log_shares[found[k]["candidate"]]
                n_kept += 1
    starts[n_words] = n_kept
    return may_end
