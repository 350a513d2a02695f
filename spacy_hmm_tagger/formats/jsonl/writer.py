"""Writes a batch's columns as lists of JSON."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from ...data.batch import Batch
from ...data.labels import DETAILS
from ...data.numbering import numbers_of
from ...data.strings import Strings, join, numerals, runs_of_joined, text_of
from ..base import Writer
from ..cells import with_underscores
from ..kept import as_json, as_plain, kept_columns, kept_rows

NAME = "jsonl"
KEYS = {"tag": "tags", "pos": "pos", "morph": "morphs", "lemma": "lemmas"}  # by column
ENDS = "sentence_ends"  # how many of a line's words lie before the end of each sentence
_ESCAPED = bytes(range(32)) + b'"\\'


def items_of(column: Strings, starts: np.ndarray, quote: str = '"') -> Strings:
    """The inside of a list for each run of rows."""
    escaped = column.escaped(_ESCAPED, lambda cell: as_json(cell)[1:-1])
    return runs_of_joined(join([quote, escaped, quote + ", "]), starts, len(", "))


def _items_of_values(values: list[object], starts: np.ndarray) -> Strings:
    return Strings.of([as_json(values[a:b])[1:-1] for a, b in pairwise(starts.tolist())])


def _without_underscores(column: Strings) -> Strings:
    return column.escaped(b"_", lambda cell: cell * (cell != "_"))


def lists_of(batch: Batch, starts: np.ndarray, read: Mapping[str, Strings]) -> dict[str, Strings]:
    """By key, the items from each start to the next. Words and columns as `read` are left out."""
    columns = {name: cells for name, cells in batch.columns.items() if cells is not read.get(name)}
    lists = {} if "word" in read else {"words": batch.words}
    if "tag" in columns or read.keys() <= {"word"}:
        lists["tags"] = with_underscores(batch.shown_tags())
    for name in filter(columns.__contains__, ("pos", "morph", "lemma")):
        is_own = name == "lemma" and batch.labels is not None  # then "_" is the lemma of "_"
        lists[KEYS[name]] = columns[name] if is_own else _without_underscores(columns[name])
    found = {key: items_of(cells, starts) for key, cells in lists.items()}
    for name, detail in batch.details.items():
        found[name] = _items_of_values(list(detail.tolist()), starts)
    return found


def with_escaped_halves(data: bytes) -> bytes:
    """Half a character, as a cut-off post has it, goes back into the escape that it came in."""
    return text_of(data).encode("utf-8", "backslashreplace") if b"\xed" in data else data


class JsonlWriter(Writer):
    format = NAME
    holds = frozenset({*KEYS, *DETAILS})
    copies_columns = True

    def render_afresh(self, batch: Batch) -> bytes:
        """A line for each sentence. One from raw text says which text it is from."""
        starts = np.unique(batch.sentence_starts)
        members: dict[str, list[Strings | str]] = {}
        if batch.texts is not None:
            members["doc"] = [numerals(numbers_of(batch).docs)]
        members |= {key: ["[", items, "]"] for key, items in lists_of(batch, starts, {}).items()}
        for name, kept in kept_columns(batch, {*members, *KEYS.values(), ENDS}).items():
            values = as_plain(kept.values)
            if batch.record_starts is None:
                members[name] = ["[", _items_of_values(values, starts), "]"]
            else:
                rows = kept_rows(batch)[starts[:-1]]
                members[name] = [Strings.of(list(map(as_json, values))).take(rows)]
        parts = [part for key, own in members.items() for part in (", ", f"{as_json(key)}: ", *own)]
        return with_escaped_halves(join(["{", *parts[1:], "}\n"]).data)
