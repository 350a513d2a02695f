"""Spaces and line ends in UTF-8."""

import numpy as np

from ..compiled.jit import kernel
from ..data.strings import Strings
from .characters import BYTE_ORDER_MARK, WHITESPACE, character, character_table
from .utf8 import decode

_LINE_FEED, _RETURN = b"\n\r"


@kernel
def _strip(
    data: bytes, starts: np.ndarray, ends: np.ndarray, table: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    new_starts, new_ends = np.empty(len(starts), np.int64), np.empty(len(starts), np.int64)
    for i in range(len(starts)):
        start, end = starts[i], ends[i]
        while start < end:
            code, following = decode(data, start)
            if not character(table, code)["properties"] & WHITESPACE and code != BYTE_ORDER_MARK:
                break
            start = following
        while start < end:
            last = end - 1
            while data[last] & 0xC0 == 0x80:
                last -= 1
            if not character(table, decode(data, last)[0])["properties"] & WHITESPACE:
                break
            end = last
        new_starts[i], new_ends[i] = start, end
    return new_starts, new_ends


def stripped(strings: Strings) -> Strings:
    """Without the spaces at either end, or a byte order mark in front."""
    return Strings(strings.data, *_strip(*strings.spans, character_table()))


@kernel
def _split_at_spaces(data: bytes, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    starts, ends = np.empty(len(data) // 2 + 2, np.int64), np.empty(len(data) // 2 + 2, np.int64)
    at = n = 0
    inside = False
    while at < len(data):
        code, following = decode(data, at)
        opens_line = at == 0 or data[at - 1] == _LINE_FEED or data[at - 1] == _RETURN
        is_space = (
            character(table, code)["properties"] & WHITESPACE != 0
            or code == BYTE_ORDER_MARK
            and opens_line
        )
        if inside and is_space:
            ends[n] = at
            n += 1
        elif not inside:
            starts[n] = at
        inside, at = not is_space, following
    ends[n] = len(data)
    return starts[: n + inside], ends[: n + inside]


def split_at_spaces(data: bytes) -> Strings:
    """As `str.split` does. A byte order mark at the start of a line is a space too."""
    return Strings(data, *_split_at_spaces(data, character_table()))


def line_ends(data: bytes) -> np.ndarray:
    """Where lines end, whether with LF, CR LF or CR."""
    array = np.frombuffer(data, np.uint8)
    is_end = array == _LINE_FEED
    if b"\r" in data:
        is_end |= (array == _RETURN) & ~np.append(is_end[1:], False)
    return np.flatnonzero(is_end)
