"""The segmenter's steps in two calls, since on one sentence the calls are the cost."""

from typing import NamedTuple

import numpy as np

from ..compiled.handles import Handle
from ..compiled.jit import inlined, kernel
from ..orthography.symbols import SPACE
from .abbreviations import Abbreviations, settle_stops
from .characters import Characters, read_characters
from .classifier import GapModel
from .dictionary import NO_RULE, Dictionary
from .draft import Draft
from .layout import Layout, drop_unfit_rules, lay_out
from .multiwords import Expander, choose_rules
from .openings import find_openings
from .text import Text, analyse
from .tokens import find_cuts, token_spans

# Which tokens become several words: none, those that their words spell, or all.
NONE, SPELLED, ALL = range(3)


class SegmenterTables(NamedTuple):
    characters: np.ndarray
    dictionary: Dictionary
    abbreviations: Abbreviations
    tokens: GapModel
    sentences: GapModel
    expander: Expander


@inlined
def _cuts_at(characters: Characters, text: Text, word_starts: np.ndarray) -> np.ndarray:
    """At the first visible character from each of some bytes on."""
    cuts, word = np.zeros(len(text.symbols), np.bool_), 0
    for at in range(len(cuts)):
        while (
            word < len(word_starts)
            and word_starts[word] <= characters.starts[at]
            and text.symbols[at] > SPACE
        ):
            cuts[at], word = True, word + 1
    return cuts


@kernel
def cut_texts(
    handle: Handle[SegmenterTables],
    data: bytes,
    starts: np.ndarray,
    ends: np.ndarray,
    clusters: np.ndarray,
    clean: bytes,
    breaks: np.ndarray,
    word_starts: np.ndarray,
) -> Handle[Draft]:
    """If there are `word_starts`, the texts are cut just there."""
    tables = handle.value
    characters = read_characters(data, starts, ends, tables.characters, clusters, clean, breaks)
    text = analyse(characters.codes, tables.characters)
    if len(word_starts):
        cuts = _cuts_at(characters, text, word_starts)
    else:
        settle_stops(text, tables.dictionary, tables.abbreviations)
        cuts = find_cuts(text, tables.tokens, tables.dictionary)
    return Handle(Draft(characters, text, cuts, np.zeros(len(cuts), np.bool_)))


@kernel
def find_layout(
    handle: Handle[SegmenterTables],
    draft: Handle[Draft],
    expanding: int,
    at_edges_only: bool,
    first_opening: int,
) -> Layout:
    table, dictionary, abbreviations, _, model, expander = handle.value
    characters, text, cuts, is_listed = draft.value
    tokens = token_spans(text.symbols, cuts, characters.starts)
    if expanding == NONE or len(expander.rules) == 0:
        rules = np.full(len(tokens.starts), NO_RULE)
    else:
        rules = choose_rules(text, tokens, expander, dictionary)
        for token in range(len(rules)):
            if rules[token] != NO_RULE and is_listed[tokens.starts[token]]:
                rules[token] = NO_RULE
        drop_unfit_rules(characters, tokens, rules, expander, expanding == SPELLED)
    openings = find_openings(text, tokens, model, dictionary, abbreviations, table, at_edges_only)
    return lay_out(characters, tokens, rules, openings, expander, first_opening)
