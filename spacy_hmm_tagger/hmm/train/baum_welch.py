"""Baum-Welch: re-estimates a tagger from untagged sentences.

The E-step finds expected counts by forward-backward. The M-step estimates parameters from them.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ...data.arrays import owners_of, spans
from ...data.batch import Batch
from ...data.counting import quantised, sum_as_they_come
from ...data.labels import BARE, Label
from ..decoding import Decoding, PairPosteriors, decodings
from ..tagger import Tagger
from ..textbook.baum_welch import baum_welch_round
from ..textbook.tables import TextbookTables
from .counts import NO_ITEM, TagCounts, Windows
from .estimation import estimate

ROUNDS = 3
# An untagged word counts for MAX_WEIGHT of a tagged one, and less beyond FEW_TOKENS tagged ones.
MAX_WEIGHT = 0.05
FEW_TOKENS = 10_000
_NEGLIGIBLE = 0.01  # a window with a lower posterior is not counted


def _parts(tagger: Tagger, batches: Sequence[Batch]) -> Iterator[Decoding]:
    return (part for batch in batches for part in decodings(tagger, batch.bare()))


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
        refitted = estimate(counts, tagger.recipe)
        tagger = refitted.with_lexicon(tagger.lexicon.entries)
    return tagger, counts


def classic(tagger: Tagger, batches: Sequence[Batch], rounds: int) -> Tagger:
    """The textbook algorithm, with no tagged counts. The vocabulary stays as it is."""
    for _ in range(rounds):
        if not isinstance(tagger.tables, TextbookTables):
            raise ValueError("only the textbook variant can be refined without an anchor")
        parameters = baum_welch_round(
            tagger.tables, (part.batch for part in _parts(tagger, batches))
        )
        tagger = Tagger(tagger.about, tagger.labels, parameters).with_lexicon(
            tagger.lexicon.entries
        )
    return tagger
