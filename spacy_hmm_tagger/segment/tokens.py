"""Decides at each gap whether a token ends there. See Neubig, Nakata and Mori (2011).

The *core* of a run between spaces is the run less the marks at its ends. A gap inside a core sees
only the core, as if between two unknown words, so a word is cut alike wherever it stands.
"""

from typing import NamedTuple

import numpy as np

from ..compiled.hashing import extend, part_hash
from ..compiled.jit import helper, indexes, inlined, int64, unsigned
from ..orthography.symbols import DIGIT, EDGE, IDEOGRAPH, KATAKANA, LOWER, SPACE, is_alphanumeric
from .characters import BLANK
from .classifier import MAX_GAP_FEATURES, PRIOR_WEIGHT, GapModel, add, both, score
from .context import Tokens
from .dictionary import Dictionary, entry_of, frequency_band
from .places import all_skipped, places_left
from .text import ASK, NO, YES, Text, left_of

_REACH = 3  # characters to each side, for the n-grams
_MAX_RUN = 12  # characters to each side, for the runs
_MAX_PIECES, _MAX_TOKEN = 3, 24  # how far to each side known tokens are looked for
_APOSTROPHE, _STOP, _HYPHEN = b"'.-"
SCRATCH = 2 * (_MAX_PIECES + 1)

# The names of the features start here, by group.
_CHARACTERS, _SYMBOLS, _RUNS, _KNOWN = 0, 100, 200, 300


@helper
def decision_at(text: Text, decisions: np.ndarray, gap: int) -> int:
    left, right = unsigned(left_of(text, gap)), unsigned(gap)
    if text.forced[right] != ASK:
        return int64(text.forced[right])
    return int64(decisions[int64(left + 1 < gap), text.symbols[left], text.symbols[right]])


@helper
def core_of(text: Text, at: int) -> tuple[int, int, int]:
    """Of the run that holds a character: its core's start and end, and its own end."""
    start = end = at
    while text.symbols[start - 1] > SPACE:
        start -= 1
    while text.symbols[end] > SPACE:
        end += 1
    run_end = end
    while start < end and not is_alphanumeric(text.symbols[start]):
        start += 1
    while start < end and not is_alphanumeric(text.symbols[end - 1]):
        end -= 1
    return start, end, run_end


class View(NamedTuple):
    """The characters that a gap may see."""

    start: int
    end: int


@helper
def _is_unspaced(symbol: int) -> bool:
    return KATAKANA <= symbol <= IDEOGRAPH


@helper
def view_of(text: Text, gap: int, start: int, end: int) -> View:
    """`start` and `end` are those of its run's core."""
    is_spaced_script = not _is_unspaced(text.symbols[gap - 1]) and not _is_unspaced(
        text.symbols[gap]
    )
    return (
        View(start, end) if start < gap < end and is_spaced_script else View(0, len(text.symbols))
    )


@helper
def _seen(text: Text, view: View, at: int) -> tuple[int, int]:
    """A character and its symbol."""
    if view.start <= at < view.end:
        return int64(text.folded[unsigned(at)]), int64(text.symbols[unsigned(at)])
    return (BLANK, SPACE) if at == view.start - 1 or at == view.end else (0, LOWER)


@helper
def _add_ngrams(text: Text, view: View, gap: int, features: np.ndarray, n: int) -> int:
    """Of up to three characters, and of up to four symbols."""
    left = left_of(text, gap)
    for first in range(2 * _REACH):
        characters = symbols = gap - left
        for size in range(1, min(4, 2 * _REACH - first) + 1):
            place = first + size - 1 - _REACH
            at = gap + place if place >= 0 else left + 1 + place
            code, symbol = _seen(text, view, at)
            characters, symbols = extend(characters, code), extend(symbols, symbol)
            if size < 4:
                n = add(features, n, _CHARACTERS + 8 * first + size, characters)
            if size > 1:
                n = add(features, n, _SYMBOLS + 8 * first + size, symbols)
    return n


@helper
def _read_run(text: Text, view: View, at: int, step: int) -> tuple[int, int, int, int]:
    """Going from a character to the next space: its text, its shape, the text up to the end of
    the first word on the way, and the symbol beyond the space."""
    run = shape = word = 0
    previous, in_word, past_word = -1, False, False
    for _ in range(_MAX_RUN):
        code, symbol = _seen(text, view, at)
        if symbol <= SPACE:
            return run, shape, word, _seen(text, view, at + step)[1] if symbol == SPACE else EDGE
        past_word |= in_word and not is_alphanumeric(symbol)
        in_word |= is_alphanumeric(symbol)
        run = extend(run, code)
        word = word if past_word else run
        shape = shape if symbol == previous else extend(shape, symbol)
        previous, at = symbol, at + step
    return 0, shape, word, -1


