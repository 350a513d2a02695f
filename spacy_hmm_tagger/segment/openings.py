"""Finds where sentences open: by the classifier, within rules that hold in every language."""

from typing import Any, NamedTuple

import numpy as np

from ..compiled.hashing import MISSING, part_hash
from ..compiled.jit import helper, inlined, int64
from ..data.batch import PARAGRAPH, SENTENCE
from ..orthography.ascii import Codes
from ..orthography.symbols import (
    CLOSING,
    COMMA,
    DIGIT,
    EDGE,
    IS_TERMINAL,
    LETTER,
    LOWER,
    QUOTE,
    SPACE,
    UPPER,
    is_alphanumeric,
    marked,
)
from ..orthography.wholes import breaks_line
from .abbreviations import (
    BEFORE_NAME,
    OFTEN_LAST,
    SHORT_WORD,
    Abbreviations,
    follows_number,
    is_abbreviation,
    is_common_word,
    is_usually_lower,
    kind_of,
)
from .classifier import MAX_GAP_FEATURES, GapModel
from .context import Tokens, has_space_before, last_of, opens_paragraph, start_of
from .dictionary import Dictionary, entry_of
from .sentences import advance, model_ends, with_length
from .text import NO, Text

INSIDE = -1  # a token that opens nothing
_LONGEST_ASIDE, _LONGEST_LABEL = 60, 7  # tokens, in brackets
_LONGEST_GREETING = 3  # words
_FIRST_LETTER = 1000  # as an item's number
_STOP, _LESS, _GREATER, _STRAIGHT_QUOTE, _APOSTROPHE, _ZERO = b".<>\"'0"
_OPEN, _CLOSE, _OPEN_SQUARE, _CLOSE_SQUARE = b"()[]"
_LEFT_GUILLEMET, _RIGHT_GUILLEMET, _BULLET, _HYPHEN_BULLET, _ELLIPSIS, _DASH = map(ord, "«»•⁃…—")
_CONTINUES = IS_TERMINAL | marked(CLOSING, marks=")]},;")


class _Paragraph(NamedTuple):
    text: Text
    tokens: Tokens
    stop: int  # the token after its last


@helper
def _first(p: _Paragraph, token: int) -> int:
    """A token's first character; 0 beyond the paragraph."""
    return int64(p.text.folded[start_of(p.tokens, token)]) if token < p.stop else 0


@helper
def _symbol(p: _Paragraph, token: int) -> int:
    return int64(p.text.symbols[start_of(p.tokens, token)]) if token < p.stop else EDGE


@helper
def _is_bullet(code: int) -> bool:
    return code == _BULLET or code == _HYPHEN_BULLET


@helper
def _is_tag(p: _Paragraph, token: int) -> bool:
    start, end = p.tokens.starts[token], p.tokens.ends[token]
    return p.text.folded[start] == _LESS and p.text.folded[end - 1] == _GREATER and end - start > 2


@helper
def _has_word(p: _Paragraph, token: int) -> bool:
    for at in range(p.tokens.starts[token], p.tokens.ends[token]):
        if is_alphanumeric(p.text.symbols[at]):
            return not _is_tag(p, token)
    return False


@helper
def _closes_quote(p: _Paragraph, token: int, in_quotes: bool) -> Any:
    """By what it touches; or, if it is free on both sides as in French, by what is open."""
    code = _first(p, token)
    is_quote = _symbol(p, token) == QUOTE or code == _STRAIGHT_QUOTE or code == _APOSTROPHE
    if not is_quote or _has_word(p, token):
        return False
    is_free = token + 1 == p.stop or has_space_before(p.tokens, token + 1)
    is_free = is_free or _CONTINUES[_symbol(p, token + 1)]
    if not has_space_before(p.tokens, token):
        return is_free or in_quotes
    may_close = _symbol(p, token) == QUOTE and code != _LEFT_GUILLEMET
    return is_free and (code == _RIGHT_GUILLEMET or in_quotes and may_close)


