"""Estimates the labels of unseen signs, from the known signs of the same kind."""

from collections.abc import Sequence

import numpy as np

from ...compiled.jit import kernel
from ...data.arrays import count_table
from ...data.labels import Label
from ...orthography.characters import (
    ADDRESS,
    CURRENCY_SIGN,
    N_SIGNS,
    NO_SIGN,
    SYMBOL_SIGN,
    character_table,
)
from ...orthography.signs import sign_of
from .examples import TrainingWords

_LEAST_SHARE = 0.35  # against the commonest label's


@kernel
def _signs(text: np.ndarray, tokens: np.ndarray, table: np.ndarray) -> np.ndarray:
    signs = np.empty(len(tokens), np.int64)
    for i in range(len(tokens)):
        signs[i] = sign_of(text[tokens[i]["start"] : tokens[i]["end"]], table)
    return signs


def fit_signs(known: TrainingWords, labels: Sequence[Label], for_marks: np.ndarray) -> np.ndarray:
    """P(label | kind of sign), over word types. A row of zeros leaves that kind to the spelling."""
    entries = known.vocabulary.entries
    signs = _signs(known.codes, known.tokens[: known.n_forms], character_table())[entries["form"]]
    shares = known.type_shares(entries)
    tokens = known.tokens[entries["form"]]
    sizes = np.maximum(tokens["end"] - tokens["start"], 1)
    shares /= sizes**2  # "====" is a rule, not a symbol
    shares[(signs == SYMBOL_SIGN) & (sizes > 1)] /= 10  # and ":-)" says little about "✓"
    own_labels = known.states.state_label[entries["state"]]
    types = count_table(signs, own_labels, shares, (N_SIGNS, len(labels)))
    marks, everything = types[CURRENCY_SIGN:ADDRESS].sum(0), types.sum(0)

    table = np.zeros_like(types)
    table[ADDRESS] = types[ADDRESS]
    for sign in range(NO_SIGN + 1, ADDRESS):
        upos = "SYM" if sign in (CURRENCY_SIGN, SYMBOL_SIGN) else "PUNCT"
        fits = np.array([label.pos == upos or label.tag == upos for label in labels])
        options = (
            types[sign] * fits,
            types[sign] * for_marks,
            marks * fits,
            everything * fits,
            marks * for_marks,
        )
        table[sign] = next(filter(np.any, options), table[sign])
    table[table < _LEAST_SHARE * table.max(1, keepdims=True)] = 0
    return table / np.maximum(table.sum(1, keepdims=True), 1e-9)
