"""Turns counted windows back into text, and that into examples for the classifiers."""

from typing import NamedTuple

import numpy as np

from ...compiled.hashing import part_hash
from ...compiled.jit import kernel
from ...data.arrays import owners_of, spans
from ...data.strings import join, text_of
from ...data.tally import Tally
from ...errors import require_intact
from ...learning.adagrad import in_steps, shuffled
from ...learning.choices import Choices, Regularisation, fit_choices
from ...orthography.characters import character_table
from ...orthography.symbols import SPACE
from ...orthography.utf8 import code_points
from ..characters import BLANK, EDGE_CODE, EDGE_WIDTH
from ..classifier import GAP_SLOT_BITS, GAP_WEIGHT_STEPS, MAX_GAP_FEATURES, PRIOR_WEIGHT
from ..context import Tokens, has_space_before
from ..dictionary import Dictionary, entry_of
from ..multiwords import rival_features
from ..priors import sentence_prior, token_prior
from ..segmenter import with_fixed_edges
from ..sentences import closing_symbol, sentence_features
from ..text import ASK, Text, analyse
from ..tokens import SCRATCH, core_of, gap_features, token_spans, view_of
from .counts import (
    EDGE_MARK,
    ENDS_SPACED,
    ENDS_TOUCHING,
    IS_MULTIWORD,
    N_GAPS,
    N_NOTES,
    NOTE_BASE,
    SPACED,
    sampling_weights,
)
from .decisions import fit_decisions

_FOR_TOKENS = Regularisation(decay=0.02, dropout=0.25)
_FOR_SENTENCES = Regularisation(decay=0.001, dropout=0.25)
_PRIOR = PRIOR_WEIGHT / GAP_WEIGHT_STEPS
_MIN_SENTENCE_ENDS = 5  # with fewer examples, the prior decides alone
_MAX_GAPS = 400_000  # more examples add time, and hardly any accuracy


def fit_weights(how: Regularisation, *problems: Choices) -> np.ndarray:
    weights = fit_choices(how, 2**GAP_SLOT_BITS, MAX_GAP_FEATURES, *problems)
    return in_steps(weights, GAP_WEIGHT_STEPS)


class WindowText(NamedTuple):
    """Each window is a paragraph of one text."""

    text: Text
    cuts: np.ndarray
    tokens: Tokens
    # By window:
    middles: np.ndarray  # the number of its middle token
    following: np.ndarray  # the mark of the gap after that token
    states: np.ndarray
    is_multiword: np.ndarray
    counts: np.ndarray
    scales: np.ndarray  # how many windows it stands for

    @property
    def importances(self) -> np.ndarray:
        return np.minimum(self.counts, np.sqrt(self.counts)) * self.scales


