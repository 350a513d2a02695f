"""Reads texts into clean code points, each of which knows the bytes that it came from."""

from typing import NamedTuple

import numpy as np

from ..compiled.instructions import MASK_BYTES, bytes_below, lowest
from ..compiled.jit import helper, inlined, kernel
from ..data.strings import SHORT_BLOCK, put_bytes, same_bytes, text_of, utf8
from ..orthography.characters import (
    COMBINING,
    IRREGULAR,
    character,
    character_table,
    normalised_text,
)
from ..orthography.symbols import SPACE
from ..orthography.utf8 import decode
from .lines import AS_END, END, KIND, START

BLANK, EDGE_CODE = ord(" "), ord("\n")  # what a run of spaces, and the end of a paragraph, become
EDGE_WIDTH = 3  # as far as any feature looks, so that no paragraph sees another
ENDS_LINE = -1  # in `Characters.ends`, of an edge that is no end of a paragraph
_NO_CLUSTERS = np.zeros((0, 2), np.int64), b""
_DELETE, _LINE_SEPARATOR = 0x7F, 0x2028
_LINE_FEED, _RETURN, _PARAGRAPH_SEPARATOR = ord("\n"), ord("\r"), 0x2029


class Characters(NamedTuple):
    """Normalised. Several code points may come from the same bytes, as "f" and "i" do from "ﬁ"."""

    codes: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    text_starts: np.ndarray  # where each text's codes start, and where the last one's end


