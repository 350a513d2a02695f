"""A textbook model's tables, as logarithms."""

import numpy as np

from ...data.arrays import log, owners_of, spans, starts_of
from ...data.strings import Strings
from ...orthography.index import StringIndex
from ..emissions import Candidates
from ..parameters import SparseEmissions, TextbookParameters
from ..states import BOUNDARY
from ..tables import Floors, SeenPairs, Tables
from ..tokens import TOKEN
from ..transitions import PAIR, Transitions
from .algorithms import Chain


def _plain_transitions(parameters: TextbookParameters) -> Transitions:
    """π, A and the end with all states in one class, for the n-best search and for sampling."""
    n_states = len(parameters.start) + 1
    table = np.zeros((n_states, n_states))
    table[BOUNDARY, 1:], table[1:, 1:] = parameters.start, parameters.transitions
    end = np.ones(n_states - 1) if parameters.end is None else parameters.end
    return Transitions(
        state_label=np.arange(n_states, dtype=np.uint16),
        state_class=np.minimum(np.arange(n_states), 1).astype(np.uint8),
        by_class=np.zeros((n_states, 2, 4), np.float32),
        log_label_transitions=log(table),
        log_trigrams=np.zeros((2, 2, 2), np.float32),
        pair_index=np.zeros(1, np.int64),
        pairs=np.zeros(1, PAIR),
        log_followers=np.zeros(1, np.float32),
        log_ends=log(np.append(0, end)),
        log_continue=-np.inf,
        log_stop=0.0,
    )


class TextbookTables(Tables):
    parameters: TextbookParameters
    floors = Floors(np.zeros(0, np.int64), np.zeros(0))  # every state is a candidate already

    def __init__(self, parameters: TextbookParameters) -> None:
        self.parameters, self.forms = parameters, parameters.forms
        self.transitions = _plain_transitions(parameters)
        steps, ends = self.transitions.log_label_transitions, self.transitions.log_ends
        self.chain = Chain(steps[BOUNDARY, 1:].copy(), steps[1:, 1:].copy(), ends[1:].copy())
        self.most_candidates = len(parameters.start)
        self.n_generic = self.most_candidates + 1
        self.log_mass = np.zeros((2, self.n_generic))
        self.has_end = parameters.end is not None
        self._index = StringIndex(parameters.forms)
        self._sizes = parameters.emissions.sizes.astype(np.int64)
        self._firsts = starts_of(self._sizes)[:-1]
        emissions = parameters.emissions
        self._logs = emissions._replace(
            probabilities=log(emissions.probabilities), unlisted=log(emissions.unlisted)
        )

    def emission_columns(self) -> np.ndarray:
        """P(word | state) as (word, state). The unseen word is the last."""
        return self._columns(self.parameters.emissions, np.arange(len(self._sizes)))

    def log_emissions(self, tokens: np.ndarray) -> np.ndarray:
        """ln P(word | state) as (token, state)."""
        return self._columns(self._logs, tokens["form"])

    def _columns(self, emissions: SparseEmissions, forms: np.ndarray) -> np.ndarray:
        table, sizes = np.tile(emissions.unlisted, (len(forms), 1)), self._sizes[forms]
        listed = spans(self._firsts[forms], sizes)
        table[owners_of(sizes), emissions.states[listed]] = emissions.probabilities[listed]
        return table

    def tokens(self, words: Strings, sentence_starts: np.ndarray) -> np.ndarray:
        tokens = np.zeros(len(words), TOKEN)
        tokens["form"] = self._index.find(words)
        return tokens

    def candidates(
        self, tokens: np.ndarray, sentence_starts: np.ndarray, wants_all: np.ndarray
    ) -> Candidates:
        n_states = self.most_candidates
        return Candidates(
            starts=np.arange(len(tokens) + 1) * n_states,
            states=np.tile(np.arange(1, n_states + 1, dtype=np.uint16), len(tokens)),
            log_shares=self.log_emissions(tokens).ravel(),
            tokens=tokens,
        )

    def seen_pairs(self) -> SeenPairs:
        emissions, known = self.parameters.emissions, slice(self._firsts[-1])
        forms = owners_of(self._sizes[:-1])
        return SeenPairs(forms, emissions.states[known] + 1, emissions.probabilities[known])
