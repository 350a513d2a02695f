"""CSV: under a header, a row for each word or for each text."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise

import numpy as np

from ...data.batch import Batch, Input, Kept
from ...data.strings import Strings, join
from ...orthography.characters import with_separators
from ...orthography.spaces import line_ends, stripped
from ..base import Piece, Source
from ..kept import kept_places, texts_with_kept
from ..streams import AFTER_LINE, MAX_CHUNK_BYTES, Chunk, blocks, chunks, parsed
from .header import Header, find_header, read_top, split_line
from .layout import ADVICE, SAMPLE_ROWS, layout_by_header, layout_of
from .quoted_rows import OPEN_QUOTE, STRAY_QUOTE, QuotedRows, quoted_rows
from .quoting import unquoted
from .rows import Rows, SentenceFinder
from .writer import ColumnWriter, separated

NAME = "csv"
_SHRINK, _LINES_AT_ONCE = 2, 256
_OPEN_QUOTE = re.compile(r'(?:^|\t)"[^"]*(?:""[^"]*)*$')
# A spreadsheet runs a cell that starts so. An apostrophe in front makes it text.
_FORMULA = re.compile(r"'*[=+@\t\r-]")
_HARMLESS = re.compile(r"[=+@-]|[+-][0-9]+([.,][0-9]+)*")  # a lone mark, or a plain number
_NEEDS_QUOTES = re.compile(r'[",;\r\n\t]')
_SUSPECTS = b'",;\r\n\t=+@-'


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
            yield "\t".join('"' + cell.replace('"', '""') + '"' for cell in unquoted(cells)) + "\n"
        else:
            opened_in_row = opened_in_row if is_inside else len(cells) == width
            is_inside ^= line.count('"') % 2 == 1
            yield line


def _as_csv(text: Iterator[Chunk], top: Header, source: Source) -> Iterator[Chunk]:
    """Of a tsv file of texts."""
    parts = (io.StringIO(c.data.decode(), newline="") for c in chunks(source, text, AFTER_LINE))
    lines = _requoted(chain.from_iterable(parts), top, source)
    while some := "".join(islice(lines, _LINES_AT_ONCE)):
        yield Chunk(some.encode(), 0, is_last=False)
    yield Chunk(b"", 0)


def _rows_of(chunk: Chunk, top: Header, source: Source) -> QuotedRows:
    """The whole rows of a chunk below the header, with their lines in the file."""
    data = chunk.data if chunk.is_last else chunk.data[: AFTER_LINE(chunk.data)]
    skips_spaces = top.text_place is None  # a text's offsets count from the start of its cell
    grid, starts, lines, fault = quoted_rows(data, top.delimiter, skips_spaces)
    lines = lines + chunk.first_line + top.n_lines
    if top.cells:
        has_run_on = (np.diff(lines) > 1) & (top.delimiter == "\t")
        is_long = stripped(grid.lines(len(top.cells))).sizes > 0
        for row in np.flatnonzero(is_long | has_run_on & (grid.widths < len(top.cells)))[:1]:
            raise _misfit(top, source, lines[row])
    will_not_close = chunk.is_last or len(chunk.data) > MAX_CHUNK_BYTES
    if fault == STRAY_QUOTE or fault == OPEN_QUOTE and will_not_close:
        cause = "goes on after its closing quote" if fault == STRAY_QUOTE else "is never closed"
        raise source.error(
            lines[-1], f'a quoted cell {cause}; a word that is " must be written """"'
        )
    return QuotedRows(grid, starts, lines, fault)


def _misfit(top: Header, source: Source, line: int) -> ValueError:
    cause = f"the row does not fit the header's {len(top.cells)} columns"
    return source.error(line, f'{cause}; a cell with {top.delimiter!r} or " in it needs quotes')


def _read_texts(text: Iterator[Chunk], top: Header, source: Source) -> Iterator[Input]:
    """An empty line is no row, unless the texts are the only column."""
    places = kept_places(top.cells, source)

    def parse(chunk: Chunk) -> tuple[tuple[list[str], dict[str, Kept]], int] | None:
        grid, starts, _, _ = _rows_of(chunk, top, source)
        if len(grid) == 0:
            return None
        is_row = (grid.widths > 1) | (grid.lines().sizes > 0) | (len(top.cells) == 1)
        rows = np.flatnonzero(is_row)
        texts = grid.column(top.text_place or 0).take(rows).tolist()
        cells = {name: _unescaped(grid.column(place).take(rows)) for name, place in places.items()}
        return (texts, {name: Kept(own.tolist()) for name, own in cells.items()}), int(starts[-1])

    text = _as_csv(text, top, source) if top.delimiter == "\t" else text
    return texts_with_kept(parsed(source, text, parse), source.reading.line_breaks)


