"""spaCy's DocBin."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import spacy
from spacy.tokens import Doc, DocBin
from spacy.util import minibatch
from spacy.vocab import Vocab

from ..data.batch import DOCUMENT, Batch, Original
from ..data.label_columns import with_checked_labels
from ..data.labels import DETAILS
from .base import Piece, Source, Writer
from .conllu import CONLLU_COLUMNS
from .spacy_docs import ATTRIBUTES, DocTable, sentence_docs
from .spacy_strings import Interner
from .streams import open_binary

NAME = "spacy"
_DOCS_AT_ONCE = 2000


def read_docs(source: Source, vocab: Vocab) -> Iterator[Doc]:
    with open_binary(source) as stream:
        data = stream.read()
    try:
        yield from DocBin().from_bytes(data).get_docs(vocab) if data else ()
    except Exception:  # spaCy and msgpack raise many kinds for foreign bytes
        raise source.error(0, "not a DocBin, or a damaged one") from None


def _rewrite(table: DocTable, read: Batch, batch: Batch, _: object) -> bytes:
    columns = batch.columns
    changed = [n for n in ATTRIBUTES if n in columns and columns[n] is not read.columns.get(n)]
    table.write(batch, changed, Interner(table.docs[0].vocab))
    return DocBin(store_user_data=True, docs=table.docs).to_bytes()


def read(source: Source) -> Iterator[Batch]:
    starts_file = True
    for docs in minibatch(read_docs(source, spacy.blank("xx").vocab), _DOCS_AT_ONCE):
        table = DocTable(docs)
        batch = table.corpus()
        if starts_file and batch.openings is not None and len(batch):
            batch.openings[0], starts_file = DOCUMENT, False
        original = Original(NAME, partial(_rewrite, table, batch))
        yield replace(batch, origin=batch.origin._replace(original=original))


class DocBinWriter(Writer):
    format = NAME
    is_binary = True
    holds = CONLLU_COLUMNS | set(DETAILS)

    def render_afresh(self, batch: Batch) -> bytes:
        for column in (batch.words, *batch.columns.values()):
            self.refuse(batch, column, np.zeros(0, bool))
        docs = sentence_docs(with_checked_labels(batch), Vocab())
        return DocBin(store_user_data=True, docs=docs).to_bytes()

    def joined(self, pieces: Iterable[Piece]) -> Iterator[bytes]:
        docs = DocBin(store_user_data=True)
        for piece in pieces:
            docs.merge(DocBin(store_user_data=True).from_bytes(piece.content))
        yield docs.to_bytes()
