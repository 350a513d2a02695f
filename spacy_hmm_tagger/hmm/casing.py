"""Finds the stretches of text whose letter case says nothing about their words.

A small Markov chain over four modes of writing runs beside the tags. In the three modes other
than ordinary writing, a word is scored as its case-folded form.
"""

import numpy as np

from ..compiled.jit import float64, helper, indexes, int64, unsigned
from ..orthography.spelling import CAPITAL, IN_CAPITALS, IN_LOWER_CASE, INITIAL, MIXED, UNCASED
from .queries import ALONE, NO_QUERY, query_kind

ORDINARY, ALL_LOWER, ALL_UPPER, TITLE = range(4)
MODES = 4
MODE_NAMES = ("ordinary", "lower case", "capitals", "title case")

_SWITCH = 3e-4
START_COSTS = -np.log([0.82, 0.07, 0.05, 0.06])
SWITCH_COST = -np.log(_SWITCH)
STAY_COST = -np.log1p(-(MODES - 1) * _SWITCH)

# -ln P(letter case | mode). Ordinary writing takes it from the word's counts instead.
CASE_COSTS = np.full((MODES, 6), np.inf)
CASE_COSTS[:, UNCASED] = CASE_COSTS[ORDINARY] = 0
CASE_COSTS[ALL_LOWER, IN_LOWER_CASE] = CASE_COSTS[ALL_UPPER, [IN_CAPITALS, INITIAL]] = 0
CASE_COSTS[TITLE, [CAPITAL, INITIAL, IN_LOWER_CASE, IN_CAPITALS, MIXED]] = -np.log(
    [0.85, 0.85, 0.1, 0.04, 0.01]
)
# -ln P(letter case) of a word that no count describes, by case.
NEW_CASE_COSTS = np.array([0.0, 0.7, 1.0, 1.0, 2.5, 3.0])
# Titles leave only short words in lower case.
SHORT_WORD = 3
LONG_LOWER_IN_TITLE_COST = 3.0
# In ordinary writing, a word's place bounds how much its case surprises. By (place, case):
_AFTER_WORD, _AFTER_PUNCTUATION, _OPENS_SENTENCE = range(3)
_LEAST_SURPRISE, _MOST_SURPRISE = np.full((3, 6), -np.inf), np.full((3, 6), np.inf)
_LEAST_SURPRISE[:, IN_LOWER_CASE] = _LEAST_SURPRISE[:, UNCASED] = _MOST_SURPRISE[:, UNCASED] = 0
_LEAST_SURPRISE[_OPENS_SENTENCE, IN_LOWER_CASE] = 3.0
_MOST_SURPRISE[_AFTER_PUNCTUATION:, [CAPITAL, INITIAL]] = 0.5


@helper
def choose_modes(tokens: np.ndarray, first: int, stop: int) -> None:
    """Viterbi over the modes of one sentence. It has no branch to mispredict."""
    ordinary, lower = START_COSTS[ORDINARY], START_COSTS[ALL_LOWER]
    upper, title = START_COSTS[ALL_UPPER], START_COSTS[TITLE]
    query = query_kind(tokens, first, stop)
    lacks_no_capital = query == ALONE or query and tokens[first]["form"] >= 0
    best, leader, place = ordinary, ORDINARY, _AFTER_WORD if lacks_no_capital else _OPENS_SENTENCE
    for i in indexes(first, stop):
        token = tokens[i]
        case, switched = token["case"], best + SWITCH_COST
        stays = (ordinary <= switched) << ORDINARY | (lower <= switched) << ALL_LOWER
        stays |= (upper <= switched) << ALL_UPPER | (title <= switched) << TITLE
        token["stays"], token["leader"] = stays, leader

        surprise = max(float64(token["surprise"]), _LEAST_SURPRISE[place, case])
        ordinary = min(ordinary, switched) + min(surprise, _MOST_SURPRISE[place, case])
        lower = min(lower, switched) + CASE_COSTS[ALL_LOWER, case]
        upper = min(upper, switched) + CASE_COSTS[ALL_UPPER, case]
        title = min(title, switched) + CASE_COSTS[TITLE, case]
        title += LONG_LOWER_IN_TITLE_COST * (token["is_long"] & (case == IN_LOWER_CASE))
        place = int64(case == UNCASED)

        best = min(min(ordinary, lower), min(upper, title))
        leader = (ordinary > best) * (1 + (lower > best) * (1 + (upper > best)))

    mode = leader
    for i in range(stop - 1, first - 1, -1):
        token = tokens[unsigned(i)]
        token["mode"], token["caseless"], token["query"] = mode, False, query
        if query != ALONE and token["form"] < 0:  # an unseen word may well be a name
            token["query"] = NO_QUERY
        if mode != ORDINARY:
            known_acronym = mode == TITLE and token["case"] >= IN_CAPITALS and token["form"] >= 0
            token["caseless"] = token["case"] != UNCASED and not known_acronym
        mode = mode if token["stays"] >> mode & 1 else int64(token["leader"])


@helper
def log_mode_probability(tokens: np.ndarray, i: int, first: int) -> float:
    """ln P(the mode of word i, and its letter case | the mode before it)."""
    mode = tokens[unsigned(i)]["mode"]
    if i == first:
        cost = START_COSTS[mode]
    else:
        cost = STAY_COST if mode == tokens[unsigned(i - 1)]["mode"] else SWITCH_COST
    return -cost - CASE_COSTS[mode, tokens[unsigned(i)]["case"]]
