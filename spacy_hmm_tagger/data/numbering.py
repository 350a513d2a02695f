"""Numbers the documents and sentences of a stream of batches, and finds words in their texts."""

from dataclasses import replace

import numpy as np

from .arrays import owners_of, starts_of
from .batch import BEGINS, DOCUMENT, OUTSIDE, Batch, Numbers
from .strings import Strings


def _character_places(data: bytes, places: np.ndarray) -> np.ndarray:
    """Offsets in bytes of UTF-8, as offsets in characters."""
    if data.isascii():
        return places
    continuations = np.flatnonzero(np.frombuffer(data, np.uint8) & 0xC0 == 0x80)
    return places - continuations.searchsorted(places)


class Numbering:
    """A document is a text, a line of jsonl, a Doc, what `# newdoc` opens, or else a file."""

    def __init__(self) -> None:
        self._doc = -1
        self._sentences_in_doc = self._sentences = self._characters = self._chunks = 0

    def _doc_starts(self, batch: Batch, continues: bool) -> np.ndarray:
        """The first sentence of each document that starts in the batch."""
        if batch.record_starts is not None:
            return batch.record_starts[int(continues) : -1]
        if batch.openings is not None and (batch.openings == DOCUMENT).any():
            return np.flatnonzero(batch.openings == DOCUMENT)
        return np.zeros(int(batch.origin.starts_file or self._doc < 0), np.int64)

    def _chunk_numbers(self, batch: Batch, doc_starts: np.ndarray) -> np.ndarray | None:
        if batch.chunk_marks is None:
            return None
        before, edges = starts_of(batch.chunk_marks == BEGINS), batch.sentence_starts[doc_starts]
        firsts = np.append(-self._chunks, before[edges])
        self._chunks = int(before[-1] - firsts[-1])
        numbers = before[1:] - 1 - firsts.repeat(np.diff(edges, prepend=0, append=len(batch)))
        return np.where(batch.chunk_marks == OUTSIDE, -1, numbers)

    def __call__(self, batch: Batch) -> Batch:
        continues = batch.texts is not None and batch.texts.continues
        doc_starts, sentences = self._doc_starts(batch, continues), np.arange(batch.n_sentences)
        docs = doc_starts.searchsorted(sentences, "right")  # 0 is the one that goes on
        firsts = np.append(-self._sentences_in_doc, doc_starts)
        characters_before = self._characters if continues else 0
        numbers = Numbers(
            self._doc + docs,
            sentences - firsts[docs],
            self._sentences,
            characters_before,
            self._chunk_numbers(batch, doc_starts),
        )
        self._doc += len(doc_starts)
        self._sentences_in_doc = batch.n_sentences - int(firsts[-1])
        self._sentences += int(np.count_nonzero(np.diff(batch.sentence_starts)))
        if batch.texts is not None and len(batch.texts.strings):
            data, starts, ends = batch.texts.strings.spans
            start, end = _character_places(data, np.array([starts[-1], ends[-1]])).tolist()
            self._characters = end - start + (characters_before if len(starts) == 1 else 0)
        return replace(batch, numbers=numbers)


def numbers_of(batch: Batch) -> Numbers:
    numbers = batch.numbers or Numbering()(batch).numbers
    assert numbers is not None
    return numbers


def _offsets(batch: Batch, texts: Strings, places: Strings) -> dict[str, np.ndarray]:
    record_sizes = np.diff(batch.sentence_starts[batch.record_starts])
    origins = _character_places(texts.data, texts.starts).copy()
    origins[:1] -= numbers_of(batch).characters_before
    return {
        name: _character_places(texts.data, edges) - np.repeat(origins, record_sizes)
        for name, edges in (("start", places.starts), ("end", places.ends))
    }


def table_columns(batch: Batch) -> dict[str, np.ndarray | Strings]:
    """A row for each word. Only words from raw text have `start` and `end`."""
    numbers, sentences = numbers_of(batch), owners_of(np.diff(batch.sentence_starts))
    columns: dict[str, np.ndarray | Strings] = {
        "doc": numbers.docs[sentences],
        "sentence": numbers.sentences[sentences],
        "word": batch.words,
    }
    columns |= {n: batch.columns[n] for n in ("lemma", "tag", "pos", "morph") if n in batch.columns}
    if batch.texts is not None and batch.places is not None:
        columns |= _offsets(batch, batch.texts.strings, batch.places)
    if numbers.chunks is not None:
        columns["noun_chunk"] = numbers.chunks
    return columns
