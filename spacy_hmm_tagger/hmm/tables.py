"""What the decoders need of a model, whichever variant it is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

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
    prunes: bool

    @abstractmethod
    def candidates(self, words: Strings, sentence_starts: np.ndarray) -> Candidates:
        """The states that normalised words may have."""

    @abstractmethod
    def seen_pairs(self) -> SeenPairs: ...

    def prune(self, candidates: Candidates, sentence_starts: np.ndarray) -> np.ndarray:
        """Drop unlikely candidates in place, and mark the words that a boundary may follow."""
        raise NotImplementedError("only where `prunes` is true")

    def best_labels(self, words: Strings, sentence_starts: np.ndarray) -> np.ndarray:
        """Candidates, pruning and Viterbi at once."""
        raise NotImplementedError("only where `prunes` is true")

    def reasons(
        self, word: str, token: np.void, tag: str, state_tags: Sequence[str]
    ) -> list[Reason]:
        """What in the spelling of an unknown word speaks for a tag."""
        return []
