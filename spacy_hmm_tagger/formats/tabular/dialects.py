"""What the top of a file with a word a line shows: its separator, its header, and any title."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base import Source
from ..grid import Grid
from ..streams import Chunk
from .header import find_header, split_line
from .layout import Layout, has_rival_tags, layout_of

# "#metoo", with a tab or a space and a tag after it, is a word.
COMMENT = re.compile(r"(# [^\t]*[a-z]|#\w[^\t ]* [a-z=\d])[^\t]*[\t,;]*")
_CONLL_X = ("_", "word", "lemma", "_", "tag", "_", "head", "deprel")
_CONLL_X_WIDTHS = (8, 10)
_TITLE_OR_ROW = re.compile(r"[^\t]+( [^\t]+|[,;][A-Z]+\S?|,,|;;)")


class Dialect(NamedTuple):
    delimiter: str = "\t"  # a space, a comma or a semicolon may stand for it
    header: Sequence[str] = ()
    n_top_lines: int = 0  # of a title and the header
    text_place: int | None = None
    layout: Layout | None = None

    @property
    def is_csv(self) -> bool:
        return self.delimiter in ",;"

    def grid_of(self, data: bytes) -> Grid:
        if not self.is_csv:
            return Grid.at_spaces(data) if self.delimiter == " " else Grid.at_tabs(data)
        return Grid.of_rows(
            [split_line(line, self.delimiter) for _, line in Chunk(data, 1).lines()]
        )

    def below_header(self, grid: Grid, first_line: int) -> np.ndarray:
        """Marks the rows that are neither at the top nor the header again, as in joined files."""
        is_below = first_line + np.arange(len(grid)) > self.n_top_lines
        if len(self.header) > 2:
            is_below[grid.rows_like(self.header)] = False
        return is_below


def _splits_evenly(rows: Sequence[str], delimiter: str) -> bool:
    """Whether a separator gives each row a word and something like a tag."""
    if len(rows) < 2 or not all(delimiter in row for row in rows):
        return False
    split = [split_line(row, delimiter) for row in rows]
    widths = {len(cells) for cells in split}
    if len(widths) > 1 or min(widths) < 2:
        return False
    tags = [cells[1] for cells in split if cells[1] and not cells[1][0].isdigit()]
    return 2 * sum(delimiter != " " or tag == tag.upper() for tag in tags) > len(rows)


def _rows_of(lines: Sequence[str]) -> list[str]:
    return [
        line.rstrip() for line in lines if line.strip(" \t,;") and not line.startswith("-DOCSTART-")
    ]


def find_dialect(lines: Sequence[str], source: Source) -> Dialect:
    if header := find_header(lines, source, is_needed=bool(source.reading.text_column)):
        return Dialect(*header)
    is_row = (bool(line.strip()) and not COMMENT.fullmatch(line.rstrip()) for line in lines)
    n_comments = next((n for n, found in enumerate(is_row) if found), len(lines))
    n_comments *= any(lines[:n_comments])
    rows, delimiter = _rows_of(lines[n_comments:]), "\t"
    if not any("\t" in row for row in rows):
        usual = " " if source.format.name == "conll" else "\t"
        delimiter = next((own for own in ",; " if _splits_evenly(rows, own)), usual)
    split = (row.split(None if delimiter == " " else "\t") for row in rows)
    is_conll_x = rows and all(
        len(cells) in _CONLL_X_WIDTHS and cells[0].isdigit() for cells in split
    )
    return Dialect(delimiter, (), n_comments, None, layout_of(_CONLL_X) if is_conll_x else None)


def can_be_answered(lines: Sequence[str], source: Source) -> bool:
    """Whether some first lines hold a sentence, and leave no guess for later lines to settle."""
    dialect = find_dialect(lines, source)
    below = lines[dialect.n_top_lines :]
    rows = [line.rstrip() for line in below if line.strip()]
    if not rows or below[-1].strip(" \t" + dialect.delimiter) not in ("", "</s>"):
        return False
    if dialect.header:
        return dialect.text_place is None and not has_rival_tags(dialect.header)
    # "My corpus" may be a title, and "dog,NN" a row of another dialect.
    is_doubtful = all(_TITLE_OR_ROW.fullmatch(row) for row in rows) or dialect.is_csv
    return bool(source.reading.columns) or not is_doubtful and all(r.count("\t") < 2 for r in rows)
