"""Annotated words as a table."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..imports import on_demand
from .arrays import starts_of
from .batch import Alternatives, Batch
from .numbering import Numbering, table_columns
from .strings import Strings, concatenate

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

Column = np.ndarray | Strings
_HALF_CHARACTER = re.compile(rb"\xed[\xa0-\xbf].", re.DOTALL)
_REPLACEMENT = "\ufffd".encode()  # of the same size


def _encoded(parts: Sequence[Strings]) -> tuple[Strings, np.ndarray]:
    """The distinct strings of all the parts, and the codes. No half of a character is left."""
    pairs = [part.factorized() for part in parts]
    values = concatenate([distinct.packed() for distinct, _ in pairs])
    values = Strings(_HALF_CHARACTER.sub(_REPLACEMENT, values.data), values.starts, values.ends)
    distinct, numbers = values.factorized()
    firsts = starts_of(np.array([len(own) for own, _ in pairs]))
    numbers = numbers.astype(np.int32)
    codes = [numbers[first:][own] for (_, own), first in zip(pairs, firsts, strict=False)]
    return distinct.packed(), np.concatenate(codes)


def arrow_array(parts: Sequence[Column]) -> "pa.Array":
    """Strings become a dictionary array."""
    arrow = on_demand("pyarrow")
    strings = [part for part in parts if isinstance(part, Strings)]
    if not strings:
        values = np.concatenate([np.asarray(part) for part in parts])
        is_dicts = values.dtype == object
        return arrow.array(
            values, arrow.map_(arrow.string(), arrow.float64()) if is_dicts else None
        )
    distinct, codes = _encoded(strings)
    buffers = map(arrow.py_buffer, (np.append(0, distinct.ends), distinct.data))
    dictionary = arrow.LargeStringArray.from_buffers(len(distinct), *buffers).cast(arrow.string())
    return arrow.DictionaryArray.from_arrays(codes, dictionary)


def detail_columns(batch: Batch) -> dict[str, Column]:
    return {
        name: np.fromiter(own.tolist(), object) if isinstance(own, Alternatives) else own
        for name, own in batch.details.items()
    }


class Table:
    """A row for each word. `table["lemma"]` is a column, as a list."""

    def __init__(self, batches: Sequence[Batch]) -> None:
        self._content: Sequence[Batch] | dict[str, list[Column]] = batches

    @property
    def _columns(self) -> dict[str, list[Column]]:
        """Numbering the words waits until it is needed; many callers want only the lemmas."""
        if not isinstance(content := self._content, dict):
            parts = [table_columns(own) | detail_columns(own) for own in map(Numbering(), content)]
            content = self._content = {name: [part[name] for part in parts] for name in parts[0]}
        return content

    def _parts(self, name: str) -> Sequence[Column]:
        if not isinstance(batches := self._content, dict):
            if name == "word":
                return [batch.words for batch in batches]
            if name in batches[0].columns:
                return [batch.columns[name] for batch in batches]
        if name not in self._columns:
            raise KeyError(f"there is no column {name!r}; there are {', '.join(self)}")
        return self._columns[name]

    @property
    def columns(self) -> list[str]:
        return list(self._columns)

    def keys(self) -> list[str]:
        return self.columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return sum(map(len, self._parts("word")))

    def __getitem__(self, name: str) -> list[Any]:
        first, *others = self._parts(name)
        values = first.tolist()
        for part in others:
            values += part.tolist()
        return values

    def __repr__(self) -> str:
        return f"<Table of {len(self):,} words: {', '.join(self)}>"

    def to_arrow(self) -> "pa.Table":
        """With dictionary columns for the strings."""
        arrays = {name: arrow_array(parts) for name, parts in self._columns.items()}
        return on_demand("pyarrow").table(arrays)

    def to_pandas(self) -> "pd.DataFrame":
        """With categorical columns for the strings."""
        pandas, columns = on_demand("pandas"), {}
        for name, parts in self._columns.items():
            if strings := [part for part in parts if isinstance(part, Strings)]:
                distinct, codes = _encoded(strings)
                categories = pandas.Index(distinct.tolist(), dtype=str)
                columns[name] = pandas.Categorical.from_codes(codes, categories, validate=False)
            else:
                columns[name] = np.concatenate([np.asarray(part) for part in parts])
        return pandas.DataFrame(columns, copy=False)
