"""The quotes that a spreadsheet puts around cells of tsv. A bare " is a word, as HunPos has it."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from ...data.strings import Strings

_QUOTED = re.compile(r'"((?:[^"]|"")+)"')


def unquoted(cells: Sequence[str]) -> list[str]:
    """A spreadsheet quotes every cell of a row, or those with a quote, a comma or a semicolon."""
    matches = [_QUOTED.fullmatch(cell) for cell in cells]
    all_quoted = all(
        match or not cell or cell.isdigit() for match, cell in zip(matches, cells, strict=True)
    )
    all_quoted &= sum(map(bool, matches)) > 1 or len(cells) == 1
    return [
        match[1].replace('""', '"')
        if match and (all_quoted or re.search('[",;]', match[1]))
        else cell
        for match, cell in zip(matches, cells, strict=True)
    ]


def _quoted(cells: Sequence[str]) -> list[str]:
    if unquoted(cells) == list(cells):
        return list(cells)
    return ['"' + cell.replace('"', '""') + '"' for cell in cells]


def _on_rows_with_quotes(
    change: Callable[[Sequence[str]], list[str]], columns: Sequence[Strings]
) -> list[Strings]:
    marks = [c.compute(lambda s: (s.first_bytes() == ord('"')) & (s.sizes > 2)) for c in columns]
    rows = np.flatnonzero(np.any(marks, 0))
    if len(rows) == 0:
        return list(columns)
    changed = map(change, zip(*(column.take(rows).tolist() for column in columns), strict=True))
    pairs = zip(columns, zip(*changed, strict=True), strict=True)
    return [column.replaced(rows, Strings.of(cells)) for column, cells in pairs]


def without_quotes(columns: Sequence[Strings]) -> list[Strings]:
    return _on_rows_with_quotes(unquoted, columns)


def with_quotes(columns: Sequence[Strings]) -> list[Strings]:
    """So that `without_quotes` gives the cells back."""
    return _on_rows_with_quotes(_quoted, columns)