def _unescaped(column: Strings) -> Strings:
    rows = np.flatnonzero(column.first_bytes() == ord("'"))
    return column.replaced(rows, column.take(rows).map(lambda c: c[1:] if _FORMULA.match(c) else c))


class _WordReader:
    def __init__(self, top: Header, source: Source) -> None:
        self._top, self._source, self._finder = top, source, SentenceFinder(source)
        self._layout = layout_of(source.reading.columns or ())
        self._kept = kept_places(top.cells, source)

    def __call__(self, chunk: Chunk) -> tuple[Batch, int] | None:
        top, source = self._top, self._source
        grid, starts, lines, _ = _rows_of(chunk, top, source)
        is_blank = stripped(grid.lines()).sizes == 0
        is_word = ~is_blank
        is_word[grid.rows_like(top.cells) if top.cells else []] = False
        if len(grid) == 0 or not self._layout and len(grid) < SAMPLE_ROWS and not chunk.is_last:
            return None

        def column(number: int) -> Strings:
            return _unescaped(stripped(grid.column(number)))

        def sample(number: int) -> Strings:
            return column(number).take(np.flatnonzero(is_word[:SAMPLE_ROWS]))

        layout = self._layout or layout_by_header(top.cells, sample, source, top.n_lines)
        self._layout, cells = layout, {name: column(number) for name, number in layout.items()}
        is_unfit = grid.widths <= max(layout.values())
        is_unfit |= with_separators(cells["word"])
        for row in np.flatnonzero(is_word & is_unfit)[:1]:
            raise _misfit(top, source, lines[row])
        for row in np.flatnonzero(is_word & (cells["word"].sizes == 0))[:1]:
            raise source.error(lines[row], "the word is missing")
        is_boundary = is_blank & ("sentence" not in layout)
        taken = self._finder.take(Rows(cells, is_word, is_boundary, lines), chunk.is_last)
        if taken is None:
            return None
        kept = {name: column(place) for name, place in self._kept.items()}
        return taken.with_kept(kept), int(starts[taken.n_rows])


def read_table(source: Source, lines: Sequence[str], text: Iterator[Chunk]) -> Iterator[Input]:
    """`lines` are the first of the text."""
    if not "".join(lines).strip() and len(lines) < SAMPLE_ROWS:
        return iter(())
    top = _header_of(lines, source)
    first = next(text)
    data = first.data.removeprefix(codecs.BOM_UTF8)
    line_starts = np.concatenate([[0], line_ends(data) + 1, [len(data)]])
    text = chain([first._replace(data=data[line_starts[top.n_lines] :])], text)
    if top.text_place is None:
        return parsed(source, text, _WordReader(top, source))
    return _read_texts(text, top, source)


def read(source: Source) -> Iterator[Input]:
    return read_table(source, *read_top(blocks(source, _SHRINK)))


def _as_cell(text: str) -> str:
    text = "'" + text if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


class CsvWriter(ColumnWriter):
    format = NAME
    copies_columns = True

    def render_afresh(self, batch: Batch) -> bytes:
        """Each piece has the header."""
        columns, kept = self.chosen_as_text(batch), self.kept(batch)
        for name, column in columns.items():
            unfit = np.zeros(0, bool)
            if name not in kept:
                unfit = column.compute(lambda cells: stripped(cells).sizes < cells.sizes)
                unfit |= with_separators(column)
            self.refuse(batch, column, unfit | (column.sizes == 0) if name == "word" else unfit)
        cells = [column.escaped(_SUSPECTS, _as_cell) for column in columns.values()]
        header = ",".join(map(_as_cell, columns)).encode()
        return header + b"\n" + join([*separated(cells, ","), "\n"]).data

    def joined(self, pieces: Iterable[Piece]) -> Iterator[bytes]:
        first = b""
        for content, _ in pieces:
            header, _, rows = content.partition(b"\n")
            if rows and first and header != first:
                raise ValueError("the inputs give different columns; choose some with --to-columns")
            yield rows if first or not rows else content
            first = first or (header if rows else b"")
