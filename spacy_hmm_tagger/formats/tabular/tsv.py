"""A word a line, then a tab and its tag, as HunPos and TreeTagger have it; and its dialects."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ...data.batch import Batch, Original
from ...data.characters import SEPARATOR, line_ends, properties_of, stripped
from ...data.strings import Strings, either, join
from ...errors import shortened
from ..base import Piece, Source
from ..cells import with_underscores
from ..grid import Grid
from ..streams import AFTER_LINE, Chunk, parsed
from . import csv
from .dialects import COMMENT, Dialect, find_dialect
from .layout import Layout, is_header, layout_by_cells, layout_by_header, layout_of, unread_kinds
from .quoting import with_quotes, without_quotes
from .rows import ID_COLUMNS, Rows, SentenceFinder
from .writer import ColumnWriter, separated

NAME = "tsv"
SHRINK = 6
# A closing or empty tag, a tag with attributes, or one of the usual names. "<3" is a word.
_MARKUP = re.compile(r"<(/[\w.:-]+|[\w.:-]+/|s|p|text|doc|corpus|[\w.:?-]+\s+[\w.:-]+=.*|!--.*)>")
_ENDS_SENTENCE = re.compile(r"</?(s|p|text|doc)\b")
_DOCUMENT_START = b"-DOCSTART-"


class _Reader:
    def __init__(self, source: Source, splits_at_spaces: bool) -> None:
        self._source, self._splits_at_spaces = source, splits_at_spaces
        self._finder = SentenceFinder(source)
        self._dialect: Dialect | None = None
        self._layout: Layout = {}

    def _find_layout(self, grid: Grid, dialect: Dialect, is_data: np.ndarray, line: int) -> Layout:
        def sample(number: int) -> Strings:
            return without_quotes([stripped(grid.column(number))])[0].take(np.flatnonzero(is_data))

        if self._source.reading.columns:
            return layout_of(self._source.reading.columns)
        if dialect.header:
            return layout_by_header(dialect.header, sample, self._source, line)
        return dialect.layout or layout_by_cells(sample, self._source, line)

    def _check(self, grid: Grid, cells: dict[str, Strings], is_data: np.ndarray, line: int) -> None:
        for row in np.flatnonzero(is_data & (cells["word"].sizes == 0))[:1]:
            place = "before the tab " if self._layout["word"] == 0 else ""
            raise self._source.error(line + row, f"the word {place}is missing")
        number = self._layout.get("tag", self._layout.get("pos"))
        if number is None or not self._source.reading.tagged:
            return
        has_no_tag = is_data & (stripped(grid.column(number)).sizes == 0)
        is_shifted = (stripped(grid.lines(number)).sizes > 0) & (
            max(self._layout.values()) == number
        )
        for row in np.flatnonzero(has_no_tag & ((grid.widths <= number) | is_shifted))[:1]:
            cause = f"has {'two tabs' if is_shifted[row] else 'no tab'} between a word and its tag"
            raise self._source.error(line + row, f"{shortened(grid.lines()[row])} {cause}")

    def _extras(self, grid: Grid, rows: np.ndarray, has_markup: bool) -> set[str]:
        def sample(number: int) -> Strings:
            return stripped(grid.column(number).take(rows))

        assert self._dialect is not None
        kinds = unread_kinds(sample, grid.widths.max(), self._layout, self._dialect.header)
        kinds |= self._layout.keys() & set(ID_COLUMNS)
        if sample(self._layout.get("tag", 1)).contains(b" ").any():
            kinds.add("phrases in place of tags")
        return kinds | ({"markup"} if has_markup else set())

    def __call__(self, chunk: Chunk) -> tuple[Batch, int] | None:
        data = chunk.data if chunk.is_last else chunk.data[: AFTER_LINE(chunk.data)]
        if not data:
            return None
        dialect = self._dialect or find_dialect(chunk._replace(data=data), self._splits_at_spaces)
        if dialect is None:
            return None
        grid = dialect.grid_of(data, self._source, chunk.first_line)
        firsts, is_alone = stripped(grid.column(0)), stripped(grid.lines(1)).sizes == 0
        if dialect.delimiter:
            is_alone = np.all(
                [grid.column(k).sizes == 0 for k in range(1, max(grid.widths.max(), 2))], 0
            )
        is_boundary = is_alone & (firsts.sizes == 0)
        is_markup, first_bytes = np.zeros(len(grid), bool), firsts.first_bytes()
        suspects = np.flatnonzero(is_alone & (first_bytes == ord("<")))
        is_markup[suspects] = firsts.take(suspects).test(_MARKUP.fullmatch)
        suspects = np.flatnonzero((first_bytes == ord("#")) & (not dialect.delimiter))
        is_markup[suspects] = stripped(grid.lines().take(suspects)).test(COMMENT.fullmatch)
        is_boundary[is_markup] = firsts.take(np.flatnonzero(is_markup)).test(_ENDS_SENTENCE.match)
        if _DOCUMENT_START in data:
            is_boundary |= firsts.last_place_of(_DOCUMENT_START) == 0
        is_data = ~is_boundary & ~is_markup & dialect.below_header(grid, chunk.first_line)

        layout = self._layout or self._find_layout(
            grid, dialect, is_data, chunk.first_line + dialect.n_top_lines - bool(dialect.header)
        )
        columns = [stripped(grid.column(number)) for number in layout.values()]
        cells = dict(
            zip(layout, columns if dialect.delimiter else without_quotes(columns), strict=True)
        )
        lines = chunk.first_line + np.arange(len(grid))
        taken = self._finder.take(
            Rows(cells, is_data, is_boundary, lines, chunk.first_line), chunk.is_last
        )
        if taken is None:
            return None
        self._dialect, self._layout = dialect, layout
        self._check(grid, cells, is_data, chunk.first_line)
        extras = partial(self._extras, grid, taken.word_rows, bool(is_markup.any()))
        end = len(data) if taken.n_rows == len(grid) else int(line_ends(data)[taken.n_rows - 1]) + 1
        return replace(taken.batch, original=Original(NAME, extras)), end


def read(source: Source) -> Iterator[Batch]:
    if source.reading.text_column:  # a table of texts
        return csv.read(source)
    return parsed(source, _Reader(source, splits_at_spaces=False), SHRINK)


def read_conll(source: Source) -> Iterator[Batch]:
    return parsed(source, _Reader(source, splits_at_spaces=True), SHRINK)


class TsvWriter(ColumnWriter):
    format = NAME
    usual_columns = ("word", "tag")

    def render_afresh(self, batch: Batch) -> bytes:
        chosen = self.chosen_as_text(batch)
        columns = [c if name == "word" else with_underscores(c) for name, c in chosen.items()]
        for column in columns[: len(columns) - len(batch.details)]:
            is_padded = column.compute(
                lambda cells: stripped(cells).sizes < np.maximum(cells.sizes, 1)
            )
            self.refuse(batch, column, is_padded | (properties_of(column) & SEPARATOR > 0))
        n_read = len(columns) - len(batch.details)
        columns[:n_read] = with_quotes(columns[:n_read])
        return join([*separated(columns, "\t"), either(batch.ends_sentence(), "\n\n", "\n")]).data

    def joined(self, pieces: Iterable[Piece]) -> Iterator[bytes]:
        """A first row that would be taken for a header gets a real one above it."""
        at_top = True
        for content, _ in pieces:
            if at_top and is_header(content.partition(b"\n")[0].decode().split("\t")):
                content = "\t".join(self.columns or self.usual_columns).encode() + b"\n" + content
            at_top = at_top and not content
            yield content
