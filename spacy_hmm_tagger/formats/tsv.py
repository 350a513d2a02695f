"""A word a line, then a tab and its tag, as HunPos and TreeTagger have it."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np

from ..data.batch import Batch, Original
from ..data.characters import SEPARATOR, properties_of, stripped
from ..data.labels import DETAILS
from ..data.strings import Strings, either, join
from ..errors import shortened
from .base import Source, Writer
from .cells import printed, with_underscores
from .grid import Grid
from .streams import LINE_END, Chunk, after_last, chunks

NAME = "tsv"
WORD_NAMES = ("word", "words", "token", "tokens", "form")
TAG_NAMES = ("tag", "tags", "pos", "upos", "xpos", "label", "pos_tag", "postag")

# The structure of a .vrt file: a closing tag, a tag with attributes, or one of the usual names.
_MARKUP = re.compile(r"<(/[\w.:-]+|(s|p|g|text|doc|corpus)/?|[\w.:?-]+\s+[\w.:-]+=.*|!--.*)>")
_ENDS_SENTENCE = re.compile(r"</?(s|p|text|doc)\b")
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')
_AFTER_SENTENCE = after_last(LINE_END + rb"[ \t]*(?:</s>[ \t]*)?" + LINE_END)
_DETAIL_CELLS = {
    "confidence": re.compile(r"[01]\.\d{4}"),
    "alternatives": re.compile(r".+:[01]\.\d{4}"),
    "unseen": re.compile("yes|no"),
}


def unquoted(word: str, tag: str) -> tuple[str, str]:
    """Undo a spreadsheet's quoting. It quotes every cell, or those with a quote or a comma."""
    matches = [_QUOTED.fullmatch(field) for field in (word, tag)]
    word, tag = (
        match[1].replace('""', '"')
        if match and (all(matches) or re.search('[",;]', match[1]))
        else field
        for match, field in zip(matches, (word, tag), strict=True)
    )
    return word, tag


def is_header(word: str, tag: str) -> bool:
    return word.lower() in WORD_NAMES and tag.lower() in TAG_NAMES


def _may_be_quoted(column: Strings) -> np.ndarray:
    return (column.first_bytes() == ord('"')) & (column.sizes > 2)


def _apply_to_pairs(
    function: Callable[[str, str], tuple[str, str]],
    words: Strings,
    tags: Strings,
    chosen: np.ndarray,
) -> tuple[Strings, Strings]:
    rows = np.flatnonzero(chosen)
    pairs = list(map(function, words.take(rows).tolist(), tags.take(rows).tolist()))
    new_words, new_tags = (Strings.of([pair[k] for pair in pairs]) for k in (0, 1))
    return words.replaced(rows, new_words), tags.replaced(rows, new_tags)


def _extras(grid: Grid, has_markup: bool) -> set[str]:
    found = {"markup"} if has_markup else set()
    if (stripped(grid.column(1)).contains(b" ")).any():
        found.add("phrases in the second column")
    for number in range(2, grid.widths.max(initial=0)):
        if cells := list(filter(None, stripped(grid.column(number)).distinct())):
            kinds = (n for n, shape in _DETAIL_CELLS.items() if all(map(shape.fullmatch, cells)))
            found.add(next(kinds, f"column {number + 1}"))
    return found


def _batch_of(chunk: Chunk, source: Source, at_top: bool) -> Batch:
    grid = Grid(chunk.data)
    words, tags = stripped(grid.column(0)), stripped(grid.column(1))
    has_word, has_tag = words.sizes > 0, tags.sizes > 0
    is_markup, ends_sentence = np.zeros(len(words), bool), ~has_word
    suspects = np.flatnonzero(~has_tag & (words.first_bytes() == ord("<")))
    is_markup[suspects] = words.take(suspects).test(_MARKUP.fullmatch)
    ends_sentence[is_markup] = words.take(np.flatnonzero(is_markup)).test(_ENDS_SENTENCE.match)
    rows = np.flatnonzero(has_word & ~is_markup)
    quoted = _may_be_quoted(words) | _may_be_quoted(tags)
    words, tags = _apply_to_pairs(unquoted, words, tags, quoted)

    if at_top and len(rows):
        names = {name.strip('" \ufeff').lower() for name in grid.lines()[rows[0]].split("\t")}
        if is_header(words[rows[0]], tags[rows[0]]):
            rows = rows[1:]
        elif not names.isdisjoint(WORD_NAMES) and not names.isdisjoint(TAG_NAMES):
            cause = "by this header, the first two columns are not the word and its tag"
            advice = "move them, or use --from csv if one names the sentence"
            raise source.error(chunk.first_line + rows[0], f"{cause}; {advice}")
    has_more = stripped(grid.lines(1)).sizes > 0
    for row in np.flatnonzero(~has_word & has_more)[:1]:
        raise source.error(chunk.first_line + row, "the word before the tab is missing")
    if source.reading.tagged:
        for row in rows[(~has_tag & ((grid.widths == 1) | has_more))[rows]][:1]:
            cause = "two tabs" if has_more[row] else "no tab"
            line = shortened(grid.lines()[row])
            raise source.error(
                chunk.first_line + row, f"{line} has {cause} between a word and its tag"
            )

    return Batch(
        words.take(rows),
        np.union1d([0, len(rows)], rows.searchsorted(np.flatnonzero(ends_sentence))),
        {"tag": tags.take(rows)},
        source=source.name,
        first_line=chunk.first_line,
        lines=rows + chunk.first_line,
        original=Original(NAME, partial(_extras, grid, bool(is_markup.any()))),
    )


def read(source: Source) -> Iterator[Batch]:
    at_top = True
    for chunk in chunks(source, _AFTER_SENTENCE, shrink=6):
        yield (batch := _batch_of(chunk, source, at_top))
        at_top = at_top and len(batch) == 0


def _quoted(word: str, tag: str) -> tuple[str, str]:
    if unquoted(word, tag) == (word, tag):
        return word, tag
    word, tag = ('"' + field.replace('"', '""') + '"' for field in (word, tag))
    return word, tag


class TsvWriter(Writer):
    format = NAME
    holds = frozenset({"tag", *DETAILS})

    def cells(self, batch: Batch) -> Mapping[str, Strings]:
        return {"tag": batch.shown_tags()}

    def render_afresh(self, batch: Batch) -> bytes:
        words, tags = batch.words, with_underscores(batch.shown_tags())
        for column in (words, tags):
            is_padded = column.compute(
                lambda cells: stripped(cells).sizes < np.maximum(cells.sizes, 1)
            )
            self.refuse(batch, column, is_padded | (properties_of(column) & SEPARATOR > 0))
        quoted = _may_be_quoted(words) | tags.compute(_may_be_quoted)
        if quoted.any():
            words, tags = _apply_to_pairs(_quoted, words, tags, quoted)
        parts: list[Strings | str] = [words, "\t", tags]
        for detail in batch.details.values():
            parts += ["\t", printed(detail)]
        return join([*parts, either(batch.ends_sentence(), "\n\n", "\n")]).data