@helper
def _bracket_end(p: _Paragraph, token: int) -> int:
    """The token that closes the bracket which a token opens, if it is near; or else 0."""
    opener, depth = _first(p, token), 0
    if opener != _OPEN and opener != _OPEN_SQUARE:
        return 0
    closer = _CLOSE if opener == _OPEN else _CLOSE_SQUARE
    for other in range(token, min(token + _LONGEST_ASIDE, p.stop)):
        depth += (_first(p, other) == opener) - (_first(p, other) == closer)
        if depth == 0:
            return other
    return 0


@helper
def _number_at(p: _Paragraph, token: int) -> tuple[int, int]:
    """Of a list's marker such as "2)", "(2)" or "b.": its number, and the token after it; or 0."""
    if token >= p.stop:
        return 0, 0
    folded, at, number = p.text.folded, p.tokens.starts[token], 0
    at += folded[at] == _OPEN
    while 0 <= folded[at] - _ZERO <= 9 and number < 100:
        at, number = at + 1, 10 * number + folded[at] - _ZERO
    is_letter = p.text.symbols[at] == LOWER and folded[at] < 128  # a capital would be an initial
    is_letter |= LOWER <= p.text.symbols[at] <= UPPER and folded[at + 1] == _CLOSE
    if number == 0 and is_letter:
        at, number = at + 1, _FIRST_LETTER + folded[at]
    is_marker = folded[at] == _CLOSE or folded[at] == _STOP
    at += folded[at] == _STOP and folded[at + 1] == _CLOSE
    if not is_marker or p.text.symbols[at + 1] != SPACE:
        return 0, 0
    while token < p.stop and p.tokens.starts[token] <= at:
        token += 1
    return number, token


@helper
def _ends_with_terminal(p: _Paragraph, token: int) -> bool:
    return IS_TERMINAL[p.text.symbols[last_of(p.tokens, token)]]


@helper
def _ends_with_ellipsis(p: _Paragraph, token: int) -> bool:
    end = p.tokens.ends[token]
    folded = p.text.folded
    return folded[end - 1] == _ELLIPSIS or folded[end - 3] == folded[end - 1] == _STOP


@helper
def _is_plain_end(p: _Paragraph, dictionary: Dictionary, known: Abbreviations, token: int) -> bool:
    """Whether one terminal mark, and no abbreviation's, comes before a token."""
    start, end = p.tokens.starts[token - 2], p.tokens.ends[token - 2]
    is_one_mark = p.tokens.ends[token - 1] == end + 1 and _ends_with_terminal(p, token - 1)
    if not is_one_mark or _ends_with_ellipsis(p, token - 1):
        return False
    if not is_alphanumeric(p.text.symbols[start]):
        return not _ends_with_terminal(p, token - 2)
    is_known = entry_of(dictionary, part_hash(p.text.hashes, start, end))["as_token"] > 0
    if _first(p, token - 1) == _STOP:
        is_word = end - start > SHORT_WORD or is_known and end - start > 1
        return is_word and not is_abbreviation(p.text, known, start, end)
    return is_known or p.text.symbols[start] == LOWER  # not as in "Yahoo! is"


@helper
def _abbreviation_start(
    p: _Paragraph, dictionary: Dictionary, known: Abbreviations, token: int, first: int
) -> int:
    """Where one starts that ends right before a token, even if its stop is cut off; or else 0."""
    text, (starts, ends) = p.text, p.tokens
    stop = ends[token - 1] - 1
    if text.folded[stop] != _STOP or not LOWER <= text.symbols[stop - 1] <= LETTER:
        return 0
    if starts[token - 1] < stop:
        return starts[token - 1] * (LOWER <= _symbol(p, token - 1) <= LETTER)
    start = starts[max(token - 2, first)]
    kind, is_own_word = kind_of(text, known, start, stop), text.symbols[start - 1] <= SPACE
    if _symbol(p, token) == DIGIT:
        return start * (kind != MISSING and kind != OFTEN_LAST)
    is_initial = stop - start == 1 and is_own_word and not follows_number(text, start)
    count = entry_of(dictionary, part_hash(text.hashes, start, stop))["as_word"]
    is_initial &= text.symbols[start] == UPPER or count < known.least_common
    return start * (kind == BEFORE_NAME or is_initial and _symbol(p, token) == UPPER)


