"""Candidates, pruning and Viterbi in one call, since on one sentence the calls are the cost."""

from typing import NamedTuple

import numpy as np

from ...compiled.handles import Handle
from ...compiled.instructions import copy_bytes
from ...compiled.jit import inlined, kernel
from ...data.strings import between_zeros
from ...orthography.normalising import is_irregular
from ..coarse import CoarseModel
from ..emissions import TagDictionary, find_candidates, read_tokens
from ..memo import ListMemo
from ..tokens import TOKEN
from ..transitions import Transitions
from ..unknown.model import UnknownWordModel
from ..vocabulary import Vocabulary
from .nodes import build_lattice
from .pruning import prune
from .viterbi import viterbi

_find_candidates, _prune, _viterbi = inlined(find_candidates), inlined(prune), inlined(viterbi)
_build_lattice, _between_zeros = inlined(build_lattice), inlined(between_zeros)
ONE_SENTENCE = (np.zeros(0, np.int64),) * 3
NO_TOKENS, _TOKEN_SIZE = np.zeros(0, TOKEN), TOKEN.itemsize
_WORDS_AT_ONCE = 512  # so that what one stage leaves for the next stays in the processor's cache


class KernelTables(NamedTuple):
    vocabulary: Vocabulary
    unknown: UnknownWordModel
    dictionary: TagDictionary
    coarse: CoarseModel
    transitions: Transitions


@inlined
def _next_run(sentence_starts: np.ndarray) -> np.ndarray:
    """The starts, from 0, of the first few sentences, and their end."""
    n = 2
    while n < len(sentence_starts) and sentence_starts[n] - sentence_starts[0] <= _WORDS_AT_ONCE:
        n += 1
    starts = np.empty(n, np.int64)
    for k in range(n):
        starts[k] = sentence_starts[k] - sentence_starts[0]
    return starts


@kernel
def best_labels(
    handle: Handle[tuple[KernelTables, ListMemo]],
    beam: float,
    data: bytes,
    word_starts: np.ndarray,
    word_ends: np.ndarray,
    sentence_starts: np.ndarray,
    wanted_tokens: np.ndarray,
) -> np.ndarray:
    """With ONE_SENTENCE for its arrays, the words are those between zeros.

    Then none gets a label if one may not be in its normal form.
    If there is room in `wanted_tokens`, it only fills that; reading words is slow to compile.
    """
    (vocabulary, unknown, dictionary, coarse, transitions), memo = handle.value
    if len(sentence_starts) == 0:
        word_starts, word_ends = _between_zeros(data)
        n = 0 if is_irregular(data, 0, len(data), vocabulary.characters) else len(word_starts)
        word_starts, sentence_starts = word_starts[:n], np.array([0, n])
    labels, for_none = np.empty(len(word_starts), np.int64), np.empty(0, np.bool_)
    classes, log_mass = transitions.state_class, dictionary.log_mass
    sentence = 0
    while sentence < len(sentence_starts) - 1:
        own = sentence_starts if len(wanted_tokens) else _next_run(sentence_starts[sentence:])
        first = sentence_starts[sentence]
        words = word_starts[first : first + own[-1]], word_ends[first : first + own[-1]]
        tokens = read_tokens(data, words[0], words[1], own, vocabulary, unknown, dictionary, memo)
        if len(wanted_tokens):
            copy_bytes(wanted_tokens, 0, tokens, 0, len(tokens) * _TOKEN_SIZE)
            break
        starts, states, scores, _ = _find_candidates(
            tokens, own, for_none, dictionary, coarse, memo
        )
        may_end = _prune(coarse, beam, own, starts, states, scores)
        lattice = _build_lattice(own, starts, states, scores, tokens, may_end, classes, log_mass)
        copy_bytes(
            labels, first, _viterbi(transitions, lattice)[0], 0, len(tokens) * labels.itemsize
        )
        sentence += len(own) - 1
    return labels
