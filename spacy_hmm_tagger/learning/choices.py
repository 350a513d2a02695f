"""Conditional logistic regression: an example chooses among options with their own features."""

from typing import NamedTuple

import numpy as np

from ..compiled.jit import kernel
from .adagrad import adagrad, shuffled, survives

_RATE, _PASSES = 0.07, 8
_FIRST_SQUARE = 0.01
_MAX_IMPORTANCE = 8.0  # of one example, against the median
NONE_OF_THEM = -1


class Regularisation(NamedTuple):
    decay: float
    dropout: float  # the share of an example's features that each pass leaves out


class Choices(NamedTuple):
    """Each example chooses one of its options, or none, which scores 0."""

    option_starts: np.ndarray  # by example
    feature_starts: np.ndarray  # by option
    features: np.ndarray
    offsets: np.ndarray  # by option: what its score starts with, in nats
    answers: np.ndarray  # by example: the number of its option, or NONE_OF_THEM
    importances: np.ndarray

    @classmethod
    def yes_or_no(
        cls,
        feature_starts: np.ndarray,
        features: np.ndarray,
        offsets: np.ndarray,
        answers: np.ndarray,
        importances: np.ndarray,
    ) -> "Choices":
        numbers = np.where(answers, np.arange(len(answers)), NONE_OF_THEM)
        starts = np.arange(len(answers) + 1)
        return cls(starts, feature_starts, features, offsets.astype(float), numbers, importances)


@kernel
def _fit(
    choices: Choices,
    order: np.ndarray,
    weights: np.ndarray,
    squares: np.ndarray,
    how: Regularisation,
    most_features: int,
) -> None:
    """Visit the examples in the given order."""
    starts, features = choices.feature_starts, choices.features
    odds, is_kept = np.empty(len(choices.offsets)), np.empty(most_features, np.bool_)
    noise = 1
    for example in order:
        for place in range(most_features):
            noise, is_kept[place] = survives(noise, how.dropout)
        first, stop = choices.option_starts[example], choices.option_starts[example + 1]
        total = 1.0
        for option in range(first, stop):
            points = 0.0
            for at in range(starts[option], starts[option + 1]):
                points += weights[features[at]] * is_kept[at - starts[option]]
            odds[option] = np.exp(min(choices.offsets[option] + points / (1 - how.dropout), 30.0))
            total += odds[option]
        for option in range(first, stop):
            error = odds[option] / total - (option == choices.answers[example])
            for at in range(starts[option], starts[option + 1]):
                slot = features[at]
                step = error * choices.importances[example] + how.decay * weights[slot]
                adagrad(weights, squares, slot, step * is_kept[at - starts[option]], _RATE)


def fit_choices(
    how: Regularisation, n_weights: int, most_features: int, *problems: Choices
) -> np.ndarray:
    """One table of weights, for problems whose features have different names."""
    weights = np.zeros(n_weights, np.float32)
    squares = np.full_like(weights, _FIRST_SQUARE)
    for choices in problems:
        if len(examples := np.arange(len(choices.answers))):
            importances = choices.importances / np.median(choices.importances)
            choices = choices._replace(importances=np.minimum(importances, _MAX_IMPORTANCE))
            order = np.concatenate([shuffled(examples, seed) for seed in range(_PASSES)])
            _fit(choices, order, weights, squares, how, most_features)
    return weights
