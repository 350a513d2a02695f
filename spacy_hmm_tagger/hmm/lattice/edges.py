"""Lists and scores the ways and edges of a lattice. See this folder's __init__.py."""

import numpy as np

from ...compiled.hashing import prefetch_key
from ...compiled.instructions import count_bits, lowest, prefetch, select
from ...compiled.jit import helper, indexes, inlined, int64, unsigned
from ...compiled.sets import rank
from ..states import BOUNDARY, MAX_CLASSES
from ..transitions import (
    NEXT_CLASS,
    NO_PAIR,
    Transitions,
    find_follower,
    find_pair,
    log_unseen_follower,
    log_unseen_pair,
    prefetch_unseen,
)
from .nodes import Lattice, opens_sentence

_WAY = np.dtype(
    [
        ("log_score", "f8"),  # all but the transition
        ("next_classes", "i8"),
        ("source", "u4"),
        ("target", "u4"),  # the first of them
        ("pair", "u4"),
        ("previous", "u2"),
        ("state", "u2"),
    ]
)


_EDGE = np.dtype(
    [
        ("log_score", "f8"),  # of the choice of a state, its emission and the next class
        ("source", "u4"),
        ("target", "u4"),
        ("follower", "u4"),
        ("way", "u4"),
        ("next_class", "u4"),
        ("unseen", "u4"),  # the first few edges list, here, those that have no known follower
    ]
)


@inlined
def new_edges(lattice: Lattice, spare_ways: int) -> tuple[np.ndarray, np.ndarray]:
    """Room for the ways and edges of any one word, after so many ways of other words."""
    spare_edges = spare_ways * min(lattice.most_nodes, MAX_CLASSES)
    ways = np.empty(lattice.most_ways + spare_ways, _WAY)
    return ways, np.empty(lattice.most_edges + spare_edges, _EDGE)


@helper
def add_ways(
    transitions: Transitions,
    lattice: Lattice,
    i: int,
    first_source: int,
    first_target: int,
    ways: np.ndarray,
    n: int,
) -> int:
    """Append the ways into word i to ways[:n], and return the new n."""
    own, last, following = unsigned(i), unsigned(i - 1), unsigned(i + 1)
    classes, target = lattice.next_classes[own], first_target
    # Before a sentence stands one node: the boundary.
    before, n_direct, n_broken, classes_before, log_continue = 0, 0, 1, 1 << BOUNDARY, 0.0
    if not opens_sentence(lattice, i):
        before, classes_before = lattice.starts[last], lattice.next_classes[last]
        n_direct, log_continue = lattice.starts[own] - before, transitions.log_continue
        n_broken = n_direct * (classes_before >> BOUNDARY & 1)
    stride = count_bits(classes_before)
    for candidate in indexes(lattice.starts[own], lattice.starts[following]):
        state = int64(lattice.states[candidate])
        word_class = int64(transitions.state_class[state])
        place = rank(classes_before, word_class)
        for k in range(n_direct + n_broken):
            score = lattice.log_emissions[candidate]
            if k < n_direct:
                previous, source = int64(lattice.states[unsigned(before + k)]), k * stride + place
            else:
                previous, source = BOUNDARY, (k - n_direct) * stride
                score += log_continue + transitions.by_class[BOUNDARY, word_class, NEXT_CLASS]
            way = ways[unsigned(n)]
            way["log_score"], way["next_classes"] = score, classes
            way["source"], way["target"] = first_source + source, target
            way["previous"], way["state"] = previous, state
            prefetch_key(transitions.pair_index, previous << 16 | state)
            n += 1
        target += count_bits(classes)
    return n


@helper
def score_ways(transitions: Transitions, ways: np.ndarray, n_ways: int, edges: np.ndarray) -> int:
    """Turn the first n ways into edges, and return how many there are.

    Each pass starts to load what a later one needs, so that the waits for memory overlap.
    """
    for k in range(n_ways):
        pair = find_pair(transitions, int64(ways[k]["previous"]), int64(ways[k]["state"]))
        ways[k]["pair"] = pair
        prefetch(transitions.pairs, pair)
    n = n_unseen = 0
    for k in range(n_ways):
        way, seen = ways[k], transitions.pairs[ways[k]["pair"]]
        remaining, target = way["next_classes"], int64(way["target"])
        while remaining:
            next_class, edge = lowest(remaining), edges[unsigned(n)]
            follower = find_follower(seen, next_class)
            prefetch(transitions.log_followers, follower)
            edge["log_score"], edge["follower"] = (
                way["log_score"] + seen["log_next_state"],
                follower,
            )
            edge["source"], edge["target"] = way["source"], target
            edge["way"], edge["next_class"] = k, next_class
            edges[unsigned(n_unseen)]["unseen"] = n
            n_unseen += follower == 0
            n, target, remaining = n + 1, target + 1, remaining ^ 1 << next_class
    for k in range(n_unseen):
        edge = edges[edges[k]["unseen"]]
        previous, state = int64(ways[edge["way"]]["previous"]), int64(ways[edge["way"]]["state"])
        prefetch_unseen(transitions, previous, state, int64(edge["next_class"]))
    for k in range(n):
        edges[k]["log_score"] += transitions.log_followers[edges[k]["follower"]]
    for k in range(n_unseen):
        edge = edges[edges[k]["unseen"]]
        way = ways[edge["way"]]
        previous, state, pair = int64(way["previous"]), int64(way["state"]), int64(way["pair"])
        step = log_unseen_follower(transitions, previous, state, pair, int64(edge["next_class"]))
        arrival = log_unseen_pair(transitions, previous, state)
        edge["log_score"] += step + select(pair == NO_PAIR, arrival, 0.0)
    return n


@helper
def list_edges(
    transitions: Transitions, lattice: Lattice, i: int, ways: np.ndarray, edges: np.ndarray
) -> int:
    """Fill `edges` for word i, with nodes numbered within their words; return how many."""
    n_ways = add_ways(transitions, lattice, i, 0, 0, ways, 0)
    return score_ways(transitions, ways, n_ways, edges)
