"""Builds the lattice: each word's candidates, and their nodes. See this folder's __init__.py."""

from typing import NamedTuple

import numpy as np

from ...compiled.instructions import count_bits
from ...compiled.jit import helper, int64, kernel, unsigned
from ..casing import ORDINARY
from ..states import BOUNDARY


class Lattice(NamedTuple):
    """The candidates of a batch of sentences. Word i owns starts[i]:starts[i + 1]."""

    sentence_starts: np.ndarray
    starts: np.ndarray
    states: np.ndarray
    log_emissions: np.ndarray
    next_classes: np.ndarray  # by word: the set of classes that may follow it
    node_starts: np.ndarray
    most_nodes: int  # at one word
    most_ways: int
    most_edges: int


@kernel
def build_lattice(
    sentence_starts: np.ndarray,
    starts: np.ndarray,
    states: np.ndarray,
    scores: np.ndarray,
    tokens: np.ndarray,
    may_end: np.ndarray,
    state_class: np.ndarray,
    log_mass: np.ndarray,
) -> Lattice:
    """Turn `scores` from ln P(state | word) into ln P(word | state), and size the lattice.

    `may_end` marks the words after which a boundary may fall. It becomes `next_classes`.
    """
    next_classes, node_starts = may_end, np.empty(len(starts), np.int64)
    i = classes = 0  # of word i's candidates so far
    for candidate in range(starts[len(starts) - 1]):  # one flat loop has no branch to mispredict
        is_next = candidate == starts[unsigned(i + 1)]
        i, state = i + is_next, states[candidate]
        token = tokens[unsigned(i)]
        scores[candidate] += token["log_scale"] - log_mass[int64(token["mode"] != ORDINARY), state]
        classes = classes * (1 - is_next) | 1 << int64(state_class[state])
        node_starts[unsigned(i)] = classes
    for i in range(len(tokens) - 1):
        next_classes[i] = may_end[i] << BOUNDARY | node_starts[i + 1]
    for stop in sentence_starts:
        if stop:
            next_classes[stop - 1] = 1 << BOUNDARY

    node_starts[0], most_nodes, most_ways, most_edges, sources = 0, 1, 1, 1, 1
    for i in range(len(tokens)):
        n_candidates = starts[i + 1] - starts[i]
        nodes = n_candidates * count_bits(next_classes[i])
        node_starts[i + 1], most_nodes = node_starts[i] + nodes, max(most_nodes, nodes)
        most_ways = max(most_ways, sources * n_candidates)
        most_edges = max(most_edges, sources * nodes)
        sources = n_candidates * (1 + (next_classes[i] >> BOUNDARY & 1))
    sizes = most_nodes, most_ways, most_edges
    return Lattice(sentence_starts, starts, states, scores, next_classes, node_starts, *sizes)


@helper
def opens_sentence(lattice: Lattice, i: int) -> bool:
    return i == 0 or lattice.next_classes[unsigned(i - 1)] == 1 << BOUNDARY


@helper
def count_nodes(lattice: Lattice, i: int) -> int:
    return lattice.node_starts[i + 1] - lattice.node_starts[i]


@helper
def candidate_of(lattice: Lattice, i: int, node: int) -> int:
    """Of a node that is numbered within its word."""
    return lattice.starts[unsigned(i)] + node // count_bits(lattice.next_classes[unsigned(i)])
