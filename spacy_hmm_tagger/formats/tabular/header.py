"""Finds a table's header among its first lines, and whether its rows are words or texts."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...data.strings import Strings
from ...orthography.spaces import stripped
from ..base import Source
from ..grid import Grid
from ..streams import AFTER_LINE, Chunk, count_lines
from .layout import ADVICE, SAMPLE_ROWS, Sample, holds_texts, is_header, meaning_of, names_an_id
from .quoting import unquoted

_HEADER_LINES = 20  # a header is looked for in so many
_TOP_BYTES = 2**20
_NUMBER = re.compile(r"\d+(,\d+)+\S*")
_NUMBER_OR_LIST = re.compile(r"\s*([-+]?\d[\d\W]*([eE][-+]?\d+)?$|\[.*\]\s*$)")


class Header(NamedTuple):
    delimiter: str
    cells: Sequence[str]
    n_lines: int  # of a title and the header
    text_place: int | None = None  # of the column of raw text, if each row is a text


def top_lines(data: bytes) -> list[str]:
    """The lines by which a table is judged. They do not depend on how much more has come."""
    lines = data[:_TOP_BYTES].splitlines()[:SAMPLE_ROWS]
    return [line.decode(errors="ignore").removeprefix("\ufeff") for line in lines]


def is_whole_top(data: bytes) -> bool:
    return len(data) >= _TOP_BYTES or count_lines(data) >= SAMPLE_ROWS


def read_top(
    text: Iterator[Chunk], is_enough: Callable[[list[str]], bool] = lambda _: False
) -> tuple[list[str], Iterator[Chunk]]:
    """The top lines, or fewer if the input pauses and they are enough; and all the text again."""
    data = b""
    for block in text:
        data += block.data
        if block.is_last or is_whole_top(data):
            return top_lines(data), chain([block._replace(data=data)], text)
        if block.paused and is_enough(lines := top_lines(data[: AFTER_LINE(data)])):
            break
    return lines, chain([block._replace(data=data)], text)


def split_line(line: str, delimiter: str) -> list[str]:
    if delimiter == "\t":
        return unquoted([cell.strip() for cell in line.split("\t")])
    if delimiter == " ":
        return line.split()
    rows = csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in next(rows, [])]


def _sample_of(lines: Sequence[str], delimiter: str) -> Sample:
    rows: list[list[str]] = []
    if delimiter == "\t":
        rows = [line.split("\t") for line in lines]
    else:
        with suppress(csv.Error):  # whoever reads the rows will name the line
            rows.extend(csv.reader(lines, delimiter=delimiter))
    return Grid.of_rows(list(filter(any, rows))).column


def _could_be_words(cells: Strings) -> bool:
    """A column called "tokens" may as well hold their number, or a list of them."""
    n_others = np.count_nonzero(cells.test(_NUMBER_OR_LIST.match))
    return bool(2 * n_others < np.count_nonzero(stripped(cells).sizes)) and not holds_texts(cells)


def _all_differ(texts: Strings) -> bool:
    """Beside words, a text is repeated or left out until the next one starts."""
    return bool(len(texts) > 1 and texts.sizes.all() and np.diff(texts.factorized()[1]).all())


def find_text_column(
    header: Sequence[str], sample: Sample, source: Source, line: int
) -> int | None:
    """The place of the column of raw text, or None if each row is a word."""
    reading, meanings = source.reading, list(map(meaning_of, header))
    names, name = [cell.lower() for cell in header], (reading.text_column or "text").lower()
    place = names.index(name) if name in names and not reading.tagged else None
    if reading.text_column or reading.columns:
        return place if reading.text_column else None
    doubt = f"the rows could be words or whole texts; {ADVICE}, or pass --text-column"
    if "word" not in meanings:
        is_tsv = source.format.name == "tsv"  # where words are the rule, and texts the exception
        has_tags = "tag" in meanings and place is not None
        if has_tags and ("lemma" in meanings or is_tsv and not holds_texts(sample(place or 0))):
            raise source.error(line, f"{doubt} text")
        return place
    words = meanings.index("word")
    if not _could_be_words(sample(words)):
        others = (number for number, meaning in enumerate(meanings) if meaning is None)
        is_corpus = {"tag", "sentence"} & set(meanings) or not sample(words).filled().any()
        if place is None and any(not is_corpus or holds_texts(sample(n)) for n in others):
            raise source.error(line, f"the column {header[words]!r} holds no words, so {doubt}")
        return place
    if place is not None and holds_texts(texts := sample(place)) and _all_differ(texts):
        raise source.error(line, f"{doubt} text")
    return None


def _names_texts(cells: Sequence[str], below: Sample, source: Source, is_needed: bool) -> bool:
    """In a list of words, "text" may be just one of them."""
    names, name = [cell.lower() for cell in cells], source.reading.text_column or "text"
    if name.lower() not in names or source.reading.tagged:
        return False
    is_evident = any(map(names_an_id, cells)) or holds_texts(below(names.index(name.lower())))
    return is_needed or is_evident


def _stands_apart(lines: Sequence[str], number: int, delimiter: str, is_needed: bool) -> bool:
    """Whether only a title or comments are above a line, and rows of its width below."""
    width = len(split_line(lines[number], delimiter))
    above = [line for line in lines[:number] if line.strip(" \t,;") and not line.startswith("#")]
    widths = [sum(map(bool, split_line(line, delimiter))) for line in above]
    is_set_off = not above or not lines[number - 1].strip(" \t,;")
    if is_needed:
        return is_set_off or len(above) == 1 or widths[-1] != width
    if not above and delimiter == "\t":
        return True
    below = [line for line in lines[number + 1 : number + _HEADER_LINES] if line.strip()]
    n_fitting = sum(delimiter in line and not _NUMBER.fullmatch(line) for line in below)
    is_title = is_set_off or sum(" " not in line for line in above) < 2
    fits = 2 * n_fitting > len(below) or not below and not above
    return fits and is_title and max(widths, default=0) < min(width, 3)


def find_header(lines: Sequence[str], source: Source, is_needed: bool) -> Header | None:
    """Where a header `is_needed`, less evidence will do."""
    for number, line in enumerate(lines[:_HEADER_LINES]):
        rows = {delimiter: split_line(line, delimiter) for delimiter in "\t,;"}
        if len(rows["\t"]) == 1 and source.format.name == "csv":
            del rows["\t"]
        for delimiter, cells in rows.items():
            names_words = is_header(cells) and not source.reading.text_column
            if (
                not names_words
                and (source.reading.text_column or "text").lower() not in line.lower()
            ):
                continue
            below = _sample_of(lines[number + 1 :], delimiter)
            is_found = names_words or _names_texts(cells, below, source, is_needed)
            if is_found and _stands_apart(lines, number, delimiter, is_needed):
                place = find_text_column(cells, below, source, number + 1)
                if names_words or place is not None:
                    return Header(delimiter, cells, number + 1, place)
    return None
