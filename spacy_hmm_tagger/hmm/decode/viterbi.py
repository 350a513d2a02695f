"""Viterbi: the likeliest path, and the n likeliest sequences of tags."""

import numpy as np

from ...compiled.hashing import extend
from ...compiled.jit import helper, kernel
from ..transitions import Transitions
from .lattice import (
    Lattice,
    candidate_of,
    count_nodes,
    list_edges,
    new_edges,
    prefetch_edges,
)

_STRETCH = 64  # words whose transitions are prefetched together


@kernel
def viterbi(transitions: Transitions, lattice: Lattice) -> tuple[np.ndarray, np.ndarray, bool]:
    """Return each word's label and node on the best path, and whether every sentence has one."""
    edges = new_edges(lattice)
    log_best = np.empty((2, lattice.most_nodes), np.float64)  # for this word and the one before
    came_from = np.empty(lattice.n_nodes, np.uint32)
    nodes = np.empty(lattice.sentence_starts[-1], np.int64)
    labels = np.empty(lattice.sentence_starts[-1], np.int64)
    pair_keys = np.empty(8 * _STRETCH, np.int64)
    possible = True
    smoothed = transitions.log_continue > -np.inf
    for sentence in range(len(lattice.sentence_starts) - 1):
        first, stop = lattice.sentence_starts[sentence], lattice.sentence_starts[sentence + 1]
        now = offset = 0
        log_best[now, 0], n_nodes = 0.0, 1
        for i in range(first, stop):
            if smoothed and i % _STRETCH == 0:
                prefetch_edges(
                    transitions,
                    lattice,
                    i,
                    min(i + _STRETCH, lattice.sentence_starts[-1]),
                    pair_keys,
                )
            if smoothed and n_nodes == 1 and count_nodes(lattice, i) == 1:
                came_from[offset] = 0  # all paths share this step, so its score decides nothing
                offset += 1
                continue
            now, n_nodes = 1 - now, count_nodes(lattice, i)
            for node in range(n_nodes):
                log_best[now, node], came_from[offset + node] = -np.inf, 0
            for edge in range(list_edges(transitions, lattice, i, first, edges)):
                source, target = edges.sources[edge], edges.targets[edge]
                score = log_best[1 - now, source] + edges.log_scores[edge]
                better = score > log_best[now, target]
                came_from[offset + target] = source if better else came_from[offset + target]
                log_best[now, target] = max(score, log_best[now, target])
            offset += n_nodes

        node = 0
        for rival in range(n_nodes):
            node = rival if log_best[now, rival] > log_best[now, node] else node
        possible &= log_best[now, node] > -np.inf
        for i in range(stop - 1, first - 1, -1):
            nodes[i] = node
            labels[i] = transitions.state_label[lattice.states[candidate_of(lattice, i, node)]]
            offset -= count_nodes(lattice, i)
            node = came_from[offset + node]
    return labels, nodes, possible


HYPOTHESIS = np.dtype([("log_score", "f8"), ("tags", "i8"), ("came_from", "i8"), ("tag", "i8")])


@helper
def _offer(
    ranked: np.ndarray, node: int, log_score: float, tags: int, came_from: int, tag: int
) -> bool:
    """Rank a path among a node's best, one for each sequence of tags. False if it is too poor."""
    place = ranked.shape[1] - 1
    if log_score <= ranked[node, place]["log_score"]:
        return False
    for rival in range(place):
        if ranked[node, rival]["log_score"] == -np.inf or ranked[node, rival]["tags"] == tags:
            place = rival
            break
    if log_score > ranked[node, place]["log_score"]:
        while place > 0 and ranked[node, place - 1]["log_score"] < log_score:
            ranked[node, place] = ranked[node, place - 1]
            place -= 1
        path = ranked[node, place]
        path["log_score"], path["tags"], path["came_from"], path["tag"] = (
            log_score,
            tags,
            came_from,
            tag,
        )
    return True


@kernel
def n_best(
    transitions: Transitions, lattice: Lattice, label_tag: np.ndarray, n: int
) -> tuple[np.ndarray, np.ndarray]:
    """The n best distinct sequences of tags of one sentence, and the score of each one's best path.

    Each node keeps its n best paths that differ in their tags, told apart by a hash.
    """
    n_words = lattice.sentence_starts[-1]
    edges = new_edges(lattice)
    ranked = np.empty((lattice.n_nodes + 2, n), HYPOTHESIS)  # with a start and a final node
    for node in range(len(ranked)):
        for place in range(n):
            ranked[node, place]["log_score"] = -np.inf
    ranked[0, 0]["log_score"], ranked[0, 0]["tags"] = 0.0, 1
    before, offset = 0, 1
    for i in range(n_words):
        for edge in range(list_edges(transitions, lattice, i, 0, edges)):
            source, target = before + edges.sources[edge], offset + edges.targets[edge]
            state = lattice.states[candidate_of(lattice, i, edges.targets[edge])]
            tag = label_tag[transitions.state_label[state]]
            for place in range(n):
                path = ranked[source, place]
                score = path["log_score"] + edges.log_scores[edge]
                if not _offer(
                    ranked, target, score, extend(path["tags"], tag), source * n + place, tag
                ):
                    break
        before, offset = offset, offset + count_nodes(lattice, i)
    for source in range(before, offset):
        for place in range(n):
            path = ranked[source, place]
            score = path["log_score"] + transitions.log_stop
            _offer(ranked, offset, score, path["tags"], source * n + place, 0)

    n_found = 0
    while n_found < n and ranked[offset, n_found]["log_score"] > -np.inf:
        n_found += 1
    tags = np.empty((n_found, n_words), np.int64)
    log_scores = np.empty(n_found, np.float64)
    for place in range(n_found):
        path = ranked[offset, place]
        log_scores[place] = path["log_score"]
        for i in range(n_words - 1, -1, -1):
            path = ranked[path["came_from"] // n, path["came_from"] % n]
            tags[place, i] = path["tag"]
    return tags, log_scores
