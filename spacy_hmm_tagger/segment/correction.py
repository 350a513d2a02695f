"""Corrects the cuts of spaCy's rules by a model's own words.

Around an apostrophe, a hyphen or a full stop, and in scripts with no spaces, it picks the cuts
that make the likeliest words: Maltese "Il-", "kelb", and Welsh "Mae", "'r".
"""

import re
from typing import NamedTuple

import numpy as np

from ..compiled.handles import Handle
from ..compiled.hashing import part_hash
from ..compiled.jit import helper, kernel
from ..data.strings import Strings
from ..orthography.symbols import IDEOGRAPH, KATAKANA, LOWER, SPACE, is_alphanumeric
from .dictionary import Dictionary, entry_of
from .draft import Draft
from .text import ASK, NO, YES, Text

_APOSTROPHE, _HYPHEN, _STOP = b"'-."
_EMOJI_STYLE = 0xFE0F
_MAX_WORD = 32  # characters
# -ln P(an unknown word): once, for each character, and again for each that is punctuation.
_UNKNOWN_COST, _CHARACTER_COST, _PUNCTUATION_COST = 8.0, 2.0, 3.0
_HYPHENATED = re.compile(r"\w-\w")


class Habits(NamedTuple):
    """What a model's words show as a whole."""

    log_total: float
    keeps_hyphens: bool  # whether more words have a hyphen inside than are one


def habits_of(forms: Strings, counts: np.ndarray) -> Habits:
    rows = np.flatnonzero(forms.contains(b"-"))
    inside, alone = (forms.take(rows).test(test) for test in (_HYPHENATED.search, "-".__eq__))
    keeps_hyphens = counts[rows[inside]].sum() > counts[rows[alone]].sum()
    return Habits(float(np.log(counts.sum(dtype=float) + 1)), bool(keeps_hyphens))


@helper
def _is_inner_hyphen(text: Text, i: int) -> bool:
    if text.folded[i] != _HYPHEN:
        return False
    return is_alphanumeric(text.symbols[i - 1]) and is_alphanumeric(text.symbols[i + 1])


@helper
def _is_lone_mark(text: Text, cuts: np.ndarray, i: int) -> bool:
    code = text.folded[i]
    is_mark = code == _APOSTROPHE or code == _HYPHEN or code == _STOP
    return is_mark and cuts[i] and (cuts[i + 1] or text.symbols[i + 1] <= SPACE)


@helper
def _is_open(text: Text, cuts: np.ndarray, gap: int) -> bool:
    """Whether the words may overrule the rules at a gap."""
    if text.forced[gap] != ASK or text.symbols[gap - 1] <= SPACE:
        return False
    if (
        KATAKANA <= text.symbols[gap - 1] <= IDEOGRAPH
        and KATAKANA <= text.symbols[gap] <= IDEOGRAPH
    ):
        return True
    if cuts[gap]:
        return _is_lone_mark(text, cuts, gap) or _is_lone_mark(text, cuts, gap - 1)
    before, after = text.folded[gap - 1], text.folded[gap]
    if after == _STOP:  # spaCy takes any small letter before a full stop for an abbreviation
        return text.symbols[gap - 1] == LOWER and text.symbols[gap - 2] <= SPACE
    return before == _APOSTROPHE or before == _HYPHEN or after == _APOSTROPHE or after == _HYPHEN


@helper
def _choose(
    text: Text,
    dictionary: Dictionary,
    habits: Habits,
    cuts: np.ndarray,
    gaps: np.ndarray,
    costs: np.ndarray,
    previous: np.ndarray,
) -> None:
    """Viterbi from the first gap to the last. An unknown word spans no cut of the rules."""
    costs[0] = 0.0
    for stop in range(1, len(gaps)):
        costs[stop], unknown_cost, spans_cut = np.inf, _UNKNOWN_COST, False
        for first in range(stop - 1, -1, -1):
            if first < stop - 1 and gaps[stop] - gaps[first] > _MAX_WORD:
                break
            for at in range(gaps[first], gaps[first + 1]):
                is_kept = habits.keeps_hyphens and _is_inner_hyphen(text, at)
                is_letter = is_alphanumeric(text.symbols[at]) or is_kept
                unknown_cost += _CHARACTER_COST + _PUNCTUATION_COST * (not is_letter)
            count = entry_of(dictionary, part_hash(text.hashes, gaps[first], gaps[stop]))["as_word"]
            cost = np.inf if spans_cut else unknown_cost
            cost = habits.log_total - np.log(count) if count else cost
            if costs[first] + cost < costs[stop]:
                costs[stop], previous[stop] = costs[first] + cost, first
            gap = gaps[first]
            at_hyphen = first > 0 and (
                _is_inner_hyphen(text, gap) or _is_inner_hyphen(text, gap - 1)
            )
            spans_cut |= cuts[gap] and not (habits.keeps_hyphens and at_hyphen)
    kept = len(gaps) - 1
    for k in range(len(gaps) - 2, 0, -1):
        cuts[gaps[k]] = previous[kept] == k
        kept = k if previous[kept] == k else kept


@kernel
def correct(draft: Handle[Draft], words: Handle[tuple[Dictionary, Habits]]) -> None:
    """Change the cuts in place."""
    (dictionary, habits), text, cuts = words.value, draft.value.text, draft.value.cuts
    for gap in range(1, len(cuts)):
        is_ideographic = text.symbols[gap] == IDEOGRAPH or text.symbols[gap - 1] == IDEOGRAPH
        follows_emoji = text.folded[gap - 1] == _EMOJI_STYLE  # spaCy takes it for a letter
        is_cut = cuts[gap] or is_ideographic or follows_emoji or text.forced[gap] == YES
        cuts[gap] = is_cut and text.forced[gap] != NO
    gaps, n = np.empty(len(cuts), np.int64), 0
    costs, previous = np.empty(len(cuts), np.float64), np.empty(len(cuts), np.int64)
    for gap in range(1, len(cuts) - 1):
        is_space = text.symbols[gap] <= SPACE
        is_open = not is_space and _is_open(text, cuts, gap)
        if is_space or is_open or cuts[gap]:
            gaps[n] = gap
            n += 1
            if not is_open:
                if n > 2:
                    _choose(text, dictionary, habits, cuts, gaps[:n], costs, previous)
                gaps[0], n = gap, int(not is_space)
