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
    prunes: bool  # whether all decoders prune; if not, only Viterbi does, and loses nothing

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

    @abstractmethod
    def prune(
        self, candidates: Candidates, sentence_starts: np.ndarray, is_wide: bool
    ) -> np.ndarray:
        """Drop unlikely candidates in place, and mark the words that a boundary may follow."""

    def best_labels(self, words: Strings, sentence_starts: np.ndarray) -> np.ndarray:
        """Candidates, pruning and Viterbi at once."""
        raise NotImplementedError("only where `prunes` is true")

    def quick_tags(self, words: list[str], tags: list[str]) -> list[str] | None:
        """`best_labels` from list to list, as `tags` by label; or None, if it needs more care."""
        return None

    def reasons(
        self, word: str, token: np.void, tag: str, state_tags: Sequence[str]
    ) -> list[Reason]:
        """What in the spelling of an unknown word speaks for a tag."""
        return []
