"""CSV: under a header, a row for each word or for each text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from ...data.batch import Batch, Original
from ...data.characters import SEPARATOR, properties_of, stripped
from ...data.strings import Strings, join
from ..base import Piece, Source
from ..grid import Grid
from ..streams import AFTER_LINE, MAX_CHUNK_BYTES, chunks
from ..text import text_batches
from .dialects import TOP_LINES, split_line
from .layout import ADVICE, Layout, is_header, layout_by_header, layout_of, meaning_of, unread_kinds
from .rows import Rows, SentenceFinder
from .writer import ColumnWriter, separated

NAME = "csv"
_ROWS_AT_ONCE = 30_000
_DELIMITERS = ",;\t"
# A spreadsheet runs a cell that starts so. An apostrophe in front makes it text.
_FORMULA = re.compile(r"'*[=+@\t\r-]")
_NEEDS_QUOTES = re.compile(r'[",;\r\n\t]|^\s|\s$')


class _Top(NamedTuple):
    delimiter: str
    header: list[str]
    n_lines: int  # of a title and the header
    text_place: int | None = None  # of the column of raw text


def _read_top(lines: Sequence[str], source: Source) -> _Top:
    reading = source.reading
    text_name = (reading.text_column or "text").lower()
    rows = [
        (number, delimiter, [cell.strip() for cell in split_line(line.rstrip("\r\n"), delimiter)])
        for number, line in enumerate(lines, 1)
        for delimiter in _DELIMITERS
    ]
    for number, delimiter, cells in rows:
        names = [cell.lower() for cell in cells]
        if is_header(cells) and not reading.text_column:
            return _Top(delimiter, cells, number)
        if text_name in names and not reading.tagged and not reading.columns:
            if not reading.text_column and {"lemma", "tag"} <= set(map(meaning_of, cells)):
                cause = "the column 'text' could hold words or whole texts"
                raise source.error(number, f"{cause}; {ADVICE}, or pass --text-column text")
            return _Top(delimiter, cells, number, names.index(text_name))
    if reading.columns:
        delimiter = max(
            _DELIMITERS, key=lambda d: sum(len(cells) > 1 for _, own, cells in rows if own == d)
        )
        return _Top(delimiter, [], 0)
    if reading.tagged:
        raise source.error(1, f"no header names the columns word, tag and sentence; {ADVICE}")
    wanted = reading.text_column or "text"
    cause = f"no header names a column {wanted!r}, or the columns word and sentence"
    raise source.error(1, f"{cause}; name the column of raw text with --text-column")


def _numbered_rows(
    lines: Iterable[str], top: _Top, source: Source
) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHUNK_BYTES))
    skips_spaces = top.text_place is None  # a text's offsets count from the start of its cell
    reader = csv.reader(lines, delimiter=top.delimiter, skipinitialspace=skips_spaces, strict=True)
    line = top.n_lines + 1
    try:
        for row in reader:
            if top.header and any(map(str.strip, row[len(top.header) :])):
                raise _misfit(top, source, line)
            yield line, row
            line = top.n_lines + reader.line_num + 1
    except csv.Error as error:
        raise source.error(line, f'{error}; a word that is " must be written """"') from None


def _misfit(top: _Top, source: Source, line: int) -> ValueError:
    cause = f"the row does not fit the header's {len(top.header)} columns"
    return source.error(line, f'{cause}; a cell with {top.delimiter!r} or " in it needs quotes')


def _read_texts(
    rows: Iterator[tuple[int, list[str]]], top: _Top, source: Source
) -> Iterator[Batch]:
    """An empty line is no row, unless the texts are the only column."""
    place, is_alone = top.text_place or 0, len(top.header) == 1
    texts = ("".join(row[place : place + 1]) for _, row in rows if row or is_alone)
    original = Original(NAME, {"raw texts"}.copy)
    return (replace(batch, source=source.name, original=original) for batch in text_batches(texts))


def _unescaped(column: Strings) -> Strings:
    rows = np.flatnonzero(column.first_bytes() == ord("'"))
    return column.replaced(rows, column.take(rows).map(lambda c: c[1:] if _FORMULA.match(c) else c))


def _read_words(
    rows: Iterator[tuple[int, list[str]]], top: _Top, source: Source
) -> Iterator[Batch]:
    finder, layout = SentenceFinder(source), Layout()
    held: list[tuple[int, list[str]]] = []
    rows = (item for item in rows if item[1] != top.header or not top.header)
    while (more := list(islice(rows, max(_ROWS_AT_ONCE, len(held))))) or held:
        held += more
        lines, grid = np.array([line for line, _ in held]), Grid.of_rows([row for _, row in held])

        def sample(number: int, grid: Grid = grid) -> Strings:
            return _unescaped(stripped(grid.column(number)))

        named = source.reading.columns
        layout = layout or (
            layout_of(named) if named else layout_by_header(top.header, sample, source, top.n_lines)
        )
        cells = {name: sample(number) for name, number in layout.items()}
        is_word = np.array([any(map(str.strip, row)) for _, row in held])
        is_short = grid.widths <= max(layout.values())
        for row in np.flatnonzero(
            is_word & (is_short | (properties_of(cells["word"]) & SEPARATOR > 0))
        )[:1]:
            raise _misfit(top, source, lines[row])
        for row in np.flatnonzero(is_word & (cells["word"].sizes == 0))[:1]:
            raise source.error(lines[row], "the word is missing")
        is_boundary = ~is_word & ("sentence" not in layout)
        if taken := finder.take(Rows(cells, is_word, is_boundary, lines), is_last=not more):
            extras = partial(unread_kinds, sample, len(top.header), layout, top.header)
            yield replace(taken.batch, original=Original(NAME, extras))
            del held[: taken.n_rows]


def read(source: Source) -> Iterator[Batch]:
    texts = (io.StringIO(chunk.data.decode(), newline="") for chunk in chunks(source, AFTER_LINE))
    lines = chain.from_iterable(texts)
    first_lines = [line.removeprefix("\ufeff") for line in islice(lines, TOP_LINES)]
    if not "".join(first_lines).strip():
        return iter(())
    top = _read_top(first_lines, source)
    rows = _numbered_rows(chain(first_lines[top.n_lines :], lines), top, source)
    return (_read_words if top.text_place is None else _read_texts)(rows, top, source)


def _as_cell(text: str) -> str:
    text = "'" + text if _FORMULA.match(text) else text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


class CsvWriter(ColumnWriter):
    format = NAME

    def render_afresh(self, batch: Batch) -> bytes:
        """Each piece has the header."""
        columns, numbers = self.chosen_as_text(batch), ("doc", "sentence", "start", "end")
        for name, column in columns.items():
            if name not in numbers:
                is_padded = column.compute(lambda cells: stripped(cells).sizes < cells.sizes)
                is_padded |= (column.sizes == 0) & (name == "word")
                self.refuse(batch, column, is_padded | (properties_of(column) & SEPARATOR > 0))
        cells = [
            column if name in numbers else column.map(_as_cell) for name, column in columns.items()
        ]
        return ",".join(columns).encode() + b"\n" + join([*separated(cells, ","), "\n"]).data

    def joined(self, pieces: Iterable[Piece]) -> Iterator[bytes]:
        first = b""
        for content, _ in pieces:
            header, _, rows = content.partition(b"\n")
            if rows and first and header != first:
                raise ValueError("the inputs give different columns; choose some with --to-columns")
            yield rows if first or not rows else content
            first = first or (header if rows else b"")
