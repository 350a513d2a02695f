"""Multinomial logistic regression over sparse features."""

from typing import NamedTuple

import numpy as np

from .arrays import owners_of, spans, starts_of
from .kernels.fitting import adagrad, sum_rows
from .kernels.instructions import padded

RATE = 0.1
DECAY = 3e-3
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

    def take(self, numbers: np.ndarray) -> "Examples":
        sizes = np.diff(self.starts)[numbers]
        return Examples(starts_of(sizes), self.features[spans(self.starts[numbers], sizes)])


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
    adagrad(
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
    sum_rows(examples.starts, examples.features.astype(np.int64, copy=False), weights, logits)
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)
