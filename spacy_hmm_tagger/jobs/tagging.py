"""What `tag` and `convert` do to a batch on its way to a writer."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

from ..data.batch import Batch
from ..data.labels import COLUMNS
from ..formats.base import Writer
from ..model.annotator import Annotator
from ..segment.segmenter import Segmenter

_ALSO_XPOS = ("X", "SYM")  # UPOS values that other tagsets have too


class Job(ABC):
    @abstractmethod
    def promised(self, writer: Writer) -> set[str]:
        """The kinds of content that it adds."""

    @abstractmethod
    def prepare(self, batch: Batch, writer: Writer) -> Batch:
        """The input's own columns, as they go on to the output."""

    @abstractmethod
    def run(self, batch: Batch, writer: Writer) -> Batch: ...


@dataclass(frozen=True)
class Converting(Job):
    segmenter: Segmenter

    def promised(self, writer: Writer) -> set[str]:
        return set()

    def prepare(self, batch: Batch, writer: Writer) -> Batch:
        return batch.with_upos_recognised(_ALSO_XPOS) if "pos" in writer.holds else batch

    def run(self, batch: Batch, writer: Writer) -> Batch:
        return self.segmenter(batch) if batch.is_raw else self.prepare(batch, writer)


@dataclass(frozen=True)
class Tagging(Job):
    annotator: Annotator

    def _columns(self, writer: Writer) -> list[str]:
        model = self.annotator.model
        columns = model.trained_columns if writer.separates_xpos else model.filled_columns
        return [name for name in columns if name != "lemma" or name in writer.holds]

    def promised(self, writer: Writer) -> set[str]:
        return {*self._columns(writer), *self.annotator.details}

    def prepare(self, batch: Batch, writer: Writer) -> Batch:
        if self.annotator.keep:
            return batch.with_upos_recognised(self.annotator.model.tagger.xpos)
        if writer.can_rewrite(batch):
            return batch
        # In a new file, the input's labels could be taken for the model's.
        others = {name: column for name, column in batch.columns.items() if name not in COLUMNS}
        return replace(batch, columns=others)

    def run(self, batch: Batch, writer: Writer) -> Batch:
        return self.annotator(self.prepare(batch, writer), self._columns(writer))
