"""The algorithms, over one batch of sentences. `decoding_of` chooses between their two forms."""

from collections.abc import Iterator
from enum import Enum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..data.arrays import owners_of, starts_of
from ..data.batch import Alternatives, Batch
from ..errors import whole_number
from ..orthography.normalising import normalised
from .emissions import Candidates
from .lattice.forward_backward import backward, forward, sum_by_tag
from .lattice.nodes import Lattice, build_lattice
from .lattice.viterbi import n_best, viterbi
from .lexicalised import LexicalisedTables
from .tables import require_a_path
from .tagger import Tagger
from .textbook import algorithms
from .textbook.algorithms import Chain
from .textbook.tables import TextbookTables

MAX_CANDIDATES = 2**27
MAX_EDGES = 2**26
MAX_NODES = 2**28
MAX_N_BEST = 10_000
_NO_PAIRS = (np.zeros(0, np.int64), np.zeros(0))
_PRUNED_WORDS_AT_ONCE = 16384  # so that what one kernel leaves for the next is still in the cache
_EXACT_WORDS_AT_ONCE = 128
_TEXTBOOK_CELLS_AT_ONCE = 2**16


class Search(Enum):
    """Which paths are looked at. A textbook model always looks at all."""

    PRUNED = "those that could be the best"
    WIDE = "those that count in a sum"
    EXACT = "all"
    JOINT = (
        "all with the given tags, as in P(W, T): no lexicon applies, and the impossible stays so"
    )

    @classmethod
    def of(cls, exact: bool) -> "Search":
        return cls.EXACT if exact else cls.PRUNED


class PairPosteriors(NamedTuple):
    """ξ: P(candidate `first` before candidate `second` | words), where -1 is the boundary."""

    first: np.ndarray
    second: np.ndarray
    probabilities: np.ndarray


