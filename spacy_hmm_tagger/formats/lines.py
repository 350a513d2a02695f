"""The formats with a sentence a line: bare tokens, and word/TAG with its dialects."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..data.arrays import owners_of
from ..data.batch import Batch, Origin
from ..data.strings import Strings, either, join
from ..errors import shortened
from ..orthography.characters import WHITESPACE, properties_of
from ..orthography.spaces import stripped
from .base import Source, Writer
from .cells import with_underscores
from .grid import Grid
from .sentence_ends import ends_by_punctuation
from .streams import AFTER_LINE, LINE_END, Chunk, after_last, blocks, chunks

_SHRINK = 12
# Penn's .pos files have chunks in brackets, rules between paragraphs, and a notice in a box.
_PENN = re.compile(rb"(?m)^\s*(?:====+\s*$|\[ .*/.* \]|\*x\*\s)")
_PENN_RULE = re.compile(r"====+|\*x\*[*x]*")
_AFTER_PENN_SENTENCE = after_last(rb"(?:====|/\.\s*\]?\s*?" + LINE_END + rb")[ \t]*" + LINE_END)


def _tokens_of(chunk: Chunk, source: Source) -> Batch:
    grid = Grid.at_spaces(chunk.data)
    return Batch(
        grid.cells.part(0, len(grid.cells) - 1),
        np.unique(grid.row_starts),
        origin=Origin(source.name),
        lines=chunk.first_line + owners_of(grid.widths),
    )


def read_tokens(source: Source) -> Iterator[Batch]:
    return (
        _tokens_of(chunk, source) for chunk in chunks(source, blocks(source, _SHRINK), AFTER_LINE)
    )


def _split_tokens(batch: Batch, separator: str) -> Batch:
    data, starts, ends = batch.words.spans
    places = starts + batch.words.last_place_of(separator.encode())
    if len(faults := np.flatnonzero((places <= starts) | (places + 1 == ends))):
        token = shortened(batch.words[faults[0]])
        raise batch.error(faults[0], f"{token} is not of the form word{separator}TAG")
    words, tags = Strings(data, starts, places), Strings(data, places + 1, ends)
    return replace(batch, words=words, columns={"tag": tags})


def _from_penn(batch: Batch) -> Batch:
    """A sentence runs over many lines. Of a doubtful tag such as JJ|NN, the first counts."""
    assert batch.lines is not None
    firsts = batch.sentence_starts[:-1]
    is_rule = (
        batch.words.take(firsts).test(_PENN_RULE.fullmatch).repeat(np.diff(batch.sentence_starts))
    )
    rows = np.flatnonzero(~is_rule & ~batch.words.test({"[", "]"}.__contains__))
    batch = _split_tokens(
        replace(batch, words=batch.words.take(rows), lines=batch.lines[rows]), "/"
    )
    words = batch.words.map(lambda word: word.replace("\\/", "/").replace("\\*", "*"))
    tags = batch.columns["tag"].map(lambda tag: tag.partition("|")[0] or tag)
    ends = np.flatnonzero(ends_by_punctuation(words)) + 1
    starts = np.unique([0, len(rows), *ends, *rows.searchsorted(np.flatnonzero(is_rule))])
    return replace(batch, words=words, sentence_starts=starts, columns={"tag": tags})


def _separator_of(tokens: Strings) -> str:
    """Stanford's and OpenNLP's taggers write The_DT."""
    return "_" if tokens.contains(b"_").sum() > tokens.contains(b"/").sum() else "/"


def read_slash(source: Source) -> Iterator[Batch]:
    is_penn, separator = None, None

    def cut(data: bytes) -> int:
        return (_AFTER_PENN_SENTENCE if is_penn or _PENN.search(data[: 2**12]) else AFTER_LINE)(
            data
        )

    for chunk in chunks(source, blocks(source, _SHRINK), cut):
        batch = _tokens_of(chunk, source)
        if separator is None and len(batch):
            is_penn, separator = bool(_PENN.search(chunk.data[: 2**12])), _separator_of(batch.words)
        yield _from_penn(batch) if is_penn else _split_tokens(batch, separator or "/")


class SlashWriter(Writer):
    format = "slash"
    holds = frozenset({"tag"})

    def render_afresh(self, batch: Batch) -> bytes:
        tags = with_underscores(batch.shown_tags())
        tokens = join([batch.words, "/", tags])
        unfit = (properties_of(tokens) & WHITESPACE > 0) | tags.contains(b"/")
        unfit |= stripped(batch.words).sizes < np.maximum(batch.words.sizes, 1)
        advice = ": a word with a space in it, or a tag with a slash; write tsv instead"
        self.refuse(batch, tokens, unfit, advice)
        return join([tokens, either(batch.ends_sentence(), "\n", " ")]).data
