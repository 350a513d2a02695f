"""Multinomial logistic regression over sparse features."""

from typing import NamedTuple

import numpy as np

from ...compiled.instructions import multiply_add, padded
from ...compiled.jit import helper, kernel
from ...data.arrays import owners_of, starts_of

RATE = 0.1
DECAY = 3e-3  # L2 regularisation
PASSES = 6


class Examples(NamedTuple):
    """Example i has the features[starts[i]:starts[i + 1]]."""

    starts: np.ndarray
    features: np.ndarray

    @classmethod
    def of(cls, owners: np.ndarray, features: np.ndarray, n_examples: int) -> "Examples":
        order = np.argsort(owners, kind="stable")
        return cls(starts_of(np.bincount(owners, minlength=n_examples)), features[order])

    @property
    def owners(self) -> np.ndarray:
        return owners_of(np.diff(self.starts))

    def where(self, kept: np.ndarray) -> "Examples":
        """The same examples with only some of their features."""
        return Examples(starts_of(kept)[self.starts], self.features[kept])


@helper
def next_random(number: int) -> int:
    """Knuth's linear congruential generator. Its high bits are the random ones."""
    return multiply_add(number, 6364136223846793005, 1442695040888963407)


def shuffled(numbers: np.ndarray, seed: int) -> np.ndarray:
    # RandomState, unlike Generator, gives the same order in every release of numpy.
    return np.random.RandomState(seed).permutation(numbers)


def fit_weights(
    examples: Examples,
    targets: np.ndarray,
    n_features: int,
    passes: list[np.ndarray],
    dropout: float,
) -> np.ndarray:
    """Fit (feature, class) weights. Each pass lists the examples that it visits."""
    n_classes = targets.shape[1]
    weights = np.zeros((n_features, padded(n_classes)), np.float32)
    order = np.concatenate([shuffled(numbers, seed) for seed, numbers in enumerate(passes)])
    _adagrad(
        examples.starts,
        examples.features.astype(np.int64, copy=False),
        np.ascontiguousarray(targets, np.float32),
        order,
        weights,
        np.full_like(weights, 1e-3),
        np.float32(RATE),
        np.float32(DECAY),
        dropout,
    )
    return np.ascontiguousarray(weights[:, :n_classes])


def predict(examples: Examples, weights: np.ndarray) -> np.ndarray:
    logits = np.zeros((len(examples.starts) - 1, weights.shape[1]), np.float32)
    _sum_rows(examples.starts, examples.features.astype(np.int64, copy=False), weights, logits)
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


@kernel
def _sum_rows(starts: np.ndarray, rows: np.ndarray, weights: np.ndarray, sums: np.ndarray) -> None:
    """Add weights[rows[starts[i]:starts[i + 1]]] to sums[i]."""
    for i in range(len(sums)):
        for at in range(starts[i], starts[i + 1]):
            for c in range(weights.shape[1]):
                sums[i, c] += weights[rows[at], c]


@kernel
def _adagrad(
    starts: np.ndarray,
    rows: np.ndarray,
    targets: np.ndarray,
    order: np.ndarray,
    weights: np.ndarray,
    squares: np.ndarray,
    rate: np.float32,
    decay: np.float32,
    dropout: float,
) -> None:
    """Fit a multinomial logistic regression, visiting examples in the given order.

    Example i has the features rows[starts[i]:starts[i + 1]]. The sum of targets[i] is its weight.
    """
    n_classes, width = targets.shape[1], weights.shape[1]
    gradient = np.zeros(width, np.float32)
    kept = np.empty(len(rows), np.int64)
    noise = 1
    for i in order:
        n = 0
        for at in range(starts[i], starts[i + 1]):
            noise = next_random(noise)
            kept[n] = rows[at]
            n += (noise >> 48 & 0xFFFF) >= dropout * 0x10000
        for c in range(width):
            gradient[c] = 0
        for at in range(n):
            row = kept[at]
            for c in range(width):
                gradient[c] += weights[row, c]
        best = gradient[0]
        for c in range(n_classes):
            best = max(best, gradient[c])
        total = importance = np.float32(0)
        for c in range(n_classes):
            gradient[c] = np.exp(gradient[c] - best)
            total += gradient[c]
            importance += targets[i, c]
        for c in range(n_classes):
            gradient[c] = gradient[c] * importance / total - targets[i, c]
        for c in range(n_classes, width):
            gradient[c] = 0
        for at in range(n):
            row = kept[at]
            for c in range(width):
                step = gradient[c] + decay * weights[row, c]
                squares[row, c] += step * step
                weights[row, c] -= rate * step / np.sqrt(squares[row, c])
