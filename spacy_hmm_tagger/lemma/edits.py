"""Chooses the edits that make an unknown word's lemma."""

from typing import NamedTuple

import numpy as np

from ..compiled.hashing import MISSING, extend, find, top_bits
from ..compiled.jit import helper, int64
from ..learning.backoff import Backoff, share_out
from .parameters import BY_POS, CONTEXT_BITS

WORD_START, WORD_END = range(2)
MAX_CONTEXT = (3, 7)  # letters, by end
KNOWN_LEMMA_ODDS = 300.0  # how much likelier a result is if it is a known lemma of that UPOS
NOVEL_ODDS = 120.0  # the same for a known lemma that is left by cutting an ending never met
KNOWN_WORD_ODDS = 5.0  # if it is a lemma of another UPOS
TAIL_ODDS = 10.0  # if it ends in a known lemma, as "finetune" does
SCRAP_ODDS = 0.01  # if it is unknown and no longer than SCRAP
SCRAP, MIN_LEMMA_STEM, _MIN_HEAD, _MIN_TAIL = 2, 2, 2, 4  # letters
ANY_GROUP = -1
_NEGLIGIBLE = 1e-4

# An edit's texts lie in `Editor.codes`.
EDIT = np.dtype([("cut", "i4"), ("cut_size", "i4"), ("put", "i4"), ("put_size", "i4")])


class Editor(NamedTuple):
    edits: np.ndarray  # EDIT
    codes: np.ndarray
    context_index: np.ndarray  # hash table
    context_edits: Backoff
    novel_shares: np.ndarray  # by label
    lemma_index: (
        np.ndarray
    )  # hash table of the known lemmas, lower-cased, with their UPOS or ANY_GROUP


class Scratch(NamedTuple):
    found: np.ndarray  # (side, n)
    chances: np.ndarray  # (side, edit); zero between words
    contexts: np.ndarray
    shares: np.ndarray  # SHARE, of one context
    lemma: np.ndarray


@helper
def first_context(side: int, group: int) -> int:
    return extend(extend(side + 1, group), 0)


@helper
def context_key(hashed: int) -> int:
    return top_bits(hashed, CONTEXT_BITS)


@helper
def _fits(editor: Editor, edit: int, word: np.ndarray, side: int) -> bool:
    cut, size = editor.edits[edit]["cut"], editor.edits[edit]["cut_size"]
    if size + MIN_LEMMA_STEM > len(word):
        return edit == 0
    offset = 0 if side == WORD_START else len(word) - size
    same = True
    for i in range(size):
        same &= word[offset + i] == editor.codes[cut + i]
    return same


@helper
def list_edits(
    editor: Editor, word: np.ndarray, side: int, groups: np.ndarray, scratch: Scratch
) -> int:
    """List in `found` the edits that fit one end of a lower-cased word, and return how many.

    chances[edit] is interpolated after Witten and Bell, from the word's longest known ending
    under its label, down to no ending under its UPOS. It must be 0 before.
    """
    found, chances, contexts = scratch.found[side], scratch.chances[side], scratch.contexts
    found[0], chances[0], n, mass = 0, _NEGLIGIBLE**2, 1, 1.0
    for level in range(BY_POS + 1):
        if level and groups[level] == groups[level - 1]:
            continue
        hashed, depth = first_context(side, groups[level]), 0
        while depth <= min(len(word), MAX_CONTEXT[side]):
            if depth:
                hashed = extend(
                    hashed, word[depth - 1 if side == WORD_START else len(word) - depth]
                )
            contexts[depth] = find(editor.context_index, context_key(hashed))
            if contexts[depth] == MISSING:
                break
            depth += 1
        for context in contexts[:depth][::-1]:
            n_shares, _ = share_out(editor.context_edits, context + 1, mass, 0.0, scratch.shares, 0)
            for item in scratch.shares[:n_shares]:
                edit = int64(item["outcome"])
                if _fits(editor, edit, word, side):  # or else its share goes to a shorter context
                    found[n] = edit
                    n += chances[edit] == 0
                    chances[edit] += item["share"]
                    mass -= item["share"]
            if mass < _NEGLIGIBLE:
                return n
    return n


@helper
def apply_edits(editor: Editor, word: np.ndarray, first: int, last: int, lemma: np.ndarray) -> int:
    """Write the word with an edit at each end to `lemma`, and return its length."""
    start, end, n = editor.edits[first], editor.edits[last], 0
    for at in range(start["put"], start["put"] + start["put_size"]):
        lemma[n], n = editor.codes[at], n + 1
    for at in range(start["cut_size"], len(word) - end["cut_size"]):
        lemma[n], n = word[at], n + 1
    for at in range(end["put"], end["put"] + end["put_size"]):
        lemma[n], n = editor.codes[at], n + 1
    return n


@helper
def key_of(codes: np.ndarray) -> int:
    key = 0
    for code in codes:
        key = extend(key, code)
    return key


@helper
def _is_lemma(editor: Editor, key: int, group: int) -> bool:
    return find(editor.lemma_index, extend(key, group)) != MISSING


@helper
def _odds(editor: Editor, lemma: np.ndarray, pos_group: int, is_cut: bool) -> float:
    key = key_of(lemma)
    if _is_lemma(editor, key, pos_group):
        return KNOWN_LEMMA_ODDS
    if len(lemma) <= SCRAP:
        return SCRAP_ODDS if is_cut else 1.0
    for start in range(_MIN_HEAD, len(lemma) - _MIN_TAIL + 1):
        if _is_lemma(editor, key_of(lemma[start:]), pos_group):
            return TAIL_ODDS
    return KNOWN_WORD_ODDS if _is_lemma(editor, key, ANY_GROUP) else 1.0


@helper
def best_edits(
    editor: Editor, word: np.ndarray, groups: np.ndarray, scratch: Scratch
) -> tuple[int, int, float]:
    """The likeliest edits for the start and the end of a lower-cased word, and their odds."""
    found, chances, lemma = scratch.found, scratch.chances, scratch.lemma
    n_firsts = list_edits(editor, word, WORD_START, groups, scratch)
    n_lasts = list_edits(editor, word, WORD_END, groups, scratch)
    best, best_first, best_last = 0.0, 0, 0
    for first in found[WORD_START, :n_firsts]:
        for last in found[WORD_END, :n_lasts]:
            chance = chances[WORD_START, first] * chances[WORD_END, last]
            stem = len(word) - editor.edits[first]["cut_size"] - editor.edits[last]["cut_size"]
            if chance * KNOWN_LEMMA_ODDS > best and stem >= min(MIN_LEMMA_STEM, len(word)):
                size = apply_edits(editor, word, first, last, lemma)
                chance *= _odds(editor, lemma[:size], groups[BY_POS], size < len(word))
                if chance > best:
                    best, best_first, best_last = chance, first, last
    for first in found[WORD_START, :n_firsts]:
        chances[WORD_START, first] = 0
    for last in found[WORD_END, :n_lasts]:
        chances[WORD_END, last] = 0
    return best_first, best_last, best


@helper
def longest_stem(editor: Editor, word: np.ndarray, pos_group: int) -> int:
    """The length of the longest known lemma that a word starts with, or 0."""
    key = longest = 0
    for size in range(1, len(word) + 1):
        key = extend(key, word[size - 1])
        if size >= MIN_LEMMA_STEM and _is_lemma(editor, key, pos_group):
            longest = size
    return longest
