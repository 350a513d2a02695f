"""The classifier that says after each token whether a sentence ends there."""

import numpy as np

from ..compiled.jit import helper, int64, unsigned
from ..orthography.symbols import (
    ABBREVIATION,
    CLOSED_TERMINAL,
    IS_CLOSER,
    IS_OPENER,
    IS_TERMINAL,
    LOWER,
    QUOTE,
    is_alphanumeric,
    symbol_of,
)
from .classifier import PRIOR_WEIGHT, GapModel, add, both, score
from .context import Tokens, glimpse, has_space_before, neighbour, see
from .dictionary import Dictionary
from .text import ASK, YES, Text

# A sentence's state so far, as bits: its length in bands, then three flags.
_LENGTH_BANDS = np.searchsorted([1, 2, 3, 5, 8, 14, 30], np.arange(32))
_LENGTH, _IN_BRACKETS, _IN_QUOTES, _STARTED_LOWER = 7, 8, 16, 32
_STRAIGHT_QUOTE, _APOSTROPHE = symbol_of('"'), symbol_of("'")


@helper
def with_length(state: int, length: int) -> int:
    return state & ~_LENGTH | _LENGTH_BANDS[unsigned(min(length, len(_LENGTH_BANDS) - 1))]


@helper
def advance(state: int, length: int, symbol: int) -> int:
    """The state after a sentence's token number `length`, from 1, which starts with a symbol."""
    if length == 1:
        state = _STARTED_LOWER * (symbol == LOWER)
    if symbol == QUOTE or symbol == _STRAIGHT_QUOTE:
        state ^= _IN_QUOTES
    elif IS_OPENER[symbol]:
        state |= _IN_BRACKETS
    elif IS_CLOSER[symbol] and symbol != _APOSTROPHE:
        state &= ~_IN_BRACKETS
    return with_length(state, length)


@helper
def closing_symbol(text: Text, tokens: Tokens, token: int) -> int:
    """How a token ends."""
    symbol = int64(text.symbols[tokens.ends[token] - 1])
    if IS_TERMINAL[symbol] and is_alphanumeric(text.symbols[tokens.starts[token]]):
        return ABBREVIATION
    earlier = symbol
    for _ in range(2):
        token = neighbour(text, tokens, token, -1) if IS_CLOSER[earlier] else -1
        if token < 0:
            break
        earlier = int64(text.symbols[tokens.ends[token] - 1])
        if IS_TERMINAL[earlier]:
            is_apart = has_space_before(tokens, token + 1) and symbol == _STRAIGHT_QUOTE
            return symbol if is_apart else CLOSED_TERMINAL
    return symbol


@helper
def sentence_features(
    text: Text,
    tokens: Tokens,
    dictionary: Dictionary,
    token: int,
    state: int,
    own: float,
    features: np.ndarray,
) -> int:
    """Of the gap after a token. In sight are far_left, left, last | first, right."""
    before, after = neighbour(text, tokens, token, -1), neighbour(text, tokens, token + 1, 1)
    far_left, far_left_symbol = glimpse(text, tokens, neighbour(text, tokens, before, -1), -1)
    left, last = (
        see(text, tokens, dictionary, before, own),
        see(text, tokens, dictionary, token, own),
    )
    first = see(text, tokens, dictionary, token + 1, own)
    right, right_symbol = glimpse(text, tokens, after, 1)
    spacing = has_space_before(tokens, token + 1)
    spacing += 2 * (before >= 0 and has_space_before(tokens, token))
    spacing += 4 * (after >= 0 and has_space_before(tokens, after))
    closing, opening = closing_symbol(text, tokens, token), text.symbols[tokens.starts[token + 1]]
    gap, length = both(closing, opening), state & _LENGTH

    values = (
        both(gap, spacing),
        both(gap, length),
        both(both(gap, spacing), state & ~_LENGTH),
        both(closing, state),
        both(gap, first.usual_case),
        both(gap, first.word_class),
        both(gap, last.word_class),
        both(gap, left.word_class),
        both(gap, last.usual_case),
        both(gap, last.ending),
        both(gap, first.ending),
        both(gap, right_symbol),
        both(gap, left.shape),
        both(last.key, spacing),
        both(last.key, opening),
        both(last.key, length),
        both(first.key, opening),
        both(first.key, gap),
        both(left.key, closing),
        both(left.key, last.key),
        both(left.ending, closing),
        both(last.key, first.key),
        both(first.key, right),
        both(right, opening),
        both(far_left, closing),
        both(last.shape, first.shape),
        both(both(left.shape, last.shape), first.shape),
        both(both(last.shape, first.shape), right_symbol),
        both(both(left.shape, far_left_symbol), both(closing, length)),
        both(both(last.word_class, first.word_class), opening),
        both(both(left.word_class, last.word_class), opening),
        both(both(first.word_class, right_symbol), opening),
        both(both(last.word_class, length), opening),
        both(both(last.usual_case, first.usual_case), closing),
        both(both(left.usual_case, left.shape), closing),
    )
    for name in range(len(values)):
        add(features, name, name, values[name])
    return len(values)


@helper
def model_ends(
    text: Text,
    tokens: Tokens,
    model: GapModel,
    dictionary: Dictionary,
    token: int,
    state: int,
    features: np.ndarray,
) -> bool:
    """Whether the model ends a sentence before a token."""
    symbol = int64(text.symbols[tokens.starts[token]])
    gap = has_space_before(tokens, token), closing_symbol(text, tokens, token - 1), symbol
    if model.decisions[gap] != ASK:
        return model.decisions[gap] == YES
    n = sentence_features(text, tokens, dictionary, token - 1, state, 0.0, features)
    return score(model.weights, features, n) + PRIOR_WEIGHT * (2 * model.prior[gap] - 1) > 0
