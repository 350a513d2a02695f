"""Columns and details as the text of cells."""

from functools import cache

import numpy as np

from ..data.batch import Alternatives, Batch
from ..data.labels import DETAILS
from ..data.strings import Strings, either, join, join_runs

_STEPS = 10_000  # probabilities are shown to four places


@cache
def _decimals() -> Strings:
    return Strings.of([f"{step / _STEPS:.4f}" for step in range(_STEPS + 1)])


def _probabilities(values: np.ndarray) -> Strings:
    return _decimals().take(np.rint(values * _STEPS))


def with_underscores(column: Strings) -> Strings:
    """With "_" in the empty cells."""
    if column.codes is not None and column.has_few_values():
        values = with_underscores(column.values)
        return Strings(*values.spans, column.codes)
    rows = np.flatnonzero(column.sizes == 0)
    return column.replaced(rows, Strings.repeated("_", len(rows)))


def printed(detail: np.ndarray | Alternatives, separator: str = " ") -> Strings:
    if isinstance(detail, Alternatives):
        items = join([detail.tags, ":", _probabilities(detail.probabilities)])
        return join_runs(items, detail.starts, separator)
    return either(detail, "yes", "no") if detail.dtype == bool else _probabilities(detail)


def _fit_for_misc(tag: str) -> str:
    return tag.replace("|", "%7C").replace("=", "%3D").replace(" ", ";")


def with_details(misc: Strings, batch: Batch) -> Strings:
    """CoNLL-U's MISC column with the batch's details, in place of any of their names."""
    keys = {name: f"{name.capitalize()}=" for name in DETAILS if name in batch.details}

    def others(cell: str) -> str:
        items = (item for item in cell.split("|") if item not in ("", "_"))
        return "".join(f"{item}|" for item in items if not item.startswith(tuple(keys.values())))

    parts: list[Strings | str] = [misc.map(others)]
    for name, key in keys.items():
        detail = batch.details[name]
        if isinstance(detail, Alternatives):
            detail = detail._replace(tags=detail.tags.map(_fit_for_misc))
        parts += [key, printed(detail, ";"), "|"]
    return join(parts[:-1])
