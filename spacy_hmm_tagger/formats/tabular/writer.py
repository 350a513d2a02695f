"""What the writers of columns share."""

from collections.abc import Sequence

import numpy as np

from ...data.batch import Batch, Kept
from ...data.labels import ALL_COLUMNS, DETAILS
from ...data.numbering import table_columns
from ...data.strings import Strings, numerals
from ...errors import FormatError
from ..base import Writer
from ..cells import printed
from ..kept import as_texts, kept_columns, kept_rows
from .layout import WRITTEN


class ColumnWriter(Writer):
    has_columns = True
    usual_columns: Sequence[str] = WRITTEN  # of which those that a batch lacks are left out

    def __init__(self, columns: Sequence[str] | None = None) -> None:
        super().__init__(columns)
        names = {*(columns or self.usual_columns), *DETAILS}
        self.holds = frozenset(names | {"tag"} if "pos" in names else names)

    def chosen(self, batch: Batch) -> dict[str, np.ndarray | Strings]:
        """The columns to write, without the kept ones and the details."""
        names = self.columns or self.usual_columns
        found: dict[str, np.ndarray | Strings] = {"word": batch.words, **batch.columns}
        if not set(names) <= {"word", *ALL_COLUMNS}:
            found = table_columns(batch)
        found["tag"] = batch.shown_tags()
        if "file" in names:
            found["file"] = Strings.repeated(batch.origin.source, len(batch))
        if self.columns and (missing := [name for name in names if name not in found]):
            cause = f"--to-columns names {missing[0]}, which neither the input nor the model gives"
            raise FormatError.at(batch.origin.source, 0, cause)
        return {name: found[name] for name in names if name in found}

    def kept(self, batch: Batch) -> dict[str, Kept]:
        return kept_columns(batch, {*(self.columns or self.usual_columns), *batch.details})

    def chosen_as_text(self, batch: Batch) -> dict[str, Strings]:
        """With the kept columns and the details."""
        columns = {
            name: column if isinstance(column, Strings) else numerals(column)
            for name, column in self.chosen(batch).items()
        }
        for name, kept in self.kept(batch).items():
            columns[name] = as_texts(kept).take(kept_rows(batch))
        return columns | {name: printed(detail) for name, detail in batch.details.items()}


def separated(columns: Sequence[Strings], separator: str) -> list[Strings | str]:
    """As parts for `join`."""
    return [part for column in columns for part in (separator, column)][1:]
