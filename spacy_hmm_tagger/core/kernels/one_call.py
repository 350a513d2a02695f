"""Candidates, pruning and Viterbi in one call, since on one sentence the calls are the cost."""

from typing import Any

import numpy as np
from numba import types
from numba.experimental import structref

from .candidates import find_candidates
from .jit import inlined, kernel
from .pruning import BEAMS, prune
from .trellis import Lattice
from .viterbi import viterbi

_find_candidates, _prune, _viterbi = inlined(find_candidates), inlined(prune), inlined(viterbi)


@structref.register
class _HeldType(types.StructRef):
    pass


class Held(structref.StructRefProxy):
    """A model's tables behind one pointer. As tuples, numba would unpack every array each call."""

    tables: tuple[Any, ...]


structref.define_proxy(Held, _HeldType, ["tables"])


@kernel
def hold(tables: tuple[Any, ...]) -> Held:
    return Held(tables)


@kernel
def best_labels(held: Held, text: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    vocabulary, guess, listing, sketch, transitions = held.tables
    starts, states, scores, tokens = _find_candidates(
        text, bounds, np.empty(0, np.bool_), vocabulary, guess, listing
    )
    classes, n_nodes, most_nodes, most_edges = _prune(
        sketch, bounds, starts, states, scores, tokens, BEAMS
    )
    lattice = Lattice(bounds, starts, states, scores, classes, n_nodes, most_nodes, most_edges)
    return _viterbi(transitions, lattice)[0]
