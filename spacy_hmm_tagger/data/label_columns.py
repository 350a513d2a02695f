"""Reads the labels that a batch's columns spell."""

from collections.abc import Sequence

import numpy as np

from ..compiled.hashing import factorize
from .batch import Batch
from .labels import BARE, COLUMNS, Label, checked_label, cleaned
from .strings import Strings
from .tuples import NO_SUCH_COLUMN


def distinct_rows(columns: Sequence[Strings]) -> tuple[np.ndarray, np.ndarray]:
    """The first row with each distinct combination of values, and each row's number among them."""
    codes = columns[0].codes
    if codes is not None and all(column.codes is codes for column in columns):  # as a tagger's are
        firsts, numbers = factorize(codes)
        if len(firsts) < len(codes):
            own_firsts, own = distinct_rows([Strings(*c.take(firsts).spans) for c in columns])
            return firsts[own_firsts], own[numbers]
    firsts, numbers = factorize(np.zeros(len(columns[0]), np.int64))
    for column in columns:
        firsts, numbers = factorize(numbers * len(column) + column.factorized()[1])
    return firsts, numbers


def labels_of(batch: Batch, columns: Sequence[str] = COLUMNS) -> tuple[list[Label], np.ndarray]:
    """Some labels in canonical form, and each word's number among them.

    An error names the first line with a UPOS or features that spaCy would refuse.
    """
    cells = [batch.column(name) for name in COLUMNS]
    rows, numbers = distinct_rows(cells)
    has_one_column = "pos" not in batch.columns and "morph" not in batch.columns
    labels = []
    for row, tag, pos, morph in zip(rows, *(c.take(rows).tolist() for c in cells), strict=True):
        try:
            is_bare = has_one_column or pos == NO_SUCH_COLUMN
            labels.append(
                Label(cleaned(tag), BARE) if is_bare else checked_label(tag, pos, morph, columns)
            )
        except ValueError as error:
            raise batch.error(row, str(error)) from None
    return labels, numbers


def with_checked_labels(batch: Batch, columns: Sequence[str] = COLUMNS) -> Batch:
    """The batch with its labels in canonical form, as spaCy can hold them."""
    labels, numbers = labels_of(batch, columns)
    names = [name for name in COLUMNS if name in batch.columns]
    values = {name: Strings.of([getattr(label, name) for label in labels]) for name in names}
    return batch.with_columns({name: column.take(numbers) for name, column in values.items()})
