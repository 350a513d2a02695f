"""Reads a corpus in any of the tagged formats for `spacy train`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..data.label_columns import with_checked_labels
from ..data.labels import checked_columns
from ..formats.base import Reading
from ..formats.docbin import read_docs
from ..formats.registry import DOCBIN
from ..formats.sources import find_sources
from ..formats.spacy_docs import OPENS, sentence_docs


@dataclass(frozen=True)
class Corpus:
    path: str | Path | None
    format: str | None
    encoding: str
    gold_preproc: bool
    labels: list[str] | str | None

    def _references(self, nlp: Language) -> Iterator[Doc]:
        if self.path is None:
            raise ValueError("a corpus has no path; pass --paths.train and --paths.dev")
        columns = checked_columns(self.labels)
        for source in find_sources([self.path], self.format, Reading(self.encoding, tagged=True)):
            if source.format is DOCBIN:
                for number, doc in enumerate(read_docs(source, nlp.vocab)):
                    if number == 0:
                        doc.user_data[OPENS] = "document"
                    yield doc
                continue
            for batch in source.batches():
                yield from sentence_docs(with_checked_labels(batch, columns), nlp.vocab)

    def __call__(self, nlp: Language) -> Iterator[Example]:
        for reference in filter(len, self._references(nlp)):
            if self.gold_preproc or reference.has_unknown_spaces:
                words, spaces = (
                    [t.text for t in reference],
                    [bool(t.whitespace_) for t in reference],
                )
                yield Example(Doc(nlp.vocab, words, spaces), reference)
            else:
                yield Example(nlp.make_doc(reference.text), reference)
