"""The algorithms, over one batch of sentences and its lattice."""

from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .arrays import starts_of
from .constraints import Constraints, Pins
from .emissions import NOT_WIDENED
from .kernels.forward_backward import backward, forward, sum_by_tag
from .kernels.guess import MAX_LISTED
from .kernels.one_call import best_labels
from .kernels.pruning import BEAMS, prune
from .kernels.trellis import Lattice
from .kernels.viterbi import n_best, viterbi
from .text import code_points, words_of

if TYPE_CHECKING:
    from .model import Model

_NO_BEAMS = (-1, -1, -1, -1)
MAX_CANDIDATES = 2**27
MAX_EDGES = 2**26
MAX_NODES = 2**28
MAX_N_BEST = 10_000
_FEW_WORDS = MAX_NODES // (MAX_LISTED * (MAX_LISTED + 1))  # too few to meet a limit, when pruned
_NO_PAIRS = (np.zeros(0, np.int64), np.zeros(0))


class PairPosteriors(NamedTuple):
    """P(candidate `first` before candidate `second` | words), where -1 is the boundary."""

    first: np.ndarray
    second: np.ndarray
    probabilities: np.ndarray


def _within_limit(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise ValueError(
            f"this needs {size:,} {what}, and the limit is {limit:,}; split the text into "
            "sentences, or use a pruned model (the default) or fewer labels"
        )


class Decoding:
    def __init__(
        self,
        model: "Model",
        text: str,
        bounds: np.ndarray,
        pins: Pins = (),
        exact: bool = False,
        joint: bool = False,
    ) -> None:
        """`joint` takes the pins as the tags of P(W, T): no lexicon, and impossible stays so."""
        self.model, self.text, self.bounds, self.pins = model, text, bounds, pins
        self._exact, self._joint = exact or model.always_exact, joint
        self._built: tuple[Lattice, np.ndarray] | None = None

    @property
    def lattice(self) -> Lattice:
        return (self._built or self._build())[0]

    @property
    def tokens(self) -> np.ndarray:
        return (self._built or self._build())[1]

    def _build(self) -> tuple[Lattice, np.ndarray]:
        model, text, bounds = self.model, self.text, self.bounds
        widened, constraints = NOT_WIDENED, None
        if self.pins or model.lexicon and text:
            lexicon = {} if self._joint else model.lexicon
            constraints = Constraints(
                model.label_columns, model.tags, lexicon, words_of(text), self.pins
            )
            widened = constraints.limited
        if self._exact:
            widened = np.ones(bounds[-1], bool)
        if len(widened):
            _within_limit(int(widened.sum()) * model.emissions.width, MAX_CANDIDATES, "candidates")
        found = model.emissions.candidates(text, bounds, widened)
        if constraints and constraints.limited.any():
            found = constraints.apply(found, model.transitions.state_label, lenient=not self._joint)
        starts, states, scores, tokens = found
        beams = _NO_BEAMS if self._exact else BEAMS
        shape = prune(model.sketch, bounds, starts, states, scores, tokens, beams)
        lattice = Lattice(bounds, starts, states, scores, *shape)
        _within_limit(lattice.most_edges, MAX_EDGES, "transitions at one word")
        self._built = lattice, tokens
        return self._built

    def unseen(self) -> np.ndarray:
        return np.asarray(self.tokens["form"] < 0)

    def best_labels(self) -> np.ndarray:
        """Each word's label on the best path."""
        model = self.model
        if self._exact or self.pins or model.lexicon or self.bounds[-1] > _FEW_WORDS:
            return self.best_path()[0]
        return best_labels(model.held, code_points(self.text), self.bounds)

    def best_path(self, required: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """Viterbi: each word's label and node."""
        _within_limit(self.lattice.n_nodes, MAX_NODES, "trellis cells")
        labels, nodes, possible = viterbi(self.model.transitions, self.lattice)
        if required and not possible:
            raise self._no_path()
        return labels, nodes

    def log_likelihoods(self) -> np.ndarray:
        """Forward: ln P(words) for each sentence."""
        return forward(self.model.transitions, self.lattice, False, False)[0]

    def forward(self, best_only: bool = False) -> tuple[np.ndarray, np.ndarray]:
        _within_limit(self.lattice.n_nodes, MAX_NODES, "trellis cells")
        return forward(self.model.transitions, self.lattice, True, best_only)

    def posteriors(self, pairs: tuple[np.ndarray, np.ndarray] = _NO_PAIRS) -> np.ndarray:
        """Forward-backward: P(candidate | words)."""
        log_likelihoods, log_alpha = self.forward()
        if -np.inf in log_likelihoods.tolist():
            raise self._no_path()
        return backward(self.model.transitions, self.lattice, log_likelihoods, log_alpha, *pairs)

    def tag_posteriors(self) -> list[dict[str, float]]:
        starts, tags, values = sum_by_tag(self.lattice, self.posteriors(), self.model.state_tag)
        pairs = list(zip(self.model.tag_array[tags].tolist(), values.tolist(), strict=True))
        return [dict(pairs[first:stop]) for first, stop in pairwise(starts.tolist())]

    def pair_posteriors(self) -> tuple[np.ndarray, PairPosteriors]:
        """The posteriors of the candidates, and of neighbouring ones."""
        starts, bounds = self.lattice.starts, self.lattice.bounds
        sizes = np.diff(starts)
        n_rows = np.append(0, sizes)  # one more than there are words, for an empty last sentence
        n_rows[bounds[:-1]] = 0
        pair_starts = starts_of((n_rows[:-1] + 1) * sizes)
        _within_limit(int(pair_starts[-1]), MAX_NODES, "pairs of candidates")
        table = np.zeros(pair_starts[-1])
        posteriors = self.posteriors((pair_starts, table))
        cells = np.flatnonzero(table)
        words = np.searchsorted(pair_starts, cells, "right") - 1
        rows, columns = np.divmod(cells - pair_starts[words], sizes[words])
        first = np.where(rows > 0, starts[words - 1] + rows - 1, -1)
        return posteriors, PairPosteriors(first, starts[words] + columns, table[cells])

    def n_best(self, n: int) -> list[tuple[list[str], float]]:
        """The n best sequences of tags, for a batch of one sentence."""
        if not 0 <= n <= MAX_N_BEST:
            raise ValueError(f"n must lie between 0 and {MAX_N_BEST:,}; got {n}")
        if n == 0 or not self.text:
            return [([], 0.0)] if n else []
        _within_limit(self.lattice.n_nodes * n, MAX_NODES // 4, "partial paths")
        tags, log_scores = n_best(self.model.transitions, self.lattice, self.model.label_tag, n)
        if len(tags) == 0:
            raise self._no_path()
        return list(zip(self.model.tag_array[tags].tolist(), log_scores.tolist(), strict=True))

    def node_starts(self) -> np.ndarray:
        n_classes = [
            (classes % 2**64).bit_count() for classes in self.lattice.next_classes.tolist()
        ]
        return starts_of(np.diff(self.lattice.starts) * np.array(n_classes, np.int64))

    def _no_path(self) -> ValueError:
        reached = np.maximum.reduceat(self.forward()[1], self.node_starts()[:-1])
        word = words_of(self.text)[int(np.argmax(np.isneginf(reached)))]
        return ValueError(
            f"no sequence of tags is possible: every path has probability 0 at {word!r}"
        )
