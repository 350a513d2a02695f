"""Finds the lines of a chunk and the cells between its tabs, without copying them."""

import numpy as np

from ..compiled.instructions import bytes_below, count_bits, lowest
from ..compiled.jit import helper, kernel
from ..data.strings import Strings

_TAB, _LINE_FEED, _RETURN = b"\t\n\r"
_BLOCK = 64  # bytes that one instruction compares


@helper
def _controls(data: bytes, start: int) -> int:
    """A mask of the bytes of a block that may be separators."""
    if start + _BLOCK <= len(data):
        return bytes_below(data, start, np.uint8(_RETURN + 1))
    mask = 0
    for at in range(start, len(data)):
        mask |= (data[at] <= _RETURN) << at - start
    return mask


@kernel
def _find_cells(data: bytes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cell's start and end, and each row's first cell. One empty cell is added at the end."""
    most = 2
    for block in range(0, len(data), _BLOCK):
        most += count_bits(_controls(data, block))
    starts, ends = np.empty(most, np.int64), np.empty(most, np.int64)
    row_starts = np.empty(most + 1, np.int64)
    n_cells = n_rows = row_starts[0] = start = 0
    for block in range(0, len(data), _BLOCK):
        mask = _controls(data, block)
        while mask:
            at = block + lowest(mask)
            mask ^= 1 << at - block
            byte = data[at]
            if at < start or byte != _TAB and byte != _LINE_FEED and byte != _RETURN:
                continue
            starts[n_cells], ends[n_cells] = start, at
            n_cells += 1
            start = at + 1 + (byte == _RETURN and at + 1 < len(data) and data[at + 1] == _LINE_FEED)
            row_starts[n_rows + 1] = n_cells
            n_rows += byte != _TAB
    if start < len(data) or n_cells > row_starts[n_rows]:  # the last line has no end
        starts[n_cells], ends[n_cells] = start, len(data)
        n_cells += 1
        n_rows += 1
        row_starts[n_rows] = n_cells
    starts[n_cells] = ends[n_cells] = len(data)
    return starts[: n_cells + 1], ends[: n_cells + 1], row_starts[: n_rows + 1]


class Grid:
    """Row r has the cells row_starts[r]:row_starts[r + 1]. An empty line has one, empty."""

    def __init__(self, data: bytes) -> None:
        starts, ends, self.row_starts = _find_cells(data)
        self.cells = Strings(data, starts, ends)

    @property
    def widths(self) -> np.ndarray:
        return np.diff(self.row_starts)

    def column(self, number: int) -> Strings:
        """A cell of each row; it is empty where the row is too short."""
        places = self.row_starts[:-1] + number
        return self.cells.take(np.where(places < self.row_starts[1:], places, len(self.cells) - 1))

    def lines(self, first_column: int = 0) -> Strings:
        """Each row from a column on."""
        ends = self.cells.ends[self.row_starts[1:] - 1]
        return Strings(
            self.cells.data, np.minimum(self.column(first_column).spans.starts, ends), ends
        )
