"""Tells a tokeniser's annotations from a user's. The `ja` and `ko` tokenisers tag as they split."""

from collections.abc import Callable

import numpy as np
from spacy.tokens import Doc

from ..formats.spacy_docs import ATTRIBUTES, DocTable


def _spans(doc: Doc) -> np.ndarray:
    starts, lengths = doc.to_array(["IDX", "LENGTH"]).T
    return starts << np.uint64(32) | lengths


class TokenizerTags:
    def __init__(self, make_doc: Callable[[str], Doc] | None) -> None:
        self._make_doc = make_doc  # None once it is known not to annotate

    def remove_from(self, table: DocTable) -> None:
        """Blank the table's values that the tokeniser gives when it splits the text again."""
        for doc, start in zip(table.docs, table.doc_starts, strict=False):
            if self._make_doc is None:
                return
            if doc.text.strip():
                self._remove(doc, table.annotations[start : start + len(doc)], self._make_doc)

    def _remove(self, doc: Doc, present: np.ndarray, make_doc: Callable[[str], Doc]) -> None:
        try:
            again = make_doc(doc.text)
        except Exception:  # then this Doc did not come from the tokeniser
            return
        own = again.to_array(list(ATTRIBUTES.values()))
        if not own.any():
            self._make_doc = None
            return
        _, rows, own_rows = np.intersect1d(_spans(doc), _spans(again), return_indices=True)
        present[rows] = np.where(present[rows] == own[own_rows], 0, present[rows])
