"""Prints the lines of CoNLL-U. One kernel takes half the time that joining columns does."""

from typing import NamedTuple

import numpy as np

from ..compiled.jit import helper, kernel, unsigned
from ..data.strings import SHORT_BLOCK, Spans, put_bytes

_TAB, _LINE_FEED, _BLANK, _ZERO = b"\t\n 0"
_ROOM = 32  # for a line's number and separators


class Sentences(NamedTuple):
    starts: np.ndarray
    comments: Spans  # up to "# text = "


class Words(NamedTuple):
    forms: Spans
    lemmas: Spans
    labels: Spans  # all from the tab before UPOS to the one before MISC
    miscs: Spans
    spaces: np.ndarray  # whether one follows the word's token


class Ranges(NamedTuple):
    firsts: np.ndarray  # with one more, beyond all words
    stops: np.ndarray
    forms: Spans
    lines: Spans


@helper
def _put(out: np.ndarray, at: int, cells: Spans, row: int) -> int:
    return put_bytes(out, at, cells.data, cells.starts[unsigned(row)], cells.ends[unsigned(row)])


@helper
def _put_byte(out: np.ndarray, at: int, byte: int) -> int:
    out[unsigned(at)] = byte
    return at + 1


@helper
def _size(cells: Spans) -> int:
    total = 0
    for row in range(len(cells.starts)):
        total += cells.ends[row] - cells.starts[row]
    return total


@helper
def _put_text(
    out: np.ndarray, at: int, words: Words, ranges: Ranges, word: int, stop: int, k: int
) -> int:
    """The tokens up to `stop`, with their spacing. Range k is the next one."""
    while word < stop:
        if word == ranges.firsts[k]:
            at, word, k = _put(out, at, ranges.forms, k), ranges.stops[k], k + 1
        else:
            at, word = _put(out, at, words.forms, word), word + 1
        out[at] = _BLANK
        at += words.spaces[word - 1] & (word < stop)
    return _put_byte(out, at, _LINE_FEED)


@kernel
def print_lines(sentences: Sentences, words: Words, ranges: Ranges) -> np.ndarray:
    room = SHORT_BLOCK + _ROOM * len(words.spaces) + _size(words.forms)
    for cells in (
        sentences.comments,
        words.forms,
        words.lemmas,
        words.labels,
        words.miscs,
        ranges.forms,
        ranges.lines,
    ):
        room += _size(cells)
    out, at, k = np.empty(room, np.uint8), 0, 0
    for sentence in range(len(sentences.starts) - 1):
        first, stop = sentences.starts[sentence], sentences.starts[sentence + 1]
        at = _put(out, at, sentences.comments, sentence)
        at = _put_text(out, at, words, ranges, first, stop, k)
        n_digits, power = 1, 10
        for word in range(first, stop):
            if word == ranges.firsts[k]:
                at, k = _put(out, at, ranges.lines, k), k + 1
            number = word - first + 1
            if number == power:
                n_digits, power = n_digits + 1, power * 10
            for place in range(n_digits - 1, -1, -1):
                out[at + place], number = _ZERO + number % 10, number // 10
            at = _put(out, _put_byte(out, at + n_digits, _TAB), words.forms, word)
            at = _put(out, _put_byte(out, at, _TAB), words.lemmas, word)
            at = _put(out, _put(out, at, words.labels, word), words.miscs, word)
            at = _put_byte(out, at, _LINE_FEED)
        at = _put_byte(out, at, _LINE_FEED)
    return out[:at]
