"""Decides what each single line break is: a space, the end of a sentence, or the middle of a word.

A treebank has none, so this is not learnt. Each decision sees a few lines of one paragraph.
"""

from typing import NamedTuple

import numpy as np

from ..compiled.instructions import MASK_BYTES, bytes_below, lowest
from ..compiled.jit import helper, int64, kernel
from ..data.batch import Texts
from ..orthography.characters import character, character_table
from ..orthography.symbols import (
    COLON,
    COMMA,
    DIGIT,
    IS_CLOSER,
    IS_TERMINAL,
    LETTER,
    LOWER,
    SPACE,
    UPPER,
    is_alphanumeric,
    marked,
)
from ..orthography.utf8 import decode

AS_SPACE, AS_END, AS_NOTHING = range(3)
START, END, KIND = range(3)  # the columns of a table of breaks
_NO_BREAKS = np.zeros((0, 3), np.int64)
NEAR_LINES = 3  # to each side
_NARROWEST, _WIDEST = 30, 130  # margins, in characters
_SLACK = 0.9  # for proportional type
_LONG = 45  # characters, of a line that is prose though it is not full
_LINE_FEED, _RETURN, _TAB, _HYPHEN, _HASH, _BAR, _STOP = b"\n\r\t-#|."
_GREATER, _OPEN, _CLOSE, _COLON_BYTE = b">():"
_SOFT_HYPHEN, _UNICODE_HYPHEN = 0xAD, 0x2010
_BULLETS = np.array([*map(ord, "-*+•⁃·◦▪‣●○■–—")])
_SHORT_WORD = 3  # bytes
_IS_SPACE, _IS_CAPITAL = marked(SPACE), marked(UPPER)
_IS_ALPHANUMERIC = marked(*range(LOWER, DIGIT + 1))
_NUMBERED = 1  # as a marker; the others are their code points

LINE = np.dtype(
    [
        ("start", "i8"),  # of what is no space, in bytes
        ("end", "i8"),
        ("width", "i8"),
        ("first_width", "i8"),  # of the first word
        ("marker", "i8"),
        ("opening", "u1"),  # the symbol of the first letter or digit of the first word
        ("closing", "u1"),  # of the last character
        ("is_terminated", "?"),
        ("ends_short", "?"),  # with a word such as "of"
        ("has_word", "?"),
        ("names_speaker", "?"),  # as in "bob: hello"
        ("is_row", "?"),  # of a table
        ("has_hyphen", "?"),  # at its end, after a letter
        ("opens_paragraph", "?"),
    ]
)


@helper
def _marker_of(data: bytes, line: np.void) -> int:
    """A bullet, the # of a heading, or a number such as "1." or "(a)"; else 0."""
    code, at = decode(data, line["start"])
    size = line["first_width"]
    if size > 6:
        return 0
    for bullet in _BULLETS:
        if code == bullet and size == 1:
            return code
    last = data[line["start"] + size - 1]
    if code == _HASH == last:
        return _HASH
    n_letters = size - 1 - (code == _OPEN)
    is_short = line["opening"] == DIGIT and n_letters <= 3 or n_letters == 1 and last == _CLOSE
    return _NUMBERED * (is_short and n_letters > 0 and (last == _STOP or last == _CLOSE))


class _Source(NamedTuple):
    data: bytes
    table: np.ndarray  # of characters


@helper
def _after(source: _Source, at: int) -> tuple[int, int]:
    """The symbol of the character that starts at a byte, and where it ends."""
    code, end = decode(source.data, at)
    return int64(character(source.table, code)["symbol"]), end


@helper
def _before(source: _Source, at: int) -> tuple[int, int]:
    """The symbol of the character that ends at a byte, and where it starts."""
    at -= 1
    while source.data[at] & 0xC0 == 0x80:
        at -= 1
    return _after(source, at)[0], at


