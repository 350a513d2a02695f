"""What the segmenter counts: tokens with their words, and windows of neighbouring tokens.

A window is one string: a token, its two neighbours, a few characters of the next two, a mark for
each of the four gaps between them, and two characters of notes on the middle token.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...compiled.jit import kernel
from ...data.arrays import spans, starts_of
from ...data.batch import DOCUMENT, PARAGRAPH, Batch
from ...data.strings import NO_STRINGS, Strings, concatenate, join, join_runs
from ...data.surface import surface_of
from ...data.tally import Tally
from ...orthography.characters import NOT_LOWER_CASE, character, character_table, properties_of
from ...orthography.normalising import normalised
from ...orthography.symbols import IS_CLOSER, IS_TERMINAL
from ...orthography.utf8 import decode
from ..context import OUTER_CHARACTERS
from ..sentences import advance

# The marks of a gap are these code points. Where an edge is, nothing beyond it is shown.
TOUCHING, SPACED, ENDS_TOUCHING, ENDS_SPACED, EDGE_MARK = range(1, 6)
N_GAPS, N_NOTES = 4, 2
NOTE_BASE = 0x30  # makes each note a printable character
IS_MULTIWORD, IS_PLAIN = 1, 2  # the bits of the second note; the first is the sentence's state
WORD_MARK = "\x01"  # stands before each word of a multiword token

# Beyond so many, only the windows with the lowest hashes are kept. Sums of such samples are exact.
# A plain window has a lower-case word between spaces, with another after it in its sentence.
MAX_WINDOWS = {False: 180_000, True: 30_000}

_MARGIN = 2
_MARKS = Strings.of_bytes([bytes([code]) for code in range(EDGE_MARK + 1)])
_NOTES = Strings.of_bytes([bytes([NOTE_BASE + note]) for note in range(64)])
_CONTROLS_AND_SPACES = re.compile(r"[\x00-\x20\x7f-\x9f\s]+")


class Run(NamedTuple):
    """Consecutive tokens. Those from `first` up to `stop` are to be counted."""

    tokens: Strings
    gaps: np.ndarray  # the mark of the gap before each
    states: np.ndarray
    is_multiword: np.ndarray
    first: int = 0
    stop: int = 0

    def tail(self, start: int) -> "Run":
        tokens = self.tokens.part(start, len(self.gaps)).packed()
        return Run(tokens, self.gaps[start:], self.states[start:], self.is_multiword[start:])


@kernel
def _read_tokens(
    data: bytes,
    starts: np.ndarray,
    ends: np.ndarray,
    sentence_starts: np.ndarray,
    table: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The state of its sentence after each token, and whether each sentence has a terminal mark."""
    states = np.empty(len(starts), np.int64)
    is_terminated = np.empty(len(sentence_starts) - 1, np.bool_)
    for sentence in range(len(is_terminated)):
        state, terminated = 0, False
        for token in range(sentence_starts[sentence], sentence_starts[sentence + 1]):
            symbol = character(table, decode(data, starts[token])[0])["symbol"]
            state = states[token] = advance(state, token + 1 - sentence_starts[sentence], symbol)
            terminated = IS_TERMINAL[symbol] or terminated and IS_CLOSER[symbol]
        is_terminated[sentence] = terminated
    return states, is_terminated


def as_written(strings: Strings) -> Strings:
    """As reading a text would leave them: normalised, with single spaces, and never empty."""
    distinct, codes = normalised(strings).factorized()
    odd = np.flatnonzero((properties_of(distinct) & NOT_LOWER_CASE > 0) | (distinct.sizes == 0))
    tidy = distinct.take(odd).map(
        lambda text: _CONTROLS_AND_SPACES.sub(" ", text).strip() or "\ufffd"
    )
    return distinct.packed().replaced(odd, tidy).packed().take(codes)


_NONE = np.zeros(0, np.int64)


class Neighbourhoods:
    """Gives each batch of a corpus the tokens around it, since windows reach across batches."""

    def __init__(self) -> None:
        self._held = Run(NO_STRINGS, _NONE, _NONE, _NONE)
        self._spaced = self._terminated = False  # of the last token so far

    def _run_of(self, batch: Batch) -> Run:
        surface = surface_of(batch)
        tokens, bounds = as_written(surface.forms), np.unique(surface.sentence_starts)
        states, is_terminated = _read_tokens(*tokens.spans, bounds, character_table())
        gaps = TOUCHING + np.append(self._spaced, surface.spaces[:-1])
        gaps[bounds[:-1]] += ENDS_TOUCHING - TOUCHING
        if batch.openings is not None:
            openings = batch.openings[np.diff(batch.sentence_starts) > 0]
            gaps[bounds[:-1][openings >= PARAGRAPH]] = ENDS_SPACED
            # The end of a heading teaches nothing: in running text, a blank line shows it.
            after_heading = ~np.append(self._terminated, is_terminated[:-1])
            is_edge = (openings == DOCUMENT) | (openings == PARAGRAPH) & after_heading
            gaps[bounds[:-1][is_edge]] = EDGE_MARK
        self._spaced, self._terminated = surface.spaces[-1], is_terminated[-1]
        return Run(tokens, gaps, states, np.diff(surface.word_starts) > 1)

    def add(self, batch: Batch) -> Run | None:
        """The last tokens of a batch wait for the next one, or for `finish`."""
        if len(batch) == 0:
            return None
        if batch.spaces is None:
            return self.finish()
        held, new = self._held, self._run_of(batch)
        pairs = zip(held[1:4], new[1:4], strict=True)
        gaps, states, is_multiword = (np.append(old, more) for old, more in pairs)
        run = Run(concatenate([held.tokens, new.tokens]), gaps, states, is_multiword)
        stop = max(len(run.gaps) - _MARGIN, held.first)
        kept = max(stop - _MARGIN, 0)
        self._held = run.tail(kept)._replace(first=stop - kept)
        return run._replace(first=held.first, stop=stop)

    def finish(self) -> Run:
        run = self._held._replace(stop=len(self._held.gaps))
        self._held = run.tail(run.stop)
        return run


