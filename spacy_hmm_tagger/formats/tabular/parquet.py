"""Parquet: a table of texts or of words comes in, and a table of words goes out."""

import io
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from ...data.batch import Alternatives, Batch, Input, Kept, Origin
from ...data.strings import Strings
from ...data.table import arrow_array
from ...errors import FormatError
from ...files import compression_of
from ...imports import on_demand
from ..base import STANDARD_INPUT, Piece, Source
from ..cells import printed
from ..kept import kept_places, kept_rows, texts_with_kept
from ..streams import open_binary
from .header import find_text_column
from .layout import ADVICE, Layout, layout_by_header, layout_of, meaning_of
from .rows import Rows, SentenceFinder
from .writer import ColumnWriter

if TYPE_CHECKING:
    import pyarrow as pa
    import pyarrow.parquet as pq

NAME = "parquet"
_WORDS_AT_ONCE, _TEXTS_AT_ONCE, _SAMPLE_ROWS = 2**15, 2**10, 2**8
_ROW_GROUP, _ROW_GROUP_BYTES = 2**19, 2**27


def _strings(table: "pa.Table", number: int, source: Source) -> Strings:
    """A null is an empty string."""
    arrow = on_demand("pyarrow")
    if number >= table.num_columns:
        raise source.error(0, f"it has only {table.num_columns} columns")
    try:
        array = table.column(number).cast(arrow.large_string()).fill_null("").combine_chunks()
        array.validate(full=True)
    except arrow.ArrowException:
        raise source.error(0, f"the column {table.column_names[number]!r} holds no text") from None
    _, offsets, data = array.buffers()
    edges = np.frombuffer(offsets, np.int64, len(array) + 1, 8 * array.offset).copy()
    return Strings(data.to_pybytes() if data else b"", edges[:-1], edges[1:])


def _kept(table: "pa.Table", names: Mapping[str, str]) -> dict[str, Kept]:
    columns = {name: table.column(heading) for name, heading in names.items()}
    return {name: Kept(column.to_pylist(), column.type) for name, column in columns.items()}


def _kept_headings(file: "pq.ParquetFile", source: Source) -> dict[str, str]:
    header = file.schema_arrow.names
    return {name: header[place] for name, place in kept_places(header, source).items()}


def _read_texts(file: "pq.ParquetFile", name: str, source: Source) -> Iterator[Input]:
    arrow, kept = on_demand("pyarrow"), _kept_headings(file, source)
    wanted = list(dict.fromkeys([name, *kept.values()]))
    tables = map(arrow.table, file.iter_batches(_TEXTS_AT_ONCE, columns=wanted))
    parts = ((_strings(own.select([name]), 0, source).tolist(), _kept(own, kept)) for own in tables)
    return texts_with_kept(parts, source.reading.line_breaks)


def _read_words(file: "pq.ParquetFile", source: Source) -> Iterator[Batch]:
    arrow, names = on_demand("pyarrow"), file.schema_arrow.names
    finder, layout, held = SentenceFinder(source), Layout(), file.schema_arrow.empty_table()
    parts, kept = file.iter_batches(_WORDS_AT_ONCE), _kept_headings(file, source)
    while (part := next(parts, None)) is not None or len(held):
        held = held if part is None else arrow.concat_tables([held, arrow.table(part)])
        sample, named = partial(_strings, held, source=source), source.reading.columns
        layout = layout or (
            layout_of(named) if named else layout_by_header(names, sample, source, 0)
        )
        cells = {name: sample(number) for name, number in layout.items()}
        if not cells["word"].sizes.all():
            raise source.error(0, "a word is missing")
        rows = Rows(cells, np.ones(len(held), bool), np.zeros(len(held), bool), None)
        if taken := finder.take(rows, is_last=part is None):
            yield replace(taken.batch, origin=Origin(kept=_kept(held[: taken.n_rows], kept)))
            held = held.slice(taken.n_rows)


def _text_place(file: "pq.ParquetFile", source: Source) -> int | None:
    names, parts = file.schema_arrow.names, file.iter_batches(_SAMPLE_ROWS)

    @cache
    def top() -> list[dict[str, object]]:
        return [row for part in islice(parts, 1) for row in part.to_pylist()]

    def sample(number: int) -> Strings:
        cells = (row[names[number]] for row in top())
        return Strings.of(["" if cell is None else str(cell) for cell in cells])

    return find_text_column(names, sample, source, 0)


def _read_file(file: "pq.ParquetFile", source: Source) -> Iterator[Input]:
    names, reading = file.schema_arrow.names, source.reading
    if (place := _text_place(file, source)) is not None:
        return _read_texts(file, names[place], source)
    if not reading.text_column and (reading.columns or "word" in map(meaning_of, names)):
        return _read_words(file, source)
    advice = ADVICE if reading.tagged else "name the one with raw text by --text-column"
    raise source.error(0, f"its columns are {', '.join(names)}; {advice}")


