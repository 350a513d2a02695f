"""A word a line between lines of markup, as CWB and Sketch Engine index it."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...data.batch import Batch, Origin, Original
from ...data.strings import Strings, either, join
from ...errors import shortened
from ...orthography.characters import with_separators
from ...orthography.spaces import stripped
from ..base import Source
from ..cells import with_underscores
from ..grid import Grid
from ..markup import BLOCKS, SENTENCES
from ..streams import AFTER_LINE, Chunk, blocks, parsed
from .layout import (
    SAMPLE_ROWS,
    Layout,
    has_rival_tags,
    is_header,
    layout_by_cells,
    layout_by_header,
    layout_of,
    layout_to_fill,
)
from .rows import Rows, SentenceFinder
from .writer import ColumnWriter, separated

NAME = "vertical"
_SHRINK = 6
_USUAL = ("word", "tag", "lemma")
_ATTRIBUTES = re.compile(rb"<!-- #vrt positional-attributes:([^>]*)-->")
_ENTITY = re.compile(r"&#?\w+;")
_TAG = re.compile(r"<(/?)\s*([\w.:-]*)")
_INLINE, _BLOCK, _OPENS, _CLOSES, _GLUE = range(5)


def _role(markup: str) -> int:
    match = _TAG.match(markup)
    closes, name = (match[1], match[2].lower()) if match else ("", "")
    if name in SENTENCES:
        return _CLOSES if closes or markup.endswith("/>") else _OPENS
    return _GLUE if name == "g" else _BLOCK if name in BLOCKS else _INLINE


def _unescaped(column: Strings) -> Strings:
    rows = np.flatnonzero(column.contains(b"&"))
    decode = partial(_ENTITY.sub, lambda entity: html.unescape(entity[0]) or entity[0])
    return column.replaced(rows, column.take(rows).map(decode))


def _escaped(column: Strings) -> Strings:
    if not any(mark in column.data for mark in b"&<>"):
        return column
    rows = np.flatnonzero(column.contains(b"&") | column.contains(b"<") | column.contains(b">"))
    return column.replaced(rows, column.take(rows).map(partial(html.escape, quote=False)))


class VerticalWriter(ColumnWriter):
    format = NAME
    usual_columns = _USUAL
    keeps_encoding = True

    def escaped_cells(self, batch: Batch) -> dict[str, Strings]:
        columns = self.chosen_as_text(batch)
        self.refuse(
            batch, batch.words, stripped(batch.words).sizes < np.maximum(batch.words.sizes, 1)
        )
        for column in columns.values():
            self.refuse(batch, column, with_separators(column))
        return {name: _escaped(with_underscores(column)) for name, column in columns.items()}

    def word_lines(self, batch: Batch) -> Strings:
        return join([*separated(list(self.escaped_cells(batch).values()), "\t"), "\n"])

    def render_afresh(self, batch: Batch) -> bytes:
        is_last = batch.ends_sentence()
        opening, closing = either(np.roll(is_last, 1), "<s>\n", ""), either(is_last, "</s>\n", "")
        return join([opening, self.word_lines(batch), closing]).data


@dataclass(frozen=True)
class _Lines:
    """The lines of a batch, to be written back."""

    grid: Grid
    layout: Layout
    rows: np.ndarray  # of the words
    end: int  # in bytes
    read: Batch

    def _column(self, number: int) -> Strings:
        return self.grid.column(number).take(self.rows)

    def _as_they_came(self, batch: Batch, cells: dict[str, Strings]) -> Mapping[str, Strings]:
        """What has not changed keeps its own entities, and so does a lemma that is its word."""
        kept = {
            n: self._column(k)
            for n, k in self.layout.items()
            if n in batch.columns and batch.columns[n] is self.read.columns.get(n)
        }
        cells = cells | {
            name: with_underscores(column) for name, column in kept.items() if name in cells
        }
        cells["word"] = self._column(self.layout["word"])
        if "lemma" in cells and "lemma" not in kept:
            rows = np.flatnonzero(batch.columns["lemma"].equals(batch.words))
            cells["lemma"] = cells["lemma"].replaced(rows, stripped(cells["word"].take(rows)))
        return cells

    def rewrite(self, batch: Batch, chosen: Sequence[str] | None) -> bytes:
        """New columns take the places of their namesakes, or else come after all others."""
        data, widths = self.grid.cells.data, self.grid.widths[self.rows]
        if len(batch) == 0:
            return data[: self.end]
        names = chosen or [
            n
            for n in dict.fromkeys([*self.layout, *_USUAL])
            if n in ("word", "tag", *batch.columns)
        ]
        cells = dict(self._as_they_came(batch, VerticalWriter(names).escaped_cells(batch)))
        read = {number: name for name, number in self.layout.items()}
        parts: list[Strings | str] = (
            [] if not chosen else ["\t", *separated([cells.pop(n) for n in chosen], "\t")]
        )
        last_read = 0 if chosen else max(number for number, name in read.items() if name in cells)
        for number in range(max(last_read + 1, widths.max())):
            if not chosen and read.get(number) in cells:
                parts += ["\t", cells.pop(read[number])]
            elif not chosen or number not in read:
                parts += [
                    either((widths > number) | (number < last_read), "\t", ""),
                    self._column(number),
                ]
        for column in cells.values():
            parts += ["\t", column]
        _, starts, ends = self.grid.lines().take(self.rows).spans
        between = Strings(data, np.append(0, ends[:-1]), starts)
        return join([between, *parts[1:]]).data + data[ends[-1] : self.end]


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source, self._finder = source, SentenceFinder(source)
        self._layout = layout_of(source.reading.columns or ())
        self._header: list[str] = []
        self._in_sentence = False

    def _find_layout(self, grid: Grid, rows: np.ndarray, chunk: Chunk) -> Layout | None:
        """None while later rows could change it. Bare words need none, and settle none."""
        if declared := _ATTRIBUTES.search(grid.cells.data):
            header = declared[1].decode().replace("/", "").split()
            self._header = header if is_header(header) else []
        wide = np.flatnonzero(grid.widths[rows] > 1)
        if len(wide) == 0 and not self._header:
            return layout_of(_USUAL)
        rows = rows[wide[0] if len(wide) else 0 :][:SAMPLE_ROWS]
        is_guess = not self._header or has_rival_tags(self._header)
        if is_guess and len(rows) < SAMPLE_ROWS and not chunk.is_last:
            return None

        def sample(number: int) -> Strings:
            return stripped(grid.column(number).take(rows))

        if self._header:
            self._layout = layout_by_header(self._header, sample, self._source, chunk.first_line)
        elif self._source.reading.tagged:  # what is learnt must be what it seems
            self._layout = layout_by_cells(sample, self._source, chunk.first_line)
        else:
            self._layout = layout_to_fill(sample)
        return self._layout

    def __call__(self, chunk: Chunk) -> tuple[Batch, int] | None:
        data = chunk.data if chunk.is_last else chunk.data[: AFTER_LINE(chunk.data)]
        if not data:
            return None
        grid = Grid.at_tabs(data)
        lines = stripped(grid.lines())
        is_blank, suspects = lines.sizes == 0, np.flatnonzero(lines.first_bytes() == ord("<"))
        markup = suspects[
            lines.take(suspects).test(lambda line: line[-1] == ">" and "\t" not in line)
        ]
        distinct, codes = lines.take(markup).factorized()
        roles = np.full(len(grid), _INLINE)
        roles[markup] = np.array(list(map(_role, distinct.tolist())), np.int64)[codes]
        is_word = ~is_blank
        is_word[markup] = False

        is_edge = (roles == _OPENS) | (roles == _CLOSES)
        last_edges = np.maximum.accumulate(np.where(is_edge, np.arange(len(grid)), -1))
        in_sentence = np.where(last_edges < 0, self._in_sentence, roles[last_edges] == _OPENS)
        is_boundary = is_edge | ~in_sentence & (is_blank | (roles == _BLOCK))
        layout = self._layout or self._find_layout(grid, np.flatnonzero(is_word), chunk)
        if layout is None:
            return None
        widest = grid.widths.max()
        cells = {
            n: _unescaped(stripped(grid.column(k)))
            for n, k in layout.items()
            if k < widest or n != "lemma"
        }
        rows = Rows(cells, is_word, is_boundary, chunk.first_line + np.arange(len(grid)))
        taken = self._finder.take(rows, chunk.is_last, ~in_sentence)
        if taken is None:
            return None
        batch, word_rows, n_rows = taken
        self._in_sentence = bool(in_sentence[n_rows - 1])
        self._check(batch, grid, word_rows, layout)
        if (roles == _GLUE).any() and not self._source.reading.tagged:
            glued = word_rows.searchsorted(np.flatnonzero(roles[:n_rows] == _GLUE)) - 1
            batch.spaces = ~np.isin(np.arange(len(batch)), glued)
        end = len(data) if n_rows == len(grid) else int(grid.cells.starts[grid.row_starts[n_rows]])
        kept = _Lines(grid, layout, word_rows, end, batch)
        return replace(batch, origin=Origin(original=Original(NAME, kept.rewrite))), end

    def _check(self, batch: Batch, grid: Grid, word_rows: np.ndarray, layout: Layout) -> None:
        for word in np.flatnonzero(batch.words.sizes == 0)[:1]:
            raise batch.error(word, "the word is missing")
        if self._source.reading.tagged:
            for word in np.flatnonzero(grid.widths[word_rows] <= layout.get("tag", 0))[:1]:
                raise batch.error(
                    word, f"{shortened(batch.words[word])} has no tab between a word and its tag"
                )


def read(source: Source) -> Iterator[Batch]:
    return parsed(source, blocks(source, _SHRINK), _Reader(source))