@helper
def _add_runs(text: Text, view: View, gap: int, features: np.ndarray, n: int) -> int:
    left = left_of(text, gap)
    left_run, left_shape, left_word, _ = _read_run(text, view, left, -1)
    right_run, right_shape, right_word, beyond = _read_run(text, view, gap, 1)
    name, near_left, near_right = _RUNS + 20 * (gap - left), text.folded[left], text.folded[gap]
    n = add(features, n, name, both(left_run, text.symbols[gap]))
    n = add(features, n, name + 1, both(right_run, text.symbols[left]))
    n = add(features, n, name + 2, both(left_word, near_right))
    n = add(features, n, name + 3, both(right_word, near_left))
    n = add(features, n, name + 4, both(left_word, right_word))
    n = add(features, n, name + 5, both(left_shape, right_shape))
    n = add(features, n, name + 6, both(left_shape, near_right))
    n = add(features, n, name + 7, both(right_shape, beyond))
    n = add(features, n, name + 8, both(both(left_shape, right_shape), beyond))
    n = add(features, n, name + 9, left_word)
    return add(features, n, name + 10, right_word)


@helper
def _find_limits(
    text: Text, view: View, decisions: np.ndarray, gap: int, step: int, limits: np.ndarray
) -> int:
    """List the nearest gaps to one side at which a token may end. Returns how many."""
    n, at = 0, gap + step
    while n < _MAX_PIECES and abs(at - gap) <= _MAX_TOKEN:
        is_outermost = at == view.start or at == view.end or text.symbols[at] == EDGE
        if is_outermost or text.symbols[at] != SPACE:
            decision = YES if is_outermost else decision_at(text, decisions, at)
            limits[n] = at
            n += decision != NO
            if decision == YES:
                break
        at += step
    return n


@helper
def _band(
    text: Text, dictionary: Dictionary, start: int, stop: int, gold: np.ndarray, own: float
) -> int:
    """How well the token from one gap to another is known."""
    count = entry_of(dictionary, part_hash(text.hashes, start, left_of(text, stop) + 1))["as_token"]
    is_own = own > 0 and gold[start] and (gold[stop] or text.symbols[stop] == SPACE)
    for inner in range(start + 1, stop if is_own else 0):
        is_own &= not gold[inner]
    return frequency_band(count - own * is_own)


