"""The algorithms, over one batch of sentences and its lattice."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..data.arrays import starts_of
from ..data.batch import BATCH_WORDS, Alternatives, Batch
from ..data.characters import normalised
from ..errors import whole_number
from .decode.forward_backward import backward, forward, sum_by_tag
from .decode.lattice import Lattice, build_lattice
from .decode.viterbi import n_best, viterbi
from .emissions import Candidates
from .tagger import Tagger
from .unknown.candidates import MAX_LISTED

MAX_CANDIDATES = 2**27
MAX_EDGES = 2**26
MAX_NODES = 2**28
MAX_N_BEST = 10_000
_FEW_WORDS = MAX_NODES // (MAX_LISTED * (MAX_LISTED + 1))  # too few to meet a limit, when pruned
_NO_PAIRS = (np.zeros(0, np.int64), np.zeros(0))
_STAGED_WORDS_AT_ONCE = 16384  # so that what one kernel leaves for the next is still in the cache
_EXACT_WORDS_AT_ONCE = 128
_TEXTBOOK_CELLS_AT_ONCE = 2**16


class PairPosteriors(NamedTuple):
    """ξ: P(candidate `first` before candidate `second` | words), where -1 is the boundary."""

    first: np.ndarray
    second: np.ndarray
    probabilities: np.ndarray


class Decoding:
    def __init__(
        self,
        tagger: Tagger,
        batch: Batch,
        exact: bool = False,
        keep_given: bool = False,
        joint: bool = False,
    ) -> None:
        """`keep_given` decodes around the labels that the batch has.

        `joint` takes those as the T of P(W, T): no lexicon applies, and the impossible stays so.
        """
        self.tagger, self.batch, self.words = tagger, batch, normalised(batch.words)
        self._exact, self._joint = exact or joint or not tagger.tables.prunes, joint
        self._given = batch.columns if keep_given or joint else {}
        has_floors = self._exact and tagger.tables.prunes
        self._constrained = has_floors or bool(self._given or tagger.lexicon)
        self._is_wide = False
        self._built: tuple[Lattice, np.ndarray] | None = None

    def widened(self) -> "Decoding":
        """The same words with far less pruning, for sums: what cannot win still has some weight."""
        if self._exact:
            return self
        wide = copy.copy(self)
        wide._is_wide, wide._built = True, None
        return wide

    @property
    def lattice(self) -> Lattice:
        return (self._built or self._build())[0]

    @property
    def tokens(self) -> np.ndarray:
        return (self._built or self._build())[1]

    def _within_limit(self, size: int, limit: int, what: str) -> None:
        if size > limit:
            longest = np.argmax(np.diff(self.batch.sentence_starts))
            raise self.batch.error(
                self.batch.sentence_starts[longest],
                f"this needs {size:,} {what}, and the limit is {limit:,}; split the text into "
                "sentences, or use a pruned model (the default) or fewer labels",
            )

    def _candidates(self) -> Candidates:
        tables = self.tagger.tables
        if self._exact or self._given:
            most = len(self.words) * tables.most_candidates
            self._within_limit(most, MAX_CANDIDATES, "candidates")
        sentence_starts = self.batch.sentence_starts
        tokens = tables.tokens(self.words, sentence_starts)
        wants_all = np.full(len(tokens), self._exact or self._is_wide)
        if not self._constrained:
            return tables.candidates(tokens, sentence_starts, wants_all)
        constrainer = self.tagger.constrainer
        constraints = constrainer.find(self.words, self._given, use_lexicon=not self._joint)
        wants_all |= constrainer.excludes_top(constraints, tokens)
        found = tables.candidates(tokens, sentence_starts, wants_all)
        wants_floors = wants_all & (constraints.applies | self._exact)
        return constrainer.apply(constraints, found, wants_floors, lenient=not self._joint)

    def _new_lattice(self, pruned: bool) -> tuple[Lattice, np.ndarray]:
        tables, sentence_starts = self.tagger.tables, self.batch.sentence_starts
        found = self._candidates()
        if pruned:
            may_end = tables.prune(found, sentence_starts, self._is_wide)
        else:
            may_end = np.full(len(self.words), tables.transitions.log_continue > -np.inf, np.int64)
        classes = tables.transitions.state_class
        lattice = build_lattice(sentence_starts, *found, may_end, classes, tables.log_mass)
        self._within_limit(lattice.most_edges, MAX_EDGES, "transitions at one word")
        return lattice, found.tokens

    def _build(self) -> tuple[Lattice, np.ndarray]:
        self._built = self._new_lattice(pruned=not self._exact)
        return self._built

    def unseen(self) -> np.ndarray:
        tokens = (
            self._built[1]
            if self._built
            else self.tagger.tables.tokens(self.words, self.batch.sentence_starts)
        )
        return np.asarray(tokens["form"] < 0)

    def best_labels(self) -> np.ndarray:
        """Each word's label on the best path."""
        if not self._built and not self.tagger.tables.prunes:
            return self._viterbi(self._new_lattice(pruned=True)[0], required=True)[0]
        if self._built or self._constrained or len(self.words) > _FEW_WORDS:
            return self.best_path()[0]
        return self.tagger.tables.best_labels(self.words, self.batch.sentence_starts)

    def best_path(self, required: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """Viterbi: each word's label and node."""
        return self._viterbi(self.lattice, required)

    def _viterbi(self, lattice: Lattice, required: bool) -> tuple[np.ndarray, np.ndarray]:
        self._within_limit(lattice.node_starts[-1], MAX_NODES, "trellis cells")
        labels, nodes, possible = viterbi(self.tagger.tables.transitions, lattice)
        if required and not possible:
            raise self._no_path()
        return labels, nodes

    def log_likelihoods(self) -> np.ndarray:
        """Forward: ln P(words) for each sentence."""
        return forward(self.tagger.tables.transitions, self.lattice, False, False)[0]

    def forward(self, best_only: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """ln P(words) for each sentence, and ln α for each node; or ln δ, with `best_only`."""
        self._within_limit(self.lattice.node_starts[-1], MAX_NODES, "trellis cells")
        return forward(self.tagger.tables.transitions, self.lattice, True, best_only)

    def posteriors(self, pairs: tuple[np.ndarray, np.ndarray] = _NO_PAIRS) -> np.ndarray:
        """Forward-backward: γ = P(candidate | words)."""
        log_likelihoods, log_alpha = self.forward()
        if -np.inf in log_likelihoods.tolist():
            raise self._no_path()
        transitions = self.tagger.tables.transitions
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
        posteriors = self.posteriors((pair_starts, table))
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
            raise self._no_path()
        sequences = [[tagger.tags[tag] for tag in row] for row in tags.tolist()]
        return list(zip(sequences, log_scores.tolist(), strict=True))

    def _no_path(self) -> ValueError:
        reached = np.maximum.reduceat(self.forward()[1], self.lattice.node_starts[:-1])
        word = int(np.argmax(np.isneginf(reached)))
        cause = f"every path has probability 0 at {self.batch.words[word]!r}"
        return self.batch.error(word, f"no sequence of tags is possible: {cause}")


def in_pieces(tagger: Tagger, batch: Batch) -> Batch:
    """With a boundary after each BATCH_WORDS of one sequence, so that memory stays flat."""
    if len(batch) <= BATCH_WORDS or not tagger.tables.prunes:
        return batch
    firsts, stops = batch.sentence_starts[:-1], batch.sentence_starts[1:]
    long = np.flatnonzero(stops - firsts > BATCH_WORDS)
    cuts = [np.arange(firsts[s], stops[s], BATCH_WORDS) for s in long]
    return replace(batch, sentence_starts=np.unique(np.concatenate([batch.sentence_starts, *cuts])))


def decode(
    tagger: Tagger,
    batch: Batch,
    exact: bool = False,
    keep_given: bool = False,
    labels_only: bool = False,
) -> Iterator[Decoding]:
    """Decode a batch of any size, in parts. They may be larger if only labels will be asked for."""
    if not tagger.tables.prunes:
        size = _TEXTBOOK_CELLS_AT_ONCE // tagger.tables.most_candidates
    elif exact:
        size = _EXACT_WORDS_AT_ONCE
    elif labels_only and not tagger.lexicon and not (keep_given and batch.columns):
        size = BATCH_WORDS
    else:
        size = _STAGED_WORDS_AT_ONCE
    return (Decoding(tagger, part, exact, keep_given) for part in batch.parts(size))
