"""Prunes a textbook lattice, in which every word has every state, down to its best paths.

It works on whole rows of A at once. Nothing is lost: Viterbi then scores the paths that are left,
and breaks their ties as it would have anyway.
"""

import numpy as np

from ...compiled.jit import helper, vectorised_kernel
from ..states import BOUNDARY

_ROUNDING = 1e-9  # a path counts as best within this share of its score


@helper
def _step(log_steps: np.ndarray, before: np.ndarray, reached: np.ndarray) -> None:
    """reached[s] = the most of before[p] + log_steps[p, s]"""
    for state in range(len(reached)):
        reached[state] = -np.inf
    for previous in range(len(before)):
        log_score = before[previous]
        for state in range(len(reached) if log_score > -np.inf else 0):
            score = log_score + log_steps[previous, state]
            reached[state] = score if score > reached[state] else reached[state]


@helper
def _mark_sources(log_best: np.ndarray, log_onward: np.ndarray, is_kept: np.ndarray) -> None:
    """Mark the states from which a best path goes on. If none does, mark them all."""
    best = -np.inf
    for state in range(len(log_best)):
        best = max(best, log_best[state] + log_onward[state])
    for state in range(len(log_best)):
        is_kept[state] |= log_best[state] + log_onward[state] >= best - _ROUNDING * (1 - best)


@vectorised_kernel
def keep_best_paths(
    log_steps: np.ndarray,
    log_ends: np.ndarray,
    sentence_starts: np.ndarray,
    starts: np.ndarray,
    states: np.ndarray,
    log_emissions: np.ndarray,
) -> None:
    """Prune the candidates in place."""
    shape = len(starts) - 1, len(log_steps)
    log_best, is_kept = np.full(shape, -np.inf), np.zeros(shape, np.bool_)
    reached = np.empty(len(log_steps))
    for sentence in range(len(sentence_starts) - 1):
        first, stop = sentence_starts[sentence], sentence_starts[sentence + 1]
        for i in range(first, stop):
            if i > first:
                _step(log_steps, log_best[i - 1], reached)
            arrivals = reached if i > first else log_steps[BOUNDARY]
            for at in range(starts[i], starts[i + 1]):
                log_best[i, states[at]] = arrivals[states[at]] + log_emissions[at]
        if first < stop:
            _mark_sources(log_best[stop - 1], log_ends, is_kept[stop - 1])
        for i in range(stop - 1, first, -1):
            for at in range(starts[i], starts[i + 1]):
                if is_kept[i, states[at]]:
                    _mark_sources(log_best[i - 1], log_steps[:, states[at]], is_kept[i - 1])
    n = 0
    for i in range(len(starts) - 1):
        first, starts[i] = starts[i], n
        for at in range(first, starts[i + 1]):
            states[n], log_emissions[n] = states[at], log_emissions[at]
            n += is_kept[i, states[at]]
    starts[-1] = n
