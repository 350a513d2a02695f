"""Multinomial logistic regression over sparse features."""

from typing import NamedTuple

import numpy as np

from ..compiled.instructions import padded
from ..compiled.jit import helper, kernel
from ..data.arrays import owners_of, starts_of
from .adagrad import adagrad, shuffled, survives

_RATE = np.float32(0.1)
_DECAY = np.float32(3e-3)
FIRST_SQUARE = 1e-3  # where AdaGrad's sums start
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


def fit_softmax(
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
    targets, squares = (
        np.ascontiguousarray(targets, np.float32),
        np.full_like(weights, FIRST_SQUARE),
    )
    _fit(examples, targets, order, weights, squares, dropout)
    return np.ascontiguousarray(weights[:, :n_classes])


def predict(examples: Examples, weights: np.ndarray) -> np.ndarray:
    logits = np.zeros((len(examples.starts) - 1, weights.shape[1]), np.float32)
    sum_rows(examples.starts, examples.features.astype(np.int64, copy=False), weights, logits)
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


@kernel
def sum_rows(starts: np.ndarray, rows: np.ndarray, weights: np.ndarray, sums: np.ndarray) -> None:
    """Add weights[rows[starts[i]:starts[i + 1]]] to sums[i]."""
    for i in range(len(sums)):
        for at in range(starts[i], starts[i + 1]):
            for c in range(weights.shape[1]):
                sums[i, c] += weights[rows[at], c]


@helper
def sum_some_rows(
    examples: Examples,
    i: int,
    weights: np.ndarray,
    dropout: float,
    noise: int,
    kept: np.ndarray,
    logits: np.ndarray,
) -> tuple[int, int]:
    """Sum the weights of example i's features, less some at random; those are kept[:n].

    Returns n, and the new noise.
    """
    n = 0
    for at in range(examples.starts[i], examples.starts[i + 1]):
        noise, is_kept = survives(noise, dropout)
        kept[n] = examples.features[at]
        n += is_kept
    for c in range(len(logits)):
        logits[c] = 0
    for at in range(n):
        row = kept[at]
        for c in range(len(logits)):
            logits[c] += weights[row, c]
    return n, noise


@helper
def descend(
    weights: np.ndarray, squares: np.ndarray, rows: np.ndarray, gradient: np.ndarray
) -> None:
    """One step of AdaGrad."""
    for at in range(len(rows)):
        row = rows[at]
        for c in range(len(gradient)):
            adagrad(weights, squares, (row, c), gradient[c] + _DECAY * weights[row, c], _RATE)


@kernel
def _fit(
    examples: Examples,
    targets: np.ndarray,
    order: np.ndarray,
    weights: np.ndarray,
    squares: np.ndarray,
    dropout: float,
) -> None:
    """Visit the examples in the given order. The sum of targets[i] is example i's weight."""
    n_classes, width = targets.shape[1], weights.shape[1]
    gradient, kept = np.zeros(width, np.float32), np.empty(len(examples.features), np.int64)
    noise = 1
    for i in order:
        n, noise = sum_some_rows(examples, i, weights, dropout, noise, kept, gradient)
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
        descend(weights, squares, kept[:n], gradient)