class Decoding:
    """Over a lattice. The words are decoded around the labels in the batch's columns."""

    def __init__(self, tagger: Tagger, batch: Batch, search: Search) -> None:
        self.tagger, self.batch, self.search = tagger, batch, search
        self.words, self._tables = normalised(batch.words), tagger.tables
        self._is_constrained = bool(batch.columns or tagger.lexicon.tag_sets)
        self._is_pruned = search in (Search.PRUNED, Search.WIDE)

    def widened(self) -> "Decoding":
        """The same tokens, for sums. Use it before this thread reads other words."""
        if self.search is not Search.PRUNED:
            return self
        wide = Decoding(self.tagger, self.batch, Search.WIDE)
        wide.tokens = self.tokens
        return wide

    @cached_property
    def tokens(self) -> np.ndarray:
        return self._tables.tokens(self.words, self.batch.sentence_starts)

    def _within_limit(self, size: int, limit: int, what: str) -> None:
        if size > limit:
            longest = np.argmax(np.diff(self.batch.sentence_starts))
            raise self.batch.error(
                self.batch.sentence_starts[longest],
                f"this needs {size:,} {what}, and the limit is {limit:,}; split the text into "
                "sentences, or use a pruned model (the default) or fewer labels",
            )

    def _candidates(self) -> Candidates:
        tables, tokens, starts = self._tables, self.tokens, self.batch.sentence_starts
        if not self._is_pruned or self.batch.columns:
            self._within_limit(len(tokens) * tables.most_candidates, MAX_CANDIDATES, "candidates")
        wants_all = np.full(len(tokens), self.search is not Search.PRUNED)
        if self._is_pruned and not self._is_constrained:
            return tables.candidates(tokens, starts, wants_all)
        constrainer, is_lenient = self.tagger.constrainer, self.search is not Search.JOINT
        constraints = constrainer.find(self.words, self.batch.columns, use_lexicon=is_lenient)
        wants_all |= constrainer.excludes_top(constraints, tokens)
        found = tables.candidates(tokens, starts, wants_all)
        wants_floors = wants_all & (constraints.applies | (not self._is_pruned))
        return constrainer.apply(constraints, found, wants_floors, is_lenient)

    @cached_property
    def lattice(self) -> Lattice:
        tables, starts, found = self._tables, self.batch.sentence_starts, self._candidates()
        may_end = np.full(len(self.words), tables.transitions.log_continue > -np.inf, np.int64)
        if self._is_pruned and isinstance(tables, LexicalisedTables):
            may_end = tables.prune(found, starts, self.search is Search.WIDE)
        classes = tables.transitions.state_class
        lattice = build_lattice(starts, *found, may_end, classes, tables.log_mass)
        self._within_limit(lattice.most_edges, MAX_EDGES, "transitions at one word")
        return lattice

    def best_labels(self) -> np.ndarray:
        return self.best_path()[0]

    def best_path(self) -> tuple[np.ndarray, np.ndarray]:
        """Viterbi: each word's label and node."""
        self._within_limit(self.lattice.node_starts[-1], MAX_NODES, "trellis cells")
        labels, nodes, possible = viterbi(self._tables.transitions, self.lattice)
        if not possible and self.search is not Search.JOINT:
            self._require_a_path()
        return labels, nodes

    def log_likelihoods(self) -> np.ndarray:
        """Forward: ln P(words) for each sentence."""
        return forward(self._tables.transitions, self.lattice, False, False)[0]

    def forward(self, best_only: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """ln P(words) for each sentence, and ln α for each node; or ln δ, with `best_only`."""
        self._within_limit(self.lattice.node_starts[-1], MAX_NODES, "trellis cells")
        return forward(self._tables.transitions, self.lattice, True, best_only)

    def posteriors(self) -> np.ndarray:
        """Forward-backward: γ = P(candidate | words)."""
        return self._posteriors(_NO_PAIRS)

    def _posteriors(self, pairs: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        log_likelihoods, log_alpha = self.forward()
        if -np.inf in log_likelihoods.tolist():
            self._require_a_path()
        transitions = self._tables.transitions
        return backward(transitions, self.lattice, log_likelihoods, log_alpha, *pairs)

    def tag_posteriors(self) -> Alternatives:
        starts, tags, values = sum_by_tag(self.lattice, self.posteriors(), self.tagger.state_tag)
        return Alternatives(starts, self.tagger.tag_names.take(tags), values)

    def pair_posteriors(self) -> tuple[np.ndarray, PairPosteriors]:
        """γ and ξ: the posteriors of the candidates, and of neighbouring ones."""
        starts = self.lattice.starts
        sizes = np.diff(starts)
        n_rows = np.append(0, sizes)  # one more than there are words, for an empty last sentence
        n_rows[self.batch.sentence_starts[:-1]] = 0
        pair_starts = starts_of((n_rows[:-1] + 1) * sizes)
        self._within_limit(int(pair_starts[-1]), MAX_NODES, "pairs of candidates")
        table = np.zeros(pair_starts[-1])
        posteriors = self._posteriors((pair_starts, table))
        cells = np.flatnonzero(table)
        words = np.searchsorted(pair_starts, cells, "right") - 1
        rows, columns = np.divmod(cells - pair_starts[words], sizes[words])
        first = np.where(rows > 0, starts[words - 1] + rows - 1, -1)
        return posteriors, PairPosteriors(first, starts[words] + columns, table[cells])

    def n_best(self, n: int) -> list[tuple[list[str], float]]:
        """The n best sequences of tags, for a batch of one sentence."""
        n = whole_number(n, "n", 0, MAX_N_BEST)
        if n == 0 or len(self.words) == 0:
            return [([], 0.0)] if n else []
        self._within_limit(self.lattice.node_starts[-1] * n, MAX_NODES // 4, "partial paths")
        tagger = self.tagger
        tags, log_scores = n_best(tagger.tables.transitions, self.lattice, tagger.label_tag, n)
        if len(tags) == 0:
            self._require_a_path()
        sequences = [[tagger.tags[tag] for tag in row] for row in tags.tolist()]
        return list(zip(sequences, log_scores.tolist(), strict=True))

    def _require_a_path(self) -> None:
        log_likelihoods, log_alpha = self.forward()
        reached = np.maximum.reduceat(log_alpha, self.lattice.node_starts[:-1])
        require_a_path(self.batch, reached, log_likelihoods)


class Trellis(Decoding):
    """Over a textbook model's whole table, by textbook/algorithms.py. A node is a candidate."""

    _tables: TextbookTables

    def widened(self) -> Decoding:
        return self

    def _cells(self) -> tuple[np.ndarray, np.ndarray]:
        """Each candidate's word and state."""
        starts = self.lattice.starts
        return owners_of(np.diff(starts)), self.lattice.states[: starts[-1]] - 1

    @cached_property
    def _arguments(self) -> tuple[Chain, np.ndarray, np.ndarray]:
        self._within_limit(
            len(self.words) * self._tables.most_candidates, MAX_NODES, "trellis cells"
        )
        b = self._tables.log_emissions(self.tokens)
        if self._is_constrained:
            b[:] = -np.inf
            b[self._cells()] = self.lattice.log_emissions[: self.lattice.starts[-1]]
        return self._tables.chain, b, self.batch.sentence_starts

    def best_labels(self) -> np.ndarray:
        delta, path = algorithms.viterbi(*self._arguments)
        lasts = np.flatnonzero(self.batch.ends_sentence())
        if np.isneginf(delta[lasts, path[lasts]] + self._tables.chain.end[path[lasts]]).any():
            self._require_a_path()
        return path + 1

    def best_path(self) -> tuple[np.ndarray, np.ndarray]:
        if self.search is Search.JOINT:  # which may be impossible, and still has a path to show
            return super().best_path()
        labels, (words, states) = self.best_labels(), self._cells()
        return labels, np.flatnonzero(states == labels[words] - 1) - self.lattice.starts[:-1]

    def log_likelihoods(self) -> np.ndarray:
        return algorithms.forward(*self._arguments)[1]

    def posteriors(self) -> np.ndarray:
        alpha, likelihoods = algorithms.forward(*self._arguments)
        require_a_path(self.batch, alpha.max(1), likelihoods)
        totals = likelihoods.repeat(np.diff(self.batch.sentence_starts))[:, None]
        return np.exp(alpha + algorithms.backward(*self._arguments) - totals)[self._cells()]


def decoding_of(tagger: Tagger, batch: Batch, search: Search = Search.PRUNED) -> Decoding:
    kind = Trellis if isinstance(tagger.tables, TextbookTables) else Decoding
    return kind(tagger, batch, search)


def decodings(tagger: Tagger, batch: Batch, search: Search = Search.PRUNED) -> Iterator[Decoding]:
    """Of the words of a batch of any size, in parts. Their columns must be meant as given."""
    size = _EXACT_WORDS_AT_ONCE if search is Search.EXACT else _PRUNED_WORDS_AT_ONCE
    if isinstance(tagger.tables, TextbookTables):
        size = _TEXTBOOK_CELLS_AT_ONCE // tagger.tables.most_candidates
    return (decoding_of(tagger, part, search) for part in batch.parts(size))