@helper
def gap_features(
    text: Text,
    view: View,
    decisions: np.ndarray,
    dictionary: Dictionary,
    gap: int,
    cuts: np.ndarray,
    own: float,
    features: np.ndarray,
    scratch: np.ndarray,
) -> int:
    """`cuts` marks where tokens start: up to the gap, or in training everywhere.

    There `own` is the example's count, which does not make its own tokens known.
    """
    n = _add_runs(text, view, gap, features, _add_ngrams(text, view, gap, features, 0))
    starts, stops = scratch[: SCRATCH // 2], scratch[SCRATCH // 2 :]
    n_starts = _find_limits(text, view, decisions, gap, -1, starts)
    n_stops = _find_limits(text, view, decisions, gap, 1, stops)
    ending = starting = across = 0  # the longest known token of each kind, and its band
    so_far = _MAX_PIECES  # pieces back to the last cut
    for k in range(n_starts - 1, -1, -1):
        so_far = k if cuts[starts[k]] or starts[k] == view.start else so_far
    for k in range(n_stops):
        band = _band(text, dictionary, gap, stops[k], cuts, own)
        n = add(features, n, _KNOWN, 4 * k + band)
        starting = 4 * k + band if band else starting
    for k in range(n_starts):
        band = _band(text, dictionary, starts[k], gap, cuts, own)
        n = add(features, n, _KNOWN + 1 + (k == so_far), 4 * k + band)
        ending = 4 * k + band if band else ending
        for j in range(min(n_stops, _MAX_PIECES + 1 - k)):
            band = _band(text, dictionary, starts[k], stops[j], cuts, own)
            n = add(features, n, _KNOWN + 3 + (k == so_far), 16 * k + 4 * j + band)
            across = max(across, 4 * (k + j) + band) if band else across
    pair = both(text.symbols[left_of(text, gap)], text.symbols[gap])
    n = add(features, n, _KNOWN + 5, both(both(ending, starting), across))
    n = add(features, n, _KNOWN + 6, both(both(ending > 0, starting > 0), both(across > 0, pair)))
    n = add(features, n, _KNOWN + 7, both(both(so_far, across), starting >> 2))
    return add(features, n, _KNOWN + 8, both(so_far, text.folded[gap]))


@helper
def _free_mark(
    text: Text, model: GapModel, dictionary: Dictionary, cuts: np.ndarray, i: int, step: int
) -> None:
    """Cut marks off the edge of an unknown token. They start at i, and lead away by `step`."""
    outer, inner = i, i - step
    while (
        text.symbols[outer + step] > DIGIT
        and not cuts[max(outer, outer + step)]
        and abs(outer - i) < _MAX_TOKEN
    ):
        outer += step
    beyond = outer + step
    if text.symbols[beyond] > SPACE and not cuts[max(outer, beyond)]:
        return  # they join two parts of the token
    while text.symbols[beyond] > DIGIT and abs(beyond - i) < _MAX_TOKEN:
        beyond += step
    is_inside = is_alphanumeric(text.symbols[beyond]) and not _is_unspaced(text.symbols[beyond])
    while (
        text.symbols[inner - step] > SPACE
        and not cuts[max(inner, inner - step)]
        and abs(inner - i) < _MAX_TOKEN
    ):
        inner -= step
    while not is_alphanumeric(text.symbols[inner]):
        inner += step
    gap, start, end = max(i, i - step), min(inner, outer), max(inner, outer) + 1
    is_one_stop = text.folded[i] == _STOP and outer == i
    is_usual = is_one_stop and step > 0 or text.symbols[i - step] == DIGIT  # as in "20%"
    is_usual |= decision_at(text, model.decisions, gap) == NO
    is_habit = text.folded[i] == _HYPHEN and dictionary.edge_hyphens[int64(step > 0)]
    count = entry_of(dictionary, part_hash(text.hashes, start, end))["as_token"]
    is_habit &= not is_inside or text.symbols[i - step] == LOWER
    cuts[gap] = count <= is_inside and not is_habit and (is_inside or not is_usual)


@inlined
def find_cuts(text: Text, model: GapModel, dictionary: Dictionary) -> np.ndarray:
    """Marks the characters at which a token starts."""
    symbols, n_gaps = text.symbols, len(text.symbols)
    cuts, is_idle = np.zeros(n_gaps, np.bool_), all_skipped(n_gaps)
    # Most gaps lie between small letters. This loop finds them many at a time.
    joins_letters = model.decisions[0, LOWER, LOWER] == NO
    for at in indexes(1, n_gaps):
        is_inside = (symbols[unsigned(at - 1)] == LOWER) & (symbols[at] == LOWER) & joins_letters
        is_idle[at] = (is_inside | (symbols[at] <= SPACE)) & (text.forced[at] != YES)
    features, scratch = np.empty(MAX_GAP_FEATURES, np.int32), np.empty(SCRATCH, np.int64)
    start = end = run_end = 0
    gaps = np.empty(n_gaps, np.int32)
    for k in range(places_left(is_idle, gaps)):
        gap = int64(gaps[k])
        decision = decision_at(text, model.decisions, gap)
        cuts[unsigned(gap)] = decision == YES
        if decision != ASK:
            continue
        if gap >= run_end:
            start, end, run_end = core_of(text, gap)
        view, left = view_of(text, gap, start, end), left_of(text, gap)
        n = gap_features(text, view, model.decisions, dictionary, gap, cuts, 0.0, features, scratch)
        usual = model.prior[gap - 1 - left, text.symbols[left], text.symbols[gap]]
        cuts[gap] = score(model.weights, features, n) + PRIOR_WEIGHT * (2 * usual - 1) > 0
    for i in text.marks:
        for step in (-1, 1):
            gap = max(i, i - step)
            is_open = not cuts[gap] and text.forced[gap] == ASK and text.folded[i] != _APOSTROPHE
            if is_open and is_alphanumeric(text.symbols[i - step]):
                _free_mark(text, model, dictionary, cuts, i, step)
    return cuts


@inlined
def token_spans(symbols: np.ndarray, cuts: np.ndarray, byte_starts: np.ndarray) -> Tokens:
    """Each token's first character, and the one after its last.

    No token starts inside what was one character, and one always starts a paragraph.
    """
    goes_on = all_skipped(len(cuts))
    for i in range(1, len(cuts)):
        is_cut = cuts[i] & (byte_starts[i] != byte_starts[i - 1]) | (symbols[i - 1] == EDGE)
        is_cut |= cuts[i] & (symbols[i - 1] == SPACE)
        goes_on[i] = not is_cut & (symbols[i] > SPACE)
    starts, ends = np.empty(len(cuts) + 1, np.int64), np.empty(len(cuts) + 1, np.int64)
    n = places_left(goes_on, starts)
    starts[n] = len(cuts)
    for token in range(n):
        end = starts[token + 1] - (symbols[unsigned(starts[token + 1] - 1)] <= SPACE)
        while symbols[unsigned(end - 1)] <= SPACE:
            end -= 1
        ends[token] = end
    return Tokens(starts[:n], ends[:n])
