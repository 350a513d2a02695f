"""What `tag` and `convert` do to a batch on its way to a writer."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..data.batch import Batch, Input, Texts
from ..data.labels import COLUMNS
from ..formats.base import Writer
from ..model.annotator import Annotator
from ..segment.segmenter import Segmenter

Job = Callable[[Input, Writer], Batch]
_ALSO_XPOS = ("X", "SYM")  # UPOS values that other tagsets have too


@dataclass(frozen=True)
class Converting:
    segmenter: Segmenter

    def __call__(self, batch: Input, writer: Writer) -> Batch:
        if isinstance(batch, Texts):
            return self.segmenter(batch)
        return batch.with_upos_recognised(_ALSO_XPOS) if "pos" in writer.holds else batch


@dataclass(frozen=True)
class Tagging:
    annotator: Annotator

    def __call__(self, batch: Input, writer: Writer) -> Batch:
        model, batch = self.annotator.model, self.annotator.split(batch)
        if self.annotator.keep:
            batch = batch.with_upos_recognised(model.tagger.xpos)
        elif not writer.can_rewrite(batch):  # the input's labels could be taken for the model's
            others = {name: cells for name, cells in batch.columns.items() if name not in COLUMNS}
            batch = replace(batch, columns=others)
        names = model.trained_columns if writer.separates_xpos else model.filled_columns
        return self.annotator(batch, [n for n in names if n != "lemma" or n in writer.holds])
