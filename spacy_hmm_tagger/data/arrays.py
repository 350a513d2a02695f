"""Small array idioms that fitting and decoding share."""

from typing import Any

import numpy as np

_HUGE_PAGE, _CACHE_LINE = 2**21, 64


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


def gathered(*tables: Any) -> list[Any]:
    """The same named tuples, with their arrays moved into one block of memory.

    numpy asks for huge pages for a block of this size, which makes scattered reads cheaper.
    """

    def room(value: Any) -> int:
        if isinstance(value, tuple):
            return sum(map(room, value))
        size = value.nbytes if isinstance(value, np.ndarray) else 0
        return -(-size // _CACHE_LINE) * _CACHE_LINE

    block = np.empty(room(tables) + _HUGE_PAGE, np.uint8)
    used = -block.ctypes.data % _HUGE_PAGE

    def moved(value: Any) -> Any:
        nonlocal used
        if hasattr(value, "_make"):
            return value._make(map(moved, value))
        if not room(value):
            return value
        copy = np.ndarray(value.shape, value.dtype, block, used)
        copy[...] = value
        used += room(value)
        return copy

    return list(map(moved, tables))
