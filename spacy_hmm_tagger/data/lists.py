"""Moves strings out of Python's lists and into new ones, with no bytecode for each string.

These kernels call CPython's stable C interface, so they hold the GIL. They know an object by its
`id`, and their callers keep it alive.
"""

from typing import Any

import numpy as np
from numba import types

from ..compiled.jit import helper, python_kernel


def _c_function(name: str, n_arguments: int, result: Any = types.intp) -> Any:
    return types.ExternalFunction(name, result(*[types.intp] * n_arguments))


_size = _c_function("PyList_Size", 1)
_item = _c_function("PyList_GetItem", 2)
_new_list = _c_function("PyList_New", 1)
_set_item = _c_function("PyList_SetItem", 3, types.intc)
_add_reference = _c_function("Py_IncRef", 1, types.void)
_utf8 = _c_function("PyUnicode_AsUTF8AndSize", 2)
_clear_error = _c_function("PyErr_Clear", 0, types.void)
_copy = _c_function("memmove", 3)


@helper
def _find_starts(lists: int, starts: np.ndarray) -> bool:
    starts[0] = 0
    for i in range(len(starts) - 1):
        size = _size(_item(lists, i))
        if size < 0:
            _clear_error()
            return False
        starts[i + 1] = starts[i] + size
    return True


@helper
def _find_texts(
    lists: int, blank: int, starts: np.ndarray, places: np.ndarray, sizes: np.ndarray
) -> int:
    """Where each string's UTF-8 lies in memory. Returns the sum of the sizes, or -1."""
    total = 0
    for i in range(len(starts) - 1):
        strings = _item(lists, i)
        for k in range(starts[i], starts[i + 1]):
            string, sizes[k] = _item(strings, k - starts[i]), 0
            places[k] = string if string == blank else _utf8(string, sizes[k:].ctypes.data)
            if places[k] == 0:
                _clear_error()
                return -1
            total += sizes[k]
    return total


@python_kernel
def read_lists(lists: int, blank: int) -> tuple[Any, np.ndarray, np.ndarray, bool]:
    """Of a list of lists of strings: their bytes, their edges in those, and where each list starts.

    The object `blank` reads as "". The last item is False if the lists hold anything else, or a
    string with half of a surrogate pair.
    """
    starts = np.empty(_size(lists) + 1, np.int64)
    n = starts[-1] if _find_starts(lists, starts) else -1
    places, edges = np.empty(max(n, 0), np.int64), np.empty(max(n, 0) + 1, np.int64)
    total = _find_texts(lists, blank, starts, places, edges[1:]) if n >= 0 else -1
    data, edges[0] = np.empty(max(total, 0), np.uint8), 0
    for k in range(n if total >= 0 else 0):
        _copy(data.ctypes.data + edges[k], places[k], edges[k + 1])
        edges[k + 1] += edges[k]
    return data, edges, starts, total >= 0


@helper
def write_lists(lists: int, values: int, codes: np.ndarray, starts: np.ndarray) -> bool:
    """Set item i of `lists` to a new list: the values of codes[starts[i]:starts[i + 1]]."""
    for i in range(len(starts) - 1):
        new = _new_list(starts[i + 1] - starts[i])
        if new == 0:
            _clear_error()
            return False
        for k in range(starts[i], starts[i + 1]):
            value = _item(values, codes[k])
            _add_reference(value)
            _set_item(new, k - starts[i], value)
        _set_item(lists, i, new)
    return True


@python_kernel
def _write_lists(lists: int, values: int, codes: np.ndarray, starts: np.ndarray) -> bool:
    return write_lists(lists, values, codes, starts)


def packed_lists(lists: list[Any], blank: object) -> tuple[bytes, np.ndarray, np.ndarray] | None:
    """`read_lists`, for Python."""
    data, edges, starts, is_whole = read_lists(id(lists), id(blank))
    return (data.tobytes(), edges, starts) if is_whole else None


def new_lists(values: list[str], codes: np.ndarray, starts: np.ndarray) -> list[list[str]]:
    """`write_lists`, for Python."""
    lists: list[list[str]] = [[]] * (len(starts) - 1)
    if not _write_lists(id(lists), id(values), codes, starts):
        raise MemoryError
    return lists
