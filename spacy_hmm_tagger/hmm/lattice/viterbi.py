"""Viterbi: the likeliest path, and the n likeliest sequences of tags."""

import numpy as np

from ...compiled.hashing import extend
from ...compiled.instructions import select
from ...compiled.jit import helper, int64, kernel, unsigned
from ..transitions import Transitions
from .edges import add_ways, list_edges, new_edges, score_ways
from .nodes import Lattice, candidate_of, count_nodes, opens_sentence

_WAYS_AT_ONCE = 256  # whose waits for memory overlap


@kernel
def viterbi(transitions: Transitions, lattice: Lattice) -> tuple[np.ndarray, np.ndarray, bool]:
    """Return each word's label and node on the best path, and whether every sentence has one."""
    node_starts, n_words = lattice.node_starts, len(lattice.starts) - 1
    start = node_starts[n_words]  # the node before every sentence
    log_best, came_from = np.empty(start + 1), np.empty(start + 1, np.uint32)
    for node in range(start):
        log_best[node], came_from[node] = -np.inf, 0
    log_best[start] = 0.0
    ways, edges = new_edges(lattice, min(_WAYS_AT_ONCE, n_words * lattice.most_ways))
    n_ways = 0
    is_possible = transitions.log_continue > -np.inf  # every step; a textbook's may not be
    for i in range(n_words):
        is_first = opens_sentence(lattice, i)
        source, target = start if is_first else node_starts[i - 1], node_starts[i]
        if is_possible and node_starts[i + 1] == (target + 1 if is_first else source + 2):
            # All paths share this step, so its score decides nothing.
            log_best[unsigned(target)], came_from[unsigned(target)] = 0.0, source
        else:
            n_ways = add_ways(transitions, lattice, i, source, target, ways, n_ways)
        if n_ways >= _WAYS_AT_ONCE or i == n_words - 1:
            for edge in edges[: score_ways(transitions, ways, n_ways, edges)]:
                out_of, into = edge["source"], edge["target"]
                score = log_best[out_of] + edge["log_score"]
                better = score > log_best[into]
                came_from[into] = select(better, out_of, came_from[into])
                log_best[into] = select(better, score, log_best[into])
            n_ways = 0

    labels, nodes = np.empty(n_words, np.int64), np.empty(n_words, np.int64)
    possible = True
    for sentence in range(len(lattice.sentence_starts) - 1):
        first, stop = lattice.sentence_starts[sentence], lattice.sentence_starts[sentence + 1]
        if first == stop:
            continue
        node = node_starts[stop - 1]
        for rival in range(node + 1, node_starts[stop]):
            node = rival if log_best[rival] > log_best[node] else node
        possible &= log_best[node] > -np.inf
        for back in range(stop - first):
            i = unsigned(stop - 1 - back)
            node = max(node, node_starts[i])  # the first, where no path leads
            nodes[i], node = node - node_starts[i], int64(came_from[unsigned(node)])
    for word in range(n_words):
        state = lattice.states[unsigned(candidate_of(lattice, word, nodes[word]))]
        labels[word] = transitions.state_label[state]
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
    ways, edges = new_edges(lattice, 0)
    ranked = np.empty((lattice.node_starts[-1] + 2, n), HYPOTHESIS)  # with a start and a final node
    for node in range(len(ranked)):
        for place in range(n):
            ranked[node, place]["log_score"] = -np.inf
    ranked[0, 0]["log_score"], ranked[0, 0]["tags"] = 0.0, 1
    before, offset = 0, 1
    for i in range(n_words):
        for edge in edges[: list_edges(transitions, lattice, i, ways, edges)]:
            source, target = before + edge["source"], offset + edge["target"]
            state = lattice.states[candidate_of(lattice, i, edge["target"])]
            tag = label_tag[transitions.state_label[state]]
            for place in range(n):
                path = ranked[source, place]
                score = path["log_score"] + edge["log_score"]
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
