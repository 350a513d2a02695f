"""Raw text, from a file or from Python. A later stage splits it into sentences and words."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..data.batch import PARAGRAPH, SENTENCE, Origin, Texts
from ..data.strings import NO_STRINGS, Strings, utf8
from ..segment.lines import AS_END, find_breaks
from .base import Source
from .streams import (
    AFTER_BLANK_LINE,
    AFTER_LINE,
    CHUNK_BYTES,
    LINE_END,
    Chunk,
    after_last,
    blocks,
    count_lines,
    is_typed,
    parsed,
)

_SHRINK = 6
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
_TAIL, _ARROW_ROWS = 256, 1024
_LONG_PARAGRAPH = _CUTS[1][0]
_MARGIN = 4096  # bytes, in which the near lines of any wrapped text lie
_BLANK_LINE = re.compile(rb"[ \t]*" + LINE_END + rb"[ \t]*" + LINE_END)


def likely_end(data: bytes, n_before: int = 0) -> int:
    """Where to cut a text that has had so many bytes before these, or 0."""
    cuts = (cut(data) for size, cut in _CUTS if n_before + len(data) > size)
    return next(filter(None, cuts), 0)


class _Cutter:
    """Cuts one text into parts. Each knows the lines around it, so a cut changes no line break."""

    def __init__(self, line_breaks: str, is_typed: bool = False) -> None:
        self._is_typed, self._line_breaks = is_typed, line_breaks
        self._next = Texts(NO_STRINGS, first_line=1, line_breaks=line_breaks)

    def _around(self, data: bytes, end: int) -> Texts:
        after = data[end : end + _MARGIN].decode(errors="ignore").encode()
        if AFTER_BLANK_LINE(tail := data[max(end - _TAIL, 0) : end]) == len(tail):
            after = b""
        strings = Strings.of_bytes([data[:end]])
        return replace(self._next, strings=strings, margins=(self._next.margins[0], after))

    def _end(self, data: bytes) -> int:
        if self._is_typed:
            return len(data)
        end = AFTER_BLANK_LINE(data)
        if self._line_breaks == "sentence":
            return AFTER_LINE(data) or likely_end(data)
        if end or len(data) <= _LONG_PARAGRAPH:
            return end
        starts, ends, kinds = find_breaks(self._around(data, len(data))).T
        ends = ends[(kinds == AS_END) & (ends < len(data) - _MARGIN)]
        return AFTER_LINE(data[: ends[-1] + 1]) if len(ends) else likely_end(data[:-_MARGIN])

    def __call__(self, chunk: Chunk) -> tuple[Texts, int] | None:
        data = chunk.data
        end = len(data) if chunk.is_last else self._end(data)
        if not end and not chunk.is_last:
            return None
        part = self._around(data, end)
        if _BLANK_LINE.match(part.margins[0][len(part.margins[0].rstrip()) :] + data[:_TAIL]):
            part.opening = max(part.opening, PARAGRAPH)
        before = (part.margins[0] + data[max(end - _MARGIN, 0) : end])[-_MARGIN:]
        opening = part.opening if data[:end].isspace() else SENTENCE
        margins = before.decode(errors="ignore").encode(), b""
        line = part.first_line + count_lines(data, end)
        self._next = Texts(
            NO_STRINGS, Origin(), opening, True, line, None, self._line_breaks, margins
        )
        return part, end


def read(source: Source) -> Iterator[Texts]:
    """At a terminal, each line is answered as it is typed. An empty file is an empty text."""
    cutter = _Cutter(source.reading.line_breaks, is_typed(source))
    parts = parsed(source, blocks(source, _SHRINK), cutter)
    yield next(parts, Texts(Strings.of([""])))
    yield from parts


def long_text_batches(pieces: Iterable[bytes], line_breaks: str = "auto") -> Iterator[Texts]:
    """Of one text that comes in pieces."""
    cutter, data, size = _Cutter(line_breaks), b"", TEXT_BYTES
    for piece in pieces:
        data, start = data + piece, 0
        while start + size < len(data):
            stop = start + size
            while data[stop] & 0xC0 == 0x80:  # inside a character
                stop -= 1
            part, end = cutter(Chunk(data[start:stop], 0, is_last=False)) or (None, 0)
            if part:
                yield replace(part, first_line=0)
            start, size = start + end, TEXT_BYTES if end else 2 * size
        data = data[start:]
    if last := cutter(Chunk(data, 0)):
        yield replace(last[0], first_line=0)


def _is_missing(value: object) -> bool:
    """pandas has NaN and NA for a missing text."""
    is_nan = isinstance(value, float) and np.isnan(value)
    return value is None or is_nan or type(value).__name__ == "NAType"


def _as_empty(value: object) -> str:
    if _is_missing(value):
        return ""
    raise TypeError(f"a text must be a string or None, not {type(value).__name__}")


def texts_in(texts: Any) -> Iterable[Any]:
    """From one text, or from a list or a column of them."""
    if isinstance(texts, (str, bytes)) or _is_missing(texts):
        return [texts]
    if isinstance(texts, Mapping) or hasattr(texts, "columns"):  # it would yield its names
        raise TypeError("annotate takes a text or a column of texts, not a whole table")
    if not hasattr(texts, "to_pylist"):
        return texts
    parts = (texts[first : first + _ARROW_ROWS] for first in range(0, len(texts), _ARROW_ROWS))
    return (text for part in parts for text in part.to_pylist())


def text_batches(texts: Iterable[str | None], line_breaks: str) -> Iterator[Texts]:
    """Short texts share a batch, and a long one takes several. None is an empty text."""
    held: list[str] = []
    size = 0
    for text in texts:
        text = text if isinstance(text, str) else _as_empty(text)
        if held and size + len(text) > TEXT_BYTES:
            yield Texts(Strings.of(held), line_breaks=line_breaks)
            held, size = [], 0
        if len(text) > TEXT_BYTES:
            yield from long_text_batches([utf8(text)], line_breaks)
        else:
            held.append(text)
            size += len(text) + 1
    if held:
        yield Texts(Strings.of(held), line_breaks=line_breaks)
