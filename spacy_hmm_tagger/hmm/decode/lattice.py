"""The lattice that every decoder walks.

A node is a word's candidate state together with the class of the next word, which makes the chain
over nodes first-order. In the textbook model a node is just a candidate.
"""

from typing import NamedTuple

import numpy as np

from ...compiled.hashing import MISSING, prefetch_key
from ...compiled.instructions import count_bits, lowest, prefetch
from ...compiled.jit import helper, inlined, int64, kernel
from ...compiled.sets import rank
from ..casing import ORDINARY
from ..states import BOUNDARY
from ..transitions import NEXT_CLASS, Transitions, find_pair, log_next_class, log_next_state


class Lattice(NamedTuple):
    """The candidates of a batch of sentences. Word i owns starts[i]:starts[i + 1]."""

    sentence_starts: np.ndarray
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
    next_classes = may_end
    n_nodes, most_nodes, most_edges = 0, 1, 1
    for sentence in range(len(sentence_starts) - 1):
        stop = sentence_starts[sentence + 1]
        ways_in = 1
        for i in range(sentence_starts[sentence], stop):
            caseless = int64(tokens[i]["mode"] != ORDINARY)
            for candidate in range(starts[i], starts[i + 1]):
                scores[candidate] += tokens[i]["log_scale"] - log_mass[caseless, states[candidate]]
            if i + 1 == stop:
                next_classes[i] = 1 << BOUNDARY
            else:
                for candidate in range(starts[i + 1], starts[i + 2]):
                    next_classes[i] |= 1 << int64(state_class[states[candidate]])
            n_candidates = starts[i + 1] - starts[i]
            nodes = n_candidates * count_bits(next_classes[i])
            n_nodes += nodes
            most_nodes, most_edges = max(most_nodes, nodes), max(most_edges, ways_in * nodes)
            ways_in = n_candidates * (1 + (next_classes[i] >> BOUNDARY & 1))
    return Lattice(
        sentence_starts, starts, states, scores, next_classes, n_nodes, most_nodes, most_edges
    )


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
def prefetch_edges(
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
                    prefetch_key(transitions.pair_index, pair)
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
        label_row = labels[previous] * len(transitions.log_label_transitions)
        prefetch(transitions.log_label_transitions, label_row + labels[state])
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
    before, n_before, classes_before, log_continue = 0, 1, 1 << BOUNDARY, 0.0
    if i > first:
        before = lattice.starts[i - 1]
        n_before = lattice.starts[i] - before
        classes_before, log_continue = lattice.next_classes[i - 1], transitions.log_continue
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
                score += log_continue + transitions.by_class[BOUNDARY, word_class, NEXT_CLASS]
            pair = find_pair(transitions, previous, state)
            score += log_next_state(transitions, previous, state, pair)
            remaining = classes
            for k in range(n_classes):
                next_class = lowest(remaining)
                remaining ^= 1 << next_class
                step = log_next_class(transitions, previous, state, pair, next_class)
                edges.sources[n], edges.targets[n] = source, target + k
                edges.log_scores[n] = score + step
                n += 1
        target += n_classes
    return n
