"""Counts tagged files."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from ..core.counts import Counter, Counts, TaggedSentence, TooManyLabels
from ..formats.corpus import Block, check_labels
from ..formats.sentence import FormatError
from ..formats.training import tagged_tokens
from .parallel import in_order

_BLOCKS_IN_A_TASK = 4


def count_here(blocks: Iterable[Block], columns: Sequence[str]) -> Counts:
    name = ""

    def sentences() -> Iterator[TaggedSentence]:
        nonlocal name
        for block in blocks:
            name, parsed = block.context.name, block.sentences()
            check_labels(parsed, block.context, columns)
            yield from tagged_tokens(parsed)

    try:
        return Counter(columns).add_sentences(sentences()).counts()
    except TooManyLabels as error:
        raise FormatError.at(name, 0, str(error)) from None


def summed(parts: Iterable[Counts]) -> Counts:
    counter = Counter()
    for part in parts:
        counter.add_counts(part)
    return counter.counts()


def count(blocks: Iterable[Block], columns: Sequence[str], n_jobs: int = 1) -> Counts:
    if n_jobs == 1:
        return count_here(blocks, columns)
    stream = iter(blocks)
    tasks = iter(lambda: list(islice(stream, _BLOCKS_IN_A_TASK)), [])
    return summed(in_order(partial(count_here, columns=columns), tasks, n_jobs))
