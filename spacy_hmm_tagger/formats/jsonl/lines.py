"""A chunk of JSON lines, parsed with no Python object for each word."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...data.arrays import spans, starts_of
from ...data.strings import Strings, join_runs
from ...orthography.spaces import line_ends, stripped
from ..base import Source
from ..streams import Chunk
from .members import find_members


@dataclass(frozen=True)
class Lines:
    source: Source
    written: Strings
    numbers: np.ndarray
    # The objects with their lists of strings left empty. Many lines have the same one.
    outlines: list[Any]
    codes: np.ndarray  # by line: which is its own
    places: np.ndarray  # by line: its place in the chunk
    members: np.ndarray  # MEMBER
    names: Strings  # by member, decoded
    items: Strings
    _by_key: dict[str, np.ndarray]

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: np.ndarray) -> "Lines":
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return replace(
            self,
            written=self.written.take(rows),
            numbers=self.numbers[rows],
            outlines=[self.outlines[code] for code in used.tolist()],
            codes=codes,
            places=self.places[rows],
        )

    def compute(self, function: Callable[[Any], Any]) -> np.ndarray:
        """A number for each line, from its outline."""
        return np.array(list(map(function, self.outlines)))[self.codes]

    def require(self, holds: np.ndarray, cause: str) -> None:
        for row in np.flatnonzero(~holds)[:1]:
            raise self.source.error(self.numbers[row], cause)

    def with_key(self, key: str) -> tuple[np.ndarray, np.ndarray]:
        """The rows of the lines that have it, and their members. Of two, the last counts."""
        if key not in self._by_key:
            is_own = self.names.compute(lambda own: own.equals(Strings.repeated(key, len(own))))
            own = np.flatnonzero(is_own)
            self._by_key[key] = np.full(len(self.written.starts), -1)
            self._by_key[key][self.members["line"][own]] = own
        numbers = self._by_key[key][self.places]
        rows = np.flatnonzero(numbers >= 0)
        return rows, self.members.take(numbers[rows])

    def values(self, key: str) -> list[Any]:
        """None where a line lacks the key."""
        found = list(map([own.get(key) for own in self.outlines].__getitem__, self.codes.tolist()))
        rows, members = self.with_key(key)
        for row, member in zip(
            *(own[members["n_items"] > 0] for own in (rows, members)), strict=True
        ):
            found[row] = json.loads(self.written.data[member["start"] : member["end"]])
        return found

    def lists(self, key: str) -> tuple[np.ndarray, Strings]:
        """Each line's number of strings under a key, or -1 if it has none; and all the strings."""
        rows, members = self.with_key(key)
        sizes = np.full(len(self), -1)
        sizes[rows] = members["n_items"]
        is_null = self.compute(lambda outline: outline.get(key) is None)
        self.require((sizes >= 0) | is_null, f'"{key}" must be a list of strings')
        return sizes, self.items.take(spans(members["first_item"], members["n_items"].clip(0)))


def _decoded(texts: Strings, numbers: np.ndarray, source: Source) -> tuple[list[Any], np.ndarray]:
    """The values of the distinct texts, and each one's code. `numbers` are their lines."""
    distinct, codes = texts.factorized()
    values: list[Any] = []
    try:
        for text in distinct.tolist():
            values.append(json.loads(text))
    except (ValueError, RecursionError) as error:
        line = numbers[np.argmax(codes == len(values))]
        raise source.error(line, f"not JSON: {getattr(error, 'msg', error)}") from None
    return values, codes


def _without_items(written: Strings, members: np.ndarray) -> Strings:
    lists = members.compress(members["n_items"] > 0)
    starts, ends = (
        np.append(written.starts, lists["end"] - 1),
        np.append(written.ends, lists["start"] + 1),
    )
    parts = Strings(written.data, np.sort(starts), np.sort(ends))
    return join_runs(parts, starts_of(np.bincount(lists["line"], minlength=len(written)) + 1))


def parse(chunk: Chunk, source: Source) -> Lines:
    data = chunk.data
    ends = np.append(line_ends(data), len(data))
    _, starts, ends = stripped(Strings(data, np.append(0, ends[:-1] + 1), ends)).spans
    rows = np.flatnonzero(starts < ends)
    written, numbers = Strings(data, starts[rows], ends[rows]), rows + chunk.first_line
    members, (starts, ends, is_plain) = find_members(*written.spans)
    outlines, codes = _decoded(_without_items(written, members), numbers, source)

    def strings(quoted: Strings, owners: np.ndarray) -> Strings:
        values, codes = _decoded(quoted, numbers[members["line"][owners]], source)
        return Strings.of(values).take(codes)

    quoted_names = Strings(data, members["name_start"].copy(), members["name_end"].copy())
    is_object = np.array([type(own) is dict for own in outlines], bool)[codes]
    for row in np.flatnonzero(~is_object)[:1]:
        raise source.error(numbers[row], 'a line must be an object, such as {"text": "We left."}')
    names, escaped = strings(quoted_names, np.arange(len(members))), np.flatnonzero(is_plain == 0)
    owners = members["first_item"].searchsorted(escaped, "right") - 1
    unescaped = strings(Strings(data, starts[escaped] - 1, ends[escaped] + 1), owners)
    items = Strings(data, starts, ends).replaced(escaped, unescaped)
    return Lines(
        source, written, numbers, outlines, codes, np.arange(len(rows)), members, names, items, {}
    )
