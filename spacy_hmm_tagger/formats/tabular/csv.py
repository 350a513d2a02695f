"""CSV: under a header, a row for each word or for each text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise

import numpy as np

from ...data.batch import Batch, Input
from ...data.strings import Strings, join
from ...orthography.characters import SEPARATOR, properties_of
from ...orthography.spaces import stripped
from ..base import Piece, Source
from ..grid import Grid
from ..streams import AFTER_LINE, MAX_CHUNK_BYTES, Chunk, blocks, chunks
from ..text import text_batches
from .header import Header, find_header, read_top, split_line
from .layout import ADVICE, SAMPLE_ROWS, Layout, layout_by_header, layout_of
from .quoting import unquoted
from .rows import Rows, SentenceFinder
from .writer import ColumnWriter, separated

NAME = "csv"
_ROWS_AT_ONCE = 30_000
_OPEN_QUOTE = re.compile(r'(?:^|\t)"[^"]*(?:""[^"]*)*$')
# A spreadsheet runs a cell that starts so. An apostrophe in front makes it text.
_FORMULA = re.compile(r"'*[=+@\t\r-]")
_HARMLESS = re.compile(r"[=+@-]|[+-][0-9]+([.,][0-9]+)*")  # a lone mark, or a plain number
_NEEDS_QUOTES = re.compile(r'[",;\r\n\t]|^\s|\s$')


def _header_of(lines: Sequence[str], source: Source) -> Header:
    reading = source.reading
    if header := find_header(lines, source, is_needed=True):
        return header
    if reading.columns:
        delimiter = max(",;\t", key=lambda d: sum(len(split_line(line, d)) > 1 for line in lines))
        return Header(delimiter, [], 0)
    if reading.tagged:
        raise source.error(1, f"no header names the columns word, tag and sentence; {ADVICE}")
    wanted = reading.text_column or "text"
    cause = f"no header names a column {wanted!r}, or the columns word and sentence"
    raise source.error(1, f"{cause}; name the column of raw text with --text-column")


def _requoted(lines: Iterator[str], top: Header, source: Source) -> Iterator[str]:
    """Lines of tsv as csv would quote them. Most programs quote nothing, and some as csv does.

    A quotation mark that stays open runs on only into lines that cannot be rows themselves.
    """
    width, is_inside, opened_in_row = len(top.cells), False, False
    for number, (line, following) in enumerate(pairwise(chain(lines, [""])), top.n_lines + 1):
        if not is_inside and '"' not in line:
            yield line
            continue
        cells = line.rstrip("\r\n").split("\t")
        is_open = bool(_OPEN_QUOTE.search("\t".join(cells)))
        is_before_row = not following or following.count("\t") == width - 1
        if (
            is_inside
            and opened_in_row
            and len(cells) == width
            or width == 1
            and is_open
            and following
        ):
            cause = 'a text that opens with " could end here or run on; save the table as csv'
            raise source.error(number, cause)
        if not is_inside and len(cells) == width and (is_before_row or not is_open):
            yield "\t".join('"' + cell.replace('"', '""') + '"' for cell in unquoted(cells))
        else:
            opened_in_row = opened_in_row if is_inside else len(cells) == width
            is_inside ^= line.count('"') % 2 == 1
            yield line


def _numbered_rows(
    lines: Iterator[str], top: Header, source: Source
) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHUNK_BYTES))
    skips_spaces = top.text_place is None  # a text's offsets count from the start of its cell
    if top.delimiter == "\t" and top.text_place is not None:
        lines = _requoted(lines, top, source)
    reader = csv.reader(lines, delimiter=top.delimiter, skipinitialspace=skips_spaces, strict=True)
    line = top.n_lines + 1
    try:
        for row in reader:
            has_run_on = top.delimiter == "\t" and top.n_lines + reader.line_num > line
            is_long = any(map(str.strip, row[len(top.cells) :]))
            if top.cells and (is_long or has_run_on and len(row) < len(top.cells)):
                raise _misfit(top, source, line)
            yield line, row
            line = top.n_lines + reader.line_num + 1
    except csv.Error as error:
        raise source.error(line, f'{error}; a word that is " must be written """"') from None


def _misfit(top: Header, source: Source, line: int) -> ValueError:
    cause = f"the row does not fit the header's {len(top.cells)} columns"
    return source.error(line, f'{cause}; a cell with {top.delimiter!r} or " in it needs quotes')


def _read_texts(
    rows: Iterator[tuple[int, list[str]]], top: Header, source: Source
) -> Iterator[Input]:
    """An empty line is no row, unless the texts are the only column."""
    place, is_alone = top.text_place or 0, len(top.cells) == 1
    texts = ("".join(row[place : place + 1]) for _, row in rows if row or is_alone)
    return text_batches(texts, source.reading.line_breaks)


def _unescaped(column: Strings) -> Strings:
    rows = np.flatnonzero(column.first_bytes() == ord("'"))
    return column.replaced(rows, column.take(rows).map(lambda c: c[1:] if _FORMULA.match(c) else c))


def _read_words(
    rows: Iterator[tuple[int, list[str]]], top: Header, source: Source
) -> Iterator[Batch]:
    finder, layout = SentenceFinder(source), Layout()
    held: list[tuple[int, list[str]]] = []
    rows = (item for item in rows if item[1] != top.cells or not top.cells)
    while (more := list(islice(rows, max(_ROWS_AT_ONCE, len(held))))) or held:
        held += more
        lines, grid = np.array([line for line, _ in held]), Grid.of_rows([row for _, row in held])

        def sample(number: int, grid: Grid = grid) -> Strings:
            return _unescaped(stripped(grid.column(number)))

        named = source.reading.columns
        layout = layout or (
            layout_of(named) if named else layout_by_header(top.cells, sample, source, top.n_lines)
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
            yield taken.batch
            del held[: taken.n_rows]


def read_table(source: Source, lines: Sequence[str], text: Iterator[Chunk]) -> Iterator[Input]:
    """`lines` are the first of the text."""
    if not "".join(lines).strip() and len(lines) < SAMPLE_ROWS:
        return iter(())
    top = _header_of(lines, source)
    parts = (io.StringIO(c.data.decode(), newline="") for c in chunks(source, text, AFTER_LINE))
    every = chain.from_iterable(parts)
    every = chain((line.removeprefix("\ufeff") for line in islice(every, 1)), every)
    rows = _numbered_rows(islice(every, top.n_lines, None), top, source)
    return (
        _read_words(rows, top, source) if top.text_place is None else _read_texts(rows, top, source)
    )


def read(source: Source) -> Iterator[Input]:
    return read_table(source, *read_top(blocks(source)))


def _as_cell(text: str) -> str:
    text = "'" + text if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


class CsvWriter(ColumnWriter):
    format = NAME

    def render_afresh(self, batch: Batch) -> bytes:
        """Each piece has the header."""
        columns, numbers = (
            self.chosen_as_text(batch),
            ("doc", "sentence", "start", "end", "noun_chunk"),
        )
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
