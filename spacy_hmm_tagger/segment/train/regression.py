"""Fits the classifiers, and the tables that decide where the evidence is all one way."""

from typing import NamedTuple

import numpy as np

from ...compiled.jit import vectorised_kernel
from ...hmm.train.regression import next_random, shuffled
from ..classifier import MAX_FEATURES, SLOT_BITS, WEIGHT_STEPS
from ..symbols import N_SYMBOLS, groups
from ..text import ASK, NO, YES

RATE, PASSES = 0.07, 8
_FIRST_SQUARE = 0.01
_MAX_IMPORTANCE = 8.0  # of one example, against the median
# A pair of symbols needs no classifier if it goes one way this often, in so many cases.
_PURITY, _MANY = 0.998, 300
# A pair that was never seen follows its categories, if those go one way this often.
_GROUP_PURITY, _SOME = 0.95, 20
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


@vectorised_kernel
def _adagrad(
    choices: Choices,
    order: np.ndarray,
    weights: np.ndarray,
    squares: np.ndarray,
    how: Regularisation,
) -> None:
    """Conditional logistic regression, visiting the examples in the given order."""
    starts, features = choices.feature_starts, choices.features
    odds, is_kept = np.empty(len(choices.offsets)), np.empty(MAX_FEATURES, np.bool_)
    noise = 1
    for example in order:
        for place in range(MAX_FEATURES):
            noise = next_random(noise)
            is_kept[place] = (noise >> 48 & 0xFFFF) >= how.dropout * 0x10000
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
                step *= is_kept[at - starts[option]]
                squares[slot] += step * step
                weights[slot] -= RATE * step / np.sqrt(squares[slot])


def fit_weights(how: Regularisation, *problems: Choices) -> np.ndarray:
    """One table of int8 weights, for problems whose features have different names."""
    weights = np.zeros(2**SLOT_BITS, np.float32)
    squares = np.full_like(weights, _FIRST_SQUARE)
    for choices in problems:
        if len(examples := np.arange(len(choices.answers))):
            importances = choices.importances / np.median(choices.importances)
            choices = choices._replace(importances=np.minimum(importances, _MAX_IMPORTANCE))
            order = np.concatenate([shuffled(examples, seed) for seed in range(PASSES)])
            _adagrad(choices, order, weights, squares, how)
    return np.clip(np.rint(weights * WEIGHT_STEPS), -127, 127).astype(np.int8)


def _one_way(yes: np.ndarray, no: np.ndarray, purity: float, least: float) -> np.ndarray:
    total = yes + no
    decided = np.select([yes >= purity * total, no >= purity * total], [YES, NO], ASK)
    return np.where(total >= least, decided, ASK)


def fit_decisions(
    gaps: tuple[np.ndarray, ...], answers: np.ndarray, counts: np.ndarray, prior: np.ndarray
) -> np.ndarray:
    """`gaps` are the examples' (space, left symbol, right symbol)."""
    yes, no = np.zeros((2, 2, N_SYMBOLS, N_SYMBOLS))
    np.add.at(yes, gaps, counts * answers)
    np.add.at(no, gaps, counts * ~answers)
    members = (groups()[:, None] == groups()).astype(float)
    by_group = _one_way(members @ yes @ members, members @ no @ members, _GROUP_PURITY, _SOME)
    usual = np.where(by_group == ASK, np.where(prior, YES, NO), by_group)
    is_unopposed = np.where(usual == YES, no, yes) == 0
    return np.where(is_unopposed, usual, _one_way(yes, no, _PURITY, _MANY)).astype(np.uint8)
