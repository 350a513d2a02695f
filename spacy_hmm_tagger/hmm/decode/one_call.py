"""Candidates, pruning and Viterbi in one call, since on one sentence the calls are the cost."""

from typing import NamedTuple

import numpy as np
from numba import types
from numba.experimental import structref

from ...compiled.jit import inlined, kernel
from ..emissions import TagDictionary, find_candidates
from ..transitions import Transitions
from ..unknown.model import UnknownWordModel
from ..vocabulary import Vocabulary
from .lattice import build_lattice
from .pruning import CoarseModel, prune
from .viterbi import viterbi

_find_candidates, _prune, _viterbi = inlined(find_candidates), inlined(prune), inlined(viterbi)
_build_lattice = inlined(build_lattice)


class KernelTables(NamedTuple):
    vocabulary: Vocabulary
    unknown: UnknownWordModel
    dictionary: TagDictionary
    coarse: CoarseModel
    transitions: Transitions


@structref.register
class _HandleType(types.StructRef):
    pass


class Handle(structref.StructRefProxy):
    """A model's tables behind one pointer. As tuples, numba would unpack every array each call."""

    tables: KernelTables


structref.define_proxy(Handle, _HandleType, ["tables"])


@kernel
def handle_of(tables: KernelTables) -> Handle:
    return Handle(tables)


@kernel
def best_labels(
    handle: Handle,
    data: bytes,
    word_starts: np.ndarray,
    word_ends: np.ndarray,
    sentence_starts: np.ndarray,
) -> np.ndarray:
    vocabulary, unknown, dictionary, coarse, transitions = handle.tables
    starts, states, scores, tokens = _find_candidates(
        data, word_starts, word_ends, sentence_starts, vocabulary, unknown, dictionary
    )
    may_end = _prune(coarse, sentence_starts, starts, states, scores)
    classes, log_mass = transitions.state_class, dictionary.log_mass
    lattice = _build_lattice(
        sentence_starts, starts, states, scores, tokens, may_end, classes, log_mass
    )
    return _viterbi(transitions, lattice)[0]
