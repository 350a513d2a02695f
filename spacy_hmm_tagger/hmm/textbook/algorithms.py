"""Forward, backward and Viterbi, as in Rabiner (1989).

Everything is a logarithm, so a product is written + and a sum is `_log_sum`.

    pi[j]    P(a sentence starts in state j)
    a[i, j]  P(state j | state i before it)
    end[i]   P(a sentence ends | state i), or 1 in a model with no end
    b[t, j]  P(word t | state j)

The words are those of several sentences, each of which begins at one of `starts`.
"""

from typing import NamedTuple

import numpy as np

from ...compiled.jit import helper, kernel


class Chain(NamedTuple):
    pi: np.ndarray
    a: np.ndarray
    end: np.ndarray


@helper
def _log_sum(x: np.ndarray, y: np.ndarray) -> float:
    """Σᵢ xᵢ · yᵢ. The greatest term is taken out first, so that none underflows."""
    greatest, total = -np.inf, 0.0
    for i in range(len(x)):
        greatest = max(greatest, x[i] + y[i])
    for i in range(len(x) if greatest > -np.inf else 0):
        total += np.exp(x[i] + y[i] - greatest)
    return greatest + np.log(total)


@helper
def _arg_max(x: np.ndarray, y: np.ndarray) -> int:
    """The first i with the greatest xᵢ · yᵢ."""
    best = 0
    for i in range(len(x)):
        best = i if x[i] + y[i] > x[best] + y[best] else best
    return best


@kernel
def forward(chain: Chain, b: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """αₜ(j) = P(the words up to t, and state j at t); and P(W) for each sentence.

    α₁(j) = πⱼ · b₁(j)        αₜ(j) = Σᵢ αₜ₋₁(i) · aᵢⱼ · bₜ(j)
    """
    pi, a, end = chain
    alpha, likelihoods = np.empty_like(b), np.zeros(len(starts) - 1)
    for s in range(len(likelihoods)):
        for t in range(starts[s], starts[s + 1]):
            for j in range(len(pi)):
                arrival = pi[j] if t == starts[s] else _log_sum(alpha[t - 1], a[:, j])
                alpha[t, j] = arrival + b[t, j]
        if starts[s] < starts[s + 1]:
            likelihoods[s] = _log_sum(alpha[starts[s + 1] - 1], end)
    return alpha, likelihoods


@kernel
def backward(chain: Chain, b: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """βₜ(i) = P(the words after t | state i at t).

    At the last word, β(i) = endᵢ        βₜ(i) = Σⱼ aᵢⱼ · bₜ₊₁(j) · βₜ₊₁(j)
    """
    pi, a, end = chain
    beta, onward = np.empty_like(b), np.empty_like(pi)
    for s in range(len(starts) - 1):
        for t in range(starts[s + 1] - 1, starts[s] - 1, -1):
            for i in range(len(pi)):
                beta[t, i] = end[i] if t == starts[s + 1] - 1 else _log_sum(a[i], onward)
            for j in range(len(pi)):
                onward[j] = b[t, j] + beta[t, j]
    return beta


@kernel
def viterbi(chain: Chain, b: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """δₜ(j) = P(the words up to t, along the best path to state j at t); and the best path.

    δ₁(j) = πⱼ · b₁(j)        δₜ(j) = maxᵢ δₜ₋₁(i) · aᵢⱼ · bₜ(j)
    """
    pi, a, end = chain
    delta, path, best = np.empty_like(b), np.empty(len(b), np.int64), pi.copy()
    for s in range(len(starts) - 1):
        for t in range(starts[s], starts[s + 1]):
            for j in range(len(pi)):
                delta[t, j] = (pi[j] if t == starts[s] else best[j]) + b[t, j]
                best[j] = -np.inf
            for i in range(len(pi)):
                so_far = delta[t, i]
                for j in range(len(pi)):
                    best[j] = so_far + a[i, j] if so_far + a[i, j] > best[j] else best[j]
        # Going back, each state is the one from which its successor is best reached.
        for t in range(starts[s + 1] - 1, starts[s] - 1, -1):
            is_last = t == starts[s + 1] - 1
            path[t] = _arg_max(delta[t], end) if is_last else _arg_max(delta[t], a[:, path[t + 1]])
    return delta, path