@helper
def _after_abbreviation(
    p: _Paragraph,
    dictionary: Dictionary,
    known: Abbreviations,
    start: int,
    token: int,
    by_model: bool,
) -> bool:
    """Whether a sentence opens with the token after one."""
    text, (starts, ends) = p.text, p.tokens
    stop = ends[token - 1] - 1
    kind = kind_of(text, known, start, stop)
    if _symbol(p, token) != UPPER:
        return by_model and not is_alphanumeric(_symbol(p, token)) and _first(p, token) != _OPEN
    if kind == BEFORE_NAME:
        return False
    is_dotted = text.folded[start + 1] == _STOP and LOWER <= text.symbols[start + 2] <= LETTER
    if is_common_word(text, dictionary, known, starts[token], ends[token]):
        return by_model or is_dotted or kind == OFTEN_LAST
    if starts[token - 1] == stop:  # an initial goes on with a name
        return by_model and is_usually_lower(text, dictionary, starts[token], ends[token])
    is_known = entry_of(dictionary, part_hash(text.hashes, start, stop + 1))["as_token"] > 0
    return by_model and is_known and not (is_dotted and text.symbols[start] == UPPER)


@helper
def _goes_on_after_speech(p: _Paragraph, dictionary: Dictionary, token: int) -> bool:
    """As in '"Why?" Tom asked.', and '«Почему?» — спросила она.'."""
    start, end = p.tokens.starts[token], p.tokens.ends[token]
    if _first(p, token) == _DASH:
        return _symbol(p, token + 1) == LOWER
    is_quote = _symbol(p, token - 1) == QUOTE or _first(p, token - 1) == _STRAIGHT_QUOTE
    if not is_quote or p.text.folded[p.tokens.starts[token - 1] - 1] == _STOP:
        return False
    is_name = end - start == 1 or not is_usually_lower(p.text, dictionary, start, end)
    is_short = _first(p, token + 2) == _STOP or _symbol(p, token + 2) == COMMA
    return is_name and _symbol(p, token + 1) == LOWER and is_short


@helper
def _is_next_item(
    p: _Paragraph, dictionary: Dictionary, known: Abbreviations, token: int, last_item: int
) -> bool:
    """As "2)" is in "1) Mix the flour 2) Add the eggs", and "2." is not in "1. Go to 2. Then"."""
    number, after = _number_at(p, token)
    if number != last_item + 1 or not has_space_before(p.tokens, token):
        return False
    if p.text.folded[p.tokens.ends[after - 1] - 1] == _CLOSE:
        return _symbol(p, after) == UPPER or _first(p, token) != _OPEN
    start, end = p.tokens.starts[token - 1], p.tokens.ends[token - 1]
    is_needed = _symbol(p, token - 1) == LOWER and is_common_word(
        p.text, dictionary, known, start, end
    )
    return _symbol(p, after) == UPPER and not is_needed


@helper
def _marker_end(p: _Paragraph, token: int) -> tuple[int, int]:
    """Of "2." or "(A)" at a sentence's start: its number or 0, and the token after it."""
    token += _is_bullet(_first(p, token))
    number, after = _number_at(p, token)
    end = _bracket_end(p, token)
    if 0 < end - token <= _LONGEST_LABEL and not _ends_with_terminal(p, end - 1):
        after = end + 1
    return number, after


@helper
def _is_plain_gap(p: _Paragraph, model: GapModel, token: int) -> bool:
    """Whether a word follows a word or a comma, where the model never ends a sentence."""
    left, right = p.text.symbols[last_of(p.tokens, token - 1)], _symbol(p, token)
    is_plain = (is_alphanumeric(left) | (left == COMMA)) & is_alphanumeric(right)
    return is_plain & (model.decisions[has_space_before(p.tokens, token), left, right] == NO)


