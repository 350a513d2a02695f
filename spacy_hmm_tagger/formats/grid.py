"""Finds the lines of a chunk and the cells between its tabs, without copying them."""

from collections.abc import Sequence

import numpy as np

from ..compiled.instructions import MASK_BYTES, bytes_below, count_bits, lowest
from ..compiled.jit import helper, kernel
from ..data.strings import Strings
from ..orthography.spaces import line_ends, split_at_spaces, stripped

_TAB, _LINE_FEED, _RETURN = b"\t\n\r"


@helper
def _controls(data: bytes, start: int) -> int:
    """A mask of the bytes of a block that may be separators."""
    if start + MASK_BYTES <= len(data):
        return bytes_below(data, start, np.uint8(_RETURN + 1))
    mask = 0
    for at in range(start, len(data)):
        mask |= (data[at] <= _RETURN) << at - start
    return mask


@kernel
def _find_cells(data: bytes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cell's start and end, and each row's first cell. One empty cell is added at the end."""
    most = 2
    for block in range(0, len(data), MASK_BYTES):
        most += count_bits(_controls(data, block))
    starts, ends = np.empty(most, np.int64), np.empty(most, np.int64)
    row_starts = np.empty(most + 1, np.int64)
    n_cells = n_rows = row_starts[0] = start = 0
    for block in range(0, len(data), MASK_BYTES):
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
    """Row r has the cells row_starts[r]:row_starts[r + 1]. After the last comes an empty cell."""

    def __init__(self, cells: Strings, row_starts: np.ndarray) -> None:
        self.cells, self.row_starts = cells, row_starts

    @classmethod
    def at_tabs(cls, data: bytes) -> "Grid":
        starts, ends, row_starts = _find_cells(data)
        return cls(Strings(data, starts, ends), row_starts)

    @classmethod
    def at_spaces(cls, data: bytes) -> "Grid":
        words, ends = split_at_spaces(data), line_ends(data)
        ends = ends if data.endswith((b"\n", b"\r")) else np.append(ends, len(data))
        cells = Strings(data, np.append(words.starts, len(data)), np.append(words.ends, len(data)))
        return cls(cells, np.append(0, words.starts.searchsorted(ends)))

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]]) -> "Grid":
        cells, row_starts = Strings.of_lists([*rows, [""]])
        return cls(cells, row_starts[:-1])

    def __len__(self) -> int:
        return len(self.row_starts) - 1

    @property
    def widths(self) -> np.ndarray:
        return np.diff(self.row_starts)

    def row(self, number: int) -> list[str]:
        return self.cells.part(*self.row_starts[number : number + 2]).tolist()

    def column(self, number: int) -> Strings:
        """A cell of each row; it is empty where the row is too short."""
        places = self.row_starts[:-1] + number
        return self.cells.take(np.where(places < self.row_starts[1:], places, len(self.cells) - 1))

    def rows_like(self, cells: Sequence[str]) -> np.ndarray:
        """The rows that start with these cells, as a repeated header does in joined files."""
        rows = np.arange(len(self))
        for number, cell in enumerate(cells):
            own = stripped(self.column(number).take(rows))
            rows = rows[own.equals(Strings.repeated(cell, len(rows)))]
            if len(rows) == 0:
                break
        return rows

    def lines(self, first_column: int = 0) -> Strings:
        """Each row from a column on, with its separators."""
        ends = self.cells.ends[self.row_starts[1:] - 1]
        starts = np.minimum(self.column(first_column).spans.starts, ends)
        return Strings(self.cells.data, starts, ends)
