"""Writes CoNLL-U."""

import codecs
from collections.abc import Iterable, Iterator

import numpy as np

from ..data.arrays import spans
from ..data.batch import DOCUMENT, PARAGRAPH, Batch
from ..data.labels import DETAILS, sorted_features
from ..data.numbering import numbers_of
from ..data.strings import Strings, concatenate, either, join, numerals, scattered
from ..data.surface import surface_of
from ..orthography.characters import with_separators
from ..orthography.spaces import stripped
from .base import Piece, Writer
from .cells import with_details, with_underscores
from .conllu import CONLLU_COLUMNS, FIELDS, NAME, NO_SPACE

_MISC_AND_END = Strings.of_bytes(
    [f"{misc}{end}".encode() for end in ("\n", "\n\n") for misc in (NO_SPACE, "_")]
)
_TAIL = 16  # enough of a file's last bytes to see whether it ends with a blank line


def _comments(batch: Batch, id_prefix: str) -> tuple[np.ndarray, Strings]:
    """The first word of each sentence, and the lines before it."""
    sentences = np.flatnonzero(np.diff(batch.sentence_starts))
    openings = np.zeros_like(sentences) if batch.openings is None else batch.openings[sentences]
    numbers, opens_doc = numbers_of(batch), np.flatnonzero(openings == DOCUMENT)
    doc_lines = join(
        [f"# newdoc id = {id_prefix}", numerals(numbers.docs[sentences[opens_doc]]), "\n"]
    )
    marks = [
        scattered(len(sentences), opens_doc, doc_lines),
        either(openings >= PARAGRAPH, "# newpar\n", ""),
    ]
    ids = numerals(numbers.sentences_before + 1 + np.arange(len(sentences)))
    texts = surface_of(batch).sentence_texts().take(sentences)
    lines = join([*marks, f"# sent_id = {id_prefix}", ids, "\n# text = ", texts, "\n"])
    return batch.sentence_starts[sentences], lines


def _ranges(batch: Batch, ids: np.ndarray, spaces: np.ndarray) -> Strings:
    """The line of each multiword token."""
    firsts, stops, forms = batch.multiwords
    numbers = join([numerals(ids[firsts]), "-", numerals(ids[stops - 1])])
    misc = either(spaces[stops - 1], "_", NO_SPACE)
    return join([numbers, "\t", forms, "\t_" * 7 + "\t", misc, "\n"])


def _line_starts(batch: Batch, id_prefix: str, spaces: np.ndarray) -> Strings:
    """Each word's ID and a tab, after any lines that stand before the word."""
    ids = np.arange(1, len(batch) + 1)
    ids -= batch.sentence_starts[:-1].repeat(np.diff(batch.sentence_starts))
    (firsts, comments), ranges = _comments(batch, id_prefix), batch.multiwords.firsts
    rows, numbers = (
        np.union1d(firsts, ranges),
        join([numerals(np.arange(ids.max(initial=0) + 1)), "\t"]),
    )
    before = [
        scattered(len(rows), rows.searchsorted(firsts), comments),
        scattered(len(rows), rows.searchsorted(ranges), _ranges(batch, ids, spaces)),
    ]
    preceded = join([*before, numbers.take(ids[rows])])
    ids[rows] = len(numbers) + np.arange(len(rows))
    return concatenate([numbers, preceded]).take(ids)


class ConlluWriter(Writer):
    format = NAME
    holds = CONLLU_COLUMNS | set(DETAILS)
    separates_xpos = keeps_encoding = True

    def _field(self, batch: Batch, name: str) -> Strings | str:
        if name not in batch.columns:
            return "_"
        column = batch.columns[name]
        self.refuse(batch, column, with_separators(column))
        is_predicted = batch.labels is not None and column.codes is batch.labels
        if name == "morph" and not is_predicted:
            column = column.map(sorted_features)
        return with_underscores(column)

    def render_afresh(self, batch: Batch) -> bytes:
        unfit = np.zeros(0, bool)
        if batch.places is None:  # or else the segmenter made the words, and they all fit
            unfit = with_separators(batch.words)
            unfit |= stripped(batch.words).sizes == 0
        self.refuse(batch, batch.words, unfit)
        spaces = np.ones(len(batch), bool) if batch.spaces is None else batch.spaces
        if batch.openings is not None:  # a paragraph ends with a space, whatever its token says
            spaces = spaces.copy()
            spaces[batch.sentence_starts[1:-1][batch.openings[1:] >= PARAGRAPH] - 1] = True
        word_spaces, (firsts, stops, _) = spaces.copy(), batch.multiwords
        word_spaces[spans(firsts, stops - firsts)] = True  # their token's line says it

        parts: list[Strings | str] = [_line_starts(batch, self.id_prefix, spaces), batch.words]
        for name in FIELDS[2:-1]:
            parts += ["\t", self._field(batch, name)]
        if batch.details:
            misc = with_details(either(word_spaces, "_", NO_SPACE), batch)
            ends = join([misc, either(batch.ends_sentence(), "\n\n", "\n")])
        else:
            ends = _MISC_AND_END.take(word_spaces + np.uint8(2) * batch.ends_sentence())
        return join([*parts, "\t", ends]).data

    def joined(self, pieces: Iterable[Piece]) -> Iterator[bytes]:
        tail = b""
        for content, starts_file in pieces:
            if starts_file and tail:  # keep the sentences of two files apart
                missing = 2 - tail[len(tail.rstrip()) :].count(b"\n")
                content = b"\n" * missing + content.removeprefix(codecs.BOM_UTF8)
            yield content
            tail = content[-_TAIL:] or tail