@helper
def _open_sentences(
    p: _Paragraph,
    first: int,
    model: GapModel,
    dictionary: Dictionary,
    known: Abbreviations,
    table: np.ndarray,
    features: np.ndarray,
    openings: np.ndarray,
) -> None:
    """An end that is due waits until the marks that belong to its sentence have passed."""
    text, tokens = p.text, p.tokens
    state = length = n_words = n_lower = last_opening = 0
    is_due = must_end = is_terminated = in_quotes = uses_capitals = False
    last_item, held_until = _marker_end(p, first)  # no sentence opens up to that token
    for token in range(first, p.stop):
        is_calm = n_words > 0 and not (is_due or must_end or last_item)
        if is_calm and _is_plain_gap(p, model, token):  # as most are; nothing below would apply
            is_terminated, n_words, length = _ends_with_terminal(p, token), n_words + 1, length + 1
            state = with_length(state, length)
            continue
        symbol, code = _symbol(p, token), _first(p, token)
        is_word = is_alphanumeric(symbol) or _has_word(p, token)
        if token > first:
            # After a comma only as in "Best regards, Ann".
            may_end = (
                _symbol(p, token - 1) != COMMA or n_words <= _LONGEST_GREETING and symbol == UPPER
            )
            may_end &= token > held_until and not is_due
            by_model = may_end and model_ends(
                text, tokens, model, dictionary, token, state, features
            )
            start = _abbreviation_start(p, dictionary, known, token, first)
            if start:
                by_model = _after_abbreviation(p, dictionary, known, start, token, by_model)
            is_due |= by_model and may_end

        trails = False  # whether the token belongs to what came before it
        if not is_word:
            is_touching = token > first and not has_space_before(tokens, token)
            closes = _closes_quote(p, token, in_quotes)
            if symbol == QUOTE or code == _STRAIGHT_QUOTE:
                in_quotes = not closes
            trails = closes or _CONTINUES[symbol]
            is_due |= is_terminated and closes and not is_touching
            is_due &= symbol != COMMA
            must_end |= n_words > 0 and _is_bullet(code)
            bracket_end = _bracket_end(p, token)
            is_note = code == _OPEN_SQUARE != _first(p, first) and _symbol(p, token + 1) == DIGIT
            is_note |= is_touching
            if _is_tag(p, token):
                must_end |= breaks_line(Codes(text.folded, table), tokens.starts[token])
                trails = is_touching or must_end
                is_due |= is_terminated
            elif is_terminated and is_note and 0 < bracket_end - token <= _LONGEST_LABEL:
                is_due = trails = True  # a note's mark, as in "It fell.[4]"
                held_until = max(held_until, bracket_end)
            elif n_words and not is_due:  # an aside
                held_until = max(held_until, bracket_end)
        may_be_item = last_item and token > max(first, held_until)
        if may_be_item and _is_next_item(p, dictionary, known, token, last_item):
            must_end, trails, held_until = True, False, 0

        if not trails and token > held_until:
            needs_capital = uses_capitals or _ends_with_ellipsis(p, token - 1)
            if is_due and symbol == LOWER and is_terminated and needs_capital:
                is_due = token > first + 1 and _is_plain_end(p, dictionary, known, token)
            if is_due and is_terminated:
                is_due = not _goes_on_after_speech(p, dictionary, token)
            if n_words and (must_end or is_due):
                openings[token], last_opening, length, n_words = SENTENCE, token, 0, 0
                number, held_until = _marker_end(p, token)
                last_item = number or last_item
            is_due = must_end = False

        if is_word and n_words == 0:
            n_lower += symbol == LOWER
            uses_capitals = symbol == UPPER and n_lower == 0
        is_terminated &= trails or token <= held_until and is_due
        is_terminated |= _ends_with_terminal(p, token)
        n_words, length = n_words + is_word, length + 1
        state = advance(state, length, symbol)
    if last_opening and n_words == 0:  # marks alone are no sentence
        openings[last_opening] = INSIDE


@inlined
def find_openings(
    text: Text,
    tokens: Tokens,
    model: GapModel,
    dictionary: Dictionary,
    known: Abbreviations,
    table: np.ndarray,
    at_edges_only: bool,
) -> np.ndarray:
    """What each token opens: INSIDE, SENTENCE, or after an edge PARAGRAPH."""
    openings, features = np.empty(len(tokens.starts), np.int8), np.empty(MAX_GAP_FEATURES, np.int32)
    first = 0
    for token in range(len(openings)):
        openings[token] = INSIDE if token > first else PARAGRAPH
        if opens_paragraph(text, tokens, token + 1):
            if not at_edges_only:
                p = _Paragraph(text, tokens, token + 1)
                _open_sentences(p, first, model, dictionary, known, table, features, openings)
            first = token + 1
    return openings
