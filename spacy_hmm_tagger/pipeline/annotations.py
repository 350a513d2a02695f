"""Moves words out of Docs and labels into them, a batch at a time."""

from collections import deque
from collections.abc import Callable, Collection, Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
from spacy.attrs import IS_SPACE, MORPH, ORTH, POS, SENT_START, TAG
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, MorphAnalysis, Token

from ..core.labels import DETAILS, Label

if TYPE_CHECKING:
    from ..core.tagging import Tagging

EXTENSIONS = (*DETAILS, "log_likelihood")
for _name in DETAILS:
    Token.set_extension(f"hmm_{_name}", default=None, force=True)
Doc.set_extension("hmm_log_likelihood", default=None, force=True)

_READ = [ORTH, IS_SPACE, SENT_START, TAG, POS, MORPH]
_WRITTEN: list[int | str] = ["TAG", "POS"]  # from_array is quicker with names
_LABELS = slice(3, 6)
_MANY_WORDS = 500
# from_array would parse each token's features again, at several times the cost.
_set_morph: Callable[[Token, MorphAnalysis], None] = vars(Token)["morph"].__set__


def _texts(strings: Any, orths: np.ndarray) -> list[str]:
    """spaCy decodes a string anew for each look-up, so among many words each is asked for once."""
    if len(orths) < _MANY_WORDS:
        return list(map(strings.__getitem__, orths.tolist()))
    distinct, places = np.unique(orths, return_inverse=True)
    texts = np.fromiter(map(strings.__getitem__, distinct.tolist()), object, len(distinct))
    return cast(list[str], texts.take(places).tolist())


class Batch:
    """The words of some Docs that share a vocabulary. Whitespace is not a word."""

    def __init__(self, docs: Sequence[Doc], overwrite: bool) -> None:
        self.docs = docs
        self.strings: Any = docs[0].vocab.strings
        arrays = [doc.to_array(_READ) for doc in docs]
        table = arrays[0] if len(docs) == 1 else np.concatenate(arrays)
        self.doc_starts = [0, *accumulate(map(len, docs))]
        self.present = table[:, _LABELS]
        self.keeps = not overwrite and np.count_nonzero(self.present) > 0
        starts = {*self.doc_starts, *(table[:, 2] == 1).nonzero()[0].tolist()}
        self.bounds = np.array(sorted(starts))
        self.is_word: np.ndarray | slice = slice(None)
        self.first_words: Any = self.doc_starts
        if np.count_nonzero(table[:, 1]):
            self.is_word = table[:, 1] == 0
            words_before = np.append(0, self.is_word.cumsum())
            self.bounds, self.first_words = (
                np.unique(words_before[self.bounds]),
                words_before[self.doc_starts],
            )
        self.words = _texts(self.strings, table[:, 0][self.is_word])

    def pins(self) -> list[Label | None]:
        """What is already known of each word's label."""
        if not self.keeps:
            return []
        rows = list(map(tuple, self.present[self.is_word].tolist()))
        known = {
            row: Label(*map(self.strings.__getitem__, row)) for row in set(rows) if any(row[:2])
        }
        return list(map(known.get, rows))


class Interned(NamedTuple):
    """Labels as a vocabulary numbers them."""

    ids: np.ndarray  # (label, [tag, pos])
    morphs: np.ndarray

    @classmethod
    def of(cls, labels: Sequence[Label], vocab: Any) -> "Interned":
        """The boundary's empty label stands for whitespace."""
        labels = [label if label.tag else Label("_SP", "SPACE") for label in labels]
        ids = [(vocab.strings.add(tag, allow_transient=False), IDS[pos]) for tag, pos, _ in labels]
        analyses = {
            morph: MorphAnalysis(vocab, morph or "_") for morph in {label.morph for label in labels}
        }
        morphs = np.fromiter((analyses[label.morph] for label in labels), object, len(labels))
        return cls(np.array(ids, np.uint64).reshape(-1, 2), morphs)


def write_labels(
    batch: Batch, labels: np.ndarray, interned: Interned, columns: Collection[str]
) -> None:
    """Give each token, whitespace too, its row of `interned`, in the given columns."""
    ids: Any = interned.ids.take(labels, axis=0)
    if batch.keeps:
        ids = np.where(batch.present[:, :2] != 0, batch.present[:, :2], ids)
    if "pos" not in columns:
        ids[:, 1] = batch.present[:, 1]
    morphs = interned.morphs[labels].tolist() if "morph" in columns else None
    for doc, (first, stop) in zip(batch.docs, pairwise(batch.doc_starts), strict=True):
        doc.from_array(_WRITTEN, ids[first:stop])
        if morphs and batch.keeps:
            for token, morph in zip(doc, morphs[first:stop], strict=True):
                if not len(token.morph):
                    _set_morph(token, morph)
        elif morphs:
            deque(map(_set_morph, doc, morphs[first:stop]), 0)


def write_details(batch: Batch, tagging: "Tagging", wanted: Collection[str]) -> None:
    words = [token for doc in batch.docs for token in doc if not token.is_space]
    for name in set(DETAILS).intersection(wanted):
        for token, value in zip(words, getattr(tagging, name), strict=True):
            token._.set(f"hmm_{name}", value)
    if "log_likelihood" in wanted:
        firsts = np.searchsorted(batch.bounds, batch.first_words).tolist()
        for doc, (first, stop) in zip(batch.docs, pairwise(firsts), strict=True):
            doc._.hmm_log_likelihood = float(sum(tagging.log_likelihood[first:stop]))
