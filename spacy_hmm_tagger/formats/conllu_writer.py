"""Writes CoNLL-U."""

import codecs
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..data.arrays import spans
from ..data.batch import DOCUMENT, PARAGRAPH, Batch
from ..data.labels import DETAILS, sorted_features
from ..data.numbering import numbers_of
from ..data.strings import Strings, either, join, numerals, scattered, side_by_side
from ..orthography.characters import with_separators
from ..orthography.spaces import stripped
from .base import Piece, Writer
from .cells import with_details, with_underscores
from .conllu import CONLLU_COLUMNS, FIELDS, NAME, NO_SPACE
from .conllu_lines import Ranges, Sentences, Words, print_lines

_TAIL = 16  # enough of a file's last bytes to see whether it ends with a blank line


def _sentences(batch: Batch, id_prefix: str) -> Sentences:
    """Those that have words."""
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
    comments = join([*marks, f"# sent_id = {id_prefix}", ids, "\n# text = "])
    return Sentences(np.append(batch.sentence_starts[sentences], len(batch)), comments.spans)


def _ranges(batch: Batch, spaces: np.ndarray) -> Ranges:
    firsts, stops, forms = batch.multiwords
    origins = batch.sentence_starts[batch.sentence_starts.searchsorted(firsts, "right") - 1]
    numbers: list[Strings | str] = [numerals(firsts - origins + 1), "-", numerals(stops - origins)]
    misc = either(spaces[stops - 1], "_", NO_SPACE)
    lines = join([*numbers, "\t", forms, "\t_" * 7 + "\t", misc, "\n"])
    return Ranges(np.append(firsts, len(batch)), stops.copy(), forms.spans, lines.spans)


class ConlluWriter(Writer):
    format = NAME
    holds = CONLLU_COLUMNS | set(DETAILS)
    separates_xpos = keeps_encoding = True

    def _field(self, batch: Batch, name: str) -> Strings:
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
        miscs = either(word_spaces, "_", NO_SPACE)
        miscs = with_details(miscs, batch) if batch.details else miscs
        fields = {name: self._field(batch, name) for name in FIELDS[2:-1] if name in batch.columns}
        blank = Strings.repeated("_", len(batch))
        labels: list[Any] = [
            part for name in FIELDS[3:-1] for part in ("\t", fields.get(name, "_"))
        ]
        if not fields.keys() - {"lemma"}:
            labels[1] = blank
        columns = batch.words, fields.get("lemma", blank), side_by_side([*labels, "\t"]), miscs
        forms, lemmas, middles, ends = (column.spans for column in columns)
        words = Words(forms, lemmas, middles, ends, spaces)
        return print_lines(
            _sentences(batch, self.id_prefix), words, _ranges(batch, spaces)
        ).tobytes()

    def joined(self, pieces: Iterable[Piece]) -> Iterator[bytes]:
        tail = b""
        for content, starts_file in pieces:
            if starts_file and tail:  # keep the sentences of two files apart
                missing = 2 - tail[len(tail.rstrip()) :].count(b"\n")
                content = b"\n" * missing + content.removeprefix(codecs.BOM_UTF8)
            yield content
            tail = content[-_TAIL:] or tail
