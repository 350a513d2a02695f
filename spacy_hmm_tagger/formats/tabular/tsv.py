"""A word a line, then a tab and its tag, as HunPos and TreeTagger have it; and its dialects."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from ...data.batch import Batch, Input
from ...data.strings import Strings, either, join
from ...errors import shortened
from ...orthography.characters import with_separators
from ...orthography.spaces import line_ends, stripped
from ..base import Piece, Source
from ..cells import with_underscores
from ..grid import Grid
from ..kept import kept_places
from ..streams import AFTER_LINE, Chunk, blocks, parsed
from . import csv
from .dialects import COMMENT, Dialect, can_be_answered, find_dialect
from .header import is_whole_top, read_top, top_lines
from .layout import SAMPLE_ROWS, Layout, is_header, layout_by_cells, layout_by_header, layout_of
from .quoting import with_quotes, without_quotes
from .rows import Rows, SentenceFinder
from .writer import ColumnWriter, separated

NAME = "tsv"
SHRINK = 6
# A closing or empty tag, a tag with attributes, or one of the usual names. "<3" is a word.
_MARKUP = re.compile(r"<(/[\w.:-]+|[\w.:-]+/|s|p|text|doc|corpus|[\w.:?-]+\s+[\w.:-]+=.*|!--.*)>")
_ENDS_SENTENCE = re.compile(r"</?(s|p|text|doc)\b")
_DOCUMENT_START = b"-DOCSTART-"


class _Reader:
    def __init__(self, source: Source, dialect: Dialect) -> None:
        self._source, self._dialect, self._finder = source, dialect, SentenceFinder(source)
        self._layout: Layout = {}
        self._kept = kept_places(dialect.header, source)

    def _find_layout(self, grid: Grid, is_data: np.ndarray) -> Layout:
        dialect, rows = self._dialect, np.flatnonzero(is_data[:SAMPLE_ROWS])
        line = dialect.n_top_lines + 1 - bool(dialect.header)

        def sample(number: int) -> Strings:
            return without_quotes([stripped(grid.column(number).take(rows))])[0]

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

    def __call__(self, chunk: Chunk) -> tuple[Batch, int] | None:
        data = chunk.data if chunk.is_last else chunk.data[: AFTER_LINE(chunk.data)]
        if not data:
            return None
        dialect = self._dialect
        grid = dialect.grid_of(data)
        firsts, is_alone = stripped(grid.column(0)), stripped(grid.lines(1)).sizes == 0
        if dialect.is_csv:
            is_alone = np.all(
                [grid.column(k).sizes == 0 for k in range(1, max(grid.widths.max(), 2))], 0
            )
        is_boundary = is_alone & (firsts.sizes == 0)
        is_markup, first_bytes = np.zeros(len(grid), bool), firsts.first_bytes()
        suspects = np.flatnonzero(is_alone & (first_bytes == ord("<")))
        is_markup[suspects] = firsts.take(suspects).test(_MARKUP.fullmatch)
        suspects = np.flatnonzero((first_bytes == ord("#")) & (not dialect.is_csv))
        is_markup[suspects] = stripped(grid.lines().take(suspects)).test(COMMENT.fullmatch)
        is_boundary[is_markup] = firsts.take(np.flatnonzero(is_markup)).test(_ENDS_SENTENCE.match)
        if _DOCUMENT_START in data:
            is_boundary |= firsts.last_place_of(_DOCUMENT_START) == 0
        is_data = ~is_boundary & ~is_markup & dialect.below_header(grid, chunk.first_line)

        layout = self._layout = self._layout or self._find_layout(grid, is_data)
        columns = [stripped(grid.column(number)) for number in layout.values()]
        cells = dict(
            zip(layout, columns if dialect.is_csv else without_quotes(columns), strict=True)
        )
        lines = chunk.first_line + np.arange(len(grid))
        taken = self._finder.take(Rows(cells, is_data, is_boundary, lines), chunk.is_last)
        if taken is None:
            return None
        self._check(grid, cells, is_data, chunk.first_line)
        end = len(data) if taken.n_rows == len(grid) else int(line_ends(data)[taken.n_rows - 1]) + 1
        kept = {name: stripped(grid.column(place)) for name, place in self._kept.items()}
        if kept and not dialect.is_csv:
            kept = dict(zip(kept, without_quotes(list(kept.values())), strict=True))
        return taken.with_kept(kept), end


def _holding_to(dialect: Dialect, text: Iterable[Chunk], source: Source) -> Iterator[Chunk]:
    """A sentence of one word gets its answer, though a header may yet prove it a title."""
    top = b""
    for block in text:
        if not is_whole_top(top):
            top += block.data
            lines = top_lines(top if block.is_last else top[: AFTER_LINE(top)])
            found = find_dialect(lines, source)
            if found.header or found.is_csv and not dialect.is_csv:
                cause = "this is a header or a row, but the lines above it were answered as words"
                raise source.error(found.n_top_lines or len(lines), f"{cause}; name a file instead")
        yield block


def read(source: Source) -> Iterator[Input]:
    lines, text = read_top(blocks(source, SHRINK), partial(can_be_answered, source=source))
    dialect = find_dialect(lines, source)
    if source.reading.text_column or dialect.text_place is not None:
        return csv.read_table(source, lines, text)
    if not dialect.header:
        text = _holding_to(dialect, text, source)
    return parsed(source, text, _Reader(source, dialect))


class TsvWriter(ColumnWriter):
    format = NAME
    copies_columns = True
    usual_columns = ("word", "tag")

    def render_afresh(self, batch: Batch) -> bytes:
        chosen = self.chosen_as_text(batch)
        columns = [c if name == "word" else with_underscores(c) for name, c in chosen.items()]
        for column in columns[: len(columns) - len(batch.details)]:
            is_padded = column.compute(
                lambda cells: stripped(cells).sizes < np.maximum(cells.sizes, 1)
            )
            self.refuse(batch, column, is_padded | with_separators(column))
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
