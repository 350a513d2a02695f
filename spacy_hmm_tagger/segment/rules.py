"""Splits raw text by spaCy's rules."""

import gc
import re
import threading
import unicodedata
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ..data.arrays import starts_of
from ..data.batch import Batch
from ..imports import on_demand

if TYPE_CHECKING:
    from spacy.language import Language

# A vocabulary keeps every string that it meets, so it is replaced once it has this many.
_MAX_LEXEMES = 100_000
_LONG_RUN = re.compile(r"(\S{2000,})")
_threads = threading.local()


@dataclass(frozen=True)
class SpacyRules:
    lang: str
    folder: str | None = None  # a saved pipeline, whose tokeniser is used

    def _load(self) -> "Language":
        spacy = on_demand("spacy")
        if self.folder is not None:
            components = spacy.util.load_config(f"{self.folder}/config.cfg")["nlp"]["pipeline"]
            return spacy.load(self.folder, exclude=[*components, "vectors"])
        try:
            spacy.util.get_lang_class(self.lang)
        except ImportError:
            return spacy.blank("xx")
        try:
            return spacy.blank(self.lang)
        except ImportError as error:
            needs = " ".join(str(error).split()).partition(". ")[0]
            raise ValueError(
                f"spaCy cannot split {self.lang!r} text: {needs}. Install it, or use --lang xx"
            ) from None

    def _pipeline(self) -> "Language":
        pipelines = vars(_threads).setdefault("pipelines", {})
        if self not in pipelines or len(pipelines[self].vocab) > _MAX_LEXEMES:
            if pipelines.pop(self, None):
                gc.collect()  # a pipeline is full of cycles
            pipelines[self] = self._load()
            pipelines[self].add_pipe("sentencizer")
        nlp: Language = pipelines[self]
        return nlp

    def _sentences(self, text: str) -> list[list[tuple[str, bool]]]:
        Doc = on_demand("spacy.tokens").Doc
        text = unicodedata.normalize("NFC", " ".join(text.split()))
        if not text:
            return []
        nlp = self._pipeline()
        docs = [
            Doc(nlp.vocab, [p], [True]) if i % 2 else nlp.tokenizer(p.lstrip())
            for i, p in enumerate(_LONG_RUN.split(text))
        ]
        doc = nlp.get_pipe("sentencizer")(docs[0] if len(docs) == 1 else Doc.from_docs(docs))
        return [
            [(t.text, bool(t.whitespace_) or t.i == len(doc) - 1) for t in span if not t.is_space]
            for span in doc.sents
        ]

    def __call__(self, batch: Batch) -> Batch:
        texts = [text.encode("utf-8", "replace").decode() for text in batch.words.tolist()]
        split = [
            [
                s
                for p in re.split(r"\n\s*\n", text.replace("\ufeff", ""))
                for s in self._sentences(p)
            ]
            for text in texts
        ]
        sentences = [sentence for text in split for sentence in text]
        new = Batch.of_sentences([[word for word, _ in sentence] for sentence in sentences])
        return replace(
            new,
            spaces=np.array([space for sentence in sentences for _, space in sentence], bool),
            record_starts=starts_of(np.array(list(map(len, split)), np.int64)),
            source=batch.source,
            first_line=batch.first_line,
            original=batch.original,
        )
