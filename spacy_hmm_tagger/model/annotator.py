"""Runs a model's stages over a batch."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..chunk.chunker import NO_CHUNKS
from ..data.batch import Batch, Input, Texts
from ..hmm.tagging import keep_given, tag
from ..orthography.quotes import with_curly_quotes
from ..segment.segmenter import Segmenter
from .model import Model


@dataclass
class Annotator:
    model: Model
    segmenter: Callable[[], Segmenter] | None = None  # in place of the model's; built if needed
    keep: bool = False  # whether values that the input has stay
    details: Sequence[str] = ()
    exact: bool = False
    is_spaced: bool = False  # whether ready words come from running text, as a Doc's do
    chunks: bool = False

    @cached_property
    def _segmenter(self) -> Segmenter:
        return self.segmenter() if self.segmenter else self.model.segmenter

    def split(self, read: Input) -> Batch:
        return self._segmenter(read, self.model.listed_words) if isinstance(read, Texts) else read

    def _chunk_marks(self, tagged: Batch) -> np.ndarray:
        if self.model.chunker is None:
            raise ValueError(NO_CHUNKS)
        return self.model.chunker(tagged)

    def __call__(self, batch: Input, columns: Collection[str] | None = None) -> Batch:
        """Set some columns, by default all that the model can fill."""
        batch = self.split(batch)
        read = with_curly_quotes(batch) if self.is_spaced or batch.texts is not None else batch
        tagged = tag(self.model.tagger, read, columns, self.details, self.exact, self.keep)
        tagged.words = batch.words
        if self.chunks:
            tagged.chunk_marks = self._chunk_marks(tagged)
        if not self.model.has_lemmas or columns is not None and "lemma" not in columns:
            return tagged
        assert tagged.labels is not None
        lemmas = {"lemma": self.model.lemmas(tagged.words, tagged.labels)}
        tagged.columns = {**tagged.columns, **(keep_given(batch, lemmas) if self.keep else lemmas)}
        return tagged
