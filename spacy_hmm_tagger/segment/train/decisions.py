"""Fits the tables that decide at a gap where the evidence is all one way."""

import numpy as np

from ...orthography.symbols import N_SYMBOLS, categories, marked, symbol_of
from ..text import ASK, NO, YES

# A pair of symbols needs no classifier if it goes one way this often, in so many cases.
_PURITY, _MANY = 0.998, 300
# A pair that was never seen follows its categories, if those go one way this often.
_GROUP_PURITY, _SOME = 0.95, 20


def _one_way(yes: np.ndarray, no: np.ndarray, purity: float, least: float) -> np.ndarray:
    total = yes + no
    decided = np.select([yes >= purity * total, no >= purity * total], [YES, NO], ASK)
    return np.where(total >= least, decided, ASK)


def fit_decisions(
    gaps: tuple[np.ndarray, ...], answers: np.ndarray, counts: np.ndarray, prior: np.ndarray
) -> np.ndarray:
    """`gaps` are the examples' (space, left symbol, right symbol)."""
    yes, no = np.zeros((2, 2, N_SYMBOLS, N_SYMBOLS))
    np.add.at(yes, gaps, counts * answers)
    np.add.at(no, gaps, counts * ~answers)
    groups = categories()
    groups[marked(marks=",;:")] = symbol_of(",")  # "25%" says nothing about "25,"
    members = (groups[:, None] == groups).astype(float)
    by_group = _one_way(members @ yes @ members, members @ no @ members, _GROUP_PURITY, _SOME)
    usual = np.where(by_group == ASK, np.where(prior, YES, NO), by_group)
    is_unopposed = np.where(usual == YES, no, yes) == 0
    return np.where(is_unopposed, usual, _one_way(yes, no, _PURITY, _MANY)).astype(np.uint8)
