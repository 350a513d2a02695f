"""All that training counts in a corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..chunk.chunker import count_chunks
from ..data.batch import Batch
from ..data.counting import checked_weight, sum_as_they_come
from ..data.label_columns import labels_of
from ..data.licences import Licences, all_licences
from ..data.tally import Tally
from ..errors import FormatError
from ..hmm.train.counts import TagCounts
from ..hmm.train.saving import read_counts, write_counts
from ..lemma.counts import count_lemmas
from ..parallel import in_order
from ..segment.train.counts import Run, SegmentCounts, with_runs
from ..storage.fields import SectionReader, SectionWriter


@dataclass(frozen=True)
class Counts:
    tags: TagCounts
    segments: SegmentCounts
    lemmas: Tally
    chunks: TagCounts
    licences: Licences = field(default_factory=dict)  # a model file has them, not its counts file

    def __len__(self) -> int:
        return len(self.tags) + len(self.segments) + len(self.lemmas) + len(self.chunks)

    @classmethod
    def of(cls, batch: Batch, run: Run | None, columns: Sequence[str]) -> "Counts":
        labels, word_labels = labels_of(batch, columns)
        has_lemmas = "lemma" in columns and "lemma" in batch.columns
        return cls(
            TagCounts.of_batch(batch, labels, word_labels),
            SegmentCounts.of(batch, run),
            count_lemmas(batch, labels, word_labels) if has_lemmas else Tally.sum([]),
            count_chunks(batch, labels, word_labels),
            batch.origin.licences,
        )

    @classmethod
    def sum(cls, parts: Sequence["Counts"]) -> "Counts":
        return cls(
            TagCounts.sum([part.tags for part in parts]),
            SegmentCounts.sum([part.segments for part in parts]),
            Tally.sum([part.lemmas for part in parts]),
            TagCounts.sum([part.chunks for part in parts]),
            all_licences(part.licences for part in parts),
        )

    def in_order(self) -> "Counts":
        tags, segments = self.tags.in_order(), self.segments.in_order()
        return Counts(tags, segments, self.lemmas.in_order(), self.chunks.in_order(), self.licences)

    def weighted(self, weight: float) -> "Counts":
        tags, segments = self.tags.weighted(checked_weight(weight)), self.segments.weighted(weight)
        lemmas, chunks = self.lemmas.weighted(weight), self.chunks.weighted(weight)
        return Counts(tags, segments, lemmas, chunks, self.licences)

    def pack(self) -> dict[str, object]:
        section, chunks = SectionWriter(), SectionWriter()
        write_counts(chunks, self.chunks)
        write_counts(section, self.tags)
        section.tally("tokens", self.segments.tokens)
        section.tally("token_windows", self.segments.windows)
        section.tally("lemmas", self.lemmas)
        return {**section.packed, "chunks": chunks.packed}

    @classmethod
    def unpack(cls, packed: Any) -> "Counts":
        section = SectionReader(packed)
        segments = SegmentCounts(section.tally("tokens"), section.tally("token_windows"))
        chunks = TagCounts.sum([])
        if "chunks" in section:
            chunks = read_counts(SectionReader(packed["chunks"]))
        return cls(read_counts(section), segments, section.tally("lemmas"), chunks)


def count(batches: Iterable[Batch], columns: Sequence[str], n_jobs: int = 1) -> Counts:
    source = ""

    def count_one(task: tuple[Batch, Run | None]) -> Counts:
        nonlocal source
        source = task[0].origin.source or source
        return Counts.of(*task, columns)

    try:
        return sum_as_they_come(in_order(count_one, with_runs(batches), n_jobs), Counts.sum)
    except FormatError:
        raise
    except ValueError as error:  # a limit was passed, at about this file
        raise FormatError.at(source, 0, str(error)) from None
