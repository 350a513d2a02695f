"""Groups rows of words into sentences, and those into batches."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...data.batch import DOCUMENT, SENTENCE, Batch, Kept, Origin
from ...data.labels import ALL_COLUMNS
from ...data.strings import Strings
from ..base import Source
from ..sentence_ends import ends_by_punctuation, ends_by_tags

# More words than this between two blank lines are a text, and are split at their punctuation.
LONGEST_SENTENCE = 500
_MOST_WORDS = 100_000  # with no punctuation either, so many are taken for a sentence
ID_COLUMNS = ("sentence", "paragraph", "doc")
_KEPT_COLUMNS = (*ALL_COLUMNS, "head", "deprel")


class Rows(NamedTuple):
    cells: Mapping[str, Strings]  # by row
    is_word: np.ndarray
    is_boundary: np.ndarray  # a blank line, or markup that ends a sentence
    lines: np.ndarray | None


class Taken(NamedTuple):
    batch: Batch
    word_rows: np.ndarray
    n_rows: int  # the others must be offered again, with more

    def with_kept(self, columns: Mapping[str, Strings]) -> Batch:
        """The batch, with its words' cells of some further columns."""
        kept = {name: Kept(cells.take(self.word_rows).tolist()) for name, cells in columns.items()}
        return replace(self.batch, origin=self.batch.origin._replace(kept=kept))


def _changes(ids: Strings) -> np.ndarray:
    """The words at which an id changes. An empty cell continues the one above."""
    rows = np.flatnonzero(ids.sizes)
    return rows[np.diff(ids.take(rows).factorized()[1], prepend=-1) != 0]


class SentenceFinder:
    """For one file. What it finds does not depend on how the rows are portioned."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._has_boundaries = self._has_end_tags = self._in_text = False
        self._last_doc: str | None = None

    def _within_texts(
        self, words: Strings, marked: np.ndarray, is_last: bool, always: bool
    ) -> np.ndarray:
        """The ends that punctuation gives, in those stretches that are more than a sentence."""
        bounds = np.union1d([0, len(words)], marked)
        is_text = (np.diff(bounds) > LONGEST_SENTENCE) | always
        if len(is_text) and 0 not in marked[:1]:
            is_text[0] |= self._in_text or is_last and not (self._has_boundaries or len(marked))
        if not is_text.any():
            return np.zeros(len(words), bool)
        return ends_by_punctuation(words) & is_text.repeat(np.diff(bounds))

    def take(self, rows: Rows, is_last: bool, unmarked: np.ndarray | None = None) -> Taken | None:
        """The whole sentences among some rows, if there are any.

        Rows in `unmarked` are known to be running text.
        """
        word_rows = np.flatnonzero(rows.is_word)
        cells = {name: column.take(word_rows) for name, column in rows.cells.items()}
        words, n = cells["word"], len(word_rows)
        changes = {name: _changes(cells[name]) for name in ID_COLUMNS if name in cells}
        marked = word_rows.searchsorted(np.flatnonzero(rows.is_boundary))
        marked = np.unique(np.concatenate([marked, *changes.values()]))
        marked = marked[marked > 0] if not self._in_text else marked
        is_end = ends_by_tags(cells.get("tag"), words)
        self._has_end_tags |= bool(is_end.any())
        if unmarked is not None and not self._has_end_tags:
            is_end = ends_by_punctuation(words) & unmarked[word_rows] if unmarked.any() else is_end
        elif "sentence" not in cells and not self._has_end_tags:
            is_end = self._within_texts(words, marked, is_last, "doc" in cells)
        found = np.flatnonzero(is_end) + 1
        starts = np.union1d(marked, found[found < n])  # a closing quote may follow the last word

        stop = n if is_last or n >= _MOST_WORDS and not len(starts) else int(starts.max(initial=0))
        if stop == 0 and n > 0:
            return None
        self._has_boundaries |= len(marked) > 0
        self._in_text = stop not in marked
        batch = Batch(
            words.part(0, stop),
            np.union1d([0, stop], starts[starts < stop]),
            {name: cells[name].part(0, stop) for name in _KEPT_COLUMNS if name in cells},
            origin=Origin(self._source.name),
            lines=None if rows.lines is None else rows.lines[word_rows[:stop]],
        )
        if "doc" in cells and stop:
            batch.openings = self._openings(batch, cells["doc"], changes["doc"])
        return Taken(
            batch, word_rows[:stop], int(word_rows[stop]) if stop < n else len(rows.is_word)
        )

    def _openings(self, batch: Batch, docs: Strings, changes: np.ndarray) -> np.ndarray:
        changes = changes[changes < len(batch)]
        if len(changes) and docs[changes[0]] == self._last_doc:
            changes = changes[1:]
        self._last_doc = docs[changes[-1]] if len(changes) else self._last_doc
        return np.where(np.isin(batch.sentence_starts[:-1], changes), DOCUMENT, SENTENCE)
