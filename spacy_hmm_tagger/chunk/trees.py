"""Reads noun chunks off a treebank's trees."""

from collections.abc import Callable

import numpy as np

from ..compiled.jit import kernel
from ..data.arrays import owners_of
from ..data.batch import BEGINS, INSIDE, OUTSIDE, Batch
from ..data.strings import Strings

_OTHER, _MODIFIER, _FLAT, _LEFT_OUT = range(4)
_KINDS = {
    **dict.fromkeys(("det", "amod", "nummod", "compound", "nmod:poss", "poss"), _MODIFIER),
    **dict.fromkeys(("case", "cc", "mark", "punct"), _LEFT_OUT),
    "flat": _FLAT,
}
_HEADS = ("NOUN", "PROPN", "PRON")


@kernel
def _mark_chunks(heads: np.ndarray, kinds: np.ndarray, is_noun: np.ndarray) -> np.ndarray:
    """A root is its own head. A chunk that holds another takes its place."""
    n = len(heads)
    edges, starts, ends = np.arange(n), np.arange(n), np.arange(n)
    for i in range(n):  # the left edge of each subtree
        word = i
        while kinds[word] != _LEFT_OUT and edges[heads[word]] > i:
            word = heads[word]
            edges[word] = i
    for i in range(n - 1, -1, -1):
        if kinds[i] == _MODIFIER or kinds[i] == _FLAT:
            starts[heads[i]] = min(starts[heads[i]], edges[i])
        if kinds[i] == _FLAT:
            ends[heads[i]] = max(ends[heads[i]], ends[i])
    reach = np.full(n, -1)  # by word: the end of the longest chunk that starts there
    for i in range(n):
        if is_noun[i] and kinds[i] != _MODIFIER and kinds[i] != _FLAT:
            reach[starts[i]] = max(reach[starts[i]], ends[i])
    marks, end = np.empty(n, np.int64), -1
    for i in range(n):
        marks[i] = INSIDE if i <= end else BEGINS if reach[i] >= 0 else OUTSIDE
        end = reach[i] if i > end else end
    return marks


def _numbers(column: Strings, number_of: Callable[[str], int]) -> np.ndarray:
    distinct, codes = column.factorized()
    return np.array(list(map(number_of, distinct.tolist())), np.int64)[codes]


def chunks_of_trees(batch: Batch) -> tuple[np.ndarray, np.ndarray] | None:
    """Each word's mark, and whether its sentence has a tree and UPOS. None if no sentence has."""
    if not batch.columns.keys() >= {"head", "deprel", "pos"}:
        return None
    sizes = np.diff(batch.sentence_starts)
    sentences = owners_of(sizes)
    heads = _numbers(batch.columns["head"], lambda h: int(h[:9]) if h.isdecimal() else -1)
    is_whole = (heads >= 0) & (heads <= sizes[sentences])
    is_whole &= batch.columns["deprel"].filled() & batch.columns["pos"].filled()
    has_tree = (np.bincount(sentences, ~is_whole, len(sizes)) == 0)[sentences]
    if not has_tree.any():
        return None
    places = batch.sentence_starts[sentences] + heads - 1
    heads = np.where(has_tree & (heads > 0), places, np.arange(len(batch)))
    kinds = _numbers(
        batch.columns["deprel"], lambda r: _KINDS.get(r) or _KINDS.get(r.split(":")[0], _OTHER)
    )
    is_noun = batch.columns["pos"].test(_HEADS.__contains__) & has_tree
    return _mark_chunks(heads, kinds, is_noun), has_tree
