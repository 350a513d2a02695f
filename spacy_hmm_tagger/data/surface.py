"""A batch as it is written: tokens, each of which is one word or a multiword token."""

from typing import NamedTuple

import numpy as np

from .arrays import spans, starts_of
from .batch import Batch
from .strings import Strings, join_runs


class Surface(NamedTuple):
    forms: Strings
    word_starts: np.ndarray  # token t is the words word_starts[t]:word_starts[t + 1]
    sentence_starts: np.ndarray  # in tokens
    spaces: np.ndarray  # whether a space follows each token


def surface_of(batch: Batch) -> Surface:
    """Where a batch does not record its spacing, a space follows every token."""
    firsts, stops, forms = batch.multiwords
    opens_token = np.ones(len(batch) + 1, bool)
    opens_token[spans(firsts + 1, stops - firsts - 1)] = False
    word_starts = np.flatnonzero(opens_token)
    spaces = np.ones(len(batch), bool) if batch.spaces is None else batch.spaces
    return Surface(
        batch.words.take(word_starts[:-1]).replaced(word_starts.searchsorted(firsts), forms),
        word_starts,
        word_starts.searchsorted(batch.sentence_starts),
        spaces[opens_token[1:]],
    )


def spelled_out(batch: Batch) -> np.ndarray:
    """Which multiword tokens are just their words joined, as "don't" is and French "du" is not."""
    firsts, stops, forms = batch.multiwords
    inside = batch.words.take(spans(firsts, stops - firsts))
    return forms.equals(join_runs(inside, starts_of(stops - firsts)))