@helper
def _has(source: _Source, at: int, end: int, wanted: np.ndarray) -> bool:
    while at < end:
        symbol, at = _after(source, at)
        if wanted[symbol]:
            return True
    return False


@helper
def _read_line(source: _Source, first: int, end: int, line: np.void) -> None:
    """Describe data[first:end], from its two ends. A blank line has no width."""
    data, start = source.data, first
    while start < end and (data[start] == _GREATER or _after(source, start)[0] == SPACE):
        start = _after(source, start)[1]  # mail is quoted with ">"
    while end > start and _before(source, end)[0] == SPACE:
        end = _before(source, end)[1]
    line["start"], line["end"], line["width"] = start, end, 0
    if start == end:
        return
    width = n_tabs = 0
    own = data[start:end]
    for at in range(len(own)):
        width += own[at] & 0xC0 != 0x80
        n_tabs += own[at] == _TAB
    line["width"], line["has_word"] = width, _has(source, start, end, _IS_ALPHANUMERIC)

    at, line["first_width"], line["opening"] = start, 0, 0
    while at < end and _after(source, at)[0] != SPACE:
        symbol, at = _after(source, at)
        line["first_width"] += 1
        if line["opening"] == 0 and is_alphanumeric(symbol):
            line["opening"] = symbol
    line["marker"] = _marker_of(data, line) if at < end else 0
    line["is_row"] = n_tabs > (line["marker"] > 0) or data[start] == _BAR
    line["names_speaker"] = data[at - 1] == _COLON_BYTE and at < end

    symbol, at = _before(source, end)
    code = decode(data, at)[0]
    is_hyphen = code == _HYPHEN or code == _SOFT_HYPHEN or code == _UNICODE_HYPHEN
    line["has_hyphen"] = is_hyphen and at > start and LOWER <= _before(source, at)[0] <= LETTER
    line["closing"] = symbol
    near_end = _before(source, max(end - _SHORT_WORD, start + 1))[1]
    line["ends_short"] = symbol == LOWER and _has(source, near_end, end, _IS_SPACE)
    while IS_CLOSER[symbol] and at > start:
        symbol, at = _before(source, at)
    line["is_terminated"] = IS_TERMINAL[symbol]


@helper
def _is_full(line: np.void, following: np.void, margin: int) -> bool:
    """Whether the next line's first word would not have fitted."""
    fits = line["width"] + 1 + following["first_width"] <= _SLACK * margin
    return _NARROWEST <= margin <= _WIDEST and not fits


@helper
def _runs_on(line: np.void, following: np.void) -> bool:
    return following["opening"] == LOWER and not line["is_terminated"] and not following["marker"]


@helper
def _decide(source: _Source, lines: np.ndarray, k: int) -> int:
    """Of the break after lines[k], among the near lines of its paragraph."""
    line, following, marker = lines[k], lines[k + 1], lines[k + 1]["marker"]
    margin = n_full = n_markers = n_running = 0
    for j in range(len(lines)):
        margin = max(margin, lines[j]["width"])
        n_markers += lines[j]["marker"] == marker
    for j in range(len(lines) - 1):
        is_full = _is_full(lines[j], lines[j + 1], margin)
        n_full += is_full
        n_running += is_full and _runs_on(lines[j], lines[j + 1])
    is_full = _is_full(line, following, margin)

    if not following["has_word"] or not line["has_word"] and line["opens_paragraph"]:
        return AS_SPACE  # marks alone, such as the rule under a heading, are no sentence
    if line["is_row"] or following["is_row"] or line["marker"] == _HASH or not line["has_word"]:
        return AS_END
    is_closed = line["is_terminated"] or line["closing"] == COLON
    if marker and (is_closed or n_markers > 1 or not is_full or marker == _HASH):
        return AS_END
    if line["has_hyphen"] and following["opening"] and (is_full or following["opening"] != UPPER):
        return AS_NOTHING
    runs_on, mostly_full = _runs_on(line, following), 3 * n_full >= 2 * (len(lines) - 1)
    if line["closing"] == COMMA and (runs_on or is_full) or runs_on and is_full and mostly_full:
        return AS_SPACE
    if not runs_on and is_full and (n_running or line["ends_short"]):
        return AS_SPACE
    has_terminal = _has(source, following["start"], lines[len(lines) - 1]["end"], IS_TERMINAL)
    if runs_on:  # in chat, and in a list of queries, every line starts in lower case
        is_long = max(_LONG, _SLACK**3 * margin) <= line["width"]
        is_prose = has_terminal and line["first_width"] < line["width"] or is_long
        is_prose &= line["width"] <= _WIDEST and not following["names_speaker"]
        has_capital = _has(source, lines[0]["start"], line["end"], _IS_CAPITAL)
        return AS_SPACE if is_prose and has_capital else AS_END
    is_block = n_full == len(lines) - 1 > NEAR_LINES and margin >= _LONG
    is_wrapped = is_full and mostly_full and (has_terminal or line["is_terminated"] or is_block)
    return AS_SPACE if is_wrapped else AS_END


