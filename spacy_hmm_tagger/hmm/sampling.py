"""Draws sentences from a model."""

import numpy as np

from ..data.arrays import starts_of
from .states import BOUNDARY
from .tagger import Tagger
from .transitions import log_class_row, log_state_row

LENGTH_WITH_END = 1000
LENGTH_WITHOUT_END = 12


def next_state_probabilities(tagger: Tagger, previous: int, state: int) -> np.ndarray:
    """P(next state | previous state, state). State 0 is the end of the sentence."""
    transitions = tagger.tables.transitions
    every_state = np.arange(len(transitions.state_label), dtype=np.uint16)
    within_class = log_state_row(transitions, state, every_state)
    within_class[BOUNDARY] = 0.0
    return np.exp(
        log_class_row(transitions, previous, state)[transitions.state_class] + within_class
    )


def sample(
    tagger: Tagger, n: int, seed: int | None, max_length: int | None
) -> list[list[tuple[str, str]]]:
    """Run the chain, among the states that have known words, until it ends or is cut off."""
    random = np.random.RandomState(seed)
    words = tagger.tables.forms
    forms, states, weights = tagger.tables.seen_pairs()
    order = np.argsort(states, kind="stable")
    forms, weights = forms[order], weights[order]
    starts = starts_of(np.bincount(states, minlength=len(tagger.state_tag)))
    ends = tagger.tables.has_end
    allowed = np.diff(starts) > 0
    allowed[BOUNDARY] = ends
    if max_length is None:
        max_length = LENGTH_WITH_END if ends else LENGTH_WITHOUT_END

    def draw(chances: np.ndarray) -> int:
        totals = np.cumsum(chances)
        return int(totals.searchsorted(random.random_sample() * totals[-1], "right"))

    def sentence() -> list[tuple[str, str]]:
        tokens: list[tuple[str, str]] = []
        previous = state = BOUNDARY
        while len(tokens) < max_length:
            chances = next_state_probabilities(tagger, previous, state) * allowed
            previous, state = state, draw(chances) if chances.any() else BOUNDARY
            if state == BOUNDARY:
                break
            form = forms[starts[state] + draw(weights[starts[state] : starts[state + 1]])]
            tokens.append((words[form], tagger.tags[tagger.state_tag[state]]))
        return tokens

    return [sentence() for _ in range(n)]