@kernel
def _find_clusters(
    data: bytes, starts: np.ndarray, ends: np.ndarray, table: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The spans that normalising may change, as rows: a character with its combining marks.

    With them come their bytes, each with a zero after it.
    """
    spans, n = np.empty((len(data) // 2 + 1, 2), np.int64), 0  # each takes two bytes or more
    for text in range(len(starts)):
        at = base = starts[text]
        while at < ends[text]:
            if data[at] < 0x80:
                base, at = at + (data[at] <= BLANK), at + 1
                continue
            code, following = decode(data, at)
            base = base if character(table, code)["properties"] & COMBINING else at
            if character(table, code)["properties"] & IRREGULAR:
                n -= n > 0 and spans[n - 1, START] == base
                spans[n, START], spans[n, END] = base, following
                n += 1
            at = following
    written, size = np.empty(len(data) + n + SHORT_BLOCK, np.uint8), 0
    for cluster in range(n):
        size = put_bytes(written, size, data, spans[cluster, START], spans[cluster, END]) + 1
        written[size - 1] = 0
    return spans[:n], written[:size]


def find_clusters(data: bytes, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, bytes]:
    """Those spans, and their normal forms, each with a zero after it."""
    if data.isascii():
        return _NO_CLUSTERS
    spans, written = _find_clusters(data, starts, ends, character_table())
    return spans, utf8(normalised_text(text_of(written.tobytes())))


@inlined
def _list_replacements(
    data: bytes, clusters: np.ndarray, clean: bytes, breaks: np.ndarray
) -> np.ndarray:
    """Rows of a span of the text, and of the span of `clean` that is read in its place.

    A break takes the place of the clusters inside it, and has its kind and -1 for that span.
    """
    rows = np.empty((len(clusters) + len(breaks) + 1, 4), np.int64)
    n = cluster = at = 0
    for k in range(len(breaks) + 1):
        start, end = (
            (breaks[k, START], breaks[k, END]) if k < len(breaks) else (len(data), len(data))
        )
        while cluster < len(clusters) and clusters[cluster, START] < end:
            first, stop, clean_end = clusters[cluster, START], clusters[cluster, END], at
            while clean[clean_end]:
                clean_end += 1
            is_same = clean_end - at == stop - first and same_bytes(
                data, first, clean, at, stop - first
            )
            rows[n, 0], rows[n, 1], rows[n, 2], rows[n, 3] = first, stop, at, clean_end
            n += stop <= start and not is_same  # in one that stays the same, a word may end
            cluster, at = cluster + 1, clean_end + 1
        if k < len(breaks):
            rows[n, 0], rows[n, 1], rows[n, 2], rows[n, 3] = start, end, breaks[k, KIND], -1
            n += 1
    rows[n, 0] = len(data) + 1  # it is never reached
    return rows


@helper
def _put(out: Characters, n: int, code: int, start: int, end: int) -> int:
    out.codes[n], out.starts[n], out.ends[n] = code, start, end
    return n + 1


@helper
def _put_space(out: Characters, n: int, code: int, at: int) -> int:
    """Spaces run together, and an edge swallows them. Unicode's two separators make edges."""
    is_edge = code == _LINE_SEPARATOR or code == _PARAGRAPH_SEPARATOR
    if out.codes[n - 1] == EDGE_CODE:
        return n
    n -= out.codes[n - 1] == BLANK
    for _ in range(EDGE_WIDTH if is_edge else 1):
        n = _put(
            out,
            n,
            EDGE_CODE if is_edge else BLANK,
            at,
            ENDS_LINE if code == _LINE_SEPARATOR else at,
        )
    return n


@helper
def _put_plain(out: Characters, n: int, data: bytes, first: int, stop: int) -> int:
    """Copy a run of printable ASCII with single spaces, and return its length."""
    end, may_space = first, out.codes[n - 1] > BLANK
    while end + MASK_BYTES <= stop:
        controls, low = bytes_below(data, end, BLANK), bytes_below(data, end, BLANK + 1)
        others = controls | ~bytes_below(data, end, _DELETE) | low & (low << 1 | (not may_space))
        if others:
            end = stop = end + lowest(others)
        else:
            end, may_space = end + MASK_BYTES, low >= 0
    while end < stop and BLANK + 1 - may_space <= data[end] < _DELETE:
        end, may_space = end + 1, data[end] != BLANK
    plain, codes, starts, ends = data[first:end], out.codes[n:], out.starts[n:], out.ends[n:]
    for i in range(end - first):
        codes[i], starts[i], ends[i] = plain[i], first + i, first + i + (plain[i] != BLANK)
    return end - first


@inlined
def read_characters(
    data: bytes,
    starts: np.ndarray,
    ends: np.ndarray,
    table: np.ndarray,
    clusters: np.ndarray,
    clean: bytes,
    breaks: np.ndarray,
) -> Characters:
    """The texts must lie in order, and not overlap."""
    replacements = _list_replacements(data, clusters, clean, breaks)
    room = 2 * len(data) + len(clean) + EDGE_WIDTH * (len(replacements) + len(starts))
    codes, text_starts = np.empty(room, np.int32), np.empty(len(starts) + 1, np.int64)
    out = Characters(codes, np.empty(room, np.int32), np.empty(room, np.int32), text_starts)
    n = replaced = 0
    for _ in range(EDGE_WIDTH):
        n = _put(out, n, EDGE_CODE, 0, 0)
    for text in range(len(starts)):
        text_starts[text], at, line_ends = n, starts[text], 0
        while at < ends[text]:
            size = _put_plain(out, n, data, at, min(ends[text], replacements[replaced, 0]))
            if size:
                n, at, line_ends = n + size, at + size, 0
                continue
            if at == replacements[replaced, 0]:
                end, inner = replacements[replaced, 1], replacements[replaced, 2]
                if replacements[replaced, 3] < 0 and inner == AS_END:
                    n = _put_space(out, n, _LINE_SEPARATOR, at)
                while inner < replacements[replaced, 3]:
                    code, inner = decode(clean, inner)
                    if character(table, code)["symbol"] == SPACE:
                        n = _put_space(out, n, code, at)
                    else:
                        n, line_ends = _put(out, n, code, at, end), 0
                at, replaced = end, replaced + 1
                continue
            code, following = decode(data, at)
            if character(table, code)["symbol"] != SPACE:
                n, line_ends = _put(out, n, code, at, following), 0
            else:
                ends_crlf = code == _LINE_FEED and at > starts[text] and data[at - 1] == _RETURN
                line_ends += (code == _LINE_FEED or code == _RETURN) and not ends_crlf
                n = _put_space(out, n, _PARAGRAPH_SEPARATOR if line_ends > 1 else code, at)
            at = following
        n = _put_space(out, n, _PARAGRAPH_SEPARATOR, at)
    text_starts[len(starts)] = n
    return Characters(codes[:n], out.starts[:n], out.ends[:n], text_starts)
