"""A full-form dictionary: a table of words, lemmas and tags, or TreeTagger's or OpenCorpora's."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from ..dictionary.forms import Forms
from ..dictionary.packing import Lines, pack_forms
from ..errors import FormatError, shortened
from ..files import PathLike
from .base import Reading, Source
from .lexicon import NO_LEMMA
from .registry import FORMATS
from .streams import AFTER_LINE, blocks, chunks
from .tabular.layout import is_header, meaning_of
from .tabular.quoting import unquoted

_NAMES = ("word", "lemma", "tag", "_")
_USUAL = ("word", "lemma", "tag")
_SAMPLE, _LINES_AT_ONCE = 200, 100_000

Row = tuple[int, list[str]]  # a line's number and its cells
Entry = tuple[str, str, str]


def _checked_columns(columns: Iterable[str] | str) -> list[str]:
    names = [name.strip() for name in (columns.split(",") if isinstance(columns, str) else columns)]
    if not set(names) <= set(_NAMES) or not names.count("word") == names.count("lemma") == 1:
        raise ValueError(
            "a dictionary's columns are one word, one lemma, and any number of tag and _; "
            f"got {','.join(names)}"
        )
    return names


def _rows(source: Source) -> Iterator[Row]:
    for chunk in chunks(source, blocks(source), AFTER_LINE):
        for number, line in chunk.lines():
            if line.strip():
                cells = [cell.strip() for cell in line.rstrip().split("\t")]
                yield number, unquoted(cells) if '"' in line else cells


def _malformed(source: Source, row: Row, wanted: str) -> FormatError:
    return source.error(row[0], f"{shortened(chr(9).join(row[1]))} needs {wanted}")


def _from_table(source: Source, rows: Iterable[Row], names: Sequence[str]) -> Iterator[Entry]:
    """Further columns are like the last one that is named."""
    word, lemma = names.index("word"), names.index("lemma")
    tags = [place for place, name in enumerate(names) if name == "tag"]
    rest = slice(len(names), None if names[-1] == "tag" else 0)
    for row in rows:
        cells = row[1] + [""] * (len(names) - len(row[1]))
        if not cells[word] or not cells[lemma]:
            raise _malformed(source, row, "a word and a lemma, with a tab between")
        cells[lemma] = cells[word if cells[lemma] == "_" else lemma]
        yield cells[word], cells[lemma], " ".join([cells[place] for place in tags] + cells[rest])


def _from_treetagger(source: Source, rows: Iterable[Row]) -> Iterator[Entry]:
    for row in rows:
        word, *pairs = row[1]
        if not word or not pairs or not all(" " in pair for pair in pairs):
            raise _malformed(
                source,
                row,
                "a word, and after each tab a tag and a lemma; or name the columns",
            )
        for tag, lemma in (pair.split(None, 1) for pair in pairs):
            yield word, word if lemma in NO_LEMMA else lemma, tag


def _from_paradigms(source: Source, rows: Iterable[Row]) -> Iterator[Entry]:
    """A number opens each paradigm, whose first word is its lemma."""
    lemma = ""
    for row in rows:
        word, *tags = row[1]
        if word and tags:
            lemma = lemma or word
            yield word, lemma, " ".join(tags)
        elif word.isdigit():
            lemma = ""
        else:
            raise _malformed(source, row, "a word and its tag, with a tab between")


def _entries(source: Source, columns: Sequence[str] | None) -> Iterator[Entry]:
    rows = _rows(source)
    head = list(islice(rows, _SAMPLE))
    if head and is_header(head[0][1]):
        meanings = [meaning_of(name) or "_" for name in head.pop(0)[1]]
        named = [name if name in _NAMES else "tag" if name == "morph" else "_" for name in meanings]
        columns = columns or _checked_columns(named)
    rows, sample = chain(head, rows), [cells for _, cells in head]
    if columns is None and sample and len(sample[0]) == 1 and sample[0][0].isdigit():
        return _from_paradigms(source, rows)
    n_pairs = sum(len(cells) > 1 and all(" " in cell for cell in cells[1:]) for cells in sample)
    if columns is None and 2 * n_pairs > len(sample):
        return _from_treetagger(source, rows)
    return _from_table(source, rows, columns or _USUAL)


def _in_parts(entries: Iterator[Entry]) -> Iterator[Lines]:
    while part := list(islice(entries, _LINES_AT_ONCE)):
        words, lemmas, tags = zip(*part, strict=True)
        yield words, lemmas, tags


def read_dictionary(
    path: PathLike, columns: Iterable[str] | str | None = None, encoding: str = "utf-8"
) -> Forms:
    source = Source(os.fspath(path), FORMATS["tsv"], Reading(encoding, tagged=True))
    entries = _entries(source, None if columns is None else _checked_columns(columns))
    try:
        return pack_forms(_in_parts(entries))
    except FormatError:
        raise
    except ValueError as error:
        raise source.error(0, str(error)) from None
