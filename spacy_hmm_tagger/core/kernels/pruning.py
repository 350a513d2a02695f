"""Cuts each word's candidates down to those that fit the words on both sides of it.

A first-order model in whole numbers, small enough to stay in the processor's cache, finds the
cost of the best path through each candidate. The full model then scores only the near ones.
"""

from typing import NamedTuple

import numpy as np

from .casing import ORDINARY
from .instructions import count_bits, prefetch
from .jit import helper, int64, kernel
from .trellis import BOUNDARY

COST_STEPS = 8  # to a nat
# In nats: for a list, the forward search, a candidate, and a sentence boundary inside the words.
BEAMS = tuple(round(COST_STEPS * nats) for nats in (6.0, 5.5, 3.5, 2.5))
LEAVING, ARRIVING = range(2)
_DROPPED = 1 << 28
_AHEAD = 4


class Sketch(NamedTuple):
    """-ln P(state' | state), roughly, as the sum of three small costs."""

    state_label: np.ndarray
    state_class: np.ndarray
    by_class: np.ndarray  # uint8 (state, LEAVING for or ARRIVING from, class)
    by_label: np.ndarray  # uint8 (label, label')
    opening: np.ndarray  # by state: the cost of starting a sentence with it
    rarity: np.ndarray  # by state: -ln P(state)
    log_mass: np.ndarray  # (caseless, state), which turns a share into an emission
    go_on: int  # the cost of a further sentence; negative where there is none


@helper
def _step(sketch: Sketch, previous: int, state: int) -> int:
    cost = int64(sketch.by_label[sketch.state_label[previous], sketch.state_label[state]])
    cost += sketch.by_class[previous, LEAVING, sketch.state_class[state]]
    return cost + sketch.by_class[state, ARRIVING, sketch.state_class[previous]]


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
    sketch: Sketch,
    first: int,
    stop: int,
    starts: np.ndarray,
    log_shares: np.ndarray,
    states: np.ndarray,
    found: np.ndarray,
    ends: np.ndarray,
    tail: int,
    beam: int,
) -> None:
    """List in found[ends[i]:ends[i + 1]] the candidates of word i that a beam search reaches.

    A word's candidates come likeliest first. The worse those fit, the more of the rest are tried.
    """
    before = kept = ends[first]
    ended, last, row = 0, len(starts) - 1, 2 * sketch.by_class.shape[2]
    for i in range(first, stop):
        n, best = kept, _DROPPED
        for ahead in range(2):
            state = states[min(starts[min(i + _AHEAD, last)] + ahead, starts[last] - 1)]
            prefetch(sketch.by_class, state * row)
            prefetch(sketch.by_class, state * row + row - 1)
        for candidate in range(starts[i], starts[i + 1]):
            share = int(log_shares[candidate] * -COST_STEPS)
            if share > tail + max(best, 0):
                break
            state = states[candidate]
            cost = ended + sketch.opening[state]
            for k in range(before, kept):
                cost = min(cost, found[k]["forward"] + _step(sketch, found[k]["state"], state))
            emission = share - sketch.rarity[state]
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
            ended = min(ended, cost + sketch.by_class[found[k]["state"], LEAVING, BOUNDARY])
            kept += cost <= beam
        ended += sketch.go_on
        ends[i + 1] = kept


@helper
def _search_backward(
    sketch: Sketch,
    first: int,
    stop: int,
    found: np.ndarray,
    ends: np.ndarray,
    sizes: np.ndarray,
    breaks: np.ndarray,
    beam: int,
    break_beam: int,
) -> None:
    """Move to the front the sizes[i] candidates on near paths; note where such a path ends."""
    opened = 0  # the cost of the rest, if a sentence starts after this word
    after = after_end = 0
    for i in range(stop - 1, first - 1, -1):
        best = best_broken = _DROPPED
        for k in range(ends[i], ends[i + 1]):
            state = found[k]["state"]
            cost = opened + sketch.by_class[state, LEAVING, BOUNDARY]
            best_broken = min(best_broken, found[k]["forward"] + cost)
            for j in range(after, after_end):
                cost = min(cost, found[j]["backward"] + _step(sketch, state, found[j]["state"]))
            found[k]["backward"] = cost
            best = min(best, found[k]["forward"] + cost)
        breaks[i] = best_broken <= best + break_beam
        after = after_end = ends[i]
        opened = _DROPPED
        for k in range(ends[i], ends[i + 1]):
            near = found[k]["forward"] + found[k]["backward"] <= best + beam
            cost = found[k]["backward"] + found[k]["emission"] - best
            opened = min(opened, cost + sketch.opening[found[k]["state"]])
            _move(found, k, after_end)
            found[after_end]["backward"] = cost
            after_end += near
        opened += sketch.go_on
        sizes[i] = after_end - after


_REACHED = np.dtype(
    [
        ("state", "u4"),
        ("candidate", "u4"),
        ("forward", "i4"),
        ("backward", "i4"),
        ("emission", "i4"),
    ]
)


@kernel
def prune(
    sketch: Sketch,
    bounds: np.ndarray,
    starts: np.ndarray,
    states: np.ndarray,
    log_shares: np.ndarray,
    tokens: np.ndarray,
    beams: tuple[int, ...],
) -> tuple[np.ndarray, int, int, int]:
    """Prune in place, turn shares into emissions, and return the last four fields of the Lattice.

    `beams` are the costs at which a word's list is left, the forward search gives up, a candidate
    is dropped, and a sentence may no longer end between two words. Negative ones keep everything.
    """
    n_words = bounds[-1]
    next_classes = np.empty(n_words, np.int64)
    if beams[0] >= 0:
        found = np.empty(starts[n_words], _REACHED)
        firsts, sizes = np.empty(n_words + 1, np.int64), np.empty(n_words, np.int64)
        n = 0
        for sentence in range(len(bounds) - 1):
            first, stop = bounds[sentence], bounds[sentence + 1]
            firsts[first] = 0
            _search_forward(
                sketch, first, stop, starts, log_shares, states, found, firsts, beams[0], beams[1]
            )
            _search_backward(
                sketch, first, stop, found, firsts, sizes, next_classes, beams[2], beams[3]
            )
            for i in range(first, stop):
                starts[i] = n
                for k in range(firsts[i], firsts[i] + sizes[i]):
                    states[n], log_shares[n] = found[k]["state"], log_shares[found[k]["candidate"]]
                    n += 1
        starts[n_words] = n
    else:
        for i in range(n_words):
            next_classes[i] = sketch.go_on >= 0

    n_nodes, most_nodes, most_edges = 0, 1, 1
    for sentence in range(len(bounds) - 1):
        ways = 1
        for i in range(bounds[sentence], bounds[sentence + 1]):
            for candidate in range(starts[i], starts[i + 1]):
                log_mass = sketch.log_mass[int64(tokens[i]["mode"] != ORDINARY), states[candidate]]
                log_shares[candidate] += tokens[i]["log_scale"] - log_mass
            if i + 1 == bounds[sentence + 1]:
                next_classes[i] = 1 << BOUNDARY
            else:
                for candidate in range(starts[i + 1], starts[i + 2]):
                    next_classes[i] |= 1 << int64(sketch.state_class[states[candidate]])
            size = starts[i + 1] - starts[i]
            nodes = size * count_bits(next_classes[i])
            n_nodes += nodes
            most_nodes, most_edges = max(most_nodes, nodes), max(most_edges, ways * nodes)
            ways = size * (1 + (next_classes[i] >> BOUNDARY & 1))
    return next_classes, n_nodes, most_nodes, most_edges
