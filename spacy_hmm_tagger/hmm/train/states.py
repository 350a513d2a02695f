"""Chooses the classes of the labels, and the words that get states of their own."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...data.arrays import sum_by_key
from ...data.labels import Label
from ..states import MAX_CLASSES, States, generic_state

# A tag gets a class of its own if it is this frequent, and the average tag has this many tokens.
MIN_CLASS_COUNT = 100
MIN_TOKENS_PER_TAG = 1000
# A word gets a state for a label if it is this frequent, and has had that label this often.
MIN_WORD_COUNT = 4
MIN_PAIR_COUNT = 2
MAX_WORD_STATES = 6_000

_Tag = tuple[str, str]  # with its UPOS


def assign_classes(labels: Sequence[Label], counts: np.ndarray) -> np.ndarray:
    """Number the classes of the labels, from 1.

    Labels start out grouped by UPOS, or by the first letter of the tag. Then the commonest tags
    are split off into classes of their own, as long as there is room. Where there is a UPOS, that
    happens only in a large corpus, which has the counts for so many classes.
    """
    limit = MAX_CLASSES - 1
    tag_counts: dict[_Tag, float] = {}
    for (tag, pos, _), count in zip(labels, counts.tolist(), strict=True):
        tag_counts[tag, pos] = tag_counts.get((tag, pos), 0.0) + count
    has_pos = any(label.pos for label in labels)
    is_large = counts.sum() >= MIN_TOKENS_PER_TAG * len(tag_counts)
    groups: dict[_Tag, str | _Tag] = {(tag, pos): pos or tag[0] for tag, pos in tag_counts}
    sizes = Counter(groups.values())
    for pair in sorted(tag_counts, key=lambda pair: -tag_counts[pair]):
        if len(sizes) >= limit or has_pos and (not is_large or tag_counts[pair] < MIN_CLASS_COUNT):
            break
        if sizes[groups[pair]] > 1:
            sizes[groups[pair]] -= 1
            groups[pair], sizes[pair] = pair, 1
    numbers = {group: min(n, limit) for n, group in enumerate(dict.fromkeys(groups.values()), 1)}
    return np.array([numbers[groups[label.tag, label.pos]] for label in labels])


def choose_states(
    label_class: np.ndarray,
    folded: np.ndarray,
    labels: np.ndarray,
    kinds: np.ndarray,
    counts: np.ndarray,
) -> tuple[States, np.ndarray]:
    """Give frequent pairs of case-folded form and label a state.

    All but the first argument are by entry. Returns the states, and the state of each entry.
    """
    n_labels = len(label_class)
    pairs, pair_counts = sum_by_key(folded * n_labels + labels, counts)
    frequent = np.bincount(folded, counts)[pairs // n_labels] >= MIN_WORD_COUNT
    chosen = np.flatnonzero(frequent & (pair_counts >= MIN_PAIR_COUNT))
    chosen = chosen[np.argsort(-pair_counts[chosen], kind="stable")[:MAX_WORD_STATES]]
    states = States.of(label_class, pairs[chosen] % n_labels)
    pair_states = np.zeros(len(pairs), np.int64)
    pair_states[chosen] = states.n_generic + np.arange(len(chosen))
    specific = pair_states[np.searchsorted(pairs, folded * n_labels + labels)]
    return states, np.where(specific > 0, specific, generic_state(labels, kinds))
