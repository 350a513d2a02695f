"""Cuts each word's candidates down to those that fit the words before it."""

import numpy as np

from .jit import count_bits, helper, kernel
from .trellis import BOUNDARY, NEXT_CLASS, Transitions, log_smooth_step


@helper
def _log_step(transitions: Transitions, previous: int, state: int) -> float:
    """A cheap first-order estimate of ln P(state | previous state)."""
    next_class = transitions.by_class[previous, transitions.state_class[state], NEXT_CLASS]
    return next_class + log_smooth_step(transitions, previous, state)


@kernel
def prune(
    transitions: Transitions,
    bounds: np.ndarray,
    starts: np.ndarray,
    states: np.ndarray,
    log_emissions: np.ndarray,
    beam: float,
    break_beam: float,
) -> tuple[np.ndarray, int, int, int]:
    """Keep, in place, the candidates that a beam search reaches within `beam` nats of its best.

    A sentence may end between two words if that costs less than `break_beam` more than going
    on. Infinite beams keep everything. Returns the last four fields of the Lattice.
    """
    next_classes = np.empty(bounds[-1], np.int64)
    longest = 1
    for i in range(bounds[-1]):
        longest = max(longest, starts[i + 1] - starts[i])
    kept_scores = np.zeros(longest, np.float64)
    scores = np.zeros(longest, np.float64)
    may_break = transitions.log_go_on > -np.inf

    n = read = 0
    for sentence in range(len(bounds) - 1):
        first, stop = bounds[sentence], bounds[sentence + 1]
        for i in range(first, stop):
            size = starts[i + 1] - read
            before = starts[i - 1] if i > first else n
            best = best_broken = 0.0
            if beam < np.inf:
                ended = 0.0 if i == first else -np.inf
                for k in range(n - before):
                    end = transitions.by_class[states[before + k], BOUNDARY, NEXT_CLASS]
                    ended = max(ended, kept_scores[k] + end + transitions.log_go_on)
                best = best_broken = -np.inf
                for c in range(size):
                    state = states[read + c]
                    broken = score = ended + _log_step(transitions, BOUNDARY, state)
                    for k in range(n - before):
                        step = _log_step(transitions, states[before + k], state)
                        score = max(score, kept_scores[k] + step)
                    scores[c] = score + log_emissions[read + c]
                    if i == stop - 1:
                        scores[c] += transitions.by_class[state, BOUNDARY, NEXT_CLASS]
                    best = max(best, scores[c])
                    best_broken = max(best_broken, scores[c] + broken - score)

            starts[i] = kept = n
            classes = np.int64(may_break and best_broken >= best - break_beam) << BOUNDARY
            for c in range(size):
                keep = np.int64(not scores[c] < best - beam)
                states[n], log_emissions[n] = states[read + c], log_emissions[read + c]
                kept_scores[n - kept] = scores[c] - best
                classes |= keep << transitions.state_class[states[n]]
                n += keep
            read += size
            if i > first:
                next_classes[i - 1] = classes
            next_classes[i] = 1 << BOUNDARY
    starts[bounds[-1]] = n

    n_nodes, most_nodes, most_edges, size_before = 0, 1, 1, 1
    for i in range(bounds[-1]):
        size = starts[i + 1] - starts[i]
        nodes = size * count_bits(next_classes[i])
        n_nodes += nodes
        most_nodes = max(most_nodes, nodes)
        most_edges = max(most_edges, (1 + may_break) * size_before * nodes)
        size_before = size
    return next_classes, n_nodes, most_nodes, most_edges