def read(source: Source) -> Iterator[Input]:
    arrow, parquet = on_demand("pyarrow"), on_demand("pyarrow.parquet")
    with open_binary(source) as stream, ExitStack() as stack:
        whole: Any = stream
        if source.path == STANDARD_INPUT or compression_of(source.path) or not stream.seekable():
            whole = stack.enter_context(tempfile.TemporaryFile())  # parquet is read from its end
            shutil.copyfileobj(stream, whole)
        try:
            yield from _read_file(
                parquet.ParquetFile(whole, page_checksum_verification=True), source
            )
        except (arrow.ArrowException, OSError, UnicodeError) as error:
            raise source.error(0, f"not a whole parquet file ({str(error).strip()})") from None


class _Sink(io.RawIOBase):
    """Takes what pyarrow writes, to hand it on."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._parts.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        content, self._parts = b"".join(self._parts), []
        return content


def _kept_array(name: str, kept: Kept, batch: Batch) -> "pa.Array":
    arrow = on_demand("pyarrow")
    try:
        return arrow.array(kept.values, kept.arrow_type)
    except (arrow.ArrowException, OverflowError, UnicodeError) as error:
        cause = f"no type of parquet fits all values of {name} ({error}); write csv or jsonl"
        raise FormatError.at(batch.origin.source, 0, cause) from None


def _one_table(tables: Sequence["pa.Table"], schema: "pa.Schema | None") -> "pa.Table":
    """A kept key of jsonl has no type of its own, and may be null for a while."""
    arrow = on_demand("pyarrow")
    try:
        table = arrow.concat_tables(tables, promote_options="permissive")
        if schema is not None:
            wanted = arrow.unify_schemas([schema, table.schema], promote_options="permissive")
            for field in (field for field in wanted if field not in schema):
                raise arrow.ArrowTypeError(f"{field.name} becomes {field.type}")
        fields = [f.with_type(arrow.string()) if f.type == "null" else f for f in table.schema]
        return table.cast(schema or arrow.schema(fields)).combine_chunks()
    except arrow.ArrowException as error:
        raise ValueError(f"a kept column changes its type ({error}); write csv or jsonl") from None


class ParquetWriter(ColumnWriter):
    format = NAME
    copies_columns = is_binary = True

    def __init__(self, columns: Sequence[str] | None = None) -> None:
        super().__init__(columns)
        on_demand("pyarrow")  # if it is missing, say so before any work is done

    def render_afresh(self, batch: Batch) -> bytes:
        """A piece is a table in Arrow's stream format."""
        arrow = on_demand("pyarrow")
        arrays = {name: arrow_array([column]) for name, column in self.chosen(batch).items()}
        for name, kept in self.kept(batch).items():
            arrays[name] = _kept_array(name, kept, batch).take(kept_rows(batch))
        for name, detail in batch.details.items():
            column = printed(detail) if isinstance(detail, Alternatives) else detail
            arrays[name] = arrow_array([column])
        table = arrow.table(arrays)
        sink = arrow.BufferOutputStream()
        with arrow.ipc.new_stream(sink, table.schema) as stream:
            stream.write_table(table)
        return bytes(sink.getvalue())

    def _row_groups(self, pieces: Iterable[Piece]) -> Iterator["pa.Table"]:
        """At least one, so that even an output with no words has its columns."""
        arrow, held, schema = on_demand("pyarrow"), [], None
        names = self.columns or ("doc", "sentence", "word", "tag")
        last = arrow.table({name: arrow.array([], arrow.string()) for name in names})
        first_names, n_rows, n_bytes = None, 0, 0
        for piece in pieces:
            last = arrow.ipc.open_stream(piece.content).read_all()
            if len(last) and (first_names := first_names or last.column_names) != last.column_names:
                raise ValueError("the inputs give different columns; choose some with --to-columns")
            held += [last] if len(last) else []
            n_rows, n_bytes = n_rows + len(last), n_bytes + len(piece.content) * bool(last)
            if n_rows >= _ROW_GROUP or n_bytes >= _ROW_GROUP_BYTES:
                yield (table := _one_table(held, schema))
                held, schema, n_rows, n_bytes = [], table.schema, 0, 0
        if held or schema is None:
            yield _one_table(held or [last], schema)

    def joined(self, pieces: Iterable[Piece]) -> Iterator[bytes]:
        sink, writer = _Sink(), None
        try:
            for table in self._row_groups(pieces):
                writer = writer or on_demand("pyarrow.parquet").ParquetWriter(
                    sink, table.schema, write_page_checksum=True
                )
                writer.write_table(table)
                yield sink.drain()
        finally:
            if writer:
                writer.close()
        yield sink.drain()
