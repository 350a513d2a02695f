"""Counts the transitions between states, at each level of the back-off."""

import numpy as np

from ...data.arrays import sum_by_key
from ...learning.backoff import witten_bell
from ..parameters import SparseTable, TransitionCounts
from ..states import BOUNDARY, States
from .corpus import UNKNOWN, Corpus

PAIR_SMOOTHING = 6.0
FOLLOWER_SMOOTHING = 6.0
_DISCOUNT = 0.6
# Beyond these, the rarest pairs and followers leave their share to the smoothed tables.
MAX_PAIRS = 160_000
MAX_FOLLOWERS = 200_000


def _commonest(counts: np.ndarray, limit: int) -> np.ndarray:
    """Mark at most `limit` of the greatest counts. Equal ones stay or go together."""
    return counts > (np.partition(counts, -limit - 1)[-limit - 1] if len(counts) > limit else 0)


def _rounded(shares: np.ndarray) -> np.ndarray:
    """To eight bits, which are enough, and compress far better than all of them."""
    fractions, exponents = np.frexp(shares)
    return np.maximum(np.ldexp(np.floor(fractions * 256) / 256, exponents), 1e-9)


def _table(cells: np.ndarray, counts: np.ndarray) -> SparseTable:
    return SparseTable(*sum_by_key(cells, counts))


def count_transitions(
    corpus: Corpus, states: States, entry_states: np.ndarray, trigram: bool
) -> TransitionCounts:
    n_states, n_classes = len(states), states.n_classes
    state_class, state_label = states.state_class, states.state_label
    windows, counts = corpus.windows, corpus.counts
    state_of = np.append(BOUNDARY, entry_states)
    current, following = state_of[windows.current], states.label_class[windows.following]
    has_previous, has_following = windows.previous != UNKNOWN, windows.following != UNKNOWN

    opens = windows.previous == BOUNDARY
    next_classes = _table(
        np.append((current * n_classes + following)[has_following], state_class[current[opens]]),
        np.append(counts[has_following], counts[opens]),
    )

    pair_keys = state_of[windows.previous] * n_states + current
    pairs, pair_counts = sum_by_key(pair_keys[has_previous], counts[has_previous])
    first, second = np.divmod(pairs, n_states)
    contexts = first * n_classes + state_class[second]
    pair_shares, _ = witten_bell(
        contexts, pair_counts, n_states * n_classes, PAIR_SMOOTHING, _DISCOUNT
    )
    kept_pairs = _commonest(pair_counts, MAX_PAIRS)

    whole = has_previous & has_following & trigram
    triples, triple_counts = sum_by_key((pair_keys * n_classes + following)[whole], counts[whole])
    pair_of, followers = pairs.searchsorted(triples // n_classes), triples % n_classes
    histories = (state_class[first] * n_classes + state_class[second])[pair_of]
    shares, _ = witten_bell(pair_of, triple_counts, len(pairs), FOLLOWER_SMOOTHING, _DISCOUNT)
    kept = _commonest(triple_counts * kept_pairs[pair_of], MAX_FOLLOWERS)
    rows = np.cumsum(kept_pairs)[pair_of] - 1
    return TransitionCounts(
        state_class=next_classes,
        label_label=_table(state_label[first] * states.n_labels + state_label[second], pair_counts),
        class_state=_table(state_class[first] * n_states + second, pair_counts),
        class_trigram=_table(histories * n_classes + followers, triple_counts),
        pairs=SparseTable(pairs[kept_pairs], _rounded(pair_shares[kept_pairs])),
        followers=SparseTable((rows * n_classes + followers)[kept], _rounded(shares[kept])),
    )
