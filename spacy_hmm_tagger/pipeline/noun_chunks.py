"""`doc.noun_chunks`, from a Doc's tags, when it is asked for."""

from collections.abc import Callable, Iterator
from typing import Any

from spacy.tokens import Doc, Span

from ..chunk.chunker import NO_CHUNKS, Chunker, chunk_spans
from ..data.labels import COLUMNS
from ..formats.spacy_docs import DocTable
from .model_slot import ModelSlot

Finder = Callable[[Doc | Span], Iterator[tuple[int, int, int]]]


class NounChunks:
    """Stands in a vocabulary, which hands it to each of its Docs."""

    def __init__(self, source: ModelSlot | Chunker | None, by_parse: Finder | None) -> None:
        self.source, self._by_parse = source, by_parse

    @classmethod
    def install(cls, vocab: Any, slot: ModelSlot) -> "NounChunks":
        own: Any = vocab.get_noun_chunks
        if not isinstance(own, cls):
            own = vocab.get_noun_chunks = cls(slot, own)
        own.source = slot
        return own

    def _chunker(self) -> Chunker | None:
        if isinstance(self.source, ModelSlot):
            return self.source.get().model.chunker if self.source.is_filled else None
        return self.source

    def __reduce__(self) -> tuple[object, ...]:
        """A Doc's pickle holds its vocabulary, and must not hold the whole model."""
        is_open = not isinstance(self.source, ModelSlot) or self.source.can_open
        return NounChunks, (self._chunker() if is_open else None, self._by_parse)

    def __call__(self, words: Doc | Span) -> Iterator[tuple[int, int, int]]:
        doc = words.doc
        if len(doc) == 0:
            return iter(())
        if self._by_parse and doc.has_annotation("DEP"):
            return self._by_parse(words)
        if (chunker := self._chunker()) is None:
            raise ValueError(NO_CHUNKS)
        if not doc.has_annotation("POS" if chunker.needs_pos else "TAG"):
            raise ValueError(
                "noun_chunks needs a Doc that hmm_tagger has tagged, with pos among its `labels`"
            )
        table = DocTable([doc])
        firsts, stops = chunk_spans(chunker(table.batch(COLUMNS)))
        starts, ends = table.word_rows[firsts].tolist(), (table.word_rows[stops - 1] + 1).tolist()
        first, stop = (words.start, words.end) if isinstance(words, Span) else (0, len(doc))
        label = doc.vocab.strings.add("NP")
        spans = zip(starts, ends, strict=True)
        return ((start, end, label) for start, end in spans if first <= start and end <= stop)
