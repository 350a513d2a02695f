"""The counts of transitions between states, as a model file holds them."""

import numpy as np

from . import storage
from .arrays import sum_by_key
from .kernels.trellis import BOUNDARY
from .states import States
from .tally import Tally

PAIR_SMOOTHING = 6.0
FOLLOWER_SMOOTHING = 6.0
DISCOUNT = 0.6
# Beyond these, the rarest pairs and followers leave their share to the smoothed tables.
MAX_PAIRS = 160_000
MAX_FOLLOWERS = 200_000


def discounted(
    contexts: np.ndarray, counts: np.ndarray, n_contexts: int, smoothing: float, discount: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Each outcome's own share of its context, and what each context leaves to the lower level."""
    seen = np.minimum(counts, 1)
    distinct = np.maximum(np.bincount(contexts, seen, n_contexts), 1)
    totals = np.bincount(contexts, counts, n_contexts) + smoothing * distinct
    shares = (counts - discount * seen) / totals[contexts]
    return shares, 1.0 - np.bincount(contexts, shares, n_contexts)


def _commonest(counts: np.ndarray, limit: int) -> np.ndarray:
    """Mark at most `limit` of the greatest counts. Equal ones stay or go together."""
    return counts > (np.partition(counts, -limit - 1)[-limit - 1] if len(counts) > limit else 0)


def _put_shares(fields: storage.Fields, name: str, keys: np.ndarray, shares: np.ndarray) -> None:
    # Three digits are enough, and compress far better than all of them.
    fractions, exponents = np.frexp(shares)
    storage.put_sorted(fields, name, keys)
    storage.put_counts(
        fields,
        f"{name}_shares",
        np.maximum(np.ldexp(np.floor(fractions * 256) / 256, exponents), 1e-9),
    )


def count_steps(
    tally: Tally, states: States, entry_states: np.ndarray, trigram: bool
) -> storage.Fields:
    n_states, n_classes, n_labels = len(states), states.n_classes, len(states.label_class)
    state_class, state_label = states.state_class, states.state_label
    state_of = np.append(BOUNDARY, entry_states)
    second, counts = state_of[tally.entries], tally.counts
    following = states.label_class[tally.next_labels]
    has_first, has_next, opens = (
        tally.previous >= 0,
        tally.next_labels >= 0,
        tally.previous == BOUNDARY,
    )
    fields: storage.Fields = {}

    def put_table(name: str, cells: np.ndarray, cell_counts: np.ndarray) -> None:
        keys, sums = sum_by_key(cells, cell_counts)
        storage.put_sorted(fields, name, keys)
        storage.put_counts(fields, f"{name}_counts", sums)

    cells = np.append((second * n_classes + following)[has_next], state_class[second[opens]])
    put_table("state_class", cells, np.append(counts[has_next], counts[opens]))

    pair_keys = state_of[tally.previous] * n_states + second
    pairs, pair_counts = sum_by_key(pair_keys[has_first], counts[has_first])
    first, second = np.divmod(pairs, n_states)
    put_table("label_label", state_label[first] * n_labels + state_label[second], pair_counts)
    put_table("class_state", state_class[first] * n_states + second, pair_counts)
    contexts = first * n_classes + state_class[second]
    shares, _ = discounted(contexts, pair_counts, n_states * n_classes, PAIR_SMOOTHING, DISCOUNT)
    kept_pairs = _commonest(pair_counts, MAX_PAIRS)
    _put_shares(fields, "pairs", pairs[kept_pairs], shares[kept_pairs])

    whole = has_first & has_next & trigram
    triples, counts = sum_by_key((pair_keys * n_classes + following)[whole], counts[whole])
    pair_of, following = pairs.searchsorted(triples // n_classes), triples % n_classes
    histories = (state_class[first] * n_classes + state_class[second])[pair_of]
    put_table("class_trigram", histories * n_classes + following, counts)
    shares, _ = discounted(pair_of, counts, len(pairs), FOLLOWER_SMOOTHING, DISCOUNT)
    kept = _commonest(counts * kept_pairs[pair_of], MAX_FOLLOWERS)
    rows = np.cumsum(kept_pairs)[pair_of] - 1
    _put_shares(fields, "followers", (rows * n_classes + following)[kept], shares[kept])
    return fields


def take_table(fields: storage.Fields, name: str, n_rows: int, n_columns: int) -> np.ndarray:
    cells = storage.take_sorted(fields, name, n_rows * n_columns)
    table = np.zeros((n_rows, n_columns))
    table.ravel()[cells] = storage.take_counts(fields, f"{name}_counts", len(cells))
    return table


def take_shares(
    fields: storage.Fields, name: str, n_rows: int, n_columns: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows, the columns and the shares of the pairs or of their followers."""
    cells = storage.take_sorted(fields, name, n_rows * n_columns)
    rows = cells // n_columns
    return rows, cells - rows * n_columns, storage.take_counts(fields, f"{name}_shares", len(cells))
