"""Reads texts into clean code points, each of which knows the bytes that it came from."""

from typing import NamedTuple

import numpy as np

from ..compiled.jit import helper, int64, kernel
from ..data.strings import NO_STRINGS, Spans, Strings, concatenate, either
from ..orthography.characters import (
    COMBINING,
    IRREGULAR,
    character,
    character_table,
    normalised_text,
)
from ..orthography.symbols import SPACE
from ..orthography.utf8 import decode
from .lines import AS_END, Breaks

BLANK, EDGE_CODE = ord(" "), ord("\n")  # what a run of spaces, and the end of a paragraph, become
EDGE_WIDTH = 3  # as far as any feature looks, so that no paragraph sees another
ENDS_LINE = -1  # in `Characters.ends`, of an edge that is no end of a paragraph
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
    """The spans that normalising may change: a character with its combining marks."""
    most = len(data) // 2 + 1  # such a character takes two bytes or more
    firsts, stops, n = np.empty(most, np.int64), np.empty(most, np.int64), 0
    for text in range(len(starts)):
        at = base = starts[text]
        while at < ends[text]:
            if data[at] < 0x80:
                base, at = at + (data[at] <= BLANK), at + 1
                continue
            code, following = decode(data, at)
            base = base if character(table, code)["properties"] & COMBINING else at
            if character(table, code)["properties"] & IRREGULAR:
                n -= n > 0 and firsts[n - 1] == base
                firsts[n], stops[n] = base, following
                n += 1
            at = following
    return firsts[:n], stops[:n]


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
    may_space = out.codes[n - 1] > BLANK
    for at in range(first, stop):
        code = int64(data[at])
        if (code < BLANK + 1 - may_space) | (code >= _DELETE):
            return at - first
        may_space = code != BLANK
        n = _put(out, n, code, at, at + may_space)
    return stop - first


@kernel
def _read(
    data: bytes,
    starts: np.ndarray,
    ends: np.ndarray,
    table: np.ndarray,
    cluster_starts: np.ndarray,
    cluster_ends: np.ndarray,
    clean: bytes,
    clean_starts: np.ndarray,
    clean_ends: np.ndarray,
) -> Characters:
    """The clusters, which are in order, are read from `clean`."""
    room = EDGE_WIDTH * len(cluster_starts) + 2 * len(data) + EDGE_WIDTH * (len(starts) + 1)
    for cluster in range(len(cluster_starts)):
        room += clean_ends[cluster] - clean_starts[cluster]
    codes, text_starts = np.empty(room, np.int32), np.empty(len(starts) + 1, np.int64)
    out = Characters(codes, np.empty(room, np.int32), np.empty(room, np.int32), text_starts)
    n = cluster = 0
    for _ in range(EDGE_WIDTH):
        n = _put(out, n, EDGE_CODE, 0, 0)
    next_cluster = cluster_starts[0] if len(cluster_starts) else -1
    for text in range(len(starts)):
        text_starts[text], at, line_ends = n, starts[text], 0
        while at < ends[text]:
            stop = min(ends[text], next_cluster) if next_cluster >= 0 else ends[text]
            size = _put_plain(out, n, data, at, stop)
            if size:
                n, at, line_ends = n + size, at + size, 0
                continue
            if at == next_cluster:
                inner = clean_starts[cluster]
                while inner < clean_ends[cluster]:
                    code, inner = decode(clean, inner)
                    if character(table, code)["symbol"] == SPACE:
                        n = _put_space(out, n, code, at)
                    else:
                        n, line_ends = _put(out, n, code, at, cluster_ends[cluster]), 0
                at, cluster = cluster_ends[cluster], cluster + 1
                next_cluster = cluster_starts[cluster] if cluster < len(cluster_starts) else -1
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


def read_characters(texts: Spans, breaks: Breaks) -> Characters:
    """The texts must lie in order, and not overlap."""
    starts, ends, clean = NO_STRINGS.starts, NO_STRINGS.ends, NO_STRINGS
    if not texts.data.isascii():
        starts, ends = _find_clusters(*texts, character_table())
    if len(starts):
        written = Strings(texts.data, starts, ends)
        clean = written.map(normalised_text)
        changed = np.flatnonzero(~clean.equals(written))  # in the others, a word may end
        starts, ends, clean = starts[changed], ends[changed], clean.take(changed)
    if len(breaks.starts):  # they are read as clusters are, in place of any inside them
        free = np.flatnonzero(
            breaks.starts.searchsorted(ends) == breaks.ends.searchsorted(starts, "right")
        )
        read = either(breaks.kinds == AS_END, chr(_LINE_SEPARATOR), "")
        order = np.argsort(starts := np.append(starts[free], breaks.starts))
        starts, ends = starts[order], np.append(ends[free], breaks.ends)[order]
        clean = concatenate([clean.take(free), read]).take(order)
    return _read(*texts, character_table(), starts, ends, *clean.spans)
