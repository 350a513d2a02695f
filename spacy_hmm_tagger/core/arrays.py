"""Small array idioms that fitting and decoding share."""

import numpy as np


def starts_of(sizes: np.ndarray) -> np.ndarray:
    """Where consecutive runs of the given sizes start, and where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def owners_of(sizes: np.ndarray) -> np.ndarray:
    """For each item in consecutive runs of the given sizes, the number of its run."""
    return np.repeat(np.arange(len(sizes)), sizes)


def spans(firsts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """All of range(firsts[i], firsts[i] + sizes[i]), one after the other."""
    starts = starts_of(sizes)
    return np.repeat(firsts - starts[:-1], sizes) + np.arange(starts[-1])


def sum_by_key(keys: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys in order, and the sum of the counts of each."""
    distinct, places = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(places, counts, len(distinct)).astype(float, copy=False)


def count_table(
    rows: np.ndarray, columns: np.ndarray, counts: np.ndarray, shape: tuple[int, int]
) -> np.ndarray:
    cells = rows.astype(np.int64, copy=False) * shape[1] + columns
    return np.bincount(cells, counts, shape[0] * shape[1]).astype(float, copy=False).reshape(shape)


def log(probabilities: np.ndarray) -> np.ndarray:
    """The logarithm, which is -inf for what is impossible."""
    with np.errstate(divide="ignore"):
        return np.log(probabilities)
