"""Back-off over contexts, such as a word's endings, after Witten and Bell.

A context lists some outcomes with their shares. What those leave over goes to a shorter context.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..compiled.jit import helper
from ..data.arrays import starts_of, sum_by_key
from ..storage.fields import SectionReader, SectionWriter

SHARE_STEPS = 2**16  # stored shares are whole multiples of one over this
SHARE = np.dtype([("outcome", "i4"), ("share", "f4")])


class Shares(NamedTuple):
    """As they are fitted and saved."""

    contexts: np.ndarray  # rising keys
    sizes: np.ndarray  # by context: how many of the outcomes and shares are its own
    outcomes: np.ndarray
    shares: np.ndarray  # falling, within a context


class Backoff(NamedTuple):
    """As kernels walk them. Contexts are numbered from 1, and number 0 has no outcomes."""

    starts: np.ndarray
    items: np.ndarray  # SHARE


def witten_bell(
    contexts: np.ndarray,
    counts: np.ndarray,
    n_contexts: int,
    smoothing: float | np.ndarray,
    discount: float = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """Each outcome's own share of its context, and each context's back-off weight."""
    seen = np.minimum(counts, 1)
    distinct = np.maximum(np.bincount(contexts, seen, n_contexts), 1)
    totals = np.bincount(contexts, counts, n_contexts) + smoothing * distinct
    shares = (counts - discount * seen) / totals[contexts]
    return shares, 1.0 - np.bincount(contexts, shares, n_contexts)


def fit_shares(
    keys: np.ndarray,
    outcomes: np.ndarray,
    counts: np.ndarray,
    smoothing: float,
    most: int,
    shortest: Sequence[int] | np.ndarray = (),
) -> Shares:
    """From how often each context's key had an outcome. A context keeps its `most` likeliest.

    The `shortest` contexts have nothing to leave a share to.
    """
    n_outcomes = int(outcomes.max(initial=0)) + 1
    cells, counts = sum_by_key(keys * n_outcomes + outcomes, counts)
    contexts, owners = np.unique(cells // n_outcomes, return_inverse=True)
    shares, _ = witten_bell(owners, counts, len(contexts), smoothing * ~np.isin(contexts, shortest))
    order = np.lexsort((-shares, owners))
    kept = order[np.arange(len(order)) - starts_of(np.bincount(owners))[owners] < most]
    steps = np.clip(shares[kept] * SHARE_STEPS, 1, SHARE_STEPS - 1).astype(np.uint16)
    return Shares(contexts, np.bincount(owners[kept]), cells[kept] % n_outcomes, steps)


def build_backoff(fitted: Shares) -> Backoff:
    items = np.empty(len(fitted.outcomes), SHARE)
    items["outcome"], items["share"] = fitted.outcomes, fitted.shares / SHARE_STEPS
    return Backoff(starts_of(np.append(0, fitted.sizes)).astype(np.int32), items)


@helper
def share_out(
    backoff: Backoff, context: int, mass: float, least: float, found: np.ndarray, n: int
) -> tuple[int, float]:
    """Append a context's shares of a mass to found[:n]. Return the new n, and the mass left.

    Once anything is found, shares below `least` are left out.
    """
    left = mass
    for item in backoff.items[backoff.starts[context] : backoff.starts[context + 1]]:
        share = mass * item["share"]
        if share < least and n > 0:
            break
        found[n]["outcome"], found[n]["share"] = item["outcome"], share
        n, left = n + 1, left - share
    return n, left


def write_shares(section: SectionWriter, names: Sequence[str], fitted: Shares) -> None:
    section.rising(names[0], fitted.contexts)
    for name, values, kind in zip(names[1:], fitted[1:], ("u1", "u2", "u2"), strict=True):
        section.array(name, values, kind)


def read_shares(
    section: SectionReader, names: Sequence[str], key_bits: int, outcomes: range
) -> Shares:
    contexts = section.rising(names[0], 2**key_bits)
    sizes = section.array(names[1], "u1", contexts.shape)
    found = section.array(names[2], "u2", (int(sizes.sum()),), outcomes.start, outcomes.stop - 1)
    return Shares(contexts, sizes, found, section.array(names[3], "u2", found.shape, least=1))