@helper
def _line_end(data: bytes, at: int, end: int) -> int:
    while at < end and data[at] != _LINE_FEED and data[at] != _RETURN:
        at += 1
        if at + MASK_BYTES <= end:
            at += lowest(bytes_below(data, at, _RETURN + 1))
    return at


@kernel
def _find_breaks(
    data: bytes, starts: np.ndarray, ends: np.ndarray, table: np.ndarray, every: bool
) -> np.ndarray:
    source, n_ends = _Source(data, table), 0
    for at in range(len(data)):
        n_ends += (data[at] == _LINE_FEED) | (data[at] == _RETURN)
    lines, n = np.empty(n_ends + len(starts), LINE), 0
    for text in range(len(starts)):
        at, is_first = starts[text], True
        while at < ends[text]:
            end = _line_end(data, at, ends[text])
            _read_line(source, at, end, lines[n])
            lines[n]["opens_paragraph"], is_first = is_first, lines[n]["width"] == 0
            n += not is_first
            is_crlf = end + 1 < ends[text] and data[end] == _RETURN and data[end + 1] == _LINE_FEED
            at = end + 1 + is_crlf

    found = np.empty((n, 3), np.int64)
    n_found = 0
    for k in range(n - 1):
        if lines[k + 1]["opens_paragraph"]:
            continue
        first, last = k, k + 1
        while first > k - NEAR_LINES + 1 and not lines[first]["opens_paragraph"]:
            first -= 1
        while last < min(k + NEAR_LINES, n - 1) and not lines[last + 1]["opens_paragraph"]:
            last += 1
        kind = AS_END if every else _decide(source, lines[first : last + 1], k - first)
        end = lines[k]["end"]
        while end < lines[k + 1]["start"] and data[end] != _GREATER:
            end += 1
        kind = AS_SPACE if kind == AS_NOTHING and end < lines[k + 1]["start"] else kind
        found[n_found, START], found[n_found, END], found[n_found, KIND] = (
            lines[k]["end"],
            end,
            kind,
        )
        n_found += kind != AS_SPACE
    return found[:n_found]


def find_breaks(texts: Texts) -> np.ndarray:
    """A row for each single line break that is no mere space, with the spaces around it."""
    data, starts, ends = texts.strings.spans
    if texts.line_breaks == "space" or _LINE_FEED not in data and _RETURN not in data:
        return _NO_BREAKS
    (before, after), every = texts.margins, texts.line_breaks == "sentence"
    if not before and not after:
        return _find_breaks(data, starts, ends, character_table(), every)
    whole = before + data + after  # of one text
    found = _find_breaks(whole, starts, ends + len(whole) - len(data), character_table(), every)
    found[:, :KIND] -= len(before)
    return found[(found[:, START] >= 0) & (found[:, END] <= len(data))]
