"""Forward and backward: the sums over all paths."""

import numpy as np

from ...compiled.instructions import count_bits
from ...compiled.jit import helper, kernel
from ..states import BOUNDARY
from ..transitions import Transitions
from .edges import list_edges, new_edges
from .nodes import Lattice, candidate_of, count_nodes


@helper
def _term(log_values: np.ndarray, edge: np.void, backwards: bool) -> tuple[int, float]:
    """The node that an edge leads to, and the score that it brings there."""
    if backwards:
        return edge["source"], log_values[edge["target"]] + edge["log_score"]
    return edge["target"], log_values[edge["source"]] + edge["log_score"]


@helper
def _best_into(
    log_sums: np.ndarray, log_values: np.ndarray, edges: np.ndarray, backwards: bool
) -> None:
    """Give each node its greatest term."""
    for node in range(len(log_sums)):
        log_sums[node] = -np.inf
    for edge in range(len(edges)):
        node, score = _term(log_values, edges[edge], backwards)
        log_sums[node] = max(log_sums[node], score)


@helper
def _add_the_rest(
    log_sums: np.ndarray,
    log_values: np.ndarray,
    edges: np.ndarray,
    backwards: bool,
    sums: np.ndarray,
) -> None:
    """Turn each greatest term that `_best_into` found into the logarithm of the whole sum."""
    if len(edges) == len(log_sums) == 1:
        return
    for node in range(len(log_sums)):
        sums[node] = 0.0
    for edge in range(len(edges)):
        node, score = _term(log_values, edges[edge], backwards)
        gap = score - log_sums[node]
        if gap > -45:  # anything less is lost in rounding; an impossible node gives NaN
            sums[node] += np.exp(gap)
    for node in range(len(log_sums)):
        log_sums[node] += np.log(sums[node])


@kernel
def forward(
    transitions: Transitions, lattice: Lattice, keep: bool, best_only: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return ln P(words) for each sentence and, if `keep`, ln α for every node in turn.

    `best_only` takes the best path into each node for the sum, which gives Viterbi's δ.
    """
    ways, edges = new_edges(lattice, 0)
    width = lattice.most_nodes
    log_alpha = np.empty(lattice.node_starts[-1] if keep else 2 * width, np.float64)
    sums = np.empty(width, np.float64)
    log_likelihoods = np.zeros(len(lattice.sentence_starts) - 1, np.float64)
    start = np.zeros(1, np.float64)
    offset = 0
    for sentence in range(len(log_likelihoods)):
        first, stop = lattice.sentence_starts[sentence], lattice.sentence_starts[sentence + 1]
        before = start
        for i in range(first, stop):
            offset = offset if keep else (i & 1) * width
            now = log_alpha[offset : offset + count_nodes(lattice, i)]
            own = edges[: list_edges(transitions, lattice, i, ways, edges)]
            _best_into(now, before, own, False)
            if not best_only:
                _add_the_rest(now, before, own, False, sums)
            before = now
            offset += len(now)
        if stop > first:
            total = -np.inf
            for value in before:
                total = np.logaddexp(total, value)
            log_likelihoods[sentence] = total + transitions.log_stop
    return log_likelihoods, log_alpha


@kernel
def backward(
    transitions: Transitions,
    lattice: Lattice,
    log_likelihoods: np.ndarray,
    log_alpha: np.ndarray,
    pair_starts: np.ndarray,
    pair_posteriors: np.ndarray,
) -> np.ndarray:
    """Return γ = P(candidate | words), given what `forward` kept.

    Unless `pair_starts` is empty, also add ξ, the posteriors of pairs: from pair_starts[i] on
    lies a table whose rows are the boundary and the candidates before word i, and whose columns
    are the candidates of word i.
    """
    ways, edges = new_edges(lattice, 0)
    log_beta = np.empty((2, lattice.most_nodes), np.float64)
    sums = np.empty(lattice.most_nodes, np.float64)
    posteriors = np.zeros(lattice.starts[-1], np.float64)
    offset = lattice.node_starts[-1]
    for sentence in range(len(log_likelihoods) - 1, -1, -1):
        first, stop = lattice.sentence_starts[sentence], lattice.sentence_starts[sentence + 1]
        for i in range(stop - 1, first - 1, -1):
            now = log_beta[i & 1, : count_nodes(lattice, i)]
            offset -= len(now)
            for node in range(len(now)):
                if i == stop - 1:  # dividing by P(words) here turns each α·β into a posterior
                    now[node] = transitions.log_stop - log_likelihoods[sentence]
                posteriors[candidate_of(lattice, i, node)] += np.exp(
                    log_alpha[offset + node] + now[node]
                )
            before = log_beta[1 - (i & 1), : count_nodes(lattice, i - 1) if i > first else 1]
            own = edges[: list_edges(transitions, lattice, i, ways, edges)]
            _best_into(before, now, own, True)
            _add_the_rest(before, now, own, True, sums)

            if len(pair_starts) == 0:
                continue
            for edge in own:
                source, target = edge["source"], edge["target"]
                score, row = edge["log_score"] + now[target], 0
                if i > first:
                    score += log_alpha[offset - len(before) + source]
                    classes = lattice.next_classes[i - 1]
                    if not (classes >> BOUNDARY & 1 and source % count_bits(classes) == 0):
                        row = 1 + source // count_bits(classes)
                column = candidate_of(lattice, i, target) - lattice.starts[i]
                size = lattice.starts[i + 1] - lattice.starts[i]
                pair_posteriors[pair_starts[i] + row * size + column] += np.exp(score)
    return posteriors


@kernel
def sum_by_tag(
    lattice: Lattice, posteriors: np.ndarray, state_tag: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return (starts, tags, probabilities): each word's possible tags, likeliest first."""
    starts = np.zeros(len(lattice.starts), np.int64)
    tags = np.empty(len(posteriors), np.int64)
    sums = np.empty(len(posteriors), np.float64)
    n = 0
    for i in range(len(starts) - 1):
        total = 0.0  # 1, but for the rounding that a long sentence gathers
        for candidate in range(lattice.starts[i], lattice.starts[i + 1]):
            total += posteriors[candidate]
        for candidate in range(lattice.starts[i], lattice.starts[i + 1]):
            if posteriors[candidate] > 0:
                tag, value = state_tag[lattice.states[candidate]], posteriors[candidate] / total
                at = starts[i]
                while at < n and tags[at] != tag:
                    at += 1
                if at < n:
                    value += sums[at]
                else:
                    n += 1
                while at > starts[i] and sums[at - 1] < value:
                    tags[at], sums[at] = tags[at - 1], sums[at - 1]
                    at -= 1
                tags[at], sums[at] = tag, min(value, 1.0)
        starts[i + 1] = n
    return starts, tags[:n], sums[:n]
