"""Numbers the documents and sentences of a stream of batches, and finds words in their texts."""

import numpy as np

from ..compiled.jit import helper, kernel
from .arrays import starts_of
from .batch import BEGINS, DOCUMENT, OUTSIDE, Batch, Numbers
from .strings import Strings


@kernel
def _number_sentences(
    doc_starts: np.ndarray, sentence_starts: np.ndarray, doc: int, in_doc: int
) -> tuple[np.ndarray, int, int]:
    """(doc or place in it, sentence); how many the last doc has; and how many have words."""
    numbers, k, n_filled = np.empty((2, len(sentence_starts)), np.int64), 0, 0
    for sentence in range(len(sentence_starts)):
        while k < len(doc_starts) and doc_starts[k] <= sentence:
            doc, in_doc, k = doc + 1, 0, k + 1
        numbers[0, sentence], numbers[1, sentence], in_doc = doc, in_doc, in_doc + 1
        n_filled += sentence > 0 and sentence_starts[sentence] > sentence_starts[sentence - 1]
    return numbers, in_doc - 1, n_filled


@helper
def _n_characters(data: bytes, start: int, end: int) -> int:
    """Between two places in UTF-8. It is negative if they are reversed."""
    n = 0
    for at in range(min(start, end), max(start, end)):
        n += data[at] & 0xC0 != 0x80
    return n if start <= end else -n


@kernel
def _find_offsets(
    data: bytes,
    starts: np.ndarray,
    ends: np.ndarray,
    text_starts: np.ndarray,
    first_words: np.ndarray,
    before: int,
    is_ascii: bool,
) -> np.ndarray:
    """(start or end, word), in characters of its text. So many lie `before` the first text."""
    offsets = np.empty((2, len(starts)), np.int64)
    for text in range(len(text_starts)):
        at, offset = text_starts[text], 0 if text else before
        for word in range(first_words[text], first_words[text + 1]):
            for side, place in enumerate((starts[word], ends[word])):
                offset += place - at if is_ascii else _n_characters(data, at, place)
                offsets[side, word], at = offset, place
    return offsets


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
        doc_starts, numbered = self._doc_starts(batch, continues), batch.copy()
        found, self._sentences_in_doc, n_filled = _number_sentences(
            doc_starts, batch.sentence_starts, self._doc, self._sentences_in_doc
        )
        before = self._characters if continues else 0
        chunks = self._chunk_numbers(batch, doc_starts)
        numbered.numbers = Numbers(found[0, :-1], found[1, :-1], self._sentences, before, chunks)
        self._doc += len(doc_starts)
        self._sentences += n_filled
        if batch.texts is not None and len(texts := batch.texts.strings):
            self._characters = len(texts[-1]) + (before if len(texts) == 1 else 0)
        return numbered


def numbers_of(batch: Batch) -> Numbers:
    numbers = batch.numbers or Numbering()(batch).numbers
    assert numbers is not None
    return numbers


def _offsets(batch: Batch, texts: Strings, places: Strings) -> dict[str, np.ndarray]:
    first_words, before = (
        batch.sentence_starts[batch.record_starts],
        numbers_of(batch).characters_before,
    )
    found = _find_offsets(*places.spans, texts.starts, first_words, before, texts.data.isascii())
    return {"start": found[0], "end": found[1]}


def table_columns(batch: Batch) -> dict[str, np.ndarray | Strings]:
    """A row for each word. Only words from raw text have `start` and `end`."""
    numbers, sizes = numbers_of(batch), batch.sentence_starts[1:] - batch.sentence_starts[:-1]
    columns: dict[str, np.ndarray | Strings] = {
        "doc": numbers.docs.repeat(sizes),
        "sentence": numbers.sentences.repeat(sizes),
        "word": batch.words,
    }
    columns |= {n: batch.columns[n] for n in ("lemma", "tag", "pos", "morph") if n in batch.columns}
    if batch.texts is not None and batch.places is not None:
        columns |= _offsets(batch, batch.texts.strings, batch.places)
    if numbers.chunks is not None:
        columns["noun_chunk"] = numbers.chunks
    return columns
