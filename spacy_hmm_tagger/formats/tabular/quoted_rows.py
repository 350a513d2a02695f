"""Cuts csv into cells as Python's `csv` does, with no object for each row or cell."""

from typing import NamedTuple

import numpy as np

from ...compiled.instructions import MASK_BYTES, bytes_below, bytes_equal, lowest
from ...compiled.jit import helper, kernel
from ...data.strings import SHORT_BLOCK, Strings, put_bytes
from ..grid import Grid

NO_FAULT, OPEN_QUOTE, STRAY_QUOTE = range(3)
_QUOTE, _BLANK, _LINE_FEED, _RETURN = b'" \n\r'


class QuotedRows(NamedTuple):
    """The rows before the first fault. Both arrays have one more item, for what follows them."""

    grid: Grid
    starts: np.ndarray  # in the bytes
    lines: np.ndarray  # from 0
    fault: int


@helper
def _ends_line(data: bytes, at: int) -> bool:
    """CR LF ends a line at its second byte."""
    is_crlf = at + 1 < len(data) and data[at + 1] == _LINE_FEED
    return data[at] == _LINE_FEED or data[at] == _RETURN and not is_crlf


@helper
def _ends_cell(byte: int, delimiter: int) -> bool:
    return (byte == delimiter) | (byte == _LINE_FEED) | (byte == _RETURN)


@helper
def _cell_end(data: bytes, at: int, delimiter: int) -> int:
    if at + MASK_BYTES <= len(data):
        at += lowest(bytes_equal(data, at, delimiter) | bytes_below(data, at, _RETURN + 1))
    while at < len(data) and not _ends_cell(data[at], delimiter):
        at += 1
    return at


@kernel
def _split(
    data: bytes, delimiter: int, skips_spaces: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """The cells' bytes and edges; each row's first cell, byte and line; and the fault."""
    most_cells = most_rows = 3
    for at in range(len(data)):
        most_cells += _ends_cell(data[at], delimiter)
        most_rows += (data[at] == _LINE_FEED) | (data[at] == _RETURN)
    out, edges = np.empty(len(data) + SHORT_BLOCK, np.uint8), np.zeros(most_cells, np.int64)
    rows = np.zeros((3, most_rows), np.int64)
    at = size = line = n_cells = n_rows = fault = 0
    while at < len(data) or n_cells > rows[0, n_rows]:
        while skips_spaces and at < len(data) and data[at] == _BLANK:
            at += 1
        if at < len(data) and data[at] == _QUOTE:
            at, fault = at + 1, OPEN_QUOTE
            while at < len(data):
                if data[at] == _QUOTE:
                    at += 1
                    if at == len(data) or data[at] != _QUOTE:
                        is_end = at == len(data) or _ends_cell(data[at], delimiter)
                        fault = NO_FAULT if is_end else STRAY_QUOTE
                        break
                line += _ends_line(data, at)
                out[size], size, at = data[at], size + 1, at + 1
            if fault:
                break
        end = _cell_end(data, at, delimiter)
        size, at = put_bytes(out, size, data, at, end), end
        n_cells += 1
        edges[n_cells] = size
        if at < len(data) and data[at] == delimiter:
            at += 1
            continue
        at += 0 if at == len(data) else 1 if _ends_line(data, at) else 2
        line, n_rows = line + 1, n_rows + 1
        rows[0, n_rows], rows[1, n_rows], rows[2, n_rows] = n_cells, at, line
    n_cells = rows[0, n_rows]
    edges[n_cells + 1] = edges[n_cells]  # a grid ends with an empty cell
    return out[: edges[n_cells]], edges[: n_cells + 2], rows[:, : n_rows + 1], fault


def quoted_rows(data: bytes, delimiter: str, skips_spaces: bool) -> QuotedRows:
    """An empty line is a row of one empty cell."""
    cells, edges, (firsts, starts, lines), fault = _split(data, ord(delimiter), skips_spaces)
    grid = Grid(Strings(cells.tobytes(), edges[:-1], edges[1:]), firsts)
    return QuotedRows(grid, starts, lines, fault)
