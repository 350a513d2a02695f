"""Learns from a word's spelling which feature values it has, such as Case=Dat.

Whole labels are too sparse for that. Within a class, a label's odds are its prior times
exp(the sum of its values' logits), so what one label teaches about a value holds for all.
"""

from collections.abc import Sequence

import numpy as np

from ...compiled.instructions import padded
from ...compiled.jit import float64, kernel
from ...data.arrays import starts_of
from ...data.labels import Label
from ...learning.adagrad import shuffled
from ...learning.softmax import FIRST_SQUARE, Examples, descend, sum_some_rows
from ..parameters import MAX_LABEL_VALUES, MAX_VALUES
from .examples import TrainingWords, sample_of

_PASSES = 3
_DROPOUT = 0.25
TRUST = 0.5  # the suffix shares, which these odds multiply, repeat some of their evidence
_LEAST_VARIANCE = 0.001  # of a value within the classes, over word types


def _values_of(label: Label) -> list[str]:
    return [f"tag {label.tag}", *filter(None, label.morph.split("|"))]


def choose_values(
    labels: Sequence[Label], label_class: np.ndarray, types: np.ndarray
) -> np.ndarray:
    """For each label the numbers of its values, from 1, or 0. `types` counts its words."""
    class_totals = np.maximum(np.bincount(label_class, types), 1e-9)
    totals: dict[str, np.ndarray] = {}
    for label, own_class, count in zip(labels, label_class, types, strict=True):
        for value in _values_of(label):
            totals.setdefault(value, np.zeros(len(class_totals)))[own_class] += count
    variances = {
        value: float((own * (1 - own / class_totals)).sum() / types.sum())
        for value, own in totals.items()
    }
    varied = [value for value in variances if variances[value] > _LEAST_VARIANCE]
    ranked = sorted(varied, key=lambda value: -variances[value])[: MAX_VALUES - 1]
    numbers = {value: number for number, value in enumerate(ranked, 1)}
    rows = [sorted(numbers[v] for v in _values_of(label) if v in numbers) for label in labels]
    width = min(max(map(len, rows)), MAX_LABEL_VALUES)
    return np.array([(row + [0] * width)[:width] for row in rows], np.uint8)


@kernel
def _fit(
    examples: Examples,
    words: np.ndarray,
    answers: np.ndarray,
    importances: np.ndarray,
    rival_spans: np.ndarray,
    rivals: np.ndarray,
    priors: np.ndarray,
    label_values: np.ndarray,
    weights: np.ndarray,
) -> None:
    """At step i, example words[i] has the label answers[i], among the rivals of its class."""
    squares = np.full(weights.shape, FIRST_SQUARE, np.float32)
    logits, gradient = (
        np.empty(weights.shape[1], np.float32),
        np.empty(weights.shape[1], np.float32),
    )
    kept, odds = np.empty(len(examples.features), np.int64), np.empty(len(priors), np.float64)
    noise = 1
    for i in range(len(words)):
        n, noise = sum_some_rows(examples, words[i], weights, _DROPOUT, noise, kept, logits)
        own = rivals[rival_spans[answers[i], 0] : rival_spans[answers[i], 1]]
        total = 0.0
        for label in own:
            logit = 0.0
            for k in range(label_values.shape[1]):
                logit += float64(logits[label_values[label, k]])
            odds[label] = priors[label] * np.exp(min(logit, 50.0))
            total += float64(odds[label])
        for value in range(len(gradient)):
            gradient[value] = 0
        for label in own:
            error = importances[i] * (odds[label] / total - (label == answers[i]))
            for k in range(label_values.shape[1]):
                gradient[label_values[label, k]] += error
        gradient[0] = 0
        descend(weights, squares, kept[:n], gradient)


def fit_values(
    known: TrainingWords,
    labels: Sequence[Label],
    forms: np.ndarray,
    examples: Examples,
    n_rows: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Each label's values, and the (row, value) weights. Example i is the word forms[i]."""
    entries, label_class = known.vocabulary.entries, known.states.label_class
    entries = entries[np.isin(entries["form"], forms)]
    answers = known.states.state_label[entries["state"]].astype(np.int64)
    shares = known.type_shares(entries)
    types = np.bincount(answers, shares, len(labels))
    label_values = choose_values(labels, label_class, types)
    n_values = int(label_values.max(initial=0)) + 1
    weights = np.zeros((n_rows, padded(n_values)), np.float32)

    is_varied = np.bincount(label_class, label_values.any(1))[label_class] > 0
    useful = sample_of(np.flatnonzero(is_varied[answers]))
    order = np.concatenate([shuffled(useful, seed) for seed in range(_PASSES)])
    class_starts = starts_of(np.bincount(label_class))
    rival_spans = np.column_stack([class_starts[label_class], class_starts[label_class + 1]])
    rivals = np.argsort(label_class, kind="stable")
    words = forms.searchsorted(entries["form"][order])
    steps = words, answers[order], shares[order]
    _fit(examples, *steps, rival_spans, rivals, types + 1e-3, label_values, weights)
    return label_values, TRUST * weights[:, 1:n_values]
