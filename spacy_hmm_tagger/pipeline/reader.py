"""Reads a corpus in any of the tagged formats for `spacy train`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..core.labels import checked_columns
from ..formats import docbin
from ..formats.corpus import check_labels, find_sources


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
        for source in find_sources([self.path], self.format, self.encoding, tagged=True):
            for block in source.blocks():
                if block.format == "spacy":
                    yield from docbin.read_docs(block.content, nlp.vocab, block.context)
                    continue
                sentences = [sentence for sentence in block.sentences() if sentence.words]
                check_labels(sentences, block.context, columns)
                for sentence in sentences:
                    yield docbin.to_doc([sentence], nlp.vocab, block.context, columns)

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
