"""Kernels that only training and explanations need."""

import numpy as np

from .features import MAX_SUFFIX, find_clues, hash_prefixes, suffix_key
from .guess import Guess, list_words, new_scratch, weight_row
from .instructions import multiply_add
from .jit import kernel
from .spelling import Vocabulary


@kernel
def collect_clues(
    text: np.ndarray,
    tokens: np.ndarray,
    vocabulary: Vocabulary,
    endings: np.ndarray,
    state_class: np.ndarray,
    starts: np.ndarray,
    clues: np.ndarray,
) -> None:
    """Write the clues of token i to clues[starts[i]:starts[i + 1]]."""
    scratch = new_scratch(1)
    for i in range(len(tokens)):
        n, _ = find_clues(
            text, tokens[i], vocabulary, endings, state_class, scratch.prefixes[0], scratch.clues[0]
        )
        for at in range(n):
            clues[starts[i] + at] = scratch.clues[0, at]
        starts[i + 1] = starts[i] + n


@kernel
def weight_rows(slot_rows: np.ndarray, clues: np.ndarray) -> np.ndarray:
    rows = np.empty(len(clues), np.int64)
    for i in range(len(clues)):
        rows[i] = weight_row(slot_rows, clues[i])
    return rows


@kernel
def collect_suffix_keys(
    text: np.ndarray,
    tokens: np.ndarray,
    characters: np.ndarray,
    keys: np.ndarray,
) -> None:
    """Write to keys[k, i] the key of the last k letters of token i."""
    prefixes = new_scratch(1).prefixes[0]
    for i in range(len(tokens)):
        length, _, _ = hash_prefixes(text, tokens[i], characters, prefixes)
        for suffix in range(min(length, MAX_SUFFIX) + 1):
            keys[suffix, i] = suffix_key(prefixes, length, suffix)


@kernel
def collect_lists(
    text: np.ndarray,
    tokens: np.ndarray,
    chosen: np.ndarray,
    vocabulary: Vocabulary,
    guess: Guess,
    new_classes: np.ndarray,
    states: np.ndarray,
    costs: np.ndarray,
) -> None:
    scratch = new_scratch(len(guess.capital_rate))
    list_words(text, tokens, chosen, vocabulary, guess, new_classes, scratch, states, costs)


@kernel
def sum_rows(starts: np.ndarray, rows: np.ndarray, weights: np.ndarray, sums: np.ndarray) -> None:
    """Add weights[rows[starts[i]:starts[i + 1]]] to sums[i]."""
    for i in range(len(sums)):
        for at in range(starts[i], starts[i + 1]):
            for c in range(weights.shape[1]):
                sums[i, c] += weights[rows[at], c]


@kernel
def adagrad(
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
            noise = multiply_add(noise, 6364136223846793005, 1442695040888963407)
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