def _windows(run: Run) -> Strings:
    middle, n = np.arange(run.first, run.stop), len(run.gaps)
    gaps = np.concatenate([[EDGE_MARK] * 2, run.gaps[1:], [EDGE_MARK] * 2])  # before token i - 1
    outer_left, left, right, outer_right = (gaps[middle + k] for k in range(N_GAPS))
    outer_left = np.where(left == EDGE_MARK, EDGE_MARK, outer_left)
    outer_right = np.where(right == EDGE_MARK, EDGE_MARK, outer_right)
    tokens = concatenate([run.tokens, Strings.of([""])])

    def shown(offset: int, gap: np.ndarray) -> Strings:
        return tokens.take(np.where(gap == EDGE_MARK, n, middle + offset))

    is_lower = properties_of(tokens) & NOT_LOWER_CASE == 0
    is_plain = is_lower[middle] & is_lower[middle + 1] & (left == SPACED) & (right == SPACED)
    is_multiword = run.is_multiword[middle] > 0
    return join(
        [
            *(clipped(shown(-2, outer_left), -OUTER_CHARACTERS), _MARKS.take(outer_left)),
            *(shown(-1, left), _MARKS.take(left)),
            *(tokens.take(middle), _MARKS.take(right)),
            *(shown(1, right), _MARKS.take(outer_right)),
            clipped(shown(2, outer_right), OUTER_CHARACTERS),
            _NOTES.take(run.states[middle]),
            _NOTES.take(np.where(is_multiword, IS_MULTIWORD, IS_PLAIN * is_plain)),
        ]
    )


@kernel
def _clip(data: bytes, starts: np.ndarray, ends: np.ndarray, size: int) -> np.ndarray:
    """Where the first `size` characters end; or, if it is negative, where the last ones start."""
    places = np.empty(len(starts), np.int64)
    for i in range(len(starts)):
        at, limit, step = (starts[i], ends[i], 1) if size > 0 else (ends[i], starts[i], -1)
        for _ in range(abs(size)):
            at += step * (at != limit)
            while at != limit and data[at] & 0xC0 == 0x80:
                at += step
        places[i] = at
    return places


def clipped(strings: Strings, size: int) -> Strings:
    data, starts, ends = strings.spans
    places = _clip(data, starts, ends, size)
    return Strings(data, starts, places) if size > 0 else Strings(data, places, ends)


def _tokens_with_words(batch: Batch) -> Strings:
    surface, (firsts, stops, _) = surface_of(batch), batch.multiwords
    words = join([WORD_MARK, as_written(batch.words.take(spans(firsts, stops - firsts)))])
    rows, tokens = surface.word_starts.searchsorted(firsts), as_written(surface.forms)
    return tokens.replaced(
        rows, join([tokens.take(rows), join_runs(words, starts_of(stops - firsts))])
    )


def plain_windows(windows: Strings) -> np.ndarray:
    data, _, ends = windows.spans
    return np.frombuffer(data, np.uint8)[ends - 1] == NOTE_BASE + IS_PLAIN


def _positions(windows: Strings) -> np.ndarray:
    """A hash of each window, from 0 to 1."""
    return windows.hashes() / 2.0**64 + 0.5


def _sampled(windows: Tally) -> Tally:
    is_plain, positions = plain_windows(windows.strings), _positions(windows.strings)
    kept = np.ones(len(windows), bool)
    for plain, limit in MAX_WINDOWS.items():
        if len(own := positions[is_plain == plain]) > limit:
            kept &= (is_plain != plain) | (positions <= np.partition(own, limit - 1)[limit - 1])
    return windows if kept.all() else windows.take(np.flatnonzero(kept))


def sampling_weights(windows: Strings) -> np.ndarray:
    """How many windows of the corpus each kept one stands for."""
    is_plain, positions, weights = (
        plain_windows(windows),
        _positions(windows),
        np.ones(len(windows)),
    )
    for plain, limit in MAX_WINDOWS.items():
        if np.count_nonzero(own := is_plain == plain) >= limit:
            weights[own] = 1 / positions[own].max()
    return weights


@dataclass(frozen=True)
class SegmentCounts:
    tokens: Tally  # a multiword token is followed by its words
    windows: Tally

    def __len__(self) -> int:
        return len(self.tokens) + len(self.windows)

    @classmethod
    def of(cls, batch: Batch, run: Run | None) -> "SegmentCounts":
        tokens = NO_STRINGS if batch.spaces is None else _tokens_with_words(batch)
        return cls(Tally.of(tokens), Tally.of(NO_STRINGS if run is None else _windows(run)))

    @classmethod
    def sum(cls, parts: Sequence["SegmentCounts"]) -> "SegmentCounts":
        windows = _sampled(Tally.sum([part.windows for part in parts]))
        return cls(Tally.sum([part.tokens for part in parts]), windows)

    def in_order(self) -> "SegmentCounts":
        return SegmentCounts(self.tokens.in_order(), self.windows.in_order())

    def weighted(self, weight: float) -> "SegmentCounts":
        return SegmentCounts(self.tokens.weighted(weight), self.windows.weighted(weight))


def with_runs(batches: Iterable[Batch]) -> Iterator[tuple[Batch, Run | None]]:
    neighbourhoods = Neighbourhoods()
    for batch in batches:
        yield batch, neighbourhoods.add(batch)
    yield Batch.of_sentences([]), neighbourhoods.finish()
