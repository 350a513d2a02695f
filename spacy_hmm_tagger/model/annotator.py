"""Runs a model's stages over a batch."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from ..data.batch import Batch
from ..hmm.tagging import tag
from ..segment.rules import SpacyRules
from .model import Model

Splitter = Callable[[Batch], Batch]


@dataclass(frozen=True)
class Annotator:
    model: Model
    splitter: Splitter | None = None  # for raw text, in place of the model's own
    keep: bool = False  # whether values that the input has stay
    details: Sequence[str] = ()
    exact: bool = False

    def split(self, batch: Batch) -> Batch:
        if not batch.is_raw:
            return batch
        return (self.splitter or SpacyRules(self.model.tagger.about.lang))(batch)

    def __call__(self, batch: Batch, columns: Collection[str] | None = None) -> Batch:
        """Set some columns, by default all that the model can fill."""
        batch = self.split(batch)
        return tag(self.model.tagger, batch, columns, self.details, self.exact, self.keep)