@kernel
def _unfold(rows: np.ndarray, n_windows: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The code points of the text, where tokens start, and where each window's middle one does."""
    codes, cuts = (
        np.empty(len(rows) + 2 * EDGE_WIDTH, np.int32),
        np.zeros(len(rows) + 2 * EDGE_WIDTH, np.bool_),
    )
    middles = np.empty(n_windows, np.int64)
    n = at = 0
    for window in range(n_windows + 1):
        for _ in range(EDGE_WIDTH):
            cuts[n], codes[n] = True, EDGE_CODE
            n += 1
        cuts[n], gap = True, 0
        while window < n_windows and rows[at + N_NOTES]:
            code = rows[at]
            if code == SPACED or code == ENDS_SPACED or code > EDGE_MARK:
                codes[n] = code if code > EDGE_MARK else BLANK
                n += codes[n] != BLANK or codes[n - 1] != BLANK and codes[n - 1] != EDGE_CODE
            if code <= EDGE_MARK:
                cuts[n], gap = True, gap + 1
                middles[window] = n if gap == 2 else middles[window]
            at += 1
        n -= window < n_windows and codes[n - 1] == BLANK
        at += N_NOTES + 1
    return codes[:n], cuts[:n], middles


@kernel
def text_and_tokens(codes: np.ndarray, cuts: np.ndarray, table: np.ndarray) -> tuple[Text, Tokens]:
    text = analyse(codes, table)
    return text, token_spans(text.symbols, cuts, np.arange(len(codes)))


def text_of_windows(windows: Tally) -> WindowText:
    rows = code_points(text_of(join([windows.strings, "\0"]).data))
    ends, found = np.flatnonzero(rows == 0), np.flatnonzero((rows > 0) & (rows <= EDGE_MARK))
    whole = np.array_equal(found.searchsorted(ends), N_GAPS * np.arange(1, len(ends) + 1))
    require_intact(whole and not (rows == EDGE_CODE).any(), "a window has the wrong gaps")
    marks, notes = found.reshape(-1, N_GAPS), rows[ends[:, None] - np.array([2, 1])] - NOTE_BASE
    has_middle = (marks[:, 2] > marks[:, 1] + 1) & (rows[marks[:, 1] + 1] > BLANK)
    has_next = (rows[marks[:, 2]] == EDGE_MARK) | (rows[marks[:, 2] + 1] > BLANK)
    require_intact(
        (has_middle & has_next & (marks[:, 3] < ends - N_NOTES)).all(), "a window is cut"
    )

    codes, cuts, middles = _unfold(rows, len(windows))
    text, tokens = text_and_tokens(codes, cuts, character_table())
    return WindowText(
        text,
        cuts,
        tokens,
        middles=np.minimum(tokens.starts.searchsorted(middles), len(tokens.starts) - 1),
        following=rows[marks[:, 2]],
        states=notes[:, 0].astype(np.int64),
        is_multiword=notes[:, 1] == IS_MULTIWORD,
        counts=windows.counts,
        scales=sampling_weights(windows.strings),
    )


@kernel
def _gap_features(
    text: Text,
    decisions: np.ndarray,
    dictionary: Dictionary,
    cuts: np.ndarray,
    gaps: np.ndarray,
    counts: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    starts, features = (
        np.zeros(len(gaps) + 1, np.int64),
        np.empty(len(gaps) * MAX_GAP_FEATURES, np.int32),
    )
    scratch = np.empty(SCRATCH, np.int64)
    for i in range(len(gaps)):
        own = features[starts[i] :]
        start, end, _ = core_of(text, gaps[i])
        view = view_of(text, gaps[i], start, end)
        n = gap_features(text, view, decisions, dictionary, gaps[i], cuts, counts[i], own, scratch)
        starts[i + 1] = starts[i] + n
    return starts, features


def fit_tokens(examples: WindowText, dictionary: Dictionary) -> tuple[np.ndarray, np.ndarray]:
    """A window teaches the gaps inside its middle token, and the one after it."""
    text, tokens, middles = examples.text, examples.tokens, examples.middles
    has_next = examples.following != EDGE_MARK
    lasts = np.where(has_next, np.append(tokens.starts, 0)[middles + 1], tokens.ends[middles] - 1)
    sizes = np.maximum(lasts - tokens.starts[middles], 0)
    gaps, windows = spans(tokens.starts[middles] + 1, sizes), owners_of(sizes)
    is_free = (text.symbols[gaps] > SPACE) & (text.forced[gaps] == ASK)
    gaps, windows = gaps[is_free], windows[is_free]
    is_spaced = (text.symbols[gaps - 1] == SPACE).astype(np.int64)
    pairs = (is_spaced, text.symbols[gaps - 1 - is_spaced], text.symbols[gaps])
    answers, evidence = examples.cuts[gaps], (examples.counts * examples.scales)[windows]
    decisions = with_fixed_edges(fit_decisions(pairs, answers, evidence, token_prior()))

    asked = np.flatnonzero(decisions[pairs] == ASK)
    asked = np.sort(shuffled(asked, 0)[:_MAX_GAPS])
    windows, offsets = windows[asked], np.where(token_prior()[pairs][asked], _PRIOR, -_PRIOR)
    found = _gap_features(
        text, decisions, dictionary, examples.cuts, gaps[asked], examples.counts[windows]
    )
    choices = Choices.yes_or_no(*found, offsets, answers[asked], examples.importances[windows])
    return decisions, fit_weights(_FOR_TOKENS, choices)


@kernel
def _symbols_around(text: Text, tokens: Tokens, lasts: np.ndarray) -> np.ndarray:
    found = np.empty((3, len(lasts)), np.int64)
    for i in range(len(lasts)):
        found[0, i] = has_space_before(tokens, lasts[i] + 1)
        found[1, i] = closing_symbol(text, tokens, lasts[i])
        found[2, i] = text.symbols[tokens.starts[lasts[i] + 1]]
    return found


@kernel
def _sentence_features(
    text: Text,
    tokens: Tokens,
    dictionary: Dictionary,
    lasts: np.ndarray,
    states: np.ndarray,
    counts: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    starts, features = (
        np.zeros(len(lasts) + 1, np.int64),
        np.empty(len(lasts) * MAX_GAP_FEATURES, np.int32),
    )
    for i in range(len(lasts)):
        own = features[starts[i] :]
        n = sentence_features(text, tokens, dictionary, lasts[i], states[i], counts[i], own)
        starts[i + 1] = starts[i] + n
    return starts, features


def fit_sentences(examples: WindowText, dictionary: Dictionary) -> tuple[np.ndarray, np.ndarray]:
    text, tokens, following = examples.text, examples.tokens, examples.following
    is_end = (following == ENDS_TOUCHING) | (following == ENDS_SPACED)
    has_next = (following != EDGE_MARK) & (examples.middles + 1 < len(tokens.starts))
    windows = np.flatnonzero(has_next & (is_end.sum() >= _MIN_SENTENCE_ENDS))
    pairs = tuple(_symbols_around(text, tokens, examples.middles[windows]))
    evidence = (examples.counts * examples.scales)[windows]
    decisions = fit_decisions(pairs, is_end[windows], evidence, sentence_prior())

    is_asked = decisions[pairs] == ASK
    windows, offsets = (
        windows[is_asked],
        np.where(sentence_prior()[pairs][is_asked], _PRIOR, -_PRIOR),
    )
    lasts, states, counts = (
        a[windows] for a in (examples.middles, examples.states, examples.counts)
    )
    found = _sentence_features(text, tokens, dictionary, lasts, states, counts)
    choices = Choices.yes_or_no(*found, offsets, is_end[windows], examples.importances[windows])
    return decisions, fit_weights(_FOR_SENTENCES, choices)


@kernel
def _rival_features(
    text: Text, tokens: Tokens, dictionary: Dictionary, middles: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The windows whose middle tokens have rival readings, and their features."""
    windows, n = np.empty(len(middles), np.int64), 0
    for window in range(len(middles)):
        key = part_hash(text.hashes, tokens.starts[middles[window]], tokens.ends[middles[window]])
        windows[n] = window
        n += entry_of(dictionary, key)["has_rival"]
    starts, features = np.zeros(n + 1, np.int64), np.empty(n * MAX_GAP_FEATURES, np.int32)
    for i in range(n):
        token, own = middles[windows[i]], features[starts[i] :]
        starts[i + 1] = starts[i] + rival_features(
            text, tokens, dictionary, token, counts[windows[i]], own
        )
    return windows[:n], starts, features


def rival_choices(examples: WindowText, dictionary: Dictionary) -> Choices:
    windows, starts, features = _rival_features(
        examples.text, examples.tokens, dictionary, examples.middles, examples.counts
    )
    answers, importances = examples.is_multiword[windows], examples.importances[windows]
    return Choices.yes_or_no(starts, features, np.zeros(len(windows)), answers, importances)
