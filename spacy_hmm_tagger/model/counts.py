"""All that training counts in a corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..data.batch import Batch
from ..data.counting import checked_weight, sum_as_they_come
from ..errors import FormatError
from ..hmm.train.counts import TagCounts
from ..parallel import in_order


@dataclass(frozen=True)
class Counts:
    tags: TagCounts

    def __len__(self) -> int:
        return len(self.tags)

    @classmethod
    def sum(cls, parts: Sequence["Counts"]) -> "Counts":
        return cls(TagCounts.sum([part.tags for part in parts]))

    def in_order(self) -> "Counts":
        return Counts(self.tags.in_order())

    def weighted(self, weight: float) -> "Counts":
        return Counts(self.tags.weighted(checked_weight(weight)))


def count(batches: Iterable[Batch], columns: Sequence[str], n_jobs: int = 1) -> Counts:
    source = ""

    def count_one(batch: Batch) -> Counts:
        nonlocal source
        source = batch.source
        return Counts(TagCounts.of_batch(batch, columns))

    try:
        return sum_as_they_come(in_order(count_one, batches, n_jobs), Counts.sum)
    except FormatError:
        raise
    except ValueError as error:  # a limit was passed, at about this file
        raise FormatError.at(source, 0, str(error)) from None
