"""Finds the words of a CoNLL-U text and replaces cells in it, without taking the text apart."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..core.arrays import spans
from .sentence import Context, shortened

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
_OTHER, _WORD, _RANGE, _BLANK = range(4)
_TAB, _RETURN = 9, 13


def _is_pair(identifier: str, separator: str) -> bool:
    first, _, second = identifier.partition(separator)
    return first.isdecimal() and second.isdecimal() and len(identifier) < 20


def _kind_of(line: str, number: int, context: Context) -> int:
    """What a line is that is not plainly a word, a comment or empty."""
    content, fields = line.lstrip("\ufeff").strip(), line.split("\t")
    identifier = fields[ID].lstrip("\ufeff").strip()
    if not content:
        return _BLANK
    if content[0] == "#" or number == 1 and identifier.upper() == "ID":
        return _OTHER
    if len(fields) < 10 or "".join(fields[10:]).strip():
        found = content.count("\t") + 1
        raise context.error(
            number, f"CoNLL-U has 10 columns between tabs, and this row has {found}"
        )
    if not fields[FORM]:
        raise context.error(number, "the word is missing")
    if identifier.isdigit() or _is_pair(identifier, "-"):
        return _WORD if identifier.isdigit() else _RANGE
    if not _is_pair(identifier, "."):
        raise context.error(number, f"{shortened(identifier)} is not the ID of a word")
    return _OTHER


class Rows:
    """The rows that are words. Sentence s has the rows bounds[s]:bounds[s + 1]."""

    def __init__(self, text: str, context: Context) -> None:
        self._data = text.encode()
        line_end = b"\n" if "\n" in text else b"\r"
        self._bytes = data = np.frombuffer(self._data + line_end + b"  ", np.uint8)
        ends = np.flatnonzero(data == line_end[0])
        starts = np.append(0, ends[:-1] + 1)
        ends -= (ends > starts) & (data[ends - 1] == _RETURN)
        self._tabs = tabs = np.append(np.flatnonzero(data == _TAB), [len(data)] * 2)
        first_tabs = tabs.searchsorted(starts)

        id_lengths = tabs[first_tabs] - starts
        plain = np.diff(first_tabs, append=len(tabs) - 2) == MISC
        plain &= (
            (id_lengths > 0) & (id_lengths <= 3) & (tabs[first_tabs + 1] > tabs[first_tabs] + 1)
        )
        for k in range(3):
            plain &= (id_lengths <= k) | (data[starts + k] - ord("0") < 10)
        kinds = np.select([plain, starts == ends], [_WORD, _BLANK], _OTHER)
        found = {}
        for i in np.flatnonzero((kinds == _OTHER) & (data[starts] != ord("#"))).tolist():
            line = self._data[starts[i] : ends[i]].decode()
            kinds[i] = kind = _kind_of(line, context.first_line + i, context)
            if kind == _RANGE:
                found[i] = line.lstrip("\ufeff").split("\t")

        rows = np.flatnonzero(kinds == _WORD)
        self.lines = rows + context.first_line
        self.bounds = np.union1d([0, len(rows)], rows.searchsorted(np.flatnonzero(kinds == _BLANK)))
        # The fields of each range, such as 1-2, by the row that it comes before.
        self.ranges = dict(
            zip(rows.searchsorted(list(found)).tolist(), found.values(), strict=True)
        )
        self._first_tabs, self._ends = first_tabs[rows], ends[rows]
        self._columns: dict[int, list[str]] = {}
        opens = (id_lengths[rows] == 1) & (data[starts[rows]] == ord("1"))
        opens[self.bounds[:-1]] = False
        if opens.any():
            cause = "a sentence starts here, but no blank line comes before it"
            raise context.error(int(self.lines[opens][0]), cause)

    def _span(self, first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
        stops = np.minimum(self._tabs[self._first_tabs + last], self._ends)
        return self._tabs[self._first_tabs + first - 1] + 1, stops

    def column(self, number: int) -> list[str]:
        """Any column but ID."""
        if number not in self._columns:
            starts, stops = self._span(number, number)
            sizes = stops - starts + 1
            cells = self._bytes[spans(starts, sizes)]
            cells[sizes.cumsum() - 1] = _TAB
            self._columns[number] = cells.tobytes().decode().split("\t")[:-1]
        return self._columns[number]

    def replaced(self, cells: Mapping[tuple[int, int], Sequence[bytes]]) -> bytes:
        """The text in UTF-8, with new content in each row for the runs of columns (first, last)."""
        runs = sorted(cells)
        edges = np.array([edge for run in runs for edge in self._span(*run)]).T.ravel().tolist()
        data, pieces = self._data, [b""] * (len(edges) + 1)
        pieces[::2] = [
            data[a:b] for a, b in zip([0, *edges[1::2]], [*edges[::2], None], strict=True)
        ]
        for k, run in enumerate(runs):
            pieces[2 * k + 1 :: 2 * len(runs)] = cells[run]
        return b"".join(pieces)
