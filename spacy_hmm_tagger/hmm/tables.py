"""What the decoders need of a model, whichever variant it is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..data.batch import Batch
from ..data.strings import Strings
from .emissions import Candidates
from .parameters import Parameters
from .transitions import Transitions
from .unknown.reasons import Reason


class SeenPairs(NamedTuple):
    """Each pair of form and state that training met."""

    forms: np.ndarray
    states: np.ndarray
    weights: np.ndarray  # within a state, in proportion to P(form | state)


class Floors(NamedTuple):
    """The labels that any word may have, so that every tag is possible, and their small counts."""

    labels: np.ndarray
    log_counts: np.ndarray


class Tables(ABC):
    parameters: Parameters
    forms: Strings
    transitions: Transitions
    log_mass: np.ndarray  # (caseless, state): turns P(state | word) into P(word | state)
    floors: Floors
    most_candidates: int  # of one word, floors included
    n_generic: int  # the states from here on each belong to one word
    has_end: bool  # whether the end of a sentence has a probability

    @abstractmethod
    def tokens(self, words: Strings, sentence_starts: np.ndarray) -> np.ndarray:
        """A TOKEN for each normalised word."""

    @abstractmethod
    def candidates(
        self, tokens: np.ndarray, sentence_starts: np.ndarray, wants_all: np.ndarray
    ) -> Candidates:
        """The states of this thread's latest tokens. Implausible ones come only for `wants_all`."""

    @abstractmethod
    def seen_pairs(self) -> SeenPairs: ...

    def reasons(
        self, word: str, token: np.void, tag: str, state_tags: Sequence[str]
    ) -> list[Reason]:
        """What in the spelling of an unknown word speaks for a tag."""
        return []


def require_a_path(batch: Batch, log_reached: np.ndarray, log_totals: np.ndarray) -> None:
    """`log_reached` is by word, of the paths up to it, and `log_totals` by sentence."""
    for sentence in np.flatnonzero(np.isneginf(log_totals))[:1]:
        first, stop = batch.sentence_starts[sentence : sentence + 2]
        word = (
            first
            + np.append(np.flatnonzero(np.isneginf(log_reached[first:stop])), stop - first - 1)[0]
        )
        cause = f"every path has probability 0 at {batch.words[word]!r}"
        raise batch.error(word, f"no sequence of tags is possible: {cause}")
