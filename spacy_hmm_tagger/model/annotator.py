"""Runs a model's stages over a batch."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..data.batch import Batch
from ..hmm.tagging import keep_given, tag
from ..segment.segmenter import Segmenter
from .model import Model


@dataclass(frozen=True)
class Annotator:
    model: Model
    segmenter: Callable[[], Segmenter] | None = None  # in place of the model's; built if needed
    keep: bool = False  # whether values that the input has stay
    details: Sequence[str] = ()
    exact: bool = False

    @cached_property
    def _segmenter(self) -> Segmenter:
        return self.segmenter() if self.segmenter else self.model.segmenter

    def split(self, batch: Batch) -> Batch:
        return self._segmenter(batch) if batch.is_raw else batch

    def __call__(self, batch: Batch, columns: Collection[str] | None = None) -> Batch:
        """Set some columns, by default all that the model can fill."""
        batch = self.split(batch)
        tagged = tag(self.model.tagger, batch, columns, self.details, self.exact, self.keep)
        if not self.model.has_lemmas or columns is not None and "lemma" not in columns:
            return tagged
        assert tagged.labels is not None
        lemmas = {"lemma": self.model.lemmatizer(tagged.words, tagged.labels)}
        return tagged.with_columns(keep_given(batch, lemmas) if self.keep else lemmas)
