"""CSV: a row for each word, under a header that names word, tag and sentence."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from ..data.batch import Batch
from ..data.strings import Strings
from .base import Source
from .streams import AFTER_LINE, chunks
from .tsv import TAG_NAMES, WORD_NAMES

_LINES_BEFORE_HEADER = 20
_SENTENCE_NAME = re.compile(r"sent(ence)?[ _-]?(id|no|number|#)?")


def _columns(names: list[str], tagged: bool) -> tuple[int, int | None, int] | None:
    """Where the word, the tag and the sentence are, if this row is the header."""
    names = [name.strip().lower() for name in names]
    word, tag = (
        next((names.index(n) for n in known if n in names), None)
        for known in (WORD_NAMES, TAG_NAMES)
    )
    sentence = next((i for i, name in enumerate(names) if _SENTENCE_NAME.fullmatch(name)), None)
    return (
        None
        if word is None or sentence is None or tagged and tag is None
        else (word, tag, sentence)
    )


Sentence = tuple[list[str], int, list[str]]


def read(source: Source) -> Iterator[Batch]:
    texts = (io.StringIO(c.data.decode(), newline="") for c in chunks(source, AFTER_LINE))
    sentences = _sentences(chain.from_iterable(texts), source)
    while part := list(islice(sentences, 2000)):
        words, lines, tags = zip(*part, strict=True)
        batch = Batch.of_sentences(words)
        yield replace(
            batch,
            columns={"tag": Strings.of_groups(tags, len(batch))},
            source=source.name,
            lines=np.repeat(lines, np.diff(batch.sentence_starts)),
        )


def _sentences(stream: Iterator[str], source: Source) -> Iterator[Sentence]:
    top = [line.removeprefix("\ufeff") for line in islice(stream, _LINES_BEFORE_HEADER)]
    if not "".join(top).strip():
        return
    for skipped, line in enumerate(top, 1):
        for delimiter in ",;\t":
            header = next(
                csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), []
            )
            if columns := _columns(header, source.reading.tagged):
                yield from _read_rows(
                    chain(top[skipped:], stream), delimiter, header, columns, skipped, source
                )
                return
    raise source.error(1, "no header names the columns word, tag and sentence")


def _read_rows(
    lines: Iterable[str],
    delimiter: str,
    header: list[str],
    columns: tuple[int, int | None, int],
    skipped: int,
    source: Source,
) -> Iterator[Sentence]:
    word_at, tag_at, sentence_at = columns
    needed = max(word_at, tag_at or 0, sentence_at) + 1
    csv.field_size_limit(max(csv.field_size_limit(), 2**24))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    words: list[str] = []
    tags: list[str] = []
    current, start, line = "", 0, skipped + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and row != header:
                if len(cells) < needed or any(cells[len(header) :]) or "\n" in cells[word_at]:
                    cause = f"the row does not fit the header's {len(header)} columns"
                    raise source.error(
                        line, f'{cause}; a word with {delimiter!r} or " in it needs quotes'
                    )
                if not cells[word_at]:
                    raise source.error(line, "the word is missing")
                if cells[sentence_at] not in ("", current):  # some name a sentence only once
                    if words:
                        yield words, start, tags
                    current, words, tags = cells[sentence_at], [], []
                start = start if words else line
                words.append(cells[word_at])
                tags.append("" if tag_at is None else cells[tag_at])
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise source.error(line, f'{error}; a word that is " must be written """"') from None
    if words:
        yield words, start, tags
