"""The formats with a sentence a line: bare tokens, and word/TAG."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from ..data.batch import Batch
from ..data.characters import SPACE, line_ends, properties_of, split_at_spaces, stripped
from ..data.strings import Strings, either, join
from ..errors import shortened
from .base import Source, Writer
from .cells import with_underscores
from .streams import AFTER_LINE, chunks


def read_tokens(source: Source) -> Iterator[Batch]:
    for data, first_line in chunks(source, AFTER_LINE, shrink=12):
        words = split_at_spaces(data)
        line_starts = np.concatenate(
            [[0], words.starts.searchsorted(line_ends(data)), [len(words)]]
        )
        lines = np.repeat(first_line + np.arange(len(line_starts) - 1), np.diff(line_starts))
        yield Batch(
            words, np.unique(line_starts), source=source.name, first_line=first_line, lines=lines
        )


def read_slash(source: Source) -> Iterator[Batch]:
    for batch in read_tokens(source):
        data, starts, ends = batch.words.spans
        slashes = starts + batch.words.last_place_of(b"/")
        if len(faults := np.flatnonzero((slashes <= starts) | (slashes + 1 == ends))):
            token = shortened(batch.words[faults[0]])
            raise batch.error(faults[0], f"{token} is not of the form word/TAG")
        words, tags = Strings(data, starts, slashes), Strings(data, slashes + 1, ends)
        yield replace(batch, words=words, columns={"tag": tags})


class SlashWriter(Writer):
    format = "slash"
    holds = frozenset({"tag"})

    def cells(self, batch: Batch) -> Mapping[str, Strings]:
        return {"tag": batch.shown_tags()}

    def render_afresh(self, batch: Batch) -> bytes:
        tags = with_underscores(batch.shown_tags())
        tokens = join([batch.words, "/", tags])
        unfit = (properties_of(tokens) & SPACE > 0) | tags.contains(b"/")
        unfit |= stripped(batch.words).sizes < np.maximum(batch.words.sizes, 1)
        advice = ": a word with a space in it, or a tag with a slash; write tsv instead"
        self.refuse(batch, tokens, unfit, advice)
        return join([tokens, either(batch.ends_sentence(), "\n", " ")]).data
