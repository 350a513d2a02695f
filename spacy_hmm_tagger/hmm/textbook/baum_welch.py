"""A textbook model's parameters from untagged text, by the classic Baum-Welch algorithm."""

from collections.abc import Iterable

import numpy as np

from ...data.batch import Batch
from ...orthography.normalising import normalised
from ..parameters import SparseEmissions, TextbookParameters
from ..tables import require_a_path
from . import algorithms
from .tables import TextbookTables

_INERTIA = 1e-6


def _reestimated(old: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The M-step. A trace of the old rows keeps everything possible that was.

    The expected log-likelihood is concave, so a point between the old and the best is no worse.
    """
    totals = expected.sum(-1, keepdims=True)
    best = np.divide(expected, totals, out=old.copy(), where=totals > 0)
    return np.minimum((1 - _INERTIA) * best + _INERTIA * old, 1)


def baum_welch_round(tables: TextbookTables, batches: Iterable[Batch]) -> TextbookParameters:
    """Count what is expected under the old tables, and make the new ones of that."""
    old, chain, n = tables.parameters, tables.chain, len(tables.chain.pi)
    firsts, moves, lasts = np.zeros(n), np.zeros((n, n)), np.zeros(n)
    emitted = np.zeros((len(old.forms) + 1, n))
    for batch in batches:
        starts, is_last = batch.sentence_starts, batch.ends_sentence()
        tokens = tables.tokens(normalised(batch.words), starts)
        b = tables.log_emissions(tokens)
        alpha, likelihoods = algorithms.forward(chain, b, starts)
        require_a_path(batch, alpha.max(1), likelihoods)
        beta = algorithms.backward(chain, b, starts) - likelihoods.repeat(np.diff(starts))[:, None]
        gamma = np.exp(alpha + beta)  # γₜ(i) = αₜ(i) · βₜ(i) / P(W)
        for t in np.flatnonzero(~is_last):  # ξₜ(i, j) = αₜ(i) · aᵢⱼ · bₜ₊₁(j) · βₜ₊₁(j) / P(W)
            moves += np.exp(alpha[t, :, None] + chain.a + b[t + 1] + beta[t + 1])
        firsts += gamma[np.roll(is_last, 1)].sum(0)
        lasts += gamma[is_last].sum(0) * (old.end is not None)
        np.add.at(emitted, tokens["form"], gamma)

    old_end = np.zeros(n) if old.end is None else old.end
    rows = _reestimated(
        np.column_stack([old_end, old.transitions]), np.column_stack([lasts, moves])
    )
    return TextbookParameters(
        forms=old.forms,
        start=_reestimated(old.start, firsts),
        transitions=rows[:, 1:],
        emissions=SparseEmissions.of(_reestimated(tables.emission_columns().T, emitted.T).T),
        end=None if old.end is None else rows[:, 0],
    )
