"""What the top of a file with a word a line shows: its separator, its header, and any title."""

import csv
import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...data.characters import stripped
from ...data.strings import Strings
from ..base import Source
from ..grid import Grid
from ..streams import Chunk
from .layout import Layout, is_header, layout_of
from .quoting import unquoted

TOP_LINES = 20  # a header is looked for in so many
_SAMPLE_LINES = 200
# "#metoo", with a tab or a space and a tag after it, is a word.
COMMENT = re.compile(r"(# [^\t]*[a-z]|#\w[^\t ]* [a-z=\d])[^\t]*[\t,;]*")
_CONLL_X = ("_", "word", "lemma", "_", "tag", "_", "head", "deprel")
_CONLL_X_WIDTHS = (8, 10)


class Dialect(NamedTuple):
    delimiter: str = ""  # a comma or a semicolon, under a name that promises tabs
    at_spaces: bool = False
    header: Sequence[str] = ()
    n_top_lines: int = 0  # of a title and the header
    layout: Layout | None = None

    def grid_of(self, data: bytes, source: Source, first_line: int) -> Grid:
        if not self.delimiter:
            return Grid.at_spaces(data) if self.at_spaces else Grid.at_tabs(data)
        return Grid.of_rows(
            [split_line(line, self.delimiter) for _, line in Chunk(data, first_line).lines()]
        )

    def below_header(self, grid: Grid, first_line: int) -> np.ndarray:
        """Marks the rows that are neither at the top nor the header again, as in joined files."""
        is_below = first_line + np.arange(len(grid)) > self.n_top_lines
        if len(self.header) > 2:
            headings = (Strings.repeated(heading, len(grid)) for heading in self.header)
            is_below &= ~np.all(
                [stripped(grid.column(k)).equals(h) for k, h in enumerate(headings)], 0
            )
        return is_below


def split_line(line: str, delimiter: str) -> list[str]:
    if delimiter == "\t":
        return unquoted([cell.strip() for cell in line.split("\t")])
    if delimiter == " ":
        return line.split()
    return next(
        csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True), []
    )


def _n_filled(line: str, delimiter: str) -> int:
    return sum(map(bool, split_line(line, delimiter)))


def _find_header(lines: Sequence[str]) -> Dialect | None:
    """Above it may stand only what cannot be a row of the table: a title, or comments."""
    for number, line in enumerate(lines[:TOP_LINES]):
        for delimiter in "\t,;":
            cells = split_line(line, delimiter)
            titles = (top for top in lines[:number] if not top.startswith("#"))
            if is_header(cells) and all(
                _n_filled(top, delimiter) < min(len(cells), 3) for top in titles
            ):
                return Dialect(delimiter.strip(), header=cells, n_top_lines=number + 1)
    return None


def _splits_evenly(rows: Sequence[str], delimiter: str) -> bool:
    """Whether a separator gives each row a word and something like a tag."""
    split = [split_line(row, delimiter) for row in rows]
    widths = {len(cells) for cells in split}
    if len(rows) < 2 or len(widths) > 1 or min(widths) < 2:
        return False
    return delimiter != " " or sum(cells[1] == cells[1].upper() for cells in split) > len(rows) / 2


def find_dialect(top: Chunk, splits_at_spaces: bool) -> Dialect | None:
    """None while nothing has come that shows it."""
    lines = [
        line.rstrip()
        for _, line in islice(
            top._replace(data=top.data[: top.data.find(b"\n", 2**14) + 1 or None]).lines(),
            _SAMPLE_LINES,
        )
    ]
    if dialect := _find_header(lines):
        return dialect
    n_comments = next(
        (n for n, line in enumerate(lines) if line and not COMMENT.fullmatch(line)), len(lines)
    )
    n_comments *= any(lines[:n_comments])
    rows = [
        line
        for line in lines[n_comments:]
        if line.strip(" \t,;") and not line.startswith("-DOCSTART-")
    ]
    is_title = len(rows) < 2 and any(lines) and not top.paused
    if (is_title or not rows and n_comments) and not top.is_last:
        return None

    has_tabs = any("\t" in row for row in rows)
    for delimiter in () if has_tabs else ",;":
        if _splits_evenly(rows, delimiter):
            return Dialect(delimiter, n_top_lines=n_comments)
    at_spaces = not has_tabs and (splits_at_spaces or _splits_evenly(rows, " "))
    split = [row.split() if at_spaces else row.split("\t") for row in rows]
    is_conll_x = split and all(
        len(cells) in _CONLL_X_WIDTHS and cells[0].isdigit() for cells in split
    )
    return Dialect("", at_spaces, (), n_comments, layout_of(_CONLL_X) if is_conll_x else None)
