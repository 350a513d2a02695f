"""Baum-Welch: re-estimates a tagger from untagged sentences.

The E-step finds expected counts by forward-backward. The M-step estimates parameters from them.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ...data.arrays import count_table, owners_of, spans
from ...data.batch import Batch
from ...data.counting import quantised, sum_as_they_come
from ...data.labels import BARE, Label
from ..decoding import Decoding, PairPosteriors, decode
from ..parameters import SparseEmissions, TextbookParameters
from ..states import BOUNDARY
from ..tagger import Tagger
from ..textbook import TextbookTables
from .counts import NO_ITEM, TagCounts, Windows
from .estimation import estimate

ROUNDS = 3
# An untagged word counts for MAX_WEIGHT of a tagged one, and less beyond FEW_TOKENS tagged ones.
MAX_WEIGHT = 0.05
FEW_TOKENS = 10_000
_NEGLIGIBLE = 0.01  # a window with a lower posterior is not counted
_INERTIA = 1e-6


def _parts(tagger: Tagger, batches: Sequence[Batch]) -> Iterator[Decoding]:
    return (part for batch in batches for part in decode(tagger, batch))


def _as_counted(tagger: Tagger, counts: TagCounts) -> list[Label]:
    """The tagger's labels as the counts spell them, so that both fill the same columns."""
    bare_tags = {label.tag for label in counts.labels if label.pos == BARE}
    all_bare = all(label.pos == BARE for label in counts.labels)
    has_xpos, has_pos = "tag" in tagger.about.columns, "pos" in tagger.about.columns

    def spelled(label: Label) -> Label:
        came_bare = label.tag in bare_tags and has_pos and not label.pos
        if all_bare or came_bare:
            return Label(label.tag, BARE)
        return Label(label.tag if has_xpos else "", label.pos if has_pos else "", label.morph)

    return list(map(spelled, tagger.labels))


def _likely(pairs: PairPosteriors) -> PairPosteriors:
    return PairPosteriors(*(field[pairs.probabilities >= _NEGLIGIBLE] for field in pairs))


def _continuations(gamma: np.ndarray, xi: PairPosteriors) -> PairPosteriors:
    """P(what follows | candidate), in the order of the candidates. It may be the boundary."""
    inner = PairPosteriors(*(field[xi.first != NO_ITEM] for field in xi))
    ending = gamma - np.bincount(inner.first, inner.probabilities, len(gamma))
    ends = PairPosteriors(np.arange(len(gamma)), np.full(len(gamma), NO_ITEM), ending)
    first, second, joint = map(np.concatenate, zip(_likely(inner), _likely(ends), strict=True))
    conditional = joint / np.bincount(first, joint)[first]
    order = np.argsort(first, kind="stable")
    return PairPosteriors(first[order], second[order], conditional[order])


def _expected_windows(part: Decoding, labels: list[Label], weight: float) -> TagCounts:
    """The E-step: P(a, b, c | words) is taken to be ξ(a, b) · P(c | b, words)."""
    gamma, xi = part.pair_posteriors()
    pairs, continuations = _likely(xi), _continuations(gamma, xi)
    n_continuations = np.bincount(continuations.first, minlength=len(gamma))[pairs.second]
    pair = owners_of(n_continuations)
    continuation = spans(continuations.first.searchsorted(pairs.second), n_continuations)
    expected = pairs.probabilities[pair] * continuations.probabilities[continuation]
    windows = Windows(pairs.first[pair], pairs.second[pair], continuations.second[continuation])

    lattice = part.lattice
    words = part.words.take(owners_of(np.diff(lattice.starts)))
    candidate_labels = part.tagger.tables.transitions.state_label[lattice.states[: len(gamma)]]
    counts = quantised(weight * expected * (expected >= _NEGLIGIBLE))
    return TagCounts.of_items(words, labels, candidate_labels, windows, counts)


def anchored(
    tagger: Tagger, tagged: TagCounts, batches: Sequence[Batch], rounds: int, anchor: float
) -> tuple[Tagger, TagCounts]:
    """Each round's M-step is ordinary training, on the tagged counts plus the expected ones."""
    about, counts, n_words = tagger.about, tagged, sum(map(len, batches))
    if n_words == 0:
        return tagger, counts
    weight = MAX_WEIGHT * min(FEW_TOKENS / about.tokens, 1)
    weight = min(weight, about.tokens / n_words) / anchor  # they never outweigh the anchor
    for _ in range(rounds):
        labels = _as_counted(tagger, tagged)
        parts = (_expected_windows(part, labels, weight) for part in _parts(tagger, batches))
        counts = TagCounts.sum([tagged, sum_as_they_come(parts, TagCounts.sum)]).in_order()
        refitted = estimate(counts, about.recipe)
        tagger = refitted.with_lexicon(tagger.lexicon.entries)
    return tagger, counts


def _reestimated(old: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The M-step. A trace of the old rows keeps everything possible that was.

    The expected log-likelihood is concave, so a point between the old and the best is no worse.
    """
    totals = expected.sum(-1, keepdims=True)
    best = np.divide(expected, totals, out=old.copy(), where=totals > 0)
    return np.minimum((1 - _INERTIA) * best + _INERTIA * old, 1)


def _classic_round(tagger: Tagger, tables: TextbookTables, batches: Sequence[Batch]) -> Tagger:
    old, n = tables.parameters, len(tables.parameters.start)
    moves, emitted = np.zeros((n + 1, n + 1)), np.zeros((len(old.forms) + 1, n))
    for part in _parts(tagger, batches):
        gamma, xi = part.pair_posteriors()
        states = np.append(part.lattice.states[: len(gamma)], BOUNDARY).astype(np.int64)
        moves += count_table(states[xi.first], states[xi.second], xi.probabilities, moves.shape)
        positions = owners_of(np.diff(part.lattice.starts))
        np.add.at(emitted, (part.tokens["form"][positions], states[:-1] - 1), gamma)
        if old.end is not None:
            is_last = part.batch.ends_sentence()[positions]
            moves[:, BOUNDARY] += np.bincount(states[:-1], gamma * is_last, n + 1)

    old_end = np.zeros(n) if old.end is None else old.end
    rows = _reestimated(np.column_stack([old_end, old.transitions]), moves[1:])
    new = TextbookParameters(
        forms=old.forms,
        start=_reestimated(old.start, moves[BOUNDARY, 1:]),
        transitions=rows[:, 1:],
        emissions=SparseEmissions.of(_reestimated(tables.emission_columns().T, emitted.T).T),
        end=None if old.end is None else rows[:, BOUNDARY],
    )
    return Tagger(tagger.about, tagger.labels, new).with_lexicon(tagger.lexicon.entries)


def classic(tagger: Tagger, batches: Sequence[Batch], rounds: int) -> Tagger:
    """The textbook algorithm, with no tagged counts. The vocabulary stays as it is."""
    for _ in range(rounds):
        if not isinstance(tagger.tables, TextbookTables):
            raise ValueError("only the textbook variant can be refined without an anchor")
        tagger = _classic_round(tagger, tagger.tables, batches)
    return tagger
