"""--keep-columns: carries cells of the input's rows to the rows of their words."""

import json
import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..data.arrays import owners_of
from ..data.batch import Batch, Kept, Origin, Texts
from ..data.strings import Strings
from .base import Source
from .text import text_batches

as_json = json.JSONEncoder(ensure_ascii=False).encode


def kept_places(header: Sequence[str], source: Source) -> dict[str, int]:
    """Where the columns to keep stand. As for --text-column, letter case need not match."""
    places = {heading.lower(): place for place, heading in enumerate(header)}
    places |= {heading: place for place, heading in enumerate(header)}
    found = {}
    for name in source.reading.kept:
        found[name] = places.get(name, places.get(name.lower(), -1))
        if found[name] < 0:
            has = f"its columns are {', '.join(header)}" if header else "it has no header"
            raise source.error(0, f"--keep-columns names {name}, but {has}")
    return found


def texts_with_kept(
    parts: Iterable[tuple[list[str], Mapping[str, Kept]]], line_breaks: str
) -> Iterator[Texts]:
    """From some rows at a time. Each part of a long text has its row's cells."""
    for texts, columns in parts:
        stop = 0
        for read in text_batches(texts, line_breaks):
            first = stop - read.continues
            stop = first + len(read.strings)
            kept = {name: Kept(cells[first:stop], kind) for name, (cells, kind) in columns.items()}
            read.origin = Origin(kept=kept)
            yield read


def kept_rows(batch: Batch) -> np.ndarray:
    """Each word's place among the kept values."""
    if batch.record_starts is None:
        return np.arange(len(batch))
    return owners_of(np.diff(batch.sentence_starts[batch.record_starts]))


def kept_columns(batch: Batch, taken: Collection[str]) -> dict[str, Kept]:
    """By their names in the output: beside our own `doc`, the input's is `input_doc`."""
    columns = {}
    for name, column in batch.origin.kept.items():
        if name in taken:
            while name in taken or name in batch.origin.kept:
                name = f"input_{name}"
        columns[name] = column
    return columns


def as_plain(value: Any) -> Any:
    """As JSON can hold it: bytes in hexadecimal, a NaN as null, and a date as its text."""
    if isinstance(value, list | tuple):
        return list(map(as_plain, value))
    if isinstance(value, dict):
        return {key: as_plain(item) for key, item in value.items()}
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, str | int | float | None):
        return value
    return value.hex() if isinstance(value, bytes) else str(value)


def as_texts(column: Kept) -> Strings:
    values = map(as_plain, column.values)
    return Strings.of(
        ["" if v is None else v if isinstance(v, str) else as_json(v) for v in values]
    )
