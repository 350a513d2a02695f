"""Raw text, from a file or from Python. A later stage splits it into sentences and words."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from ..data.batch import DOCUMENT, PARAGRAPH, SENTENCE, Origin, Texts
from ..data.strings import Strings, utf8
from .base import Source
from .streams import (
    AFTER_BLANK_LINE,
    CHUNK_BYTES,
    after_last,
    blocks,
    chunks,
    count_lines,
    is_typed,
)

_SHRINK = 12
TEXT_BYTES = CHUNK_BYTES // _SHRINK
# A paragraph that is longer than so many bytes is cut at a place of this kind, if it has one:
_CUTS = (
    (0, AFTER_BLANK_LINE),
    # a full stop after a word too long to be an abbreviation, and before a capital; or a "。"
    (
        2**18,
        after_last(rb"[a-z\x80-\xbf]{6}[.!?]\s+(?=[A-Z\xc3-\xf4])|\xe3\x80\x82(?=[\xe4-\xe9])"),
    ),
    (2**19, after_last(rb"[.!?]\s+(?=\S)")),
    (2**20, after_last(rb"[ \t\n](?=\S)")),
    (2**22, after_last(rb"(?s).(?=[^\x80-\xbf])")),
)
_TAIL = 256


def likely_end(data: bytes, n_before: int = 0) -> int:
    """Where to cut a text that has had so many bytes before these, or 0."""
    cuts = (cut(data) for size, cut in _CUTS if n_before + len(data) > size)
    return next(filter(None, cuts), 0)


def _batches_of_one_text(parts: Iterable[bytes]) -> Iterator[Texts]:
    opening, continues, line = DOCUMENT, False, 1
    for data in parts:
        yield Texts(Strings.of_bytes([data]), Origin(), opening, continues, line)
        opening, continues = opening if data.isspace() else SENTENCE, True
        line += count_lines(data)
        if AFTER_BLANK_LINE(data[-_TAIL:]) == len(data[-_TAIL:]):
            opening = max(opening, PARAGRAPH)


def read(source: Source) -> Iterator[Texts]:
    """At a terminal, each line is answered as it is typed. An empty file is an empty text."""
    cut = len if is_typed(source) else likely_end
    parts = (chunk.data for chunk in chunks(source, blocks(source, _SHRINK), cut))
    yield from _batches_of_one_text(chain([next(parts, b"")], parts))


def _parts_of(pieces: Iterable[bytes]) -> Iterator[bytes]:
    data, size = b"", TEXT_BYTES
    for piece in pieces:
        data, start = data + piece, 0
        while start + size < len(data):
            if end := likely_end(data[start : start + size]):
                yield data[start : start + end]
            start, size = start + end, TEXT_BYTES if end else 2 * size
        data = data[start:]
    yield data


def long_text_batches(pieces: Iterable[bytes]) -> Iterator[Texts]:
    """Of one text that comes in pieces."""
    return _batches_of_one_text(_parts_of(pieces))


def _as_empty(value: object) -> str:
    """pandas has NaN and NA for a missing text."""
    is_nan = isinstance(value, float) and np.isnan(value)
    if value is None or is_nan or type(value).__name__ == "NAType":
        return ""
    raise TypeError(f"a text must be a string or None, not {type(value).__name__}")


def text_batches(texts: Iterable[str | None]) -> Iterator[Texts]:
    """Short texts share a batch, and a long one takes several. None is an empty text."""
    held: list[str] = []
    size = 0
    for text in texts:
        text = text if isinstance(text, str) else _as_empty(text)
        if held and size + len(text) > TEXT_BYTES:
            yield Texts(Strings.of(held))
            held, size = [], 0
        if len(text) > TEXT_BYTES:
            yield from (replace(part, first_line=0) for part in long_text_batches([utf8(text)]))
        else:
            held.append(text)
            size += len(text) + 1
    if held:
        yield Texts(Strings.of(held))
